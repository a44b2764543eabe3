//! All that requests share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::capacity::Capacity;
use super::metrics::Metrics;
use super::mounts::Mount;
use super::passwords::Passwords;
use super::settings::Settings;
use super::tokens::Tokens;
use crate::diagnostics::Result;
use crate::limits::Limits;

pub struct App {
    pub settings: Settings,
    pub tokens: Option<Tokens>,
    pub capacity: Capacity,
    pub metrics: Metrics,
    pub mounts: Vec<Mount>,
    pub is_draining: AtomicBool,
}

impl App {
    /// Checks the settings and reads the mounts, so that nothing can fail once the port is open.
    pub fn new(
        settings: Settings,
        tokens: Option<Tokens>,
        limits: Limits,
        metrics: Metrics,
    ) -> Result<Self> {
        settings.check_mounts(tokens.is_some())?;
        let passwords = Arc::new(Passwords::follow(
            &settings.passwords,
            &metrics.password_files_stale,
        )?);
        let mount = |name| Mount::new(name, &settings, &passwords, limits, &metrics);
        let mounts = settings
            .mount_names()
            .into_iter()
            .map(mount)
            .collect::<Result<_>>()?;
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

    /// Each mount rereads the password files first, so that it does not try the old passwords on new files.
    pub fn reread_files(&self) {
        for mount in &self.mounts {
            mount.poller.reread_now();
        }
        if let Some(tokens) = &self.tokens {
            tokens.reread_now();
        }
    }
}
