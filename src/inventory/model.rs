//! An inventory, and the questions that it answers.

use foldhash::HashMap;
use smol_str::SmolStr;

use super::explanation::Variable;
use super::graph::{Graph, Span};
use super::host_contests::HostContests;
use super::locked::Locked;
use super::pattern::Pattern;
use super::play::{Play, PlaySpec, Purpose};
use super::precedence::VarsView;
use super::resolved::Resolved;
use super::scope::Scope;
use super::selector::{Selection, Selector};
use super::source_file::SourceFile;
use super::walk::AncestorWalker;
use crate::diagnostics::{Code, Error, Result, Warnings, did_you_mean};
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};
use crate::vars::{Provenance, Target, Variables};

/// All that a list of sources says. It is read once, and can be asked any number of questions, from any thread.
///
/// Its ids mean nothing to another inventory.
#[derive(Debug)]
pub struct Inventory {
    pub(crate) graph: Graph,
    pub(crate) variables: Variables,
    pub(crate) warnings: Warnings,
    pub(crate) locked: Vec<Locked>,
    pub(crate) source_files: Vec<SourceFile>,
    /// The addresses of the resources of a plan whose host is not known until apply.
    pub(crate) unnamed_hosts: Vec<SmolStr>,
    /// The hosts whose vars files were read. `None` if none were.
    pub(crate) vars_read_for: Option<Scope>,
    /// Where only the variables of labels were kept: what the templates among them had come to, by name.
    pub(super) kept_templates: HashMap<String, HashMap<HostId, Resolved>>,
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

    /// The host of exactly this name, where the names of localhost stand for each other. The error suggests a near one.
    pub fn host(&self, name: &str) -> Result<HostId> {
        let graph = &self.graph;
        graph.find_host(name).ok_or_else(|| {
            let hint = match graph.group_names.find(name) {
                Some(_) => Some("that is a group; name one of its hosts".to_owned()),
                None => {
                    let names = || graph.public_names(graph.host_targets());
                    let is_in_a_domain = |full: &&str| {
                        full.strip_prefix(name)
                            .is_some_and(|rest| rest.starts_with('.'))
                    };
                    match names().find(is_in_a_domain) {
                        Some(full) => Some(format!("did you mean '{full}'?")),
                        None => did_you_mean(name, names()),
                    }
                }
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
        self.play_for(Purpose::Question, spec, budget)
    }

    pub(crate) fn play_for(
        &self,
        purpose: Purpose,
        spec: &PlaySpec,
        budget: &Budget,
    ) -> Result<Play<'_>> {
        if !matches!(purpose, Purpose::Playbook) {
            self.graph.check_names_may_be_listed()?;
        }
        Play::new(&self.graph, spec, purpose, budget)
    }

    /// The warnings about `limit`. It is an error if that selects no host at all.
    pub(crate) fn check_limit(&self, limit: &Pattern, budget: &Budget) -> Result<Warnings> {
        let mut selector = Selector::new(&self.graph, budget)?;
        let hosts = selector
            .select(limit)
            .map_err(|error| error.in_field("limit"))?;
        if hosts.is_empty() {
            return Err(selector.leaves_no_hosts(limit));
        }
        Ok(selector.warnings)
    }

    /// The names of `groups` and of those above them, but for `all`.
    pub(crate) fn names_with_ancestors(&self, groups: &[GroupId]) -> impl Iterator<Item = &str> {
        let groups = AncestorWalker::new(&self.graph)
            .with_ancestors(groups)
            .to_vec();
        groups
            .into_iter()
            .filter(|&group| group != GroupId::ALL)
            .map(|group| &self.graph.group_names[group])
    }

    /// A host's effective variables, each with every definition that reaches the host.
    ///
    /// This fails if something that applies to the host could not be decrypted, since any variable could be set there.
    pub fn vars(&self, host: HostId, budget: &Budget) -> Result<Vec<Variable<'_>>> {
        if let Some(error) = self.locked_for(&[host]).first() {
            return Err((*error).clone());
        }
        HostContests::new(self.view()).explain(host, budget)
    }

    /// Its variables under its own settings.
    pub(crate) fn view(&self) -> VarsView<'_> {
        VarsView {
            graph: &self.graph,
            variables: &self.variables,
            behaviour: self.graph.rules.hash_behaviour,
        }
    }

    pub(crate) fn has_read_vars_of(&self, host: HostId) -> bool {
        self.vars_read_for
            .as_ref()
            .is_some_and(|scope| scope.has(Target::Host(host)))
    }

    /// The errors of all that applies to any of `hosts` and could not be decrypted.
    pub(crate) fn locked_for(&self, hosts: &[HostId]) -> Vec<&Error> {
        if self.locked.is_empty() {
            return Vec::new();
        }
        let scope = Scope::new(&self.graph, hosts.iter().copied());
        self.locked
            .iter()
            .filter(|locked| scope.has(locked.target))
            .map(|locked| &locked.error)
            .collect()
    }

    /// Adds the host that Ansible makes up when it is asked for localhost. It is in no group, but gets the
    /// variables of `all`.
    pub(crate) fn add_implicit_localhost(&mut self, name: &str, budget: &Budget) -> Result<HostId> {
        let provenance = Provenance::InventoryFile {
            name: "(implicit localhost)".into(),
            document: 0,
        };
        let origin = self.variables.add_provenance(provenance, budget)?;
        let host = self.graph.host_names.intern(name, budget)?;
        self.graph.implicit_localhost = Some(host);
        self.graph.host_origins.push(origin, budget)?;
        self.graph.membership_spans.push(Span::default(), budget)?;
        for (key, text) in [
            (
                "ansible_python_interpreter",
                "{{ ansible_playbook_python }}",
            ),
            ("ansible_connection", "local"),
        ] {
            self.variables.define(
                Target::Host(host),
                key,
                MaybeSecret::Plain(Value::text(text)),
                origin,
                budget,
            )?;
        }
        Ok(host)
    }
}
