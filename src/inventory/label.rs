//! Labels, which give hosts a value such as their rack.

use std::fmt;

use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::matcher::Matcher;
use super::model::Inventory;
use super::precedence::VarsView;
use super::resolver::Resolver;
use super::walk::HostWalker;
use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::ids::{GroupId, HostId, IdVec, LabelValueId};
use crate::limits::Budget;
use crate::names::Names;
use crate::value::Value;
use crate::vars::{Contest, Target};

/// Where a host's value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// `var:NAME`: its effective variable, as text. Null and the empty string are no value.
    Var(String),
    /// `group:WILDCARD`: each of its groups whose name matches.
    Group(String),
    /// `children:GROUP`: each child of that group that it is in.
    Children(String),
}

/// One value of a label.
#[derive(Debug)]
pub struct LabelValue {
    /// The text of the variable, or the name of the group.
    pub text: String,
    /// Whether people may not see that.
    pub is_sensitive: bool,
    /// Those of the hosts in question that have it. There is at least one.
    pub hosts: Vec<HostId>,
}

impl LabelValue {
    /// Its text, for a message.
    pub fn shown(&self) -> &str {
        if self.is_sensitive {
            "(sensitive)"
        } else {
            &self.text
        }
    }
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
                let children = inventory
                    .group(parent)
                    .map(|parent| &graph.groups[parent].children[..]);
                children
                    .unwrap_or_default()
                    .iter()
                    .map(|link| link.child)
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
                let text = graph.group_names[group].to_owned();
                budget.keep(size_of_val(&hosts[..]) + text.len())?;
                budget.push(
                    &mut values,
                    LabelValue {
                        text,
                        is_sensitive: graph.sensitive_names.contains(&Target::Group(group)),
                        hosts,
                    },
                )?;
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
        let view = VarsView {
            graph: &inventory.graph,
            variables: &variables,
            behaviour: inventory.graph.rules.hash_behaviour,
        };
        let values = self.read_variable(view, hosts, budget)?;
        let all_hosts = || inventory.graph.listed_hosts().collect::<Vec<_>>();
        if values.is_empty() && self.read_variable(view, &all_hosts(), budget)?.is_empty() {
            return Err(self.gives_no_value(inventory.variables.keys.iter()));
        }
        Ok(values)
    }

    /// `view` has no other variable than this label's.
    fn read_variable(
        &self,
        view: VarsView,
        hosts: &[HostId],
        budget: &Budget,
    ) -> Result<Vec<LabelValue>> {
        Resolver::pay_for(view, hosts, budget)?;
        let mut resolver = Resolver::new(view);
        let mut texts = Names::<LabelValueId>::default();
        let mut values = IdVec::default();
        for &host in hosts {
            let fault = |complaint| {
                Error::new(
                    Code::InvalidLabel,
                    format!(
                        "{self} of {} {complaint}",
                        view.graph.describe(Target::Host(host))
                    ),
                )
            };
            let contests = resolver.contests(host);
            let Some(contest) = contests.iter().next() else {
                match contests.unknown_map() {
                    Some(_) => return Err(fault(NOT_KNOWN)),
                    None => continue,
                }
            };
            let place = view.variables.place(contest.winner.definition.origin);
            let text = text_of(&contest, view).map_err(|complaint| fault(complaint).at(place))?;
            if text.is_empty() {
                continue;
            }
            budget.work(text.len() / 16, TASK)?;
            let (id, is_new) = texts.insert(&text, budget)?;
            if is_new {
                budget.keep(text.len())?;
                values.push(
                    LabelValue {
                        text: text.into(),
                        is_sensitive: false,
                        hosts: Vec::new(),
                    },
                    budget,
                )?;
            }
            values[id].is_sensitive |= contest.is_sensitive(view.behaviour);
            budget.push(&mut values[id].hosts, host)?;
        }
        Ok(values.into_vec())
    }

    fn gives_no_value<'n>(&self, known: impl Iterator<Item = &'n str>) -> Error {
        let (Self::Var(name) | Self::Group(name) | Self::Children(name)) = self;
        let hint = did_you_mean(name, known.filter(|other| other != name));
        Error::new(Code::InvalidLabel, format!("{self} gives no host a value")).or_hint(hint)
    }
}

const TASK: &str = "labelling the hosts";
const NOT_KNOWN: &str = "is not known until apply";

/// As a template would print it. The error completes the sentence "LABEL of HOST ...".
fn text_of(contest: &Contest, view: VarsView) -> Result<SmolStr, &'static str> {
    match contest.value(view.behaviour).as_deref().ok_or(NOT_KNOWN)? {
        Value::Null => Ok(SmolStr::default()),
        Value::Bool(true) => Ok("True".into()),
        Value::Bool(false) => Ok("False".into()),
        Value::Int(int) => Ok(int.to_smolstr()),
        Value::Float(float) => Ok(format_smolstr!("{float:?}")),
        Value::Number(raw) => Ok(raw.get().into()),
        Value::Text(text)
            if ["{{", "{%", "{#"]
                .iter()
                .any(|opening| text.contains(opening)) =>
        {
            Err("is a template, which hostorder does not evaluate")
        }
        Value::Text(text) => Ok(text.clone()),
        Value::Printed(text) | Value::Unsafe(text) => Ok(text.clone().into()),
        Value::Vault(_) => Err("is encrypted, and there is no password for it"),
        Value::List(_) | Value::Map(_) => {
            Err("must be a single value, and not a list or a mapping")
        }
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
