//! One job on a thread, and the supervisor that lends it memory and moves it out of the way of brief jobs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::outcome::Outcome;
use super::supply::{Supply, kib};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, Limits, Supervisor, Usage};

/// A job is brief while it stays below this, which takes some tens of milliseconds.
const BRIEF: Usage = Usage {
    memory: 32 << 20,
    steps: 8_000_000,
};

/// Each thread has this much of its own, so that a small job runs even when large ones hold all the rest.
const OWN_MEMORY: usize = 8 << 20;

pub struct Worker {
    pub limits: Limits,
    pub thread: OwnedSemaphorePermit,
    /// If `thread` is for brief jobs, the threads for long ones.
    pub promotion: Option<Supply>,
    pub memory: Supply,
    pub turn_to_wait: Arc<Semaphore>,
}

pub enum Finished<J> {
    /// With the memory that the job still holds.
    Done(Outcome, Option<OwnedSemaphorePermit>),
    /// The job was not brief, and no thread for long ones was free.
    TooLong(J),
}

impl Worker {
    pub async fn run<J>(self, job: J) -> Result<Finished<J>>
    where
        J: Fn(&Budget) -> Outcome + Send + 'static,
    {
        // This future is dropped when the client hangs up, and the job sees that at its next payment.
        let caller = Arc::new(());
        let limits = self.limits;
        let supervisor = JobSupervisor {
            worker: RefCell::new(self),
            caller: Arc::downgrade(&caller),
            runtime: Handle::current(),
            loan: RefCell::new(None),
            is_too_long: Cell::new(false),
        };
        let running = tokio::task::spawn_blocking(move || {
            let supervisor = Rc::new(supervisor);
            let outcome = job(&Budget::supervised(limits, supervisor.clone()));
            let loan = supervisor.loan.take();
            // The allocator would sit on the memory of a very large job while the next one takes more.
            if loan
                .as_ref()
                .is_some_and(|loan| loan.num_permits() > kib(limits.memory) / 3)
            {
                mimalloc::collect(true);
            }
            if supervisor.is_too_long.get() {
                Finished::TooLong(job)
            } else {
                Finished::Done(outcome, loan)
            }
        });
        running.await.map_err(|_| Error::internal())
    }
}

struct JobSupervisor {
    worker: RefCell<Worker>,
    caller: Weak<()>,
    runtime: Handle,
    loan: RefCell<Option<OwnedSemaphorePermit>>,
    is_too_long: Cell<bool>,
}

impl Supervisor for JobSupervisor {
    fn allow(&self, usage: Usage) -> Result<()> {
        if self.caller.strong_count() == 0 {
            return Err(Error::new(Code::InvalidBody, "the client has gone"));
        }
        if usage.memory > BRIEF.memory || usage.steps > BRIEF.steps {
            self.leave_brief_thread()?;
        }
        self.borrow_up_to(kib(usage.memory.saturating_sub(OWN_MEMORY)))
    }
}

impl JobSupervisor {
    /// Trades the job's place for one among the long jobs, or else stops it, so that it can queue for one.
    fn leave_brief_thread(&self) -> Result<()> {
        let worker = &mut *self.worker.borrow_mut();
        let Some(long_threads) = &worker.promotion else {
            return Ok(());
        };
        let Some(thread) = long_threads.try_take(1) else {
            self.is_too_long.set(true);
            return Err(long_threads.exhausted());
        };
        worker.thread = thread;
        worker.promotion = None;
        Ok(())
    }

    fn borrow_up_to(&self, total: usize) -> Result<()> {
        let loan = &mut *self.loan.borrow_mut();
        let held = loan.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        if total <= held {
            return Ok(());
        }
        let free_now = self.worker.borrow().memory.try_take(total - held);
        let more = match free_now {
            Some(more) => more,
            None => self.wait_for_memory(total - held, held > 0)?,
        };
        match loan {
            Some(loan) => loan.merge(more),
            None => *loan = Some(more),
        }
        Ok(())
    }

    fn wait_for_memory(&self, units: usize, holds_some: bool) -> Result<OwnedSemaphorePermit> {
        self.leave_brief_thread()?;
        let worker = self.worker.borrow();
        // Two jobs that both waited would each sit on what the other needs. The second gives way.
        let _turn = match worker.turn_to_wait.try_acquire() {
            Err(_) if holds_some => return Err(worker.memory.exhausted()),
            turn => turn.ok().filter(|_| holds_some),
        };
        self.runtime.block_on(worker.memory.take(units))
    }
}
