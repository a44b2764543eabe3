//! Which hosts of two inventories are the same, and which of them are in question.

use smol_str::SmolStr;

use super::credentials::{Resemblance, resemblance};
use crate::diagnostics::{Code, Error, Result, SENSITIVE};
use crate::ids::{HostId, IdVec};
use crate::inventory::{Inventory, Pattern, Selector};
use crate::limits::Budget;

/// The names of the two sides. Each pair of things in this module is in this order.
pub const SIDES: [&str; 2] = ["before", "after"];
pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;
pub const TASK: &str = "comparing the two sides";

/// Does the same on both sides. An error says which side it is from.
pub fn on_both<T>(mut work: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    let mut on = |side| work(side).map_err(|error| error.on_side(SIDES[side]));
    Ok([on(BEFORE)?, on(AFTER)?])
}

pub struct Pairing<'a> {
    pub inventories: [&'a Inventory; 2],
    /// For each host of a side, the same host on the other.
    twins: [IdVec<HostId, Option<HostId>>; 2],
    is_in_question: [IdVec<HostId, bool>; 2],
}

impl<'a> Pairing<'a> {
    pub fn new(
        inventories: [&'a Inventory; 2],
        limit: Option<&Pattern>,
        budget: &Budget,
    ) -> Result<Self> {
        let [before, after] = inventories.map(|inventory| &inventory.graph);
        budget.keep(before.scratch_bytes() + after.scratch_bytes())?;
        let mut twins = [before, after].map(|graph| IdVec::filled(None, graph.host_names.len()));
        for host in after.listed_hosts() {
            let name = &after.host_names[host];
            // Most hosts have kept their places, and that spares the look-up.
            let in_place = Some(host).filter(|&host| {
                before.host_origins.get(host).is_some() && &before.host_names[host] == name
            });
            let twin = in_place.or_else(|| before.host_names.find(name));
            if let Some(twin) = twin.filter(|&twin| !before.groups_of(twin).is_empty()) {
                (twins[BEFORE][twin], twins[AFTER][host]) = (Some(host), Some(twin));
            }
        }
        if let (Some(twin), Some(host)) = (before.localhost(), after.localhost())
            && before
                .implicit_localhost
                .or(after.implicit_localhost)
                .is_some()
        {
            (twins[BEFORE][twin], twins[AFTER][host]) = (Some(host), Some(twin));
        }
        let is_in_question =
            [before, after].map(|graph| IdVec::filled(limit.is_none(), graph.host_names.len()));
        let mut pairing = Self {
            inventories,
            twins,
            is_in_question,
        };
        if let Some(limit) = limit {
            pairing.choose(limit, budget)?;
        }
        Ok(pairing)
    }

    fn choose(&mut self, limit: &Pattern, budget: &Budget) -> Result<()> {
        let chosen = on_both(|side| {
            let graph = &self.inventories[side].graph;
            let mut hosts: Vec<_> = graph
                .listed_hosts()
                .chain(graph.implicit_localhost)
                .collect();
            Selector::new(graph, budget)?.keep_within(&mut hosts, limit)?;
            Ok(hosts)
        })?;
        if chosen.iter().all(Vec::is_empty) {
            let hint = Selector::new(&self.inventories[AFTER].graph, budget)?.suggest(limit);
            return Err(
                Error::new(Code::NoHosts, "the limit leaves no hosts on either side")
                    .in_field("limit")
                    .or_hint(hint),
            );
        }
        for (side, hosts) in chosen.into_iter().enumerate() {
            for host in hosts {
                self.is_in_question[side][host] = true;
                if let Some(twin) = self.twins[side][host] {
                    self.is_in_question[1 - side][twin] = true;
                }
            }
        }
        Ok(())
    }

    pub fn twin(&self, side: usize, host: HostId) -> Option<HostId> {
        self.twins[side][host]
    }

    pub fn is_in_question(&self, side: usize, host: HostId) -> bool {
        self.is_in_question[side][host]
    }

    /// Whether the inventory of `side` lists `host`, and the other does not.
    pub fn is_listed_only_on(&self, side: usize, host: HostId) -> bool {
        let is_listed =
            |side: usize, host| self.inventories[side].graph.implicit_localhost != Some(host);
        is_listed(side, host)
            && !self
                .twin(side, host)
                .is_some_and(|twin| is_listed(1 - side, twin))
    }

    /// The hosts of one side that are in question, with any implicit localhost last.
    pub fn hosts(&self, side: usize) -> impl Iterator<Item = HostId> {
        let graph = &self.inventories[side].graph;
        graph
            .listed_hosts()
            .chain(graph.implicit_localhost)
            .filter(move |&host| self.is_in_question(side, host))
    }

    /// Those that both sides have, in the order after the change.
    pub fn pairs(&self) -> impl Iterator<Item = [HostId; 2]> {
        self.hosts(AFTER)
            .filter_map(|host| Some([self.twin(AFTER, host)?, host]))
    }

    /// The same, whether they are in question or not.
    pub fn all_pairs(&self) -> impl Iterator<Item = [HostId; 2]> {
        self.twins[AFTER]
            .ids()
            .filter_map(|host| Some([self.twin(AFTER, host)?, host]))
    }

    /// Whether this name of a host or a group is a secret on either side, or a password on the wrong line.
    pub fn is_sensitive(&self, name: &str) -> bool {
        let sign = memchr::memchr2(b'=', b':', name.as_bytes());
        sign.is_some_and(|sign| resemblance(&name[..sign]) == Resemblance::Full)
            || self
                .inventories
                .iter()
                .any(|inventory| inventory.graph.is_secret_name(name))
    }

    /// `name`, as far as it may be shown.
    pub fn shown<'n>(&self, name: &'n str) -> &'n str {
        if self.is_sensitive(name) {
            SENSITIVE
        } else {
            name
        }
    }

    /// Adds the shown name of a host to `names`.
    pub fn push_name(
        &self,
        names: &mut Vec<SmolStr>,
        side: usize,
        host: HostId,
        budget: &Budget,
    ) -> Result<()> {
        let name = self.shown(self.inventories[side].host_name(host));
        budget.keep(name.len())?;
        budget.push(names, name.into())
    }
}
