//! What a mount serves now, and whether that is current.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use tracing::{error, info, warn};

use super::loader::Version;
use crate::diagnostics::{Code, Error};
use crate::server::metrics::MountMetrics;

/// How long a version counts as current after the files were last seen to match it. An ordinary change is taken
/// well within this. Past it the mount is stale, whatever keeps its thread from saying so.
const TRUSTED_FOR: Duration = Duration::from_millis(1500);

pub struct Status {
    name: String,
    state: RwLock<State>,
    metrics: MountMetrics,
}

struct State {
    version: Arc<Version>,
    /// Why a later version was not taken.
    fault: Option<Error>,
    trusted_until: Instant,
}

impl Status {
    pub fn new(name: &str, version: Version, read_at: Instant, metrics: MountMetrics) -> Self {
        let state = State {
            version: Arc::new(version),
            fault: None,
            trusted_until: trusted_until(read_at.elapsed()),
        };
        let status = Self {
            name: name.to_owned(),
            state: RwLock::new(state),
            metrics,
        };
        status.announce();
        status
    }

    /// The version to serve, and whether it is stale.
    pub fn current(&self) -> (Arc<Version>, bool) {
        let state = self.read();
        (
            state.version.clone(),
            state.fault.is_some() || Instant::now() > state.trusted_until,
        )
    }

    /// Why the version is stale, if it is.
    pub fn fault(&self) -> Option<Error> {
        let fault = self.read().fault.clone();
        fault.or_else(|| {
            let cause = "the files have not stood still for long enough to be read; the server's log names one";
            self.is_overdue().then(|| Error::new(Code::InvalidSource, cause))
        })
    }

    pub fn is_overdue(&self) -> bool {
        Instant::now() > self.read().trusted_until
    }

    /// Staleness may come with time alone, so its gauge is set as it is scraped.
    pub fn update_metrics(&self) {
        self.metrics.set_stale(self.current().1);
    }

    /// Notes that the files are unchanged.
    pub fn confirm(&self, look_takes: Duration) {
        self.write().trusted_until = trusted_until(look_takes);
    }

    pub fn serve(&self, version: Version, read_at: Instant) {
        let next = State {
            version: Arc::new(version),
            fault: None,
            trusted_until: read_at + TRUSTED_FOR,
        };
        // The old version is freed after the lock is let go.
        let old = std::mem::replace(&mut *self.write(), next);
        self.announce();
        drop(old);
    }

    pub fn reject(&self, fault: Error) {
        let (code, error) = (fault.code().name(), fault.to_string());
        self.metrics.failed();
        self.write().fault = Some(fault);
        error!(
            inventory = self.name,
            code, error, "still serving the last good version"
        );
    }

    fn announce(&self) {
        let version = self.current().0;
        let hosts = version.mounted.inventory.hosts().len();
        self.metrics.loaded(hosts);
        info!(
            inventory = self.name,
            hosts,
            digest = format!("{:032x}", version.digest),
            "mounted"
        );
        if let Some(locked) = version.mounted.inventory.locked.first() {
            warn!(
                inventory = self.name,
                error = locked.error.to_string(),
                "requests that need this will fail, unless they skip what is encrypted"
            );
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For very many files, the next look at them takes longer than the margin.
fn trusted_until(look_takes: Duration) -> Instant {
    Instant::now() + look_takes + TRUSTED_FOR
}
