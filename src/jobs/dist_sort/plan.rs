//! The strategy and its options, checked against the hosts and the servers.

use std::borrow::Cow;

use serde_json::value::{RawValue, to_raw_value};

use super::{SORT_MODIFIER, SRC_LIST, STRATEGY, Servers, WEIGHTS, ZONES, python};
use crate::base::{Budget, Code, Error, Integer, Names, Result};
use crate::inventory::is_plain_address;
use crate::jobs::wire::{Field, Given, Request};
use crate::ordering::{Balanced, Member, Rotation};

/// How to order, as the request has it.
pub struct Rules<'a> {
    pub is_balanced: bool,
    /// What was given, if it is no integer. That is a failure of the job and not of the request, as in the module.
    modifier: Result<Integer, Given<'a>>,
    weights: Vec<(Cow<'a, str>, Option<u64>)>,
    zones: Vec<(Cow<'a, str>, Option<Cow<'a, str>>)>,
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
            modifier: request
                .take(&SORT_MODIFIER)
                .map_or(Ok(Integer::ZERO), |given| given.big_integer().ok_or(given)),
            is_balanced: request.choice(&STRATEGY)? == Some(1),
            weights: request.map(&WEIGHTS, budget, |weight| {
                weight.unless_null(Given::integer)
            })?,
            zones: request.map(&ZONES, budget, |zone| zone.unless_null(Given::name))?,
        })
    }

    pub fn modifier(&self) -> Result<&Integer> {
        self.modifier.as_ref().map_err(|given| {
            let mut written = match given {
                Given::Text(text) => python::repr(&text[..text.floor_char_boundary(1024)]),
                Given::Raw(raw) if raw == "true" => python::repr("True"),
                Given::Raw(raw) if raw == "false" => python::repr("False"),
                _ => python::repr(as_json(given).as_deref().map_or("", RawValue::get)),
            };
            // Python cuts it here too.
            written.truncate(
                written
                    .char_indices()
                    .nth(200)
                    .map_or(written.len(), |(at, _)| at),
            );
            let cause = format!("invalid literal for int() with base 10: {written}");
            Error::new(Code::InvalidModifier, cause).in_field(SORT_MODIFIER.name)
        })
    }

    pub(super) fn modifier_as_json(&self) -> Option<Box<RawValue>> {
        self.modifier.as_ref().map_or_else(as_json, |modifier| {
            as_json(&Given::Raw(modifier.as_str().into()))
        })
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
        Err(fault(
            code,
            field,
            "works only with the balanced strategy".into(),
        ))
    }

    fn members<'n>(
        &self,
        hosts: &'n Names,
        servers: &[&'n str],
        budget: &Budget,
    ) -> Result<(Vec<Member<'n>>, Vec<Member<'n>>)> {
        budget.check_pairs(hosts.len(), servers.len())?;
        budget.hold_items::<Member>(hosts.len() + servers.len())?;
        let server_ids = check_distinct(servers.iter(), Code::InvalidServers, &SRC_LIST, budget)?;
        let member = |name| Member {
            name,
            zone: None,
            weight: 1,
        };
        let mut host_members: Vec<_> = hosts.iter().map(member).collect();
        let mut server_members: Vec<_> = servers.iter().copied().map(member).collect();

        check_distinct(
            self.weights.iter().map(|(name, _)| name),
            Code::InvalidWeights,
            &WEIGHTS,
            budget,
        )?;
        for (at, (name, weight)) in self.weights.iter().enumerate() {
            let Some(server) = server_ids.find(name) else {
                let complaint = format!("names {}, which is not in src_list", entry(name, at));
                return Err(fault(Code::InvalidWeights, &WEIGHTS, complaint).with_hint(EXACTLY));
            };
            server_members[server].weight = weight.unwrap_or(1);
        }
        check_distinct(
            self.zones.iter().map(|(name, _)| name),
            Code::InvalidZones,
            &ZONES,
            budget,
        )?;
        let mut zones = Names::default();
        for (at, (name, zone)) in self.zones.iter().enumerate() {
            // A template's `default('')` means no zone, and not one zone for all who have none.
            let zone = zone
                .as_deref()
                .map(str::trim)
                .filter(|zone| !zone.is_empty());
            let zone = zone.map(|zone| zones.intern(zone, budget)).transpose()?;
            let (host, server) = (hosts.find(name), server_ids.find(name));
            if host.or(server).is_none() {
                let complaint = format!(
                    "names {}, which is in neither ref_list nor src_list",
                    entry(name, at)
                );
                return Err(fault(Code::InvalidZones, &ZONES, complaint).with_hint(EXACTLY));
            }
            host.into_iter()
                .for_each(|host| host_members[host].zone = zone);
            server
                .into_iter()
                .for_each(|server| server_members[server].zone = zone);
        }

        match server_members.iter().map(|server| server.weight).max() {
            None => Err(fault(
                Code::InvalidServers,
                &SRC_LIST,
                "has no server to balance over".into(),
            )),
            Some(0) => Err(fault(
                Code::InvalidWeights,
                &WEIGHTS,
                "are all 0, which leaves no server to choose".into(),
            )),
            Some(_) => Ok((host_members, server_members)),
        }
    }
}

const EXACTLY: &str = "write the name exactly as the list has it, with any port";

fn check_distinct(
    names: impl Iterator<Item = impl AsRef<str>>,
    code: Code,
    field: &Field,
    budget: &Budget,
) -> Result<Names> {
    let mut distinct = Names::default();
    for (at, name) in names.enumerate() {
        let first = distinct.intern(name.as_ref(), budget)?;
        if first != at {
            return Err(fault(
                code,
                field,
                format!("has the same name as items {first} and {at}"),
            ));
        }
    }
    Ok(distinct)
}

/// A key for a message: by its position, unless it is too plain a name to hold a password.
fn entry(name: &str, at: usize) -> String {
    if is_plain_address(name) {
        format!("'{name}'")
    } else {
        format!("something at item {at}")
    }
}

fn fault(code: Code, field: &Field, complaint: String) -> Error {
    Error::new(code, format!("{} {complaint}", field.name)).in_field(field.name)
}

fn as_json(given: &Given) -> Option<Box<RawValue>> {
    match given {
        Given::Text(text) => to_raw_value(text).ok(),
        Given::Raw(raw) => RawValue::from_string(raw.to_string()).ok(),
        Given::List(list) => to_raw_value(
            &Given::List(list.clone())
                .each(|item| Ok(as_json(&item)))
                .ok()?,
        )
        .ok(),
        Given::Value(_) | Given::Streamed => None,
    }
}
