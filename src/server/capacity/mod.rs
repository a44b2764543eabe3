//! Shares out memory and cores, so that overload ends in a 503 and big jobs never delay small ones.
//!
//! A request's size says little about its cost: a short range can stand for a million hosts. So a job earns its
//! place by what it spends. It is tried on the spot, then on a thread kept for brief jobs, and only then waits for
//! a thread for long ones. A job is pure, so one that is stopped can start again.

mod body_memory;
mod outcome;
mod supply;
mod worker;

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub use self::body_memory::{BodyMemory, Share};
pub use self::outcome::Outcome;
use self::supply::{Supply, kib};
use self::worker::{Finished, Worker};
use crate::diagnostics::{Code, Result};
use crate::limits::{Budget, Limits};
use crate::server::settings::Settings;

/// Bodies and replies up to this size are not counted: the limit on connections bounds them.
pub const SMALL: usize = 64 << 10;
/// Bodies above this size have memory and threads of their own.
const LARGE: usize = 4 << 20;
const MEDIUM_BODY_MEMORY: usize = 64 << 20;

/// The memory of an outcome, to be given back once the client has taken it or gone.
pub type ReplyMemory = Option<OwnedSemaphorePermit>;

pub struct Capacity {
    limits: Limits,
    /// About a millisecond's worth.
    spot_limits: Limits,
    medium_bodies: Arc<BodyMemory>,
    large_bodies: Arc<BodyMemory>,
    brief_threads: Supply,
    long_threads: Supply,
    large_body_threads: Supply,
    /// In KiB, for running jobs and for replies on their way out.
    job_memory: Supply,
    turn_to_wait: Arc<Semaphore>,
}

impl Capacity {
    pub fn new(settings: &Settings, limits: Limits) -> Self {
        let patience = settings.queue_timeout;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = |what| Supply::new(cores.max(2), patience, what);
        Self {
            limits,
            spot_limits: Limits {
                steps: limits.steps.min(100_000),
                alias_bytes: limits.alias_bytes.min(SMALL),
                reply_bytes: limits.reply_bytes.min(SMALL),
                memory: limits.memory.min(1 << 20),
                ..limits
            },
            medium_bodies: BodyMemory::new(MEDIUM_BODY_MEMORY, patience),
            large_bodies: BodyMemory::new(settings.max_body_memory(), patience),
            brief_threads: threads("core"),
            long_threads: threads("core for large jobs"),
            large_body_threads: threads("core for large jobs"),
            job_memory: Supply::new(
                kib(limits.memory),
                patience,
                "memory for jobs (--max-job-memory)",
            ),
            turn_to_wait: Arc::new(Semaphore::new(1)),
        }
    }

    /// The memory for a body that may grow to `most_bytes`.
    pub fn body_memory(&self, most_bytes: usize) -> &Arc<BodyMemory> {
        if most_bytes > LARGE {
            &self.large_bodies
        } else {
            &self.medium_bodies
        }
    }

    /// Runs `job`, perhaps more than once.
    pub async fn run<J>(&self, body_bytes: usize, job: J) -> Result<(Outcome, ReplyMemory)>
    where
        J: Fn(&Budget) -> Outcome + Send + 'static,
    {
        if body_bytes <= SMALL {
            let outcome = job(&Budget::new(self.spot_limits));
            if outcome.code != Some(Code::LimitExceeded) && outcome.bytes.len() <= SMALL {
                return Ok((outcome, None));
            }
        }
        // Boxed, so that the quick path does not carry this one's state.
        Box::pin(self.run_on_thread(body_bytes, job)).await
    }

    async fn run_on_thread<J>(
        &self,
        body_bytes: usize,
        mut job: J,
    ) -> Result<(Outcome, ReplyMemory)>
    where
        J: Fn(&Budget) -> Outcome + Send + 'static,
    {
        let (mut threads, mut promotion) = if body_bytes > LARGE {
            (&self.large_body_threads, None)
        } else {
            (&self.brief_threads, Some(self.long_threads.clone()))
        };
        loop {
            let worker = Worker {
                limits: self.limits,
                thread: threads.take(1).await?,
                promotion: promotion.take(),
                memory: self.job_memory.clone(),
                turn_to_wait: self.turn_to_wait.clone(),
            };
            match worker.run(job).await? {
                Finished::Done(outcome, loan) => return self.pay_for_reply(outcome, loan).await,
                Finished::TooLong(again) => (job, threads) = (again, &self.long_threads),
            }
        }
    }

    /// Keeps as much of the job's `loan` as the reply takes, an error's included.
    async fn pay_for_reply(
        &self,
        outcome: Outcome,
        loan: ReplyMemory,
    ) -> Result<(Outcome, ReplyMemory)> {
        if outcome.bytes.len() <= SMALL {
            return Ok((outcome, None));
        }
        let needed = kib(outcome.bytes.capacity().min(self.limits.memory));
        let kept = match loan {
            Some(mut loan) if loan.num_permits() >= needed => loan.split(needed),
            Some(mut loan) => {
                loan.merge(self.job_memory.take(needed - loan.num_permits()).await?);
                Some(loan)
            }
            None => Some(self.job_memory.take(needed).await?),
        };
        Ok((outcome, kept))
    }
}
