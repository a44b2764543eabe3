//! An inventory, and the questions that it answers.

use super::explanation::Variable;
use super::graph::Graph;
use super::pattern::Pattern;
use super::play::{Play, PlaySpec};
use super::precedence::VarsView;
use super::resolver::Resolver;
use super::selector::{Selection, Selector};
use super::walk::HostWalker;
use crate::diagnostics::{Code, Error, Result, Warnings, did_you_mean};
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::vars::{HashBehaviour, Variables};

/// All that a list of sources says. It is read once, and can be asked any number of questions, from any thread.
///
/// Its ids mean nothing to another inventory.
#[derive(Debug)]
pub struct Inventory {
    pub(crate) graph: Graph,
    pub(crate) variables: Variables,
    pub(crate) warnings: Warnings,
    /// Vars files that only Ansible can read. Each question decides whether that is an error.
    pub(crate) encrypted_files: Vec<String>,
}

impl Inventory {
    /// Every host with its name, in first-mention order.
    pub fn hosts(&self) -> impl ExactSizeIterator<Item = (HostId, &str)> {
        self.graph
            .host_names
            .ids()
            .map(|host| (host, self.host_name(host)))
    }

    /// Every group with its name, in the order in which they were created.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (GroupId, &str)> {
        self.graph
            .group_names
            .ids()
            .map(|group| (group, &self.graph.group_names[group]))
    }

    /// The host of exactly this name. The error suggests a near one.
    pub fn host(&self, name: &str) -> Result<HostId> {
        let graph = &self.graph;
        graph.host_names.find(name).ok_or_else(|| {
            let hint = match graph.group_names.find(name) {
                Some(_) => Some("that is a group; name one of its hosts".to_owned()),
                None => did_you_mean(name, graph.public_names(graph.host_targets())),
            };
            Error::new(
                Code::ValueNotFound,
                format!("the inventory has no host '{name}'"),
            )
            .or_hint(hint)
        })
    }

    /// The group of exactly this name.
    pub fn group(&self, name: &str) -> Option<GroupId> {
        self.graph.group_names.find(name)
    }

    /// The name of one of its hosts.
    pub fn host_name(&self, host: HostId) -> &str {
        &self.graph.host_names[host]
    }

    /// The hosts of a group and of all below it, in declared order.
    pub fn members(&self, group: GroupId, budget: &Budget) -> Result<Vec<HostId>> {
        Ok(HostWalker::new(&self.graph)
            .hosts_of(group, budget)?
            .to_vec())
    }

    /// What was doubtful in the sources.
    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    /// The hosts that `pattern` matches, in Ansible's order.
    pub fn select(&self, pattern: &Pattern, budget: &Budget) -> Result<Selection<'_>> {
        let mut selector = Selector::new(&self.graph, budget)?;
        let hosts = selector.select(pattern)?;
        Ok(selector.finish(&hosts))
    }

    /// The hosts that a play would run on, in order and in batches.
    pub fn play(&self, spec: &PlaySpec, budget: &Budget) -> Result<Play<'_>> {
        Play::new(&self.graph, spec, budget)
    }

    /// A host's effective variables, each with every definition that reaches the host.
    ///
    /// This fails if a vars file is encrypted, since any variable could be overridden there.
    pub fn vars(
        &self,
        host: HostId,
        behaviour: HashBehaviour,
        budget: &Budget,
    ) -> Result<Vec<Variable<'_>>> {
        self.check_nothing_is_encrypted()?;
        let view = VarsView {
            graph: &self.graph,
            variables: &self.variables,
            behaviour,
        };
        Resolver::new(view).explain(host, budget)
    }

    pub(crate) fn check_nothing_is_encrypted(&self) -> Result<()> {
        let Some(file) = self.encrypted_files.first() else {
            return Ok(());
        };
        Err(Error::new(
            Code::EncryptedFile,
            "this vars file is encrypted, and hostorder decrypts nothing",
        )
        .in_file(file)
        .with_hint("skip_encrypted (--skip-encrypted) answers without its variables"))
    }
}
