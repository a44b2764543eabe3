//! An inventory while its sources are being read. Readers say what they found; Ansible's rules for it are here.

use std::fmt;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::graph::{Graph, Group, Link};
use super::linking;
use super::model::Inventory;
use super::precedence::GROUP_PRIORITY;
use super::resource::PlanSide;
use super::source_file::SourceFile;
use super::trust::Trust;
use super::walk::HostWalker;
use crate::address::assignment_sign;
use crate::diagnostics::{Code, Error, Result, WarningCode, Warnings};
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::value::{Entry, MaybeSecret, Value};
use crate::vars::{Definition, Origin, Provenance, Target, Variables};

const PORT: &str = "ansible_port";

/// The inventory so far.
pub struct InventoryBuilder<'b> {
    pub budget: &'b Budget,
    pub graph: Graph,
    pub variables: Variables,
    pub warnings: Warnings,
    /// Whether the file that is being read was decrypted, so that its variables are sensitive.
    pub is_reading_secrets: bool,
    pub trust: Trust,
    pub plan_side: PlanSide,
    pub unnamed_hosts: Vec<SmolStr>,
    /// Groups that an INI child joined late, and perhaps out of turn.
    pub groups_with_late_children: Vec<GroupId>,
    /// The targets of `ansible_group` and `ansible_group_var` resources, in order.
    pub resource_groups: Vec<GroupId>,
    pub source_files: Vec<SourceFile>,
    /// How often any host has been named.
    pub host_mentions: u64,
    /// Hosts and groups that only `*_var` resources have mentioned so far.
    pub(super) undeclared: HashMap<Target, Origin>,
    /// Counts the inventory files and states.
    pub(super) document: u32,
}

impl<'b> InventoryBuilder<'b> {
    pub fn new(budget: &'b Budget) -> Result<Self> {
        let mut builder = Self {
            budget,
            graph: Graph::default(),
            variables: Variables::default(),
            warnings: Warnings::default(),
            is_reading_secrets: false,
            trust: Trust::default(),
            plan_side: PlanSide::default(),
            unnamed_hosts: Vec::new(),
            groups_with_late_children: Vec::new(),
            resource_groups: Vec::new(),
            source_files: Vec::new(),
            host_mentions: 0,
            undeclared: HashMap::default(),
            document: 0,
        };
        builder.group("all")?;
        builder.group("ungrouped")?;
        Ok(builder)
    }

    /// Starts an inventory file or a state, whose definitions beat those of every earlier one.
    pub fn begin_file(&mut self, name: &str) -> Result<Origin> {
        self.document += 1;
        let provenance = Provenance::InventoryFile {
            name: name.into(),
            document: self.document,
        };
        self.variables.add_provenance(provenance, self.budget)
    }

    /// The group of this name, created if it is new.
    pub fn group(&mut self, name: &str) -> Result<GroupId> {
        if name.is_empty() {
            return Err(Error::new(Code::InvalidSource, "a group's name is empty"));
        }
        let (group, is_new) = self
            .graph
            .group_names
            .insert(&self.graph.rules.group_name(name), self.budget)?;
        if is_new {
            self.graph.groups.push(
                Group {
                    priority: MaybeSecret::Plain(1),
                    ..Group::default()
                },
                self.budget,
            )?;
        }
        self.declare(Target::Group(group));
        Ok(group)
    }

    /// The same for a name that a template has made. A group that a plain name has created stays plain.
    pub fn group_of_maybe_secret_name(
        &mut self,
        name: &MaybeSecret<impl AsRef<str>>,
    ) -> Result<GroupId> {
        let groups_before = self.graph.groups.len();
        let group = self.group(name.expose().as_ref())?;
        if name.is_secret() && self.graph.groups.len() > groups_before {
            self.graph.sensitive_names.insert(Target::Group(group));
        }
        Ok(group)
    }

    /// The host of this name, created if it is new.
    pub fn host(&mut self, name: &str, origin: Origin) -> Result<HostId> {
        if name.is_empty() {
            return Err(Error::new(Code::InvalidSource, "a host's name is empty"));
        }
        self.host_mentions += 1;
        let (host, is_new) = self.graph.host_names.insert(name, self.budget)?;
        if is_new {
            self.budget
                .limits
                .check_hosts(self.graph.host_names.len())?;
            self.graph.host_origins.push(origin, self.budget)?;
            if name.as_bytes().contains(&b',') {
                self.warn_of_comma("host", origin);
            }
        }
        self.declare(Target::Host(host));
        Ok(host)
    }

    /// The name is not repeated, since a state may yet mark it.
    #[cold]
    pub(super) fn warn_of_comma(&mut self, kind: &str, origin: Origin) {
        let subject = match self.variables.provenance(origin).resource() {
            Some(resource) => format!("{} names a {kind}", resource.address),
            None => format!("this names a {kind}"),
        };
        let msg = format_args!(
            "{subject} with a comma in it, which is one {kind} and no list; give each its own entry"
        );
        self.warn(WarningCode::CommaInName, origin, msg);
    }

    fn declare(&mut self, target: Target) {
        if !self.undeclared.is_empty() {
            self.undeclared.remove(&target);
        }
    }

    pub fn add_member(&mut self, group: GroupId, host: HostId) -> Result<()> {
        self.budget.push(&mut self.graph.groups[group].hosts, host)
    }

    pub fn add_child(&mut self, parent: GroupId, child: GroupId, origin: Origin) -> Result<()> {
        let link = Link {
            child,
            origin: Some(origin),
        };
        if child == GroupId::ALL {
            let parent = self.graph.shown_name(Target::Group(parent));
            let cause = format!("'all' holds every group, so it cannot be a child of '{parent}'");
            return Err(linking::blame(
                Error::new(Code::GroupCycle, cause),
                link,
                &self.variables,
            ));
        }
        if child == GroupId::UNGROUPED && parent != GroupId::ALL {
            let msg = format_args!(
                "as a child of another group, 'ungrouped' loses its hosts, and so does 'all'"
            );
            self.warn(WarningCode::UngroupedNested, origin, msg);
        }
        self.budget
            .push(&mut self.graph.groups[parent].children, link)
    }

    /// Adds one host of an INI line or a YAML key to `group`, and sets its inline variables.
    pub fn mention_host(
        &mut self,
        name: &str,
        port: Option<&Value>,
        group: GroupId,
        variables: &[Entry],
        origin: Origin,
    ) -> Result<()> {
        self.budget.work(8, "reading the hosts")?;
        let hosts_before = self.graph.host_names.len();
        let host = self.host(name, origin)?;
        let is_first_mention = self.graph.host_names.len() > hosts_before;
        self.add_member(group, host)?;
        // An alias may hold any sign, and then says where to connect.
        if self.is_reading_secrets
            && is_first_mention
            && variables
                .iter()
                .all(|variable| variable.key != "ansible_host")
        {
            self.hide_if_slipped(Target::Host(host), name, origin);
        }
        match port {
            Some(port) if is_first_mention => {
                self.add_definition(
                    Target::Host(host),
                    PORT,
                    MaybeSecret::Plain(port.clone()),
                    origin,
                )?;
            }
            Some(port) if !self.first_port_is(host, port) => {
                let name = self.graph.shown_name(Target::Host(host)).to_owned();
                let msg = format_args!(
                    "the port of '{name}' is ignored, as this is not its first mention; set {PORT}"
                );
                self.warn(WarningCode::PortIgnored, origin, msg);
            }
            _ => {}
        }
        self.define_on_name(host, variables, origin)
    }

    /// In a secret file, a name such as `password=...` is a variable on the wrong line.
    pub fn hide_if_slipped(&mut self, target: Target, written: &str, origin: Origin) {
        let Some(sign) = assignment_sign(written).filter(|_| self.is_reading_secrets) else {
            return;
        };
        self.graph.sensitive_names.insert(target);
        let cause = format!(
            "this name holds '{sign}', so it may be a secret on the wrong line, and no list of hosts is given"
        );
        let error = Error::new(Code::InvalidSource, cause)
            .at(self.variables.place(origin))
            .with_hint("put the variable on its host's line or under vars; give a host of such a name an ansible_host");
        self.graph.slipped_secret.get_or_insert(error);
    }

    fn first_port_is(&self, host: HostId, port: &Value) -> bool {
        let first = self.variables.of(Target::Host(host)).first();
        first.is_some_and(|first| {
            &self.variables.keys[first.key] == PORT && first.value.test(|first| first == port)
        })
    }

    /// Sets a host's inline variables. An Ansible quirk: a group of the same name gets them instead.
    pub fn define_on_name(
        &mut self,
        host: HostId,
        variables: &[Entry],
        origin: Origin,
    ) -> Result<()> {
        if variables.is_empty() {
            return Ok(());
        }
        let name = &self.graph.host_names[host];
        let target = match self.graph.group_names.find(name) {
            Some(namesake) => {
                let name = self.graph.shown_name(Target::Host(host));
                let msg = format_args!(
                    "'{name}' is also a group, which gets this host's variables instead; rename one"
                );
                self.warnings
                    .add(WarningCode::NameClash, self.variables.place(origin), msg);
                Target::Group(namesake)
            }
            None => Target::Host(host),
        };
        self.variables
            .expect(target, variables.len(), self.budget)?;
        for variable in variables {
            self.define(
                target,
                &variable.key,
                variable.value.clone(),
                origin.on_line(variable.line),
            )?;
        }
        Ok(())
    }

    /// Sets an inline variable.
    pub fn define(
        &mut self,
        target: Target,
        key: &str,
        value: Value,
        origin: Origin,
    ) -> Result<&mut Definition> {
        let value = self.trust.apply(value, self.budget)?;
        self.add_definition(target, key, MaybeSecret::Plain(value), origin)
    }

    /// The same for a value that may be a secret although its file is none.
    pub fn define_maybe_secret(
        &mut self,
        target: Target,
        key: &str,
        value: MaybeSecret<Value>,
        origin: Origin,
    ) -> Result<&mut Definition> {
        let value = value.map(|value| self.trust.apply(value, self.budget));
        self.add_definition(target, key, value.into_result()?, origin)
    }

    #[inline]
    fn add_definition(
        &mut self,
        target: Target,
        key: &str,
        value: MaybeSecret<Value>,
        origin: Origin,
    ) -> Result<&mut Definition> {
        if key == GROUP_PRIORITY && matches!(target, Target::Host(_)) {
            self.warn(
                WarningCode::PriorityIgnored,
                origin,
                format_args!("{GROUP_PRIORITY} has no effect on a host"),
            );
        }
        let value = value.secret_if(self.is_reading_secrets);
        self.variables
            .define(target, key, value, origin, self.budget)
    }

    pub fn warn(&mut self, code: WarningCode, origin: Origin, msg: fmt::Arguments<'_>) {
        self.warnings.add(code, self.variables.place(origin), msg);
    }

    /// Checks the groups for cycles and drops repeats, and adds nothing that was not written.
    pub fn link(&mut self) -> Result<()> {
        self.warn_of_undeclared_targets();
        linking::link(
            &mut self.graph,
            &self.variables,
            linking::Parentless::UnderAll,
        )
    }

    pub fn finish(mut self) -> Result<Inventory> {
        self.budget.keep(self.graph.scratch_bytes())?;
        self.link()?;
        linking::add_implied(&mut self.graph);
        self.index();
        self.warn_of_children_out_of_turn()?;
        Ok(self.into_inventory())
    }

    /// A copy of what has been read, without what Ansible adds after the last source.
    pub fn so_far(&self) -> Result<Inventory> {
        let size = self.graph.host_names.bytes()
            + self.graph.group_names.bytes()
            + 2 * self.graph.scratch_bytes();
        let members: usize = self
            .graph
            .groups
            .iter()
            .map(|group| group.hosts.len() + group.children.len())
            .sum();
        self.budget.keep(size + 16 * members)?;
        let mut copy = Self {
            graph: self.graph.clone(),
            variables: self.variables.changed(|_| Ok(None), self.budget)?,
            ..Self::new(self.budget)?
        };
        copy.graph.groups[GroupId::ALL].children.push(Link {
            child: GroupId::UNGROUPED,
            origin: None,
        });
        linking::link(&mut copy.graph, &copy.variables, linking::Parentless::AtTop)?;
        copy.index();
        Ok(copy.into_inventory())
    }

    fn index(&mut self) {
        linking::index_memberships(&mut self.graph);
        self.read_group_priorities();
        linking::rank_groups(&mut self.graph);
    }

    fn into_inventory(self) -> Inventory {
        Inventory {
            graph: self.graph,
            variables: self.variables,
            warnings: self.warnings,
            locked: Vec::new(),
            source_files: self.source_files,
            unnamed_hosts: self.unnamed_hosts,
            vars_read_for: None,
            kept_templates: HashMap::default(),
        }
    }

    fn read_group_priorities(&mut self) {
        let Some(key) = self.variables.keys.find(GROUP_PRIORITY) else {
            return;
        };
        for group in self.graph.groups.ids() {
            let definitions = self.variables.of(Target::Group(group));
            let mut settings: Vec<_> = definitions
                .iter()
                .filter(|definition| definition.key == key)
                .collect();
            settings.sort_by_key(|setting| self.variables.provenance(setting.origin).standing());
            for setting in settings {
                match setting.value.derive(Value::python_int).into_option() {
                    Some(priority) => self.graph.groups[group].priority = priority,
                    None => {
                        let msg =
                            format_args!("{GROUP_PRIORITY} is not an integer, so it is ignored");
                        self.warnings.add(
                            WarningCode::PriorityIgnored,
                            self.variables.place(setting.origin),
                            msg,
                        );
                    }
                }
            }
        }
    }

    /// Most late children change nothing, so this warns only where the hosts come out in another order.
    fn warn_of_children_out_of_turn(&mut self) -> Result<()> {
        let mut parents = std::mem::take(&mut self.groups_with_late_children);
        parents.retain(|&parent| parent != GroupId::ALL);
        if parents.is_empty() {
            return Ok(());
        }
        parents.sort_unstable();
        parents.dedup();
        let mut walker = HostWalker::new(&self.graph);
        for parent in parents {
            let attached = &self.graph.groups[parent].children;
            let mut listed = attached.clone();
            listed.sort_by_key(|link| link.origin);
            let Some((late, early)) = listed
                .iter()
                .zip(attached)
                .find(|(a, b)| a.child != b.child)
            else {
                continue;
            };
            let hosts_as_listed = walker
                .hosts_with_children(parent, &listed, self.budget)?
                .to_vec();
            if let Some(origin) = late.origin
                && walker.hosts_of(parent, self.budget)? != hosts_as_listed
            {
                let [parent, late, early] = [parent, late.child, early.child]
                    .map(|group| self.graph.shown_name(Target::Group(group)));
                let msg = format_args!(
                    "the hosts of '{parent}' are not in the listed order: '{early}' comes before '{late}' because its \
                     section does; put the sections in the listed order, or all above this one"
                );
                self.warnings.add(
                    WarningCode::ChildrenOrder,
                    self.variables.place(origin),
                    msg,
                );
            }
        }
        Ok(())
    }
}
