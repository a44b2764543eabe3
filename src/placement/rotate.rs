//! `strategy: rotate`, the rule of the `dist_sort` module.

use crate::ids::{Id, ServerId};
use crate::value::Integer;

/// Turns the servers left by a host's position plus the modifier.
#[derive(Debug)]
pub struct Rotation {
    servers: usize,
    offset: usize,
}

impl Rotation {
    pub fn new(servers: usize, modifier: &Integer) -> Self {
        Self {
            servers,
            offset: modifier.modulo(servers.max(1)),
        }
    }

    /// The servers, as the host at `position` should try them.
    pub fn order(&self, position: usize) -> impl Iterator<Item = ServerId> + use<> {
        let first = (position + self.offset) % self.servers.max(1);
        (first..self.servers).chain(0..first).map(ServerId::at)
    }
}
