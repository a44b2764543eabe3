//! The hosts that ask for an order.

use crate::diagnostics::Result;
use crate::ids::{ClientId, IdVec};
use crate::limits::Budget;
use crate::names::Names;

/// The distinct hosts of a list.
#[derive(Debug, Default)]
pub struct Fleet {
    pub(crate) names: Names<ClientId>,
    positions: IdVec<ClientId, usize>,
}

/// One host of a [`Fleet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Client {
    pub(super) id: ClientId,
    /// Of its first mention in the list, where repeats of other hosts count too.
    pub(super) position: usize,
}

impl Fleet {
    /// A host that is listed again counts once.
    pub fn new<'n>(
        hosts: impl IntoIterator<Item = &'n str, IntoIter: ExactSizeIterator>,
        budget: &Budget,
    ) -> Result<Self> {
        let hosts = hosts.into_iter();
        budget.limits.check_hosts(hosts.len())?;
        let mut fleet = Self {
            names: Names::with_capacity(hosts.len()),
            positions: IdVec::default(),
        };
        for (position, host) in hosts.enumerate() {
            let (_, is_new) = fleet.names.insert(host, budget)?;
            if is_new {
                fleet.positions.push(position, budget)?;
            }
        }
        Ok(fleet)
    }

    /// The host of exactly this name.
    pub fn find(&self, name: &str) -> Option<Client> {
        self.names.find(name).map(|id| self.client(id))
    }

    /// Each host with its name, in the order of the list.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Client)> + Clone {
        self.names
            .ids()
            .map(|id| (&self.names[id], self.client(id)))
    }

    fn client(&self, id: ClientId) -> Client {
        Client {
            id,
            position: self.positions[id],
        }
    }
}
