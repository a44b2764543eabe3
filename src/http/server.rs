//! Accepts connections, and drains them when told to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tracing::{info, warn};

use super::service::Service;
use super::{App, cannot_serve, connection};
use crate::base::Result;

pub async fn run(app: Arc<App>) -> Result<()> {
    let settings = &app.settings;
    let mut signals = Signals::new().map_err(|error| cannot_serve(format!("cannot watch for signals: {error}")))?;
    let listen = &settings.address.listen;
    let listener = bind(listen).await.map_err(|error| {
        cannot_serve(format!("cannot listen on {listen}: {error}"))
            .with_hint("choose another with --listen, such as 127.0.0.1:8081")
    })?;
    let address = listener.local_addr().map_or(listen.clone(), |address| address.to_string());
    info!(address, docs = format!("http://{address}/docs"), version = env!("CARGO_PKG_VERSION"), "listening");

    let places = Arc::new(Semaphore::new(settings.max_connections as usize));
    let is_closing = Arc::new(AtomicBool::new(false));
    let accepting =
        tokio::spawn(accept(listener, Arc::new(Service::new(app.clone())), places.clone(), is_closing.clone()));

    let is_urgent = signals.next().await;
    app.is_draining.store(true, Ordering::Relaxed);
    if !is_urgent {
        info!(seconds = settings.drain.as_secs_f64(), "draining");
        tokio::select! { () = sleep(settings.drain) => {}, _ = signals.next() => {} }
    }
    accepting.abort();
    is_closing.store(true, Ordering::Relaxed);
    tokio::select! {
        _ = places.acquire_many(settings.max_connections) => info!("stopped"),
        () = sleep(settings.shutdown) => warn!("stopped with requests still running, after --shutdown-seconds"),
        _ = signals.next() => warn!("stopped with requests still running"),
    }
    Ok(())
}

/// As `TcpListener::bind`, but with a queue long enough for a play whose forks all connect at once.
async fn bind(address: &str) -> std::io::Result<TcpListener> {
    let address = lookup_host(address).await?.next().ok_or(std::io::ErrorKind::NotFound)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    // Accepted sockets inherit this.
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

async fn accept(listener: TcpListener, service: Arc<Service>, places: Arc<Semaphore>, is_closing: Arc<AtomicBool>) {
    while let Ok(place) = places.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let (service, is_closing) = (service.clone(), is_closing.clone());
                tokio::spawn(async move {
                    connection::serve(stream, &service, &is_closing).await;
                    drop(place);
                });
            }
            // Usually the process is out of file descriptors, and trying again at once would spin.
            Err(error) => {
                warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

struct Signals {
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    fn new() -> std::io::Result<Self> {
        Ok(Self { terminate: signal(SignalKind::terminate())?, interrupt: signal(SignalKind::interrupt())? })
    }

    /// Waits for a signal to stop, and says whether it is Ctrl-C.
    async fn next(&mut self) -> bool {
        tokio::select! { _ = self.terminate.recv() => false, _ = self.interrupt.recv() => true }
    }
}
