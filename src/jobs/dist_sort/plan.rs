//! The strategy and its options, checked against the hosts and the servers.

use std::borrow::Cow;

use serde_json::value::{RawValue, to_raw_value};

use super::{SORT_MODIFIER, SRC_LIST, STRATEGY, Servers, WEIGHTS, ZONES, python};
use crate::base::{Budget, Code, Error, Names, Result};
use crate::jobs::wire::{Field, Given, Request};
use crate::ordering::{Balanced, Member, Modifier, Rotation};

/// How to order, as the request has it.
pub struct Rules<'a> {
    pub is_balanced: bool,
    /// What was given, if it is no integer. That is a failure of the job and not of the request, as in the module.
    modifier: Result<Modifier, Given<'a>>,
    weights: Vec<(Cow<'a, str>, u64)>,
    zones: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

/// How to order, ready for any host.
pub enum Plan {
    Rotate(Rotation),
    Balanced(Balanced),
}

impl Plan {
    /// `id` is the host's place among the distinct hosts, and `position` its first place in `ref_list`.
    pub fn order(&self, id: usize, position: usize, order: &mut Vec<usize>) {
        match self {
            Self::Rotate(rotation) => rotation.order(position, order),
            Self::Balanced(balanced) => balanced.order(id, order),
        }
    }
}

impl<'a> Rules<'a> {
    pub fn take(request: &mut Request<'a>, budget: &'a Budget) -> Result<Self> {
        Ok(Self {
            modifier: request.take(&SORT_MODIFIER).map_or(Ok(Modifier::ZERO), |given| given.big_integer().ok_or(given)),
            is_balanced: request.choice(&STRATEGY)? == Some(1),
            weights: request.map(&WEIGHTS, budget, Given::integer)?,
            zones: request.map(&ZONES, budget, Given::name)?,
        })
    }

    pub fn modifier(&self) -> Result<&Modifier> {
        self.modifier.as_ref().map_err(|given| {
            let mut written = match given {
                Given::Text(text) => python::repr(text),
                Given::Raw(raw) if raw == "true" => python::repr("True"),
                Given::Raw(raw) if raw == "false" => python::repr("False"),
                _ => python::repr(as_json(given).as_deref().map_or("", RawValue::get)),
            };
            // Python cuts it here too.
            written.truncate(written.char_indices().nth(200).map_or(written.len(), |(at, _)| at));
            let cause = format!("invalid literal for int() with base 10: {written}");
            Error::new(Code::InvalidModifier, cause).in_field(SORT_MODIFIER.name)
        })
    }

    pub(super) fn modifier_as_json(&self) -> Option<Box<RawValue>> {
        self.modifier.as_ref().map_or_else(as_json, |modifier| as_json(&Given::Raw(modifier.as_str().into())))
    }

    /// `hosts` is read by `balanced` only.
    pub fn plan(&self, hosts: &Names, servers: &Servers, budget: &Budget) -> Result<Plan> {
        let modifier = self.modifier()?;
        if self.is_balanced {
            let (hosts, servers) = self.members(hosts, &servers.names, budget)?;
            return Balanced::new(&hosts, &servers, modifier, budget).map(Plan::Balanced);
        }
        let (code, field) = match (self.weights.is_empty(), self.zones.is_empty()) {
            (true, true) => return Ok(Plan::Rotate(Rotation::new(servers.names.len(), modifier))),
            (false, _) => (Code::InvalidWeights, &WEIGHTS),
            (_, false) => (Code::InvalidZones, &ZONES),
        };
        Err(fault(code, field, "works only with the balanced strategy".into()).with_hint("add `strategy: balanced`"))
    }

    /// Faults are told by position, because a server's name may hold a password.
    fn members<'n>(
        &self,
        hosts: &'n Names,
        servers: &[&'n str],
        budget: &Budget,
    ) -> Result<(Vec<Member<'n>>, Vec<Member<'n>>)> {
        budget.check_pairs(hosts.len(), servers.len())?;
        budget.hold_items::<Member>(hosts.len() + servers.len())?;
        let mut server_ids = Names::default();
        for (at, server) in servers.iter().enumerate() {
            let first = server_ids.intern(server, budget)?;
            if first != at {
                return Err(fault(
                    Code::InvalidServers,
                    &SRC_LIST,
                    format!("has the same server as items {first} and {at}"),
                ));
            }
        }
        let member = |name| Member { name, zone: None, weight: 1 };
        let mut host_members: Vec<_> = hosts.iter().map(member).collect();
        let mut server_members: Vec<_> = servers.iter().copied().map(member).collect();

        for (at, (name, weight)) in self.weights.iter().enumerate() {
            let unknown = || fault(Code::InvalidWeights, &WEIGHTS, format!("entry {at} names no server of src_list"));
            server_members[server_ids.find(name).ok_or_else(unknown)?].weight = *weight;
        }
        let mut zones = Names::default();
        for (at, (name, zone)) in self.zones.iter().enumerate() {
            let zone = Some(zones.intern(zone.trim(), budget)?);
            let (host, server) = (hosts.find(name), server_ids.find(name));
            if host.or(server).is_none() {
                return Err(fault(
                    Code::InvalidZones,
                    &ZONES,
                    format!("entry {at} names no host of ref_list and no server of src_list"),
                ));
            }
            host.into_iter().for_each(|host| host_members[host].zone = zone);
            server.into_iter().for_each(|server| server_members[server].zone = zone);
        }

        match server_members.iter().map(|server| server.weight).max() {
            None => Err(fault(Code::InvalidServers, &SRC_LIST, "has no server to balance over".into())),
            Some(0) => Err(fault(Code::InvalidWeights, &WEIGHTS, "are all 0, which leaves no server to choose".into())),
            Some(_) => Ok((host_members, server_members)),
        }
    }
}

fn fault(code: Code, field: &Field, complaint: String) -> Error {
    Error::new(code, format!("{} {complaint}", field.name)).in_field(field.name)
}

fn as_json(given: &Given) -> Option<Box<RawValue>> {
    match given {
        Given::Text(text) => to_raw_value(text).ok(),
        Given::Raw(raw) => RawValue::from_string(raw.to_string()).ok(),
        Given::List(list) => to_raw_value(&Given::List(list.clone()).each(|item| Ok(as_json(&item))).ok()?).ok(),
        Given::Value(_) | Given::Streamed => None,
    }
}
