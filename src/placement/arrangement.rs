//! A whole fleet's orders, by either strategy.

use super::balanced::Balanced;
use super::fleet::{Client, Fleet};
use super::members::Members;
use super::previous::{Change, Previous};
use super::rotate::Rotation;
use super::rules::{Rules, Strategy};
use super::spec::PlacementSpec;
use super::zone_layout;
use crate::diagnostics::{Result, Warnings};
use crate::ids::{ClientId, IdVec, ServerId};
use crate::limits::Budget;

/// The order in which each host of a fleet should try the servers.
#[derive(Debug)]
pub struct Placement {
    arrangement: Arrangement,
    warnings: Warnings,
}

#[derive(Debug)]
enum Arrangement {
    /// With what it does to each host, unless there are no previous lists.
    Rotated(Rotation, IdVec<ClientId, Change>),
    Balanced(Balanced),
}

impl Placement {
    /// Checks the rules against the hosts and the servers, and arranges the fleet.
    pub fn new(spec: &PlacementSpec, budget: &Budget) -> Result<Self> {
        match spec.rules.strategy {
            Strategy::Rotate => Self::rotated(spec, budget),
            Strategy::Balanced => {
                let members = Members::new(spec, budget)?;
                let balanced = Balanced::new(&members, spec.rules, spec.previous, budget)?;
                let list_length = spec.rules.list_length(spec.servers.len());
                let about_layout = zone_layout::warnings(&members, list_length);
                let mut warnings = members.warnings;
                warnings.absorb(about_layout);
                Ok(Self {
                    arrangement: Arrangement::Balanced(balanced),
                    warnings,
                })
            }
        }
    }

    fn rotated(spec: &PlacementSpec, budget: &Budget) -> Result<Self> {
        let rotation = Rotation::new(spec.servers.len(), spec.rules)?;
        let mut changes = IdVec::default();
        if let Some(previous) = spec.previous {
            for (host, client) in spec.fleet.iter() {
                let list = rotation
                    .order(client.position)
                    .map(|server| *server.of(spec.servers));
                changes.push(previous.change(host, list), budget)?;
            }
        }
        Ok(Self {
            arrangement: Arrangement::Rotated(rotation, changes),
            warnings: Warnings::default(),
        })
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
        match &self.arrangement {
            Arrangement::Rotated(rotation, _) => order.extend(rotation.order(client.position)),
            Arrangement::Balanced(balanced) => balanced.order_into(client.id, order),
        }
    }

    /// The server that `client` tries first, if there is any.
    pub fn first_choice(&self, client: Client) -> Option<ServerId> {
        match &self.arrangement {
            Arrangement::Rotated(rotation, _) => rotation.order(client.position).next(),
            Arrangement::Balanced(balanced) => balanced.first_choice(client.id),
        }
    }

    /// How the list of `client` compares with its previous one.
    pub fn change(&self, client: Client) -> Change {
        match &self.arrangement {
            Arrangement::Rotated(_, changes) => {
                changes.get(client.id).copied().unwrap_or(Change::New)
            }
            Arrangement::Balanced(balanced) => balanced.change(client.id),
        }
    }

    /// What was doubtful in the zones and labels.
    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    /// How many hosts and servers it holds something for.
    pub(crate) fn size(&self) -> usize {
        match &self.arrangement {
            Arrangement::Rotated(_, changes) => changes.len(),
            Arrangement::Balanced(balanced) => balanced.size(),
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
    previous: Option<&Previous>,
    budget: &Budget,
) -> Result<(Vec<ServerId>, Warnings)> {
    if rules.strategy == Strategy::Rotate {
        let order = Rotation::new(servers.len(), rules)?.order(position);
        return Ok((order.collect(), Warnings::default()));
    }
    let fleet = Fleet::new(hosts.iter().copied(), budget)?;
    let spec = PlacementSpec {
        previous,
        ..PlacementSpec::new(&fleet, servers, rules)
    };
    let placement = Placement::new(&spec, budget)?;
    let order = fleet
        .find(hosts[position])
        .map(|client| placement.order(client));
    Ok((order.unwrap_or_default(), placement.warnings))
}
