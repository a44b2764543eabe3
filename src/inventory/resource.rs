//! The four Terraform resources that make up an inventory.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::Draft;
use crate::base::{Code, Error, Result, Value, WarningCode};
use crate::merge::{Knowledge, Provenance, Target};

/// A resource's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceType {
    // In the order of their names, which is their order in a state.
    Group,
    GroupVar,
    Host,
    HostVar,
}

impl ResourceType {
    pub const ALL: [ResourceType; 4] = [
        ResourceType::Group,
        ResourceType::GroupVar,
        ResourceType::Host,
        ResourceType::HostVar,
    ];
    pub const NAMES: [&str; 4] = [
        "ansible_group",
        "ansible_group_var",
        "ansible_host",
        "ansible_host_var",
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn is_about_host(self) -> bool {
        matches!(self, ResourceType::Host | ResourceType::HostVar)
    }

    /// Whether it sets one variable with `key` and `value`.
    pub fn is_single_variable(self) -> bool {
        matches!(self, ResourceType::GroupVar | ResourceType::HostVar)
    }
}

/// One resource, from a state or from a request.
#[derive(Debug)]
pub struct Resource<'a> {
    pub kind: ResourceType,
    pub address: SmolStr,
    /// The name of its host or group.
    pub target: ResourceName<'a>,
    /// A host's groups, or a group's children.
    pub links: Vec<ResourceName<'a>>,
    pub priority: Option<i64>,
    pub variables: Vec<Variable>,
}

/// The name of a host or a group.
#[derive(Debug)]
pub struct ResourceName<'a> {
    pub text: Cow<'a, str>,
    pub is_sensitive: bool,
}

impl<'a> From<Cow<'a, str>> for ResourceName<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        Self {
            text,
            is_sensitive: false,
        }
    }
}

impl Resource<'_> {
    pub fn into_owned(self) -> Resource<'static> {
        let own = |name: ResourceName| ResourceName {
            text: name.text.into_owned().into(),
            ..name
        };
        let Self {
            kind,
            address,
            target,
            links,
            priority,
            variables,
        } = self;
        Resource {
            kind,
            address,
            target: own(target),
            links: links.into_iter().map(own).collect(),
            priority,
            variables,
        }
    }
}

#[derive(Debug)]
pub struct Variable {
    pub key: SmolStr,
    pub value: Value,
    pub knowledge: Knowledge,
    pub sensitive: bool,
}

impl Variable {
    pub fn new(key: SmolStr, value: Value) -> Self {
        Self {
            key,
            value,
            knowledge: Knowledge::Known,
            sensitive: false,
        }
    }
}

impl Draft<'_> {
    /// Adds a resource of the state `file`, or of the request itself if that is empty.
    pub fn add_resource(&mut self, resource: Resource, file: &SmolStr) -> Result<()> {
        let Resource {
            kind,
            address,
            target: name,
            links,
            priority,
            variables,
        } = resource;
        let group_name = (!kind.is_about_host()).then_some(&name);
        if links
            .iter()
            .chain(group_name)
            .any(|group| group.text == "_meta")
        {
            let cause = format!(
                "{address} names a group '_meta', which inventory JSON keeps for host variables"
            );
            return Err(Error::new(Code::ReservedGroup, cause).with_hint("rename the group"));
        }
        if name.text.is_empty() || links.iter().any(|link| link.text.is_empty()) {
            return Err(Error::new(
                Code::InvalidState,
                format!("{address} has an empty host or group name"),
            ));
        }
        let priority = priority.unwrap_or(if kind.is_single_variable() { 60 } else { 50 });
        let source = Provenance {
            file: file.clone(),
            address,
            document: self.document,
            priority,
            beside: None,
        };
        let origin = self.variables.add_source(source, self.budget)?;

        let known = match kind {
            ResourceType::HostVar => self.graph.host_names.find(&name.text).map(Target::Host),
            ResourceType::GroupVar => self.graph.group_names.find(&name.text).map(Target::Group),
            ResourceType::Host | ResourceType::Group => None,
        };
        let target = match known {
            Some(target) => target,
            None if kind.is_about_host() => Target::Host(self.host(&name.text, origin)?),
            None => Target::Group(self.group(&name.text)?),
        };
        if known.is_none() && kind.is_single_variable() {
            self.undeclared.insert(target, origin);
        }
        if name.is_sensitive {
            self.graph.sensitive_names.insert(target);
        }
        if let Target::Group(group) = target {
            self.resource_groups.push(group);
        }
        for link in links {
            let group = self.group(&link.text)?;
            if link.is_sensitive {
                self.graph.sensitive_names.insert(Target::Group(group));
            }
            match target {
                Target::Host(host) => self.add_member(group, host)?,
                Target::Group(parent) => self.add_child(parent, group, origin)?,
            }
        }
        for Variable {
            key,
            value,
            knowledge,
            sensitive,
        } in variables
        {
            let definition = self.define(target, &key, value, origin)?;
            (definition.knowledge, definition.sensitive) = (knowledge, sensitive);
        }
        Ok(())
    }

    pub(super) fn warn_of_undeclared_targets(&mut self) {
        let mut undeclared: Vec<_> = self.undeclared.drain().collect();
        undeclared.sort_unstable_by_key(|&(_, origin)| origin);
        for (target, origin) in undeclared {
            let Provenance { file, address, .. } = self.variables.source(origin);
            let target = self.graph.describe(target);
            let msg = format_args!(
                "{address} creates {target}, which nothing else mentions; is the name misspelt?"
            );
            self.warnings
                .add(WarningCode::UndeclaredTarget, file, 0, msg);
        }
    }
}
