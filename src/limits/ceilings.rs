//! The limits, and the errors that name them.

use bytesize::ByteSize;

use crate::diagnostics::{Code, Error, Result};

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
    /// Bytes held at one time while the job runs, the reply included.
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

impl Limits {
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        if bytes <= self.memory {
            return Ok(());
        }
        Err(past(
            format!("the job needs more than {} of memory", size(self.memory)),
            "--max-job-memory",
        ))
    }

    /// `task` completes the sentence "... takes more than N steps".
    pub(crate) fn too_many_steps(&self, task: &str) -> Error {
        past(
            format!("{task} takes more than {} steps", self.steps),
            "--max-steps",
        )
    }

    pub(crate) fn check_hosts(&self, hosts: usize) -> Result<()> {
        if hosts <= self.hosts {
            return Ok(());
        }
        Err(past(
            format!("there are more than {} hosts", self.hosts),
            "--max-hosts",
        ))
    }

    pub(crate) fn check_pairs(&self, hosts: usize, servers: usize) -> Result<()> {
        if hosts.saturating_mul(servers) <= self.pairs {
            return Ok(());
        }
        Err(past(
            format!(
                "{hosts} hosts times {servers} servers is more than {} pairs",
                self.pairs
            ),
            "--max-pairs",
        ))
    }

    pub(crate) fn check_alias_bytes(&self, bytes: usize) -> Result<()> {
        if bytes <= self.alias_bytes {
            return Ok(());
        }
        Err(past(
            format!(
                "YAML aliases expand to more than {}",
                size(self.alias_bytes)
            ),
            "--max-alias-bytes",
        ))
    }

    pub(crate) fn check_reply_bytes(&self, bytes: usize) -> Result<()> {
        if bytes <= self.reply_bytes {
            return Ok(());
        }
        Err(past(
            format!("the reply would be larger than {}", size(self.reply_bytes)),
            "--max-reply",
        ))
    }
}

/// `what` is a plural, such as "groups".
pub fn check_depth(depth: usize, what: &str) -> Result<()> {
    if depth <= MAX_DEPTH {
        Ok(())
    } else {
        Err(too_deep(what))
    }
}

pub fn too_deep(what: &str) -> Error {
    Error::new(
        Code::LimitExceeded,
        format!("{what} are nested more than {MAX_DEPTH} deep, which is a fixed limit"),
    )
}

fn past(cause: String, flag: &str) -> Error {
    Error::new(
        Code::LimitExceeded,
        format!("{cause}, the limit set by {flag}"),
    )
}

/// For a message or a flag.
pub fn size(bytes: usize) -> ByteSize {
    ByteSize(bytes as u64)
}
