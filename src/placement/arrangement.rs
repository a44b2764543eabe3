//! A whole fleet's orders, by either strategy.

use super::balanced::Balanced;
use super::fleet::{Client, Fleet};
use super::members::{Members, check_no_options};
use super::rotate::Rotation;
use super::rules::{Rules, Strategy};
use crate::diagnostics::Result;
use crate::ids::ServerId;
use crate::limits::Budget;

/// All that decides a placement.
#[derive(Clone, Copy, Debug)]
pub struct PlacementSpec<'a> {
    /// The hosts that ask.
    pub fleet: &'a Fleet,
    /// The servers that they choose among.
    pub servers: &'a [&'a str],
    /// The strategy and its options.
    pub rules: &'a Rules<'a>,
}

/// The order in which each host of a fleet should try the servers.
#[derive(Debug)]
pub struct Placement(Arrangement);

#[derive(Debug)]
enum Arrangement {
    Rotated(Rotation),
    Balanced(Balanced),
}

impl Placement {
    /// Checks the rules against the hosts and the servers, and arranges the fleet.
    pub fn new(spec: &PlacementSpec, budget: &Budget) -> Result<Self> {
        let PlacementSpec {
            fleet,
            servers,
            rules,
        } = *spec;
        Ok(Self(match rules.strategy {
            Strategy::Rotate => Arrangement::Rotated(rotation(servers, rules)?),
            Strategy::Balanced => {
                let members = Members::new(fleet, servers, rules, budget)?;
                Arrangement::Balanced(Balanced::new(&members, &rules.modifier, budget)?)
            }
        }))
    }

    /// The servers, as `client` should try them.
    pub fn order(&self, client: Client) -> Vec<ServerId> {
        let mut order = Vec::new();
        self.order_into(client, &mut order);
        order
    }

    /// As [`Self::order`], into a vector that is used again for each host.
    pub(crate) fn order_into(&self, client: Client, order: &mut Vec<ServerId>) {
        order.clear();
        match &self.0 {
            Arrangement::Rotated(rotation) => order.extend(rotation.order(client.position)),
            Arrangement::Balanced(balanced) => order.extend(balanced.order(client.id)),
        }
    }

    /// How many hosts and servers it holds something for.
    pub(crate) fn size(&self) -> usize {
        match &self.0 {
            Arrangement::Rotated(_) => 0,
            Arrangement::Balanced(balanced) => balanced.size(),
        }
    }

    /// The server that `client` tries first, if there is any.
    pub fn first_choice(&self, client: Client) -> Option<ServerId> {
        match &self.0 {
            Arrangement::Rotated(rotation) => rotation.order(client.position).next(),
            Arrangement::Balanced(balanced) => balanced.first_choice(client.id),
        }
    }
}

/// The order for the host that is first mentioned at `position` in `hosts`. Rotation needs nothing but that
/// position, so the commonest request hashes no name.
pub fn order_for_one(
    position: usize,
    hosts: &[&str],
    servers: &[&str],
    rules: &Rules,
    budget: &Budget,
) -> Result<Vec<ServerId>> {
    if rules.strategy == Strategy::Rotate {
        return Ok(rotation(servers, rules)?.order(position).collect());
    }
    let fleet = Fleet::new(hosts.iter().copied(), budget)?;
    let placement = Placement::new(
        &PlacementSpec {
            fleet: &fleet,
            servers,
            rules,
        },
        budget,
    )?;
    Ok(fleet
        .find(hosts[position])
        .map(|client| placement.order(client))
        .unwrap_or_default())
}

fn rotation(servers: &[&str], rules: &Rules) -> Result<Rotation> {
    check_no_options(rules)?;
    Ok(Rotation::new(servers.len(), &rules.modifier))
}
