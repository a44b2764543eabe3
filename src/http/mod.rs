//! The HTTP door.
//!
//! A request passes through [`server`], [`connection`], [`service`] and [`routes`] to one of the [`handlers`],
//! which reads its [`body`] and runs its job within the server's [`capacity`].

mod body;
mod capacity;
mod connection;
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
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::capacity::Capacity;
use self::metrics::Metrics;
use self::mounts::Mount;
pub use self::settings::{Address, Settings};
use crate::base::{Code, Error, Limits, Result};

/// All that requests share.
struct App {
    settings: Settings,
    token: Option<String>,
    capacity: Capacity,
    metrics: Metrics,
    mounts: Vec<Mount>,
    is_draining: AtomicBool,
}

impl App {
    /// Checks the settings and reads the mounts, so that nothing can fail once the port is open.
    fn new(settings: Settings, token: Option<String>, limits: Limits) -> Result<Self> {
        settings.check_mounts(token.is_some())?;
        let metrics = Metrics::new();
        let mount = |mount| Mount::new(mount, &settings, limits, &metrics);
        let mounts = settings.mounts.iter().map(mount).collect::<Result<_>>()?;
        Ok(Self {
            capacity: Capacity::new(&settings, limits),
            settings,
            token,
            metrics,
            mounts,
            is_draining: false.into(),
        })
    }
}

/// Serves until a signal says to stop.
pub fn serve(settings: Settings, limits: Limits) -> Result<()> {
    logging::start(settings.log_format);
    let token = settings.token()?;
    let app = Arc::new(App::new(settings, token, limits)?);

    // With one core, handing tasks between threads would only cost time.
    let mut builder = match cores() {
        1 => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = builder.enable_all().build().map_err(|error| cannot_serve(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(server::run(app));
    runtime.shutdown_background();
    outcome
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn cannot_serve(cause: impl Into<String>) -> Error {
    Error::new(Code::CannotServe, cause)
}
