//! Shares out memory and cores, so that overload ends in a 503 and big jobs never delay small ones.
//!
//! A request's size says little about its cost: a short range can stand for a million hosts. So a small request is
//! first tried on the spot, under limits that it cannot spend long in. If it hits one, it starts again on a thread.

use std::cell::RefCell;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::response::{Outcome, internal};
use super::{Settings, cores};
use crate::base::{Budget, Code, Error, Lender, Limits, Result};

/// Bodies and replies up to this size are not counted: the limit on connections bounds them.
pub const SMALL: usize = 64 << 10;
/// Bodies above this size wait in a lane of their own.
const LARGE: usize = 4 << 20;
const MEDIUM_LANE_BYTES: usize = 64 << 20;

pub struct Capacity {
    limits: Limits,
    /// About a millisecond's worth.
    quick_limits: Limits,
    medium: Lane,
    large: Lane,
    /// For running jobs, and replies on their way out.
    job_memory: Supply,
    turn_to_wait: Arc<Semaphore>,
}

struct Lane {
    body_memory: Supply,
    threads: Supply,
}

impl Capacity {
    pub fn new(settings: &Settings, limits: Limits) -> Self {
        let supply = |units: usize, what| Supply {
            units: Arc::new(Semaphore::new(units.min(u32::MAX as usize))),
            patience: settings.queue_timeout,
            what,
        };
        let lane = |bytes| Lane {
            body_memory: supply(kib(bytes), "memory for request bodies (--max-body-memory)"),
            threads: supply(cores().max(2), "core for large jobs"),
        };
        let quick_limits = Limits {
            steps: limits.steps.min(100_000),
            alias_bytes: limits.alias_bytes.min(SMALL),
            reply_bytes: limits.reply_bytes.min(SMALL),
            memory: limits.memory.min(1 << 20),
            ..limits
        };
        let job_memory = supply(kib(limits.memory), "memory for jobs (--max-job-memory)");
        Self {
            limits,
            quick_limits,
            medium: lane(MEDIUM_LANE_BYTES),
            large: lane(settings.max_body_memory()),
            job_memory,
            turn_to_wait: Arc::new(Semaphore::new(1)),
        }
    }

    fn lane(&self, body_bytes: usize) -> &Lane {
        if body_bytes > LARGE { &self.large } else { &self.medium }
    }

    pub async fn room_for_body(&self, bytes: usize) -> Result<Option<OwnedSemaphorePermit>> {
        if bytes <= SMALL { Ok(None) } else { self.lane(bytes).body_memory.take(kib(bytes)).await.map(Some) }
    }

    /// Runs `job`, perhaps twice. It is pure, so the first try leaves no trace.
    pub async fn run(
        &self,
        body_bytes: usize,
        may_gzip: bool,
        job: impl Fn(&Budget) -> Result<Vec<u8>> + Send + 'static,
    ) -> Outcome {
        if body_bytes <= SMALL {
            let budget = Budget::new(self.quick_limits);
            let result = job(&budget);
            if !result.as_ref().is_err_and(|error| error.code() == Code::LimitExceeded) {
                return Outcome::of(result, may_gzip, &budget);
            }
        }
        // Boxed, so that the quick path does not carry this one's state.
        Box::pin(self.run_on_thread(body_bytes, may_gzip, job)).await.unwrap_or_else(|error| Outcome::failed(&error))
    }

    async fn run_on_thread(
        &self,
        body_bytes: usize,
        may_gzip: bool,
        job: impl FnOnce(&Budget) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Outcome> {
        let thread = self.lane(body_bytes).threads.take(1).await?;
        // hyper drops this future when the client hangs up, and the job sees that at its next payment.
        let caller = Arc::new(());
        let loan = Loan {
            supply: self.job_memory.clone(),
            turn_to_wait: self.turn_to_wait.clone(),
            caller: Arc::downgrade(&caller),
            runtime: Handle::current(),
            held: RefCell::default(),
        };
        let limits = self.limits;
        let running = tokio::task::spawn_blocking(move || {
            let budget = Budget::borrowing_from(limits, &loan);
            let outcome = Outcome::of(job(&budget), may_gzip, &budget);
            let (borrowed, permit) = loan.held.take();
            // The allocator would sit on the memory of a very large job while the next one takes more.
            if borrowed > limits.memory / 3 {
                mimalloc::collect(true);
            }
            let kept =
                permit.and_then(|mut permit| permit.split(kib(outcome.bytes.capacity()).min(permit.num_permits())));
            drop(thread);
            Outcome { loan: kept, ..outcome }
        });
        running.await.map_err(|_| internal())
    }
}

#[derive(Clone)]
struct Supply {
    units: Arc<Semaphore>,
    patience: Duration,
    what: &'static str,
}

impl Supply {
    async fn take(&self, units: usize) -> Result<OwnedSemaphorePermit> {
        let taken =
            timeout(self.patience, self.units.clone().acquire_many_owned(units.try_into().unwrap_or(u32::MAX))).await;
        taken.ok().and_then(Result::ok).ok_or_else(|| self.exhausted())
    }

    fn exhausted(&self) -> Error {
        let cause = format!("the server is busy: no {} came free within --queue-timeout", self.what);
        Error::new(Code::Overloaded, cause).with_hint("retry, or add replicas")
    }
}

/// The memory that one running job has taken from the supply.
struct Loan {
    supply: Supply,
    turn_to_wait: Arc<Semaphore>,
    caller: Weak<()>,
    runtime: Handle,
    /// In bytes, and as the supply counts it.
    held: RefCell<(usize, Option<OwnedSemaphorePermit>)>,
}

impl Lender for Loan {
    fn lend(&self, bytes: usize) -> Result<()> {
        if self.caller.strong_count() == 0 {
            return Err(Error::new(Code::InvalidBody, "the client has gone"));
        }
        let (total, permit) = &mut *self.held.borrow_mut();
        let units = kib(*total + bytes) - kib(*total);
        let more = match self.supply.units.clone().try_acquire_many_owned(units.try_into().unwrap_or(u32::MAX)) {
            Ok(more) => more,
            Err(_) => {
                // Two large jobs that both waited would each sit on what the other needs. The second gives way.
                let turn = (*total > LARGE).then(|| self.turn_to_wait.try_acquire());
                let _turn = turn.transpose().map_err(|_| self.supply.exhausted())?;
                self.runtime.block_on(self.supply.take(units))?
            }
        };
        *total += bytes;
        match permit {
            Some(permit) => permit.merge(more),
            None => *permit = Some(more),
        }
        Ok(())
    }
}

fn kib(bytes: usize) -> usize {
    bytes.div_ceil(1024)
}
