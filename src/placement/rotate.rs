//! `strategy: rotate`, the rule of the `dist_sort` module.

use super::rules::Rules;
use crate::diagnostics::Result;
use crate::ids::{Id, ServerId};

/// Turns the servers left by a host's position plus the modifier.
#[derive(Debug)]
pub struct Rotation {
    servers: usize,
    offset: usize,
    /// Of each list.
    length: usize,
}

impl Rotation {
    pub fn new(servers: usize, rules: &Rules) -> Result<Self> {
        rules.check_none_needs_balanced()?;
        Ok(Self {
            servers,
            offset: rules.modifier.modulo(servers.max(1)),
            length: rules.list_length(servers),
        })
    }

    /// The servers, as the host at `position` should try them.
    pub fn order(&self, position: usize) -> impl Iterator<Item = ServerId> + use<> {
        let first = (position + self.offset) % self.servers.max(1);
        (first..self.servers)
            .chain(0..first)
            .take(self.length)
            .map(ServerId::at)
    }
}
