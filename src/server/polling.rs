//! The clock of a thread that follows files. Polling follows whatever a path leads to now, whereas a watch on the
//! file would go silent after one rename.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

pub const INTERVAL: Duration = Duration::from_millis(300);

/// The server's end. Dropping it ends the thread.
pub struct Poller(Sender<()>);

/// The thread's end.
pub struct Ticks(Receiver<()>);

#[derive(Clone, Copy, PartialEq)]
pub enum Tick {
    Regular,
    /// The operator says that the files are complete, so a change need not be seen twice.
    RereadNow,
}

impl Poller {
    pub fn spawn(follow: impl FnOnce(Ticks) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || follow(Ticks(receiver)));
        Self(sender)
    }

    pub fn reread_now(&self) {
        _ = self.0.send(());
    }
}

impl Iterator for Ticks {
    type Item = Tick;

    fn next(&mut self) -> Option<Tick> {
        match self.0.recv_timeout(INTERVAL) {
            Ok(()) => Some(Tick::RereadNow),
            Err(RecvTimeoutError::Timeout) => Some(Tick::Regular),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}
