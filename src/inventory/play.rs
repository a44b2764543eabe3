//! A play's hosts: its pattern, its `order` and its `serial`.

use std::cmp::Ordering;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::chance::{shuffled_hosts, warn_of_chance};
use super::graph::Graph;
use super::pattern::Pattern;
use super::selector::{Host, Selection, Selector};
use crate::diagnostics::{Result, Warnings};
use crate::ids::{GroupId, HostId, IdVec};
use crate::limits::Budget;
use crate::value::{Integer, Value};

/// What decides the hosts of a play.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlaySpec {
    /// The play's `hosts`.
    pub pattern: Pattern,
    /// `--limit`, which filters without reordering. It is an error if it leaves no hosts.
    pub limit: Option<Pattern>,
    /// The play's `order`.
    pub order: Order,
    /// The sizes of the batches. The last item repeats, and with none there is one batch.
    pub serial: Vec<Serial>,
}

/// The hosts that a play runs on.
#[derive(Debug)]
pub struct Play<'a> {
    /// In order.
    pub hosts: Vec<Host<'a>>,
    /// About the patterns, such as a term that matches nothing.
    pub warnings: Warnings,
    batch_sizes: Vec<usize>,
}

/// What the hosts of a play are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Question,
    /// One of several plays, so the limit may leave it no hosts.
    Playbook,
    /// Ansible will be given the hosts by name, so its own order does not matter.
    Rollout,
}

impl<'a> Play<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        spec: &PlaySpec,
        purpose: Purpose,
        budget: &Budget,
    ) -> Result<Self> {
        let mut selector = Selector::new(graph, budget)?;
        selector.checks_order = purpose != Purpose::Rollout;
        let mut matches = selector
            .select(&spec.pattern)
            .map_err(|error| error.in_field("pattern"))?;
        let groups = std::mem::take(&mut selector.ordering_groups);
        match (&spec.limit, purpose) {
            (Some(limit), Purpose::Playbook) => {
                // Those about the limit are given once, and not for each play.
                let warnings = selector.warnings.clone();
                selector.keep_within(&mut matches, limit)?;
                selector.warnings = warnings;
            }
            (Some(limit), _) => selector.limit(&mut matches, limit)?,
            (None, _) => {}
        }
        let Selection {
            mut hosts,
            warnings,
        } = selector.finish(&matches);
        spec.order.apply(&mut hosts);
        let mut play = Self {
            batch_sizes: batch_sizes(&spec.serial, hosts.len()),
            hosts,
            warnings,
        };
        if play.batch_sizes.len() > 1
            && matches!(spec.order, Order::Inventory | Order::ReverseInventory)
        {
            play.check_order(graph, &groups, budget)?;
        }
        Ok(play)
    }

    /// Warns if Ansible may put some hosts of `groups` into other batches.
    fn check_order(&mut self, graph: &Graph, groups: &[GroupId], budget: &Budget) -> Result<()> {
        let mut batch_of = None;
        for &group in groups {
            for shuffled in shuffled_hosts(graph, group, budget)? {
                let batch_of = batch_of.get_or_insert_with(|| self.batch_numbers(graph));
                let mut batches = shuffled.iter().filter_map(|&host| batch_of[host]);
                if batches
                    .next()
                    .is_some_and(|first| batches.any(|other| other != first))
                {
                    warn_of_chance(&mut self.warnings, "these batches rest", graph, group);
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn batch_numbers(&self, graph: &Graph) -> IdVec<HostId, Option<u32>> {
        let mut numbers = IdVec::filled(None, graph.host_names.len());
        for (batch, number) in self.batches().zip(0..) {
            for host in batch.iter().filter_map(|host| host.id) {
                numbers[host] = Some(number);
            }
        }
        numbers
    }

    /// The hosts, cut as `serial` cuts them.
    pub fn batches(&self) -> impl Iterator<Item = &[Host<'a>]> + Clone {
        let mut rest = &self.hosts[..];
        self.batch_sizes
            .iter()
            .filter_map(move |&size| rest.split_off(..size))
    }
}

/// How to arrange the selected hosts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// As the pattern gives them.
    #[default]
    Inventory,
    /// The reverse of that.
    ReverseInventory,
    /// By name.
    Sorted,
    /// The reverse of that.
    ReverseSorted,
    /// By name, where runs of digits compare as numbers.
    Natural,
    /// By a seeded hash of each name, so that other hosts coming and going move nobody. This order never changes.
    Shuffle {
        /// Any text.
        seed: String,
    },
}

impl Order {
    fn apply(&self, hosts: &mut [Host]) {
        match self {
            Self::Inventory => {}
            Self::ReverseInventory => hosts.reverse(),
            Self::Sorted => hosts.sort_unstable_by_key(|host| host.name),
            Self::ReverseSorted => hosts.sort_unstable_by(|a, b| b.name.cmp(a.name)),
            Self::Natural => hosts.sort_by(|a, b| {
                natural(a.name.as_bytes(), b.name.as_bytes()).then_with(|| a.name.cmp(b.name))
            }),
            Self::Shuffle { seed } => {
                let seed = xxh3_64(seed.as_bytes());
                hosts.sort_by_cached_key(|host| {
                    (xxh3_64_with_seed(host.name.as_bytes(), seed), host.name)
                });
            }
        }
    }
}

fn natural(mut a: &[u8], mut b: &[u8]) -> Ordering {
    loop {
        let order = match (a, b) {
            ([b'0'..=b'9', ..], [b'0'..=b'9', ..]) => take_number(&mut a).cmp(&take_number(&mut b)),
            ([], []) => return Ordering::Equal,
            _ => a.split_off_first().cmp(&b.split_off_first()),
        };
        if order.is_ne() {
            return order;
        }
    }
}

/// Takes the leading digits, in a form that sorts by value however many there are.
fn take_number<'a>(text: &mut &'a [u8]) -> (usize, &'a [u8]) {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    let significant = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    (significant.len(), significant)
}

/// One item of `serial`. As in Ansible, one that comes to less than a host takes all that are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serial {
    /// A number of hosts.
    Count(i64),
    /// A part of the play's hosts, rounded down, and at least one.
    Percent(i64),
}

impl Serial {
    /// Reads `2` or `25%`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(percent) => Integer::parse_as(percent).map(Self::Percent),
            None => Integer::parse_as(text).map(Self::Count),
        }
    }

    /// As in a play, 2.9 is 2 and true is 1.
    pub(crate) fn of_value(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(text) => Self::parse(text),
            None => value.python_int().map(Self::Count),
        }
    }

    /// How many of a play's `hosts` it stands for, or `None` for all that are left.
    pub(crate) fn size(self, hosts: usize) -> Option<usize> {
        let size = match self {
            Self::Count(count) => count,
            // An Ansible quirk: it computes in floats, so 29% of 100 is 28.
            Self::Percent(percent) => match (percent as f64 / 100.0 * hosts as f64) as i64 {
                0 => 1,
                size => size,
            },
        };
        usize::try_from(size).ok().filter(|&size| size > 0)
    }
}

/// The sizes of the batches of a play on `hosts` hosts.
fn batch_sizes(serial: &[Serial], hosts: usize) -> Vec<usize> {
    let mut sizes = Vec::new();
    let mut left = hosts;
    while left > 0 {
        let item = serial.get(sizes.len()).or(serial.last());
        let size = item
            .and_then(|item| item.size(hosts))
            .unwrap_or(left)
            .min(left);
        sizes.push(size);
        left -= size;
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::Serial::{Count, Percent};
    use super::*;

    #[test]
    fn batches_follow_ansible() {
        let sizes = batch_sizes;
        assert_eq!(sizes(&[], 5), [5]);
        assert_eq!(sizes(&[Count(1), Count(3)], 8), [1, 3, 3, 1]);
        assert_eq!(sizes(&[Percent(29), Count(-1)], 100), [28, 72]);
        assert_eq!(sizes(&[Percent(0)], 2), [1, 1]);
        assert_eq!(sizes(&[Count(2)], 0), [0; 0]);
    }

    #[test]
    fn natural_order_reads_numbers_of_any_length() {
        let mut hosts = [
            "web10",
            "web2",
            "web02",
            "web",
            "db99999999999999999999999",
            "db100",
            "web2a",
        ]
        .map(|name| Host { name, id: None });
        Order::Natural.apply(&mut hosts);
        assert_eq!(
            hosts.map(|host| host.name),
            [
                "db100",
                "db99999999999999999999999",
                "web",
                "web02",
                "web2",
                "web2a",
                "web10"
            ]
        );
    }
}
