//! Something that requests queue for.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::diagnostics::{Code, Error, Result};

#[derive(Clone)]
pub struct Supply {
    units: Arc<Semaphore>,
    patience: Duration,
    what: &'static str,
}

impl Supply {
    pub fn new(units: usize, patience: Duration, what: &'static str) -> Self {
        Self {
            units: Arc::new(Semaphore::new(as_permits(units) as usize)),
            patience,
            what,
        }
    }

    /// Takes what is free now, unless someone is already waiting for it.
    pub fn try_take(&self, units: usize) -> Option<OwnedSemaphorePermit> {
        self.units
            .clone()
            .try_acquire_many_owned(as_permits(units))
            .ok()
    }

    pub async fn take(&self, units: usize) -> Result<OwnedSemaphorePermit> {
        match timeout(
            self.patience,
            self.units.clone().acquire_many_owned(as_permits(units)),
        )
        .await
        {
            Ok(Ok(permit)) => Ok(permit),
            _ => Err(self.exhausted()),
        }
    }

    pub fn exhausted(&self) -> Error {
        overloaded(self.what)
    }
}

pub fn overloaded(what: &str) -> Error {
    let cause = format!("the server is busy: no {what} came free within --queue-timeout");
    Error::new(Code::Overloaded, cause).with_hint("retry, or add replicas")
}

pub fn kib(bytes: usize) -> usize {
    bytes.div_ceil(1024)
}

fn as_permits(units: usize) -> u32 {
    units.try_into().unwrap_or(u32::MAX)
}
