//! The server's life: it loads, listens, and drains when told to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::sleep;
use tracing::{info, warn};

use super::app::App;
use super::connection;
use super::connections::{Connections, affordable_connections};
use super::logging::Log;
use super::metrics::Metrics;
use super::routes::ROUTES;
use super::service::Service;
use super::settings::Settings;
use crate::diagnostics::{Error, Result};
use crate::limits::Limits;

/// Serves until a signal says to stop.
pub fn serve(settings: Settings, limits: Limits) -> Result<()> {
    let log = Log::start(settings.log_format);
    let mut metrics = Metrics::new();
    metrics.count_dropped_log_lines(log.dropped.clone());
    let load = move || {
        let tokens = settings.tokens(&metrics)?;
        App::new(settings, tokens, limits, metrics)
    };

    // With one core, handing tasks between threads would only cost time.
    let mut builder = match std::thread::available_parallelism().map_or(1, usize::from) {
        1 => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = builder
        .enable_all()
        .build()
        .map_err(|error| Error::cannot_serve(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(run(load));
    runtime.shutdown_background();
    log.finish();
    outcome
}

async fn run(load: impl FnOnce() -> Result<App> + Send + 'static) -> Result<()> {
    // First of all, since a container's first process ignores any signal that it has no handler for.
    let cannot_watch = |error| Error::cannot_serve(format!("cannot watch for signals: {error}"));
    let mut stop_signals = StopSignals::new().map_err(cannot_watch)?;
    let hangup = signal(SignalKind::hangup()).map_err(cannot_watch)?;
    let app = tokio::select! {
        loaded = tokio::task::spawn_blocking(load) => Arc::new(loaded.map_err(|_| Error::internal())??),
        _ = stop_signals.next() => return Ok(()),
    };
    tokio::spawn(reread_on_hangup(hangup, app.clone()));

    let settings = &app.settings;
    let connections = Connections::new(affordable_connections(
        settings.max_connections,
        app.mounts.len(),
    ));
    let listen = &settings.address.listen;
    let listener = bind(listen).await.map_err(|error| {
        Error::cannot_serve(format!("cannot listen on {listen}: {error}"))
            .with_hint("choose another with --listen, such as 127.0.0.1:8081")
    })?;
    let address = listener
        .local_addr()
        .map_or(listen.clone(), |address| address.to_string());
    info!(
        address,
        docs = format!("http://{address}/docs"),
        version = env!("CARGO_PKG_VERSION"),
        "listening"
    );
    let accepting = tokio::spawn(accept(
        listener,
        Arc::new(Service::new(app.clone(), ROUTES)),
        connections.clone(),
    ));

    let stop = stop_signals.next().await;
    app.is_draining.store(true, Ordering::Relaxed);
    if stop == Stop::AfterDraining {
        info!(seconds = settings.drain.as_secs_f64(), "draining");
        tokio::select! {
            () = sleep(settings.drain) => {}
            _ = stop_signals.next() => {}
        }
    }
    accepting.abort();
    tokio::select! {
        () = connections.close_all() => info!("stopped"),
        () = sleep(settings.shutdown) => warn!("stopped with requests still running, after --shutdown-seconds"),
        _ = stop_signals.next() => warn!("stopped with requests still running"),
    }
    Ok(())
}

async fn reread_on_hangup(mut hangup: Signal, app: Arc<App>) {
    while hangup.recv().await.is_some() {
        info!("rereading the token file, the password files and the mounts");
        app.reread_files();
    }
}

/// As `TcpListener::bind`, but with a queue long enough for a play whose forks all connect at once.
async fn bind(address: &str) -> io::Result<TcpListener> {
    let address = lookup_host(address)
        .await?
        .next()
        .ok_or(io::ErrorKind::NotFound)?;
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(true)?;
    // Accepted sockets inherit this.
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

async fn accept(listener: TcpListener, service: Arc<Service>, connections: Arc<Connections>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let place = connections.admit().await;
                let service = service.clone();
                place.spawn(
                    |place| async move { connection::serve(stream, &service, &place).await },
                );
            }
            // Usually the process is out of file descriptors, and trying again at once would spin.
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

#[derive(PartialEq)]
enum Stop {
    AfterDraining,
    Now,
}

struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignals {
    fn new() -> io::Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.terminate.recv() => Stop::AfterDraining,
            _ = self.interrupt.recv() => Stop::Now,
        }
    }
}
