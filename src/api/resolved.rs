//! `resolved` and `unknown` in a reply.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::views::VariablesByName;
use super::wire::{Pairs, schema_like};
use crate::ids::HostId;
use crate::inventory::{Graph, HostTemplates, Resolved, Shown};
use crate::playbook::Explained;
use crate::value::Value;

/// A value, or `{"sensitive": true}` in its place.
pub enum Concealed<'a> {
    Shown(&'a Value),
    Sensitive,
}

impl<'a> Concealed<'a> {
    /// `None` if it is unknown.
    pub fn of(shown: Shown<'a>) -> Option<Self> {
        match shown {
            Shown::Value(value) => Some(Self::Shown(value)),
            Shown::Sensitive => Some(Self::Sensitive),
            Shown::Unknown => None,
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

/// The variables that hold a template, each with what it comes to.
pub fn templates_of(variables: &[Explained]) -> impl Iterator<Item = (&str, &Resolved)> {
    variables
        .iter()
        .filter_map(|variable| Some((variable.name.as_str(), variable.resolved.as_ref()?)))
}

/// The templates of one host that are known.
#[derive(Serialize)]
pub struct KnownValues<'a>(Pairs<&'a str, Concealed<'a>>);

impl<'a> KnownValues<'a> {
    pub fn of(templates: impl Iterator<Item = (&'a str, &'a Resolved)>) -> Self {
        Self(
            templates
                .filter_map(|(name, resolved)| Some((name, Concealed::of(resolved.shown())?)))
                .collect(),
        )
    }
}

schema_like!(
    KnownValues<'_>,
    "ResolvedValues",
    BTreeMap<String, serde_json::Value>,
    "Each value that holds a template, as Ansible evaluates it; `{\"sensitive\": true}` stands for one that is made from a secret"
);

/// The others, with the reasons.
#[derive(Serialize)]
pub struct UnknownReasons<'a>(Pairs<&'a str, &'a str>);

impl<'a> UnknownReasons<'a> {
    pub fn of(templates: impl Iterator<Item = (&'a str, &'a Resolved)>) -> Self {
        let reason = |(name, resolved): (&'a str, &'a Resolved)| match resolved {
            Resolved::Unknown(reason) => Some((name, reason.as_str())),
            _ => None,
        };
        Self(templates.filter_map(reason).collect())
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
    fn iter(
        self,
    ) -> impl Iterator<Item = (&'a str, impl Iterator<Item = (&'a str, &'a Resolved)>)> {
        let templates = self.templates.iter().map(|templates| {
            templates
                .iter()
                .map(|(name, resolved)| (name.as_str(), resolved))
        });
        self.hosts
            .iter()
            .map(|&host| &self.graph.host_names[host])
            .zip(templates)
    }
}

pub struct ResolvedByHost<'a>(pub TemplatesByHost<'a>);

impl Serialize for ResolvedByHost<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|(host, templates)| (host, KnownValues::of(templates))),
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
                .map(|(host, templates)| (host, UnknownReasons::of(templates))),
        )
    }
}

schema_like!(
    UnknownByHost<'_>,
    "UnknownByHost",
    BTreeMap<String, BTreeMap<String, String>>,
    "With `resolve`: for each host, its other templates with the reason"
);
