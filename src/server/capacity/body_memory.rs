//! Memory for bodies in progress. A body pays for the bytes that have arrived, so declaring a size takes nothing.
//!
//! Bodies that each held a part could block each other for good. So one may grow only while all the rest of it
//! would fit: then the last to grow can always finish, and give its memory to the one before.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::supply::overloaded;
use crate::diagnostics::Result;

pub struct BodyMemory {
    free: AtomicUsize,
    freed: Arc<Notify>,
    patience: Duration,
}

/// What one body holds.
pub struct Share {
    memory: Arc<BodyMemory>,
    bytes: usize,
    most_bytes: usize,
}

impl BodyMemory {
    pub fn new(bytes: usize, patience: Duration) -> Arc<Self> {
        Arc::new(Self {
            free: AtomicUsize::new(bytes),
            freed: Arc::default(),
            patience,
        })
    }

    /// An empty share, for a body that may grow to `most_bytes`.
    pub fn share(self: &Arc<Self>, most_bytes: usize) -> Share {
        Share {
            memory: self.clone(),
            bytes: 0,
            most_bytes,
        }
    }
}

impl Share {
    pub async fn grow_to(&mut self, bytes: usize) -> Result<()> {
        if self.try_grow_to(bytes) {
            return Ok(());
        }
        let (freed, patience) = (self.memory.freed.clone(), self.memory.patience);
        let grown = async {
            loop {
                let next_release = freed.notified();
                if self.try_grow_to(bytes) {
                    return;
                }
                next_release.await;
            }
        };
        timeout(patience, grown)
            .await
            .map_err(|_| overloaded("memory for request bodies (--max-body-memory)"))
    }

    fn try_grow_to(&mut self, bytes: usize) -> bool {
        let (more, rest) = (bytes - self.bytes, self.most_bytes.max(bytes) - self.bytes);
        let has_grown = self
            .memory
            .free
            .fetch_update(SeqCst, SeqCst, |free| (free >= rest).then(|| free - more))
            .is_ok();
        if has_grown {
            self.bytes = bytes;
        }
        has_grown
    }

    /// Whether this holds memory that another body is waiting for. Each that waits has a handle on `freed`.
    pub fn is_in_the_way(&self) -> bool {
        self.bytes > 0 && Arc::strong_count(&self.memory.freed) > 1
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.memory.free.fetch_add(self.bytes, SeqCst);
        self.memory.freed.notify_waiters();
    }
}
