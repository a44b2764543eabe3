//! Labels, which give hosts a value such as their rack.

use std::fmt;

use super::label_values::{LabelValue, TASK, VariableReader};
use super::matcher::Matcher;
use super::model::Inventory;
use super::precedence::VarsView;
use super::walk::HostWalker;
use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::ids::{GroupId, HostId, IdVec};
use crate::limits::Budget;
use crate::vars::Target;

/// Where a host's value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// `var:NAME`: its effective variable, as text, with any template filled in. Null and the empty string are no value.
    Var(String),
    /// `group:WILDCARD`: each of its groups whose name matches.
    Group(String),
    /// `children:GROUP`: each child of that group that it is in.
    Children(String),
}

impl Label {
    /// `None` if `text` has none of the three forms.
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, name) = text.split_once(':')?;
        let name = Some(name.trim().to_owned()).filter(|name| !name.is_empty())?;
        match kind.trim() {
            "var" => Some(Self::Var(name)),
            "group" => Some(Self::Group(name)),
            "children" => Some(Self::Children(name)),
            _ => None,
        }
    }

    /// The variable that it reads, if any.
    pub fn variable(&self) -> Option<&str> {
        match self {
            Self::Var(name) => Some(name),
            _ => None,
        }
    }

    /// Such as `rack r1` or `etcd_a`, for a message.
    pub(crate) fn describe(&self, value: &LabelValue) -> String {
        let text = value.shown();
        self.variable()
            .map_or(text.to_owned(), |name| format!("{name} {text}"))
    }

    /// Its values among `hosts`. It is an error if it gives no host of the whole inventory a value.
    pub(crate) fn values(
        &self,
        inventory: &Inventory,
        hosts: &[HostId],
        budget: &Budget,
    ) -> Result<Vec<LabelValue>> {
        let graph = &inventory.graph;
        let groups = match self {
            Self::Var(name) => return self.values_of_variable(name, inventory, hosts, budget),
            Self::Group(wildcard) => {
                Matcher::new(wildcard, budget)?.find(&graph.group_names, None, budget)?
            }
            Self::Children(parent) => {
                let parent = inventory.group(parent).into_iter();
                parent
                    .flat_map(|parent| graph.groups[parent].child_ids())
                    .collect()
            }
        };
        self.values_of_groups(&groups, inventory, hosts, budget)
    }

    fn values_of_groups(
        &self,
        groups: &[GroupId],
        inventory: &Inventory,
        hosts: &[HostId],
        budget: &Budget,
    ) -> Result<Vec<LabelValue>> {
        let graph = &inventory.graph;
        budget.work(graph.host_names.len() / 8 + hosts.len(), TASK)?;
        let mut is_in_question = IdVec::filled(false, graph.host_names.len());
        for &host in hosts {
            is_in_question[host] = true;
        }
        let mut walker = HostWalker::new(graph);
        let mut values = Vec::new();
        let mut has_any_host = false;
        for &group in groups {
            let members = walker.hosts_of(group, budget)?;
            has_any_host |= !members.is_empty();
            let hosts: Vec<_> = members
                .iter()
                .copied()
                .filter(|&host| is_in_question[host])
                .collect();
            if !hosts.is_empty() {
                let text = graph.guarded_name(Target::Group(group)).map(str::to_owned);
                budget.keep(size_of_val(&hosts[..]) + text.measure(String::len))?;
                budget.push(&mut values, LabelValue { text, hosts })?;
            }
        }
        if !has_any_host {
            return Err(self.gives_no_value(graph.public_names(graph.group_targets())));
        }
        Ok(values)
    }

    fn values_of_variable(
        &self,
        name: &str,
        inventory: &Inventory,
        hosts: &[HostId],
        budget: &Budget,
    ) -> Result<Vec<LabelValue>> {
        let variables = inventory.variables.keeping_only(&[name], budget)?;
        let reader = VariableReader {
            name,
            inventory,
            view: VarsView {
                variables: &variables,
                ..inventory.view()
            },
            budget,
        };
        let values = reader.read(hosts)?;
        if values.is_empty() {
            let all_hosts: Vec<_> = inventory.graph.listed_hosts().collect();
            if reader.read(&all_hosts)?.is_empty() {
                return Err(self.gives_no_value(inventory.variables.keys.iter()));
            }
        }
        Ok(values)
    }

    fn gives_no_value<'n>(&self, known: impl Iterator<Item = &'n str>) -> Error {
        let (Self::Var(name) | Self::Group(name) | Self::Children(name)) = self;
        let hint = did_you_mean(name, known.filter(|other| other != name));
        Error::new(Code::InvalidLabel, format!("{self} gives no host a value")).or_hint(hint)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Var(name) => write!(f, "var:{name}"),
            Self::Group(wildcard) => write!(f, "group:{wildcard}"),
            Self::Children(parent) => write!(f, "children:{parent}"),
        }
    }
}
