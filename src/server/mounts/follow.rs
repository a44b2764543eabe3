//! The thread that keeps a mount current.

use std::sync::Arc;

use tracing::warn;

use super::loader::{Loader, Reading, Served};
use super::lookout::Lookout;
use super::record::Record;
use super::status::Status;
use crate::project::Password;
use crate::server::polling::{Tick, Ticks};

pub struct Follower {
    loader: Loader,
    status: Arc<Status>,
    /// What the version being served was read from.
    served: Lookout,
    /// What a later reading saw, if that one failed.
    rejected: Option<Lookout>,
    /// Those of the latest reading that was served or rejected.
    passwords: Vec<Password>,
    has_reported_churn: bool,
}

impl Follower {
    pub fn new(
        loader: Loader,
        status: Arc<Status>,
        served: Record,
        passwords: Vec<Password>,
    ) -> Self {
        Self {
            loader,
            status,
            served: Lookout::new(served),
            rejected: None,
            passwords,
            has_reported_churn: false,
        }
    }

    /// A change is read at one poll, and taken at the next if its files have stood still in between.
    pub fn run(mut self, ticks: Ticks) {
        let mut waiting: Option<Reading> = None;
        for tick in ticks {
            if tick == Tick::RereadNow {
                self.loader.passwords.reread_and_wait();
                waiting = Some(self.read());
            }
            if let Some(reading) = waiting.take() {
                self.take_if_settled(reading);
            }
            if self.has_changed() {
                waiting = Some(self.read());
            }
        }
    }

    fn read(&self) -> Reading {
        self.loader.read(Some(Served {
            version: &self.status.current().0,
            record: &self.served.record,
        }))
    }

    fn has_changed(&mut self) -> bool {
        if self.loader.passwords.current() != self.passwords {
            return true;
        }
        if let Some(rejected) = &mut self.rejected {
            return !rejected.is_current(self.loader.limits);
        }
        let is_current = self.served.is_current(self.loader.limits);
        if is_current {
            self.status.confirm(self.served.look_takes);
            self.has_reported_churn = false;
        }
        !is_current
    }

    fn take_if_settled(
        &mut self,
        Reading {
            began,
            record,
            passwords,
            outcome,
        }: Reading,
    ) {
        if let Some(path) = record.unsettled_path(&self.served.record) {
            if self.status.is_overdue() && !self.has_reported_churn {
                let file = path.to_string_lossy().into_owned();
                warn!(
                    inventory = self.loader.paths.name,
                    file, "a file keeps changing; still serving the last good version"
                );
                self.has_reported_churn = true;
            }
            return;
        }
        self.passwords = passwords;
        match outcome {
            Ok(version) => {
                self.status.serve(version, began);
                self.served = Lookout::new(record);
                self.rejected = None;
            }
            Err(error) => {
                self.status.reject(error);
                self.rejected = Some(Lookout::new(record));
            }
        }
    }
}
