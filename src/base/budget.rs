//! Limits, and the meter that holds one job to them.
//!
//! Small inputs can ask for huge results, so the core pays for memory and work *before* it spends them.
//! The meter counts and never reads a clock: a job that one replica refuses, all refuse.

use std::cell::Cell;

use bytesize::ByteSize;

use super::{Code, Error, Result};

/// How deep values and groups may nest. Recursion over values relies on it.
pub const MAX_DEPTH: usize = 128;

/// The most that one job may ask for.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Hosts in an inventory or a `ref_list`, after range expansion.
    pub hosts: usize,
    /// Hosts times servers.
    pub pairs: usize,
    /// Bytes that the aliases of one YAML file stand for.
    pub alias_bytes: usize,
    /// Units of parsing, matching, walking and merging, each worth a few nanoseconds.
    pub steps: usize,
    /// Bytes of the reply.
    pub reply_bytes: usize,
    /// Bytes held while the job runs, the reply included.
    pub memory: usize,
}

impl Limits {
    /// Well above real use, and low enough to refuse within a second or two.
    pub const DEFAULT: Limits = Limits {
        hosts: 1_000_000,
        pairs: 20_000_000,
        alias_bytes: 256 << 20,
        steps: 250_000_000,
        reply_bytes: 256 << 20,
        memory: 1 << 30,
    };
}

/// What a job has taken, or is about to.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub memory: usize,
    pub steps: usize,
}

/// Decides whether a job may go on, where several share a machine.
pub trait Supervisor {
    /// Called as the job grows, and now and then as it works. It may wait, and an error ends the job.
    fn allow(&self, usage: Usage) -> Result<()>;
}

/// What one job has spent so far.
pub struct Budget<'a> {
    pub limits: Limits,
    supervisor: Option<&'a dyn Supervisor>,
    memory: Cell<usize>,
    borrowed: Cell<usize>,
    steps: Cell<usize>,
    next_checkpoint: Cell<usize>,
}

impl<'a> Budget<'a> {
    const LOAN_BYTES: usize = 1 << 20;
    const CHECKPOINT_STEPS: usize = 1 << 20;

    pub fn new(limits: Limits) -> Self {
        let zero = || Cell::new(0);
        Self {
            limits,
            supervisor: None,
            memory: zero(),
            borrowed: zero(),
            steps: zero(),
            next_checkpoint: zero(),
        }
    }

    pub fn supervised(limits: Limits, supervisor: &'a dyn Supervisor) -> Self {
        Self {
            supervisor: Some(supervisor),
            ..Self::new(limits)
        }
    }

    fn ask_supervisor(&self) -> Result<()> {
        let usage = Usage {
            memory: self.borrowed.get(),
            steps: self.steps.get(),
        };
        self.supervisor
            .map_or(Ok(()), |supervisor| supervisor.allow(usage))
    }

    /// Pays for `bytes` that are about to be allocated.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result<()> {
        self.memory.set(self.memory.get().saturating_add(bytes));
        if self.memory.get() <= self.borrowed.get() {
            Ok(())
        } else {
            self.borrow()
        }
    }

    /// Pays for `count` items pushed on a vector, which may be half empty after it has grown.
    #[inline]
    pub fn hold_items<T>(&self, count: usize) -> Result<()> {
        self.hold(count.saturating_mul(2 * size_of::<T>()))
    }

    #[cold]
    fn borrow(&self) -> Result<()> {
        self.check_memory(self.memory.get())?;
        let total = self
            .memory
            .get()
            .saturating_add(Self::LOAN_BYTES)
            .min(self.limits.memory);
        self.borrowed.set(total);
        self.ask_supervisor()
    }

    /// Pays for work. `task` completes the sentence "... takes more than N steps".
    #[inline]
    pub fn work(&self, steps: usize, task: &'static str) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.next_checkpoint.get() {
            Ok(())
        } else {
            self.checkpoint(task)
        }
    }

    #[cold]
    fn checkpoint(&self, task: &str) -> Result<()> {
        if self.steps.get() > self.limits.steps {
            return Err(self.too_many_steps(task));
        }
        self.next_checkpoint.set(
            self.steps
                .get()
                .saturating_add(Self::CHECKPOINT_STEPS)
                .min(self.limits.steps),
        );
        self.ask_supervisor()
    }

    pub fn too_many_steps(&self, task: &str) -> Error {
        past_limit(
            format!("{task} takes more than {} steps", self.limits.steps),
            "--max-steps",
        )
    }

    /// Refuses at once what could only be refused after `bytes` had been paid for piece by piece.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        let most = self.limits.memory;
        check(
            bytes <= most,
            || format!("the job needs more than {} of memory", size(most)),
            "--max-job-memory",
        )
    }

    pub fn check_hosts(&self, hosts: usize) -> Result<()> {
        let most = self.limits.hosts;
        check(
            hosts <= most,
            || format!("there are more than {most} hosts"),
            "--max-hosts",
        )
    }

    pub fn check_pairs(&self, hosts: usize, servers: usize) -> Result<()> {
        let most = self.limits.pairs;
        let cause = || format!("{hosts} hosts times {servers} servers is more than {most} pairs");
        check(hosts.saturating_mul(servers) <= most, cause, "--max-pairs")
    }

    pub fn check_alias_bytes(&self, bytes: usize) -> Result<()> {
        let most = self.limits.alias_bytes;
        check(
            bytes <= most,
            || format!("YAML aliases expand to more than {}", size(most)),
            "--max-alias-bytes",
        )
    }

    pub fn check_reply_bytes(&self, bytes: usize) -> Result<()> {
        let most = self.limits.reply_bytes;
        check(
            bytes <= most,
            || format!("the reply would be larger than {}", size(most)),
            "--max-reply",
        )
    }

    /// `what` is a plural, such as "groups".
    pub fn check_depth(&self, depth: usize, what: &str) -> Result<()> {
        if depth <= MAX_DEPTH {
            Ok(())
        } else {
            Err(Self::too_deep(what))
        }
    }

    pub fn too_deep(what: &str) -> Error {
        Error::new(
            Code::LimitExceeded,
            format!("{what} are nested more than {MAX_DEPTH} deep, which is a fixed limit"),
        )
    }
}

fn check(within: bool, cause: impl FnOnce() -> String, flag: &str) -> Result<()> {
    if within {
        Ok(())
    } else {
        Err(past_limit(cause(), flag))
    }
}

fn past_limit(cause: String, flag: &str) -> Error {
    Error::new(
        Code::LimitExceeded,
        format!("{cause}, the limit set by {flag}"),
    )
}

/// For a message or a flag.
pub fn size(bytes: usize) -> ByteSize {
    ByteSize(bytes as u64)
}
