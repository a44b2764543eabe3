//! The four Terraform resources that make up an inventory.

use std::borrow::Cow;

use serde::Deserialize;
use smol_str::SmolStr;

use crate::diagnostics::{Code, Error, Result};
use crate::value::{MaybeSecret, Value};
use crate::vars::Knowledge;

/// In the order of their names, which is their order in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, schemars::JsonSchema)]
pub enum ResourceType {
    #[serde(rename = "ansible_group")]
    Group,
    #[serde(rename = "ansible_group_var")]
    GroupVar,
    #[serde(rename = "ansible_host")]
    Host,
    #[serde(rename = "ansible_host_var")]
    HostVar,
}

impl ResourceType {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Group, Self::GroupVar, Self::Host, Self::HostVar]
            .into_iter()
            .find(|kind| kind.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Group => "ansible_group",
            Self::GroupVar => "ansible_group_var",
            Self::Host => "ansible_host",
            Self::HostVar => "ansible_host_var",
        }
    }

    pub fn is_about_host(self) -> bool {
        matches!(self, Self::Host | Self::HostVar)
    }

    /// Whether it sets one variable with `key` and `value`.
    pub fn is_single_variable(self) -> bool {
        matches!(self, Self::GroupVar | Self::HostVar)
    }

    pub fn default_priority(self) -> i64 {
        if self.is_single_variable() { 60 } else { 50 }
    }
}

/// One resource, from a state or from a request.
#[derive(Debug)]
pub struct Resource<'a> {
    pub kind: ResourceType,
    pub address: SmolStr,
    /// Its host or group.
    pub target: ResourceName<'a>,
    /// A host's groups, or a group's children.
    pub links: Vec<ResourceName<'a>>,
    pub priority: Option<i64>,
    pub variables: Vec<ResourceVariable>,
}

impl Resource<'_> {
    pub(super) fn check_names(&self) -> Result<()> {
        let Self {
            address,
            target,
            links,
            ..
        } = self;
        let is_reserved = |group: &ResourceName| group.test(|name| name == "_meta");
        if links.iter().any(is_reserved) || (!self.kind.is_about_host() && is_reserved(target)) {
            let cause = format!(
                "{address} names a group '_meta', which inventory JSON keeps for host variables"
            );
            return Err(Error::new(Code::ReservedGroup, cause).with_hint("rename the group"));
        }
        let is_empty = |name: &ResourceName| name.test(|name| name.is_empty());
        if is_empty(target) || links.iter().any(is_empty) {
            return Err(Error::new(
                Code::InvalidState,
                format!("{address} has an empty host or group name"),
            ));
        }
        Ok(())
    }
}

/// The name of a host or a group.
pub type ResourceName<'a> = MaybeSecret<Cow<'a, str>>;

#[derive(Debug)]
pub struct ResourceVariable {
    pub key: SmolStr,
    pub value: MaybeSecret<Value>,
    pub knowledge: Knowledge,
}

impl ResourceVariable {
    pub fn new(key: SmolStr, value: Value) -> Self {
        Self {
            key,
            value: MaybeSecret::Plain(value),
            knowledge: Knowledge::Known,
        }
    }
}

/// What is taken from a Terraform plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanSide {
    /// The state after the apply. A name that is not known yet is an error.
    #[default]
    Outcome,
    /// Its prior state.
    Before,
    /// The state after the apply, where a host whose name is not known yet is only noted.
    After,
}
