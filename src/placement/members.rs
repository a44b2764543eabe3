//! The hosts and servers of `balanced`, with their weights and zones checked.

use std::borrow::Cow;

use super::labels::Labelling;
use super::naming::describe_key;
use super::rules::Assigned;
use super::spec::PlacementSpec;
use super::zones::Zones;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings};
use crate::ids::{ClientId, Id, IdVec, ServerId, ZoneId};
use crate::limits::Budget;
use crate::names::Names;

const WRITE_EXACTLY: &str = "write the name exactly as the list has it, with any port";

/// Distinct hosts and distinct servers, of which at least one has weight.
pub struct Members<'a> {
    pub hosts: &'a Names<ClientId>,
    pub host_zones: IdVec<ClientId, Option<ZoneId>>,
    pub server_names: Names<ServerId>,
    pub servers: IdVec<ServerId, ServerTraits>,
    pub zones: Zones,
    pub warnings: Warnings,
}

#[derive(Clone, Copy)]
pub struct ServerTraits {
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

impl<'a> Members<'a> {
    pub fn new(spec: &PlacementSpec<'a>, budget: &Budget) -> Result<Self> {
        let (hosts, servers) = (&spec.fleet.names, spec.servers);
        budget.limits.check_pairs(hosts.len(), servers.len())?;
        let mut members = Self {
            hosts,
            host_zones: IdVec::filled(None, hosts.len()),
            server_names: Part::Servers.distinct(servers.iter().copied(), budget)?,
            servers: IdVec::filled(
                ServerTraits {
                    zone: None,
                    weight: 1,
                },
                servers.len(),
            ),
            zones: Zones::default(),
            warnings: Warnings::default(),
        };
        match &spec.rules.weights {
            Assigned::ByName(weights) => members.set_weights(weights, budget)?,
            Assigned::ByLabel(label) => Labelling::new(label, spec, budget)
                .and_then(|label| members.set_weights_by_label(&label))
                .map_err(|error| error.in_field("weights"))?,
        }
        match &spec.rules.zones {
            Assigned::ByName(zones) => members.set_zones(zones, budget)?,
            Assigned::ByLabel(label) => Labelling::new(label, spec, budget)
                .and_then(|label| members.set_zones_by_label(&label, budget))
                .map_err(|error| error.in_field("zones"))?,
        }
        match members.servers.iter().map(|server| server.weight).max() {
            None => Err(Part::Servers.fault("has no server to balance over")),
            Some(0) => Err(Part::Weights.fault("are all 0, which leaves no server to choose")),
            Some(_) => Ok(members),
        }
    }

    fn set_weights(&mut self, weights: &[(Cow<str>, u64)], budget: &Budget) -> Result<()> {
        Part::Weights
            .distinct::<ServerId>(weights.iter().map(|(name, _)| name.as_ref()), budget)?;
        for (position, (name, weight)) in weights.iter().enumerate() {
            let Some(server) = self.server_names.find(name) else {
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

    fn set_weights_by_label(&mut self, label: &Labelling) -> Result<()> {
        for (name, weight) in label.weights(&mut self.warnings)? {
            if let Some(server) = self.server_names.find(name) {
                self.servers[server].weight = weight;
            }
        }
        Ok(())
    }

    fn set_zones(&mut self, entries: &[(Cow<str>, Cow<str>)], budget: &Budget) -> Result<()> {
        Part::Zones.distinct::<ClientId>(entries.iter().map(|(name, _)| name.as_ref()), budget)?;
        let mut zones = Zones::default();
        for (position, (name, zone)) in entries.iter().enumerate() {
            let describe = || format!("'{zone}' of {}", describe_key(name, position));
            if !self.put_in_zone(name, zones.intern(zone, describe, budget)?) {
                let key = describe_key(name, position);
                let complaint = format!("names {key}, which is in neither ref_list nor src_list");
                return Err(Part::Zones.fault(&complaint).with_hint(WRITE_EXACTLY));
            }
        }
        self.warn_of(&self.idle(&zones), &zones);
        self.zones = zones;
        Ok(())
    }

    fn set_zones_by_label(&mut self, label: &Labelling, budget: &Budget) -> Result<()> {
        let mut zones = Zones::default();
        for labelled in label.zones(&mut self.warnings)? {
            let zone = zones.intern(&labelled.name, || labelled.description, budget)?;
            for name in labelled.members {
                self.put_in_zone(name, zone);
            }
        }
        // A zone whose hosts were only left out of this question is no slip.
        let mut is_idle = self.idle(&zones);
        if is_idle.iter().any(|&is_idle| is_idle)
            && let Some(with_hosts) = label.zones_with_any_host()?
        {
            for zone in with_hosts.iter().filter_map(|name| zones.find(name)) {
                is_idle[zone] = false;
            }
            self.warn_of(&is_idle, &zones);
        }
        self.zones = zones;
        Ok(())
    }

    /// Whether `name` is a host or a server. It may be both.
    fn put_in_zone(&mut self, name: &str, zone: Option<ZoneId>) -> bool {
        let (host, server) = (self.hosts.find(name), self.server_names.find(name));
        if let Some(host) = host {
            self.host_zones[host] = zone;
        }
        if let Some(server) = server {
            self.servers[server].zone = zone;
        }
        host.is_some() || server.is_some()
    }

    /// For each zone, whether it has a server with weight and no host.
    fn idle(&self, zones: &Zones) -> IdVec<ZoneId, bool> {
        let mut is_idle = IdVec::filled(false, zones.len());
        let live = self.servers.iter().filter(|server| server.weight > 0);
        for zone in live.filter_map(|server| server.zone) {
            is_idle[zone] = true;
        }
        for &zone in self.host_zones.iter().flatten() {
            is_idle[zone] = false;
        }
        is_idle
    }

    fn warn_of(&mut self, is_idle: &IdVec<ZoneId, bool>, zones: &Zones) {
        for zone in is_idle.ids().filter(|&zone| is_idle[zone]) {
            let msg = format_args!("the zone {} has servers and no hosts", zones.describe(zone));
            self.warnings
                .add(WarningCode::IdleZone, Place::NOWHERE, msg);
        }
    }
}
