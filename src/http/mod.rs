//! The HTTP door.
//!
//! A request passes through [`server`], [`connection`], [`service`] and [`routes`] to one of the [`handlers`],
//! which reads its [`body`] and runs its job within the server's [`capacity`].

mod activity;
mod body;
mod capacity;
mod connection;
mod connections;
mod docs;
mod etag;
mod handlers;
mod logging;
mod metrics;
mod mounts;
mod openapi;
mod polling;
mod response;
mod routes;
mod server;
mod service;
mod settings;
mod socket;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::atomic::AtomicBool;

use self::capacity::Capacity;
use self::logging::Log;
use self::metrics::Metrics;
use self::mounts::Mount;
pub use self::settings::{Address, Settings};
use self::tokens::Tokens;
use crate::base::{Code, Error, Limits, Result};

/// All that requests share.
struct App {
    settings: Settings,
    tokens: Option<Tokens>,
    capacity: Capacity,
    metrics: Metrics,
    mounts: Vec<Mount>,
    is_draining: AtomicBool,
}

impl App {
    /// Checks the settings and reads the mounts, so that nothing can fail once the port is open.
    fn new(
        settings: Settings,
        tokens: Option<Tokens>,
        limits: Limits,
        metrics: Metrics,
    ) -> Result<Self> {
        settings.check_mounts(tokens.is_some())?;
        let mount = |point| Mount::new(point, &settings, limits, &metrics);
        let mounts = settings.mounts.iter().map(mount).collect::<Result<_>>()?;
        let capacity = Capacity::new(&settings, limits);
        Ok(Self {
            capacity,
            settings,
            tokens,
            metrics,
            mounts,
            is_draining: false.into(),
        })
    }

    fn reread_files(&self) {
        let token_poller = self
            .tokens
            .as_ref()
            .and_then(|tokens| tokens.poller.as_ref());
        for poller in self
            .mounts
            .iter()
            .map(|mount| &mount.poller)
            .chain(token_poller)
        {
            poller.reread_now();
        }
    }
}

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
        .map_err(|error| cannot_serve(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(server::run(load));
    runtime.shutdown_background();
    log.finish();
    outcome
}

fn cannot_serve(cause: impl Into<String>) -> Error {
    Error::new(Code::CannotServe, cause)
}
