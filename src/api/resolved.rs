//! `resolved` and `unknown` in a reply.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::views::VariablesByName;
use super::wire::schema_like;
use crate::ids::HostId;
use crate::inventory::{Graph, HostTemplates, Resolved};
use crate::value::Value;

/// A value, or `{"sensitive": true}` in its place.
pub enum Concealed<'a> {
    Shown(&'a Value),
    Sensitive,
}

impl<'a> Concealed<'a> {
    /// `None` if it is unknown.
    pub fn of(resolved: &'a Resolved) -> Option<Self> {
        match resolved {
            Resolved::Value(value) => Some(Self::Shown(value)),
            Resolved::Sensitive(_) => Some(Self::Sensitive),
            Resolved::Unknown(_) => None,
        }
    }
}

impl Serialize for Concealed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Shown(value) => value.serialize(serializer),
            Self::Sensitive => {
                let mut marker = serializer.serialize_map(Some(1))?;
                marker.serialize_entry("sensitive", &true)?;
                marker.end()
            }
        }
    }
}

/// The templates of one host that are known.
pub struct KnownValues<'a>(pub &'a HostTemplates);

impl Serialize for KnownValues<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let known = self
            .0
            .iter()
            .filter_map(|(name, resolved)| Some((name.as_str(), Concealed::of(resolved)?)));
        serializer.collect_map(known)
    }
}

schema_like!(
    KnownValues<'_>,
    "ResolvedValues",
    BTreeMap<String, serde_json::Value>,
    "Each value that holds a template, as Ansible evaluates it; `{\"sensitive\": true}` stands for one that is made from a secret"
);

/// The others, with the reasons.
pub struct UnknownReasons<'a>(pub &'a HostTemplates);

impl Serialize for UnknownReasons<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().filter_map(|(name, resolved)| match resolved {
            Resolved::Unknown(reason) => Some((name.as_str(), reason)),
            _ => None,
        }))
    }
}

schema_like!(UnknownReasons<'_>, "UnknownReasons", BTreeMap<String, String>, "Each value that cannot be known before the play runs, with the reason");

#[derive(Clone, Copy)]
pub struct TemplatesByHost<'a> {
    pub graph: &'a Graph,
    pub hosts: &'a [HostId],
    /// For each of `hosts`.
    pub templates: &'a [HostTemplates],
}

impl<'a> TemplatesByHost<'a> {
    fn iter(self) -> impl Iterator<Item = (&'a str, &'a HostTemplates)> {
        self.hosts
            .iter()
            .map(|&host| &self.graph.host_names[host])
            .zip(self.templates)
    }
}

pub struct ResolvedByHost<'a>(pub TemplatesByHost<'a>);

impl Serialize for ResolvedByHost<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|(host, templates)| (host, KnownValues(templates))),
        )
    }
}

schema_like!(
    ResolvedByHost<'_>,
    "ResolvedByHost",
    VariablesByName,
    "With `resolve`: for each host, what its templates come to"
);

pub struct UnknownByHost<'a>(pub TemplatesByHost<'a>);

impl Serialize for UnknownByHost<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|(host, templates)| (host, UnknownReasons(templates))),
        )
    }
}

schema_like!(
    UnknownByHost<'_>,
    "UnknownByHost",
    BTreeMap<String, BTreeMap<String, String>>,
    "With `resolve`: for each host, its other templates with the reason"
);
