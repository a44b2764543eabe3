//! A small file of secrets, followed so that they can be rotated without a restart.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use prometheus_client::metrics::gauge::Gauge;

use super::polling::{Poller, Tick};
use super::writers::Writers;
use crate::diagnostics::Result;

/// The last good content of a file.
pub struct Followed<T> {
    value: Arc<RwLock<T>>,
    following: Option<(Arc<Mutex<Follower<T>>>, Poller)>,
}

pub struct SecretFile<T> {
    pub path: PathBuf,
    pub parse: Parse<T>,
    /// Writes the log's line for new content, or for why there is none.
    pub report: fn(&Path, Result<&T, &str>),
    /// Counts this file while it is broken.
    pub broken: Gauge,
}

type Parse<T> = Box<dyn Fn(&Path) -> Result<T> + Send>;

impl<T: Clone + PartialEq + Send + Sync + 'static> Followed<T> {
    pub fn fixed(value: T) -> Self {
        Self {
            value: Arc::new(RwLock::new(value)),
            following: None,
        }
    }

    /// Fails if the file is broken now, since there is nothing to fall back on.
    pub fn start(file: SecretFile<T>) -> Result<Self> {
        let first = (file.parse)(&file.path)?;
        let mut followed = Self::fixed(first.clone());
        // A pipe, as from `<(command)`, can be read only once.
        if file.path.is_file() {
            let mut writers = Writers::default();
            writers.watch([&*file.path], []);
            let follower = Arc::new(Mutex::new(Follower {
                file,
                writers,
                value: followed.value.clone(),
                previous: None,
                taken: Ok(first),
            }));
            let polled = follower.clone();
            let poller = Poller::spawn(move |ticks| ticks.for_each(|tick| look(&polled, tick)));
            followed.following = Some((follower, poller));
        }
        Ok(followed)
    }

    pub fn current(&self) -> RwLockReadGuard<'_, T> {
        self.value.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Leaves the reading to the file's own thread.
    pub fn reread_now(&self) {
        if let Some((_, poller)) = &self.following {
            poller.reread_now();
        }
    }

    /// For a caller that is about to use the value, and may wait for the disk.
    pub fn reread_and_wait(&self) {
        if let Some((follower, _)) = &self.following {
            look(follower, Tick::RereadNow);
        }
    }
}

fn look<T: Clone + PartialEq>(follower: &Mutex<Follower<T>>, tick: Tick) {
    let mut follower = follower.lock().unwrap_or_else(PoisonError::into_inner);
    follower.look(tick);
}

/// The content, or why it is of no use.
type Found<T> = Result<T, String>;

struct Follower<T> {
    file: SecretFile<T>,
    writers: Writers,
    value: Arc<RwLock<T>>,
    previous: Option<Found<T>>,
    taken: Found<T>,
}

impl<T: Clone + PartialEq> Follower<T> {
    /// A change counts once two polls in a row have seen it and its writer is done: half of a token would be a weak token.
    fn look(&mut self, tick: Tick) {
        let found = self.read();
        self.writers.watch([&*self.file.path], []);
        let has_settled = tick == Tick::RereadNow || self.previous.as_ref() == Some(&found);
        if has_settled && found != self.taken && self.is_whole(&found) {
            self.take(found.clone());
        }
        self.previous = Some(found);
    }

    /// The writer may have added the rest, and closed the file, since `found` was read.
    fn is_whole(&self, found: &Found<T>) -> bool {
        self.writers.first_open([&*self.file.path]).is_none() && self.read() == *found
    }

    fn read(&self) -> Found<T> {
        (self.file.parse)(&self.file.path).map_err(|error| error.to_string())
    }

    fn take(&mut self, found: Found<T>) {
        let newly_broken = i64::from(found.is_err()) - i64::from(self.taken.is_err());
        self.file.broken.inc_by(newly_broken);
        if let Ok(value) = &found {
            *self.value.write().unwrap_or_else(PoisonError::into_inner) = value.clone();
        }
        (self.file.report)(&self.file.path, found.as_ref().map_err(String::as_str));
        self.taken = found;
    }
}
