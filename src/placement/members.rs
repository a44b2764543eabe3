//! The hosts and servers of `balanced`, with their weights and zones checked.

use super::fleet::Fleet;
use super::rules::Rules;
use crate::address::is_plain_address;
use crate::diagnostics::{Code, Error, Result};
use crate::ids::{ClientId, Id, IdVec, ServerId, ZoneId};
use crate::limits::Budget;
use crate::names::Names;

const WRITE_EXACTLY: &str = "write the name exactly as the list has it, with any port";

/// Distinct hosts and distinct servers, of which at least one has weight.
pub struct Members<'a> {
    pub hosts: &'a Names<ClientId>,
    pub host_zones: IdVec<ClientId, Option<ZoneId>>,
    pub servers: IdVec<ServerId, ServerTraits<'a>>,
}

#[derive(Clone, Copy)]
pub struct ServerTraits<'a> {
    pub name: &'a str,
    pub zone: Option<ZoneId>,
    pub weight: u64,
}

/// The part of a request that a fault is in.
#[derive(Clone, Copy)]
enum Part {
    Servers,
    Weights,
    Zones,
}

impl Part {
    fn fault(self, complaint: &str) -> Error {
        let (code, field) = match self {
            Self::Servers => (Code::InvalidServers, "src_list"),
            Self::Weights => (Code::InvalidWeights, "weights"),
            Self::Zones => (Code::InvalidZones, "zones"),
        };
        Error::new(code, format!("{field} {complaint}")).in_field(field)
    }

    /// Refuses a name that is given twice.
    fn distinct<'n, I: Id>(
        self,
        names: impl Iterator<Item = &'n str>,
        budget: &Budget,
    ) -> Result<Names<I>> {
        let mut distinct = Names::<I>::default();
        for (position, name) in names.enumerate() {
            let (first, is_new) = distinct.insert(name, budget)?;
            if !is_new {
                return Err(self.fault(&format!(
                    "has the same name as items {} and {position}",
                    first.position()
                )));
            }
        }
        Ok(distinct)
    }
}

/// `rotate` would ignore weights and zones, and send hosts to a server that was meant to be drained.
pub fn check_no_options(rules: &Rules) -> Result<()> {
    const COMPLAINT: &str = "works only with the balanced strategy";
    if !rules.weights.is_empty() {
        return Err(Part::Weights.fault(COMPLAINT));
    }
    if !rules.zones.is_empty() {
        return Err(Part::Zones.fault(COMPLAINT));
    }
    Ok(())
}

impl<'a> Members<'a> {
    pub fn new(
        fleet: &'a Fleet,
        servers: &[&'a str],
        rules: &Rules,
        budget: &Budget,
    ) -> Result<Self> {
        budget
            .limits
            .check_pairs(fleet.names.len(), servers.len())?;
        let server_names = Part::Servers.distinct(servers.iter().copied(), budget)?;
        let mut members = Self {
            hosts: &fleet.names,
            host_zones: IdVec::filled(None, fleet.names.len()),
            servers: servers
                .iter()
                .map(|name| ServerTraits {
                    name,
                    zone: None,
                    weight: 1,
                })
                .collect(),
        };
        members.set_weights(rules, &server_names, budget)?;
        members.set_zones(rules, &server_names, budget)?;
        match members.servers.iter().map(|server| server.weight).max() {
            None => Err(Part::Servers.fault("has no server to balance over")),
            Some(0) => Err(Part::Weights.fault("are all 0, which leaves no server to choose")),
            Some(_) => Ok(members),
        }
    }

    fn set_weights(
        &mut self,
        rules: &Rules,
        server_names: &Names<ServerId>,
        budget: &Budget,
    ) -> Result<()> {
        Part::Weights
            .distinct::<ServerId>(rules.weights.iter().map(|(name, _)| name.as_ref()), budget)?;
        for (position, (name, weight)) in rules.weights.iter().enumerate() {
            let Some(server) = server_names.find(name) else {
                let complaint = format!(
                    "names {}, which is not in src_list",
                    describe_key(name, position)
                );
                return Err(Part::Weights.fault(&complaint).with_hint(WRITE_EXACTLY));
            };
            self.servers[server].weight = *weight;
        }
        Ok(())
    }

    fn set_zones(
        &mut self,
        rules: &Rules,
        server_names: &Names<ServerId>,
        budget: &Budget,
    ) -> Result<()> {
        Part::Zones
            .distinct::<ClientId>(rules.zones.iter().map(|(name, _)| name.as_ref()), budget)?;
        let mut zone_names = Names::default();
        for (position, (name, zone)) in rules.zones.iter().enumerate() {
            // A template's `default('')` means no zone, and not one zone for all who have none.
            let zone = match zone.trim() {
                "" => None,
                zone => Some(zone_names.intern(zone, budget)?),
            };
            let (host, server) = (self.hosts.find(name), server_names.find(name));
            if host.is_none() && server.is_none() {
                let key = describe_key(name, position);
                let complaint = format!("names {key}, which is in neither ref_list nor src_list");
                return Err(Part::Zones.fault(&complaint).with_hint(WRITE_EXACTLY));
            }
            if let Some(host) = host {
                self.host_zones[host] = zone;
            }
            if let Some(server) = server {
                self.servers[server].zone = zone;
            }
        }
        Ok(())
    }
}

/// A key for a message: by its position, unless it is too plain a name to hold a password.
fn describe_key(name: &str, position: usize) -> String {
    if is_plain_address(name) {
        format!("'{name}'")
    } else {
        format!("something at item {position}")
    }
}
