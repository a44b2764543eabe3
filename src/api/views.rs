//! Parts of responses that several jobs have. Each borrows from an answer, and is worked out as it is written.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use smol_str::SmolStr;

use super::wire::schema_like;
use crate::ids::HostId;
use crate::inventory::{Assignment, Graph, GroupLists, Host, Shown};
use crate::playbook::{self, Layer};
use crate::value::{MaybeSecret, Value};

/// The plain type with the JSON of `hostvars` and `groupvars`.
pub type VariablesByName = BTreeMap<String, BTreeMap<String, serde_json::Value>>;

/// A value of `hostvars` or `groupvars`. A play needs it, so this alone writes a secret out.
pub struct ForPlay<V>(pub V);

impl<V: Borrow<MaybeSecret<Value>>> Serialize for ForPlay<V> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.borrow().expose().serialize(serializer)
    }
}

pub struct HostNames<'a>(pub &'a [Host<'a>]);

impl Serialize for HostNames<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|host| host.name))
    }
}

schema_like!(HostNames<'_>, "HostNames", Vec<String>, "Hosts, in order");

pub struct HostList<'a> {
    pub graph: &'a Graph,
    pub hosts: &'a [HostId],
}

impl Serialize for HostList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.hosts.iter().map(|&host| &self.graph.host_names[host]))
    }
}

pub struct Groups<'a> {
    pub graph: &'a Graph,
    pub lists: &'a GroupLists,
}

impl Serialize for Groups<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { graph, lists } = *self;
        let entry = |group| {
            (
                &graph.group_names[group],
                HostList {
                    graph,
                    hosts: lists.hosts_of(group),
                },
            )
        };
        serializer.collect_map(graph.groups.ids().map(entry))
    }
}

schema_like!(Groups<'_>, "Groups", BTreeMap<String, Vec<String>>, "Ansible's `groups`: each group's hosts, in declared order");

/// What a definition sets its variable to. It has exactly one of these keys.
#[derive(Serialize, JsonSchema)]
pub struct ShownValue<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    value: Option<&'a Value>,
    /// Stands for `value` where that was decrypted, or the state marks it sensitive
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    sensitive: Option<bool>,
    /// Stands for `value` where a plan does not know it yet, or only a running play does
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    unknown: Option<bool>,
}

impl<'a> From<Shown<'a>> for ShownValue<'a> {
    fn from(shown: Shown<'a>) -> Self {
        let nothing = Self {
            value: None,
            sensitive: None,
            unknown: None,
        };
        match shown {
            Shown::Value(value) => Self {
                value: Some(value),
                ..nothing
            },
            Shown::Sensitive => Self {
                sensitive: Some(true),
                ..nothing
            },
            Shown::Unknown => Self {
                unknown: Some(true),
                ..nothing
            },
        }
    }
}

pub struct NameArray<'a>(pub &'a [SmolStr]);

impl<'a> NameArray<'a> {
    pub fn unless_empty(names: &'a [SmolStr]) -> Option<Self> {
        (!names.is_empty()).then_some(Self(names))
    }
}

impl Serialize for NameArray<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(SmolStr::as_str))
    }
}

schema_like!(NameArray<'_>, "Names", Vec<String>, "Names, in order");

/// One place that sets a variable
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InventoryDefinition")]
pub struct Definition<'a> {
    /// The file
    source: &'a str,
    /// Null for a resource
    line: Option<u32>,
    /// Null where it is set on the host
    group: Option<&'a str>,
    /// The address of the resource in a state
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    resource: Option<&'a str>,
    /// That resource's `variable_priority`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "i64")]
    priority: Option<i64>,
    #[serde(flatten)]
    value: ShownValue<'a>,
}

impl<'a> From<Assignment<'a>> for Definition<'a> {
    fn from(
        Assignment {
            provenance,
            line,
            group,
            value,
            ..
        }: Assignment<'a>,
    ) -> Self {
        Self {
            source: provenance.file().unwrap_or_default(),
            line,
            group,
            resource: provenance
                .resource()
                .map(|resource| resource.address.as_str()),
            priority: provenance.resource().map(|resource| resource.priority),
            value: value.into(),
        }
    }
}

impl<'a> From<&'a playbook::Definition> for Definition<'a> {
    fn from(definition: &'a playbook::Definition) -> Self {
        let resource = definition.resource.as_deref();
        Self {
            source: &definition.source,
            line: definition.line,
            group: definition.group.as_deref(),
            resource: resource.map(|resource| resource.address.as_str()),
            priority: resource.map(|resource| resource.priority),
            value: definition.shown().into(),
        }
    }
}

/// One place that sets a variable, or that may do so as the play runs
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PlayDefinition")]
pub struct LayeredDefinition<'a> {
    layer: Layer,
    /// The role that it belongs to
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    role: Option<&'a str>,
    #[serde(flatten)]
    definition: Definition<'a>,
}

impl<'a> From<&'a playbook::Definition> for LayeredDefinition<'a> {
    fn from(definition: &'a playbook::Definition) -> Self {
        Self {
            layer: definition.layer,
            role: definition.role.as_deref(),
            definition: definition.into(),
        }
    }
}
