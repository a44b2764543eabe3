//! The meter of one job.
//!
//! Memory is charged in two ways. What the job builds and keeps, such as an inventory, is charged with
//! [`Budget::keep`]. What it needs for a while, such as a file's text, is a [`Reservation`], which gives it back.

use std::cell::Cell;
use std::rc::Rc;

use super::ceilings::Limits;
use crate::diagnostics::Result;

/// What one job has spent so far.
///
/// Small inputs can ask for huge results, so the core pays for memory and work before it spends them. The meter
/// counts and never reads a clock: a job that one replica refuses, all refuse. Use a new one for each question.
pub struct Budget {
    pub(crate) limits: Limits,
    supervisor: Option<Rc<dyn Supervisor>>,
    memory: Cell<usize>,
    steps: Cell<usize>,
    /// Up to these, a charge needs no further check.
    cleared_memory: Cell<usize>,
    cleared_steps: Cell<usize>,
}

/// What a job has taken, or is about to.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// At its highest so far.
    pub memory: usize,
    pub steps: usize,
}

/// Decides whether a job may go on, where several share a machine.
pub trait Supervisor {
    /// Called as the job grows, and now and then as it works. It may wait, and an error ends the job.
    fn allow(&self, usage: Usage) -> Result<()>;
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::DEFAULT)
    }
}

impl Budget {
    const BYTES_BETWEEN_CHECKS: usize = 1 << 20;
    const STEPS_BETWEEN_CHECKS: usize = 1 << 20;

    /// A meter on which nothing has been spent.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            supervisor: None,
            memory: Cell::new(0),
            steps: Cell::new(0),
            cleared_memory: Cell::new(0),
            cleared_steps: Cell::new(0),
        }
    }

    pub(crate) fn supervised(limits: Limits, supervisor: Rc<dyn Supervisor>) -> Self {
        Self {
            supervisor: Some(supervisor),
            ..Self::new(limits)
        }
    }

    /// A meter for a result that is cached. Were it charged to the job, a refusal would depend on the cache.
    pub(crate) fn separate(&self) -> Self {
        Self {
            supervisor: self.supervisor.clone(),
            ..Self::new(self.limits)
        }
    }

    /// Pays for work. `task` completes the sentence "... takes more than N steps".
    #[inline]
    pub(crate) fn work(&self, steps: usize, task: &'static str) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.cleared_steps.get() {
            Ok(())
        } else {
            self.clear_steps(task)
        }
    }

    /// Pays for memory that is held until the job ends.
    #[inline]
    pub(crate) fn keep(&self, bytes: usize) -> Result<()> {
        self.memory.set(self.memory.get().saturating_add(bytes));
        if self.memory.get() <= self.cleared_memory.get() {
            Ok(())
        } else {
            self.clear_memory()
        }
    }

    /// Makes room for `more` items in a vector that is held until the job ends.
    #[inline]
    pub(crate) fn make_room<T>(&self, items: &mut Vec<T>, more: usize) -> Result<()> {
        if more <= items.capacity() - items.len() {
            Ok(())
        } else {
            grow(items, more, |bytes| self.keep(bytes))
        }
    }

    #[inline]
    pub(crate) fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<()> {
        self.make_room(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// Pays for memory until the reservation is dropped.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Reservation<'_>> {
        let mut reservation = self.empty_reservation();
        reservation.add(bytes)?;
        Ok(reservation)
    }

    pub(crate) fn empty_reservation(&self) -> Reservation<'_> {
        Reservation {
            budget: self,
            bytes: 0,
        }
    }

    /// How many more bytes may be paid for.
    pub(crate) fn room(&self) -> usize {
        self.limits.memory.saturating_sub(self.memory.get())
    }

    /// Refuses at once what would be refused after `bytes` more had been paid for piece by piece.
    pub(crate) fn check_room_for(&self, bytes: usize) -> Result<()> {
        self.limits
            .check_memory(self.memory.get().saturating_add(bytes))
    }

    #[cold]
    fn clear_steps(&self, task: &str) -> Result<()> {
        if self.steps.get() > self.limits.steps {
            return Err(self.limits.too_many_steps(task));
        }
        let cleared = self.steps.get().saturating_add(Self::STEPS_BETWEEN_CHECKS);
        self.cleared_steps.set(cleared.min(self.limits.steps));
        self.ask_supervisor()
    }

    #[cold]
    fn clear_memory(&self) -> Result<()> {
        self.limits.check_memory(self.memory.get())?;
        let cleared = self.memory.get().saturating_add(Self::BYTES_BETWEEN_CHECKS);
        self.cleared_memory.set(cleared.min(self.limits.memory));
        self.ask_supervisor()
    }

    fn ask_supervisor(&self) -> Result<()> {
        match &self.supervisor {
            Some(supervisor) => supervisor.allow(Usage {
                memory: self.cleared_memory.get(),
                steps: self.steps.get(),
            }),
            None => Ok(()),
        }
    }
}

/// Memory that is given back to its budget when this is dropped.
#[must_use]
pub struct Reservation<'b> {
    budget: &'b Budget,
    bytes: usize,
}

impl Reservation<'_> {
    #[inline]
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.budget.keep(bytes)
    }

    /// Pushes on a vector that lives no longer than this reservation.
    #[inline]
    pub fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<()> {
        if items.len() == items.capacity() {
            grow(items, 1, |bytes| self.add(bytes))?;
        }
        items.push(item);
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget
            .memory
            .set(self.budget.memory.get().saturating_sub(self.bytes));
    }
}

/// What one allocation of `bytes` may take. The allocator rounds up to a size class, which counts where small ones are many.
pub fn allocated(bytes: usize) -> usize {
    16 + bytes + bytes / 4
}

/// Grows a vector as `Vec` itself would, but pays first.
#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize, pay: impl FnOnce(usize) -> Result<()>) -> Result<()> {
    let capacity = items
        .len()
        .saturating_add(more)
        .max(2 * items.capacity())
        .max(4);
    pay((capacity - items.capacity()).saturating_mul(size_of::<T>()))?;
    items.reserve_exact(capacity - items.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Budget, Limits};

    #[test]
    fn a_reservation_is_given_back_and_what_is_kept_is_not() {
        let budget = Budget::new(Limits {
            memory: 100,
            ..Limits::DEFAULT
        });
        for _ in 0..3 {
            let _file = budget.reserve(60).unwrap();
            budget.keep(10).unwrap();
        }
        assert!(budget.reserve(71).is_err());
        assert!(budget.reserve(70).is_ok());
    }
}
