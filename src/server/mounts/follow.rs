//! The thread that keeps a mount current.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::warn;

use super::loader::{Loader, Reading, Served};
use super::lookout::Lookout;
use super::record::Record;
use super::status::Status;
use crate::diagnostics::{Code, Error, Result};
use crate::project::Password;
use crate::server::metrics::MountMetrics;
use crate::server::polling::{INTERVAL, Tick, Ticks};
use crate::server::writers::Writers;

/// At start-up there is no older version to serve. The wait has an end, since a program may hold a file open for
/// hours, as Terraform does its state, and the server has other work.
const FIRST_READING_WAITS: Duration = Duration::from_secs(5);

pub struct Follower {
    loader: Loader,
    pub status: Arc<Status>,
    /// What the version being served was read from.
    served: Lookout,
    /// False if the server had to start on a file that was still being written.
    is_served_whole: bool,
    latest: Latest,
    /// Those of the latest reading that was served or rejected.
    passwords: Vec<Password>,
    writers: Writers,
    has_reported_churn: bool,
}

/// What became of the latest reading whose files stood still.
enum Latest {
    Served,
    /// With what it saw.
    Rejected(Lookout),
    /// It has to wait for the writer of this file.
    Held(PathBuf),
}

impl Follower {
    /// Reads the first version.
    pub fn start(loader: Loader, metrics: MountMetrics) -> Result<Self> {
        let mut writers = Writers::default();
        let (reading, open_file) = first_reading(&loader, &mut writers);
        let version = reading
            .outcome
            .map_err(|error| error.with_hint(loader.paths.describe()))?;
        let status = Status::new(&loader.paths.name, version, reading.began, metrics);
        let mut follower = Self {
            loader,
            status: Arc::new(status),
            served: Lookout::new(reading.record),
            is_served_whole: open_file.is_none(),
            latest: Latest::Served,
            passwords: reading.passwords,
            writers,
            has_reported_churn: false,
        };
        if let Some(file) = open_file {
            follower.hold_for(&file);
        }
        Ok(follower)
    }

    /// A change is read at one poll, and taken at the next if its files have stood still in between, and are closed.
    pub fn run(mut self, ticks: Ticks) {
        let mut waiting: Option<Reading> = None;
        for tick in ticks {
            if tick == Tick::RereadNow {
                self.loader.passwords.reread_and_wait();
                waiting = Some(self.read());
            }
            waiting = waiting.and_then(|reading| self.take_if_ready(reading));
            if waiting.is_none() && self.has_changed() {
                waiting = Some(self.read());
            }
        }
    }

    fn read(&mut self) -> Reading {
        let reading = self.loader.read(Some(Served {
            version: &self.status.current().0,
            record: &self.served.record,
        }));
        // A reading that fails may stop before it comes to most of the files.
        watch(&mut self.writers, &[&reading.record, &self.served.record]);
        reading
    }

    fn has_changed(&mut self) -> bool {
        if self.loader.passwords.current() != self.passwords {
            return true;
        }
        let limits = self.loader.limits;
        match &mut self.latest {
            Latest::Held(_) => true,
            Latest::Rejected(rejected) => !rejected.is_current(limits),
            Latest::Served if !self.served.is_current(limits) => true,
            Latest::Served => {
                self.status.confirm(self.served.look_takes);
                self.has_reported_churn = false;
                // The same content may now be in another file, or behind another link.
                if self.served.record.take_has_new_stamps() {
                    watch(&mut self.writers, &[&self.served.record]);
                }
                false
            }
        }
    }

    /// Gives the reading back if it only has to wait for a writer, who may well close without writing any more.
    fn take_if_ready(&mut self, reading: Reading) -> Option<Reading> {
        let whole = self.is_served_whole.then_some(&self.served.record);
        // In this order, a writer that ends between the two checks has moved a stamp.
        let open_file = self.writers.first_open(reading.record.files_unlike(whole));
        if let Some(path) = reading.record.unsettled_path(whole) {
            self.report_churn(path);
            return None;
        }
        if let Some(file) = open_file {
            self.hold_for(file);
            return Some(reading);
        }
        self.passwords = reading.passwords;
        self.latest = match reading.outcome {
            Ok(version) => {
                self.status.serve(version, reading.began);
                self.served = Lookout::new(reading.record);
                self.is_served_whole = true;
                Latest::Served
            }
            Err(error) => {
                self.status.reject(error);
                Latest::Rejected(Lookout::new(reading.record))
            }
        };
        None
    }

    fn hold_for(&mut self, file: &Path) {
        if matches!(&self.latest, Latest::Held(held) if held == file) {
            return;
        }
        let error = Error::new(Code::InvalidSource, "a writer still has this file open")
            .in_file(&self.loader.paths.labels().of(file))
            .with_hint("it is read once it is closed, or once another file is renamed over it");
        self.status.reject(error);
        self.latest = Latest::Held(file.to_owned());
    }

    fn report_churn(&mut self, path: &Path) {
        let is_known =
            self.has_reported_churn || matches!(&self.latest, Latest::Held(held) if held == path);
        if self.status.is_overdue() && !is_known {
            let file = path.to_string_lossy().into_owned();
            warn!(
                inventory = self.loader.paths.name,
                file, "a file keeps changing; still serving the last good version"
            );
            self.has_reported_churn = true;
        }
    }
}

/// With the file that its writer has not closed in time, if there is one.
fn first_reading(loader: &Loader, writers: &mut Writers) -> (Reading, Option<PathBuf>) {
    let began = Instant::now();
    loop {
        let reading = loader.read(None);
        watch(writers, &[&reading.record]);
        let open_file = writers
            .first_open(reading.record.files())
            .map(PathBuf::from);
        // A pipe's stamp moves as it is read, and it has nothing for a second reading.
        let has_moved = reading
            .record
            .unsettled_path(None)
            .is_some_and(Path::is_file);
        if (open_file.is_none() && !has_moved) || began.elapsed() > FIRST_READING_WAITS {
            return (reading, open_file);
        }
        std::thread::sleep(INTERVAL);
    }
}

/// A file that was looked for and not found may yet appear, so its directory counts too.
fn watch(writers: &mut Writers, records: &[&Record]) {
    let directories = records.iter().flat_map(|record| {
        let looked_into = record.probed_paths().filter_map(Path::parent);
        record.directories().chain(looked_into)
    });
    writers.watch(
        records.iter().flat_map(|record| record.files()),
        directories,
    );
}
