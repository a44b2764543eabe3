//! Weights and zones that are read from an inventory.

use super::naming::describe_key;
use super::spec::PlacementSpec;
use crate::diagnostics::{Code, Error, Result, Warnings};
use crate::ids::{HostId, IdVec};
use crate::inventory::{Inventory, Label, LabelValue, refuse_or_skip};
use crate::limits::Budget;
use crate::value::Integer;
use crate::vars::Target;

/// A label, with the inventory that it is read from.
pub struct Labelling<'a> {
    label: &'a Label,
    inventory: &'a Inventory,
    spec: &'a PlacementSpec<'a>,
    budget: &'a Budget,
}

/// A zone, with the hosts and servers that a label puts in it.
pub struct LabelledZone<'a> {
    pub name: String,
    pub description: String,
    pub members: Vec<&'a str>,
}

impl<'a> Labelling<'a> {
    pub fn new(label: &'a Label, spec: &'a PlacementSpec, budget: &'a Budget) -> Result<Self> {
        let Some(inventory) = spec.inventory else {
            return Err(Error::new(
                Code::InvalidLabel,
                format!("{label} needs an inventory"),
            ));
        };
        Ok(Self {
            label,
            inventory,
            spec,
            budget,
        })
    }

    /// The servers that have a weight, each with it.
    pub fn weights(&self, warnings: &mut Warnings) -> Result<Vec<(&'a str, u64)>> {
        let mut weights = Vec::new();
        for value in self.values(&self.servers()?, warnings)? {
            for &server in &value.hosts {
                let Some(weight) = Integer::parse_as(value.text.expose()) else {
                    return Err(self.fault(server, "must be an integer from 0 up"));
                };
                self.budget
                    .push(&mut weights, (self.inventory.host_name(server), weight))?;
            }
        }
        Ok(weights)
    }

    /// The zones of the hosts and the servers. Other hosts of the inventory do not matter.
    pub fn zones(&self, warnings: &mut Warnings) -> Result<Vec<LabelledZone<'a>>> {
        let graph = &self.inventory.graph;
        let mut members = self.find("ref_list", self.spec.fleet.names.iter())?;
        members.extend(self.servers()?);
        members.sort_unstable();
        members.dedup();

        let values = self.values(&members, warnings)?;
        let mut zone_of = IdVec::filled(None, graph.host_names.len());
        let mut zones = Vec::new();
        for value in &values {
            for &host in &value.hosts {
                if let Some(other) = zone_of[host].replace(value) {
                    let (first, second) = (other.shown(), value.shown());
                    return Err(self.fault(
                        host,
                        &format!("is both {first} and {second}, but a host has one zone"),
                    ));
                }
            }
            let holder = value
                .hosts
                .first()
                .map_or("", |&host| graph.shown_name(Target::Host(host)));
            let zone = LabelledZone {
                name: value.text.expose().clone(),
                description: format!("'{}' of '{holder}'", value.shown()),
                members: value
                    .hosts
                    .iter()
                    .map(|&host| &graph.host_names[host])
                    .collect(),
            };
            self.budget.push(&mut zones, zone)?;
        }
        Ok(zones)
    }

    /// The zones of all hosts of the inventory but the servers. `None` if the label cannot be read for one of them.
    pub fn zones_with_any_host(&self) -> Result<Option<Vec<String>>> {
        let mut servers = self.servers()?;
        servers.sort_unstable();
        let hosts = self.inventory.graph.listed_hosts();
        let others: Vec<_> = hosts
            .filter(|host| servers.binary_search(host).is_err())
            .collect();
        match self.label.values(self.inventory, &others, self.budget) {
            Ok(values) => Ok(Some(
                values
                    .into_iter()
                    .map(|value| value.text.expose().clone())
                    .collect(),
            )),
            Err(error) if error.code() == Code::InvalidLabel => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn values(&self, hosts: &[HostId], warnings: &mut Warnings) -> Result<Vec<LabelValue>> {
        if self.label.variable().is_some() {
            refuse_or_skip(
                self.inventory.locked_for(hosts),
                self.spec.rules.skips_encrypted,
                warnings,
            )?;
        }
        self.label.values(self.inventory, hosts, self.budget)
    }

    fn servers(&self) -> Result<Vec<HostId>> {
        self.find("src_list", self.spec.servers.iter().copied())
    }

    /// Passing over a name that the inventory lacks could send hosts to a server that is drained.
    fn find<'n>(&self, field: &str, names: impl Iterator<Item = &'n str>) -> Result<Vec<HostId>> {
        let mut hosts = Vec::new();
        for (position, name) in names.enumerate() {
            let Some(host) = self.inventory.graph.host_names.find(name) else {
                let cause = format!(
                    "{field} has {}, which is not in the inventory, so its {} is not known",
                    describe_key(name, position),
                    self.label
                );
                return Err(Error::new(Code::InvalidLabel, cause)
                    .with_hint("use the inventory's names, with no port"));
            };
            self.budget.push(&mut hosts, host)?;
        }
        Ok(hosts)
    }

    fn fault(&self, host: HostId, complaint: &str) -> Error {
        let host = self.inventory.graph.describe(Target::Host(host));
        Error::new(
            Code::InvalidLabel,
            format!("{} of {host} {complaint}", self.label),
        )
    }
}
