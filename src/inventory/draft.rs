//! An inventory while its sources are being read. Readers say what they found; Ansible's rules for it are here.

use std::fmt;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::graph::{Group, Link};
use super::{ALL, GROUP_PRIORITY, Graph, Inventory, UNGROUPED, Walker};
use crate::base::{Budget, Code, Error, Integer, Result, Value, WarningCode, Warnings};
use crate::merge::{Definition, Origin, Provenance, Target, Variables};

/// The inventory so far.
pub struct Draft<'a> {
    pub budget: &'a Budget<'a>,
    pub graph: Graph,
    pub variables: Variables,
    pub warnings: Warnings,
    /// Groups that an INI child joined late, and perhaps out of turn.
    pub awaited_children: Vec<usize>,
    /// The targets of `ansible_group` and `ansible_group_var` resources, in order.
    pub resource_groups: Vec<usize>,
    /// Hosts and groups that only `*_var` resources have mentioned so far.
    pub(super) undeclared: HashMap<Target, Origin>,
    pub(super) document: u32,
}

impl<'a> Draft<'a> {
    pub fn new(budget: &'a Budget) -> Result<Self> {
        let mut draft = Self {
            budget,
            graph: Graph::default(),
            variables: Variables::default(),
            warnings: Warnings::default(),
            awaited_children: Vec::new(),
            resource_groups: Vec::new(),
            undeclared: HashMap::default(),
            document: 0,
        };
        draft.group("all")?;
        draft.group("ungrouped")?;
        Ok(draft)
    }

    /// Starts an inventory file, whose definitions beat those of every earlier one.
    pub fn begin_file(&mut self, file: &str) -> Result<Origin> {
        self.document += 1;
        let source = Provenance {
            file: file.into(),
            address: SmolStr::default(),
            document: self.document,
            priority: 0,
            beside: None,
        };
        self.variables.add_source(source, self.budget)
    }

    /// The group of this name, created if it is new.
    pub fn group(&mut self, name: &str) -> Result<usize> {
        if name.is_empty() {
            return Err(Error::new(Code::InvalidSource, "a group's name is empty"));
        }
        let id = self.graph.group_names.intern(name, self.budget)?;
        if id == self.graph.groups.len() {
            self.budget.hold_items::<Group>(2)?;
            self.graph.groups.push(Group {
                priority: 1,
                ..Group::default()
            });
        }
        self.declare(Target::Group(id));
        Ok(id)
    }

    /// The host of this name, created if it is new.
    pub fn host(&mut self, name: &str, origin: Origin) -> Result<usize> {
        if name.is_empty() {
            return Err(Error::new(Code::InvalidSource, "a host's name is empty"));
        }
        let id = self.graph.host_names.intern(name, self.budget)?;
        if id == self.graph.host_origins.len() {
            self.budget.check_hosts(id + 1)?;
            self.budget.hold(80)?;
            self.graph.host_origins.push(origin);
        }
        self.declare(Target::Host(id));
        Ok(id)
    }

    fn declare(&mut self, target: Target) {
        if !self.undeclared.is_empty() {
            self.undeclared.remove(&target);
        }
    }

    pub fn add_member(&mut self, group: usize, host: usize) -> Result<()> {
        self.budget.hold(3 * size_of::<usize>())?;
        self.graph.groups[group].hosts.push(host);
        Ok(())
    }

    pub fn add_child(&mut self, parent: usize, child: usize, origin: Origin) -> Result<()> {
        let link = Link {
            child,
            origin: Some(origin),
        };
        if child == ALL {
            let cause = format!(
                "'all' holds every group, so it cannot be a child of '{}'",
                &self.graph.group_names[parent]
            );
            return Err(link.blame(Error::new(Code::GroupCycle, cause), &self.variables));
        }
        if child == UNGROUPED && parent != ALL {
            let msg = format_args!(
                "as a child of another group, 'ungrouped' loses its hosts, and so does 'all'"
            );
            self.warn(WarningCode::UngroupedNested, origin, msg);
        }
        self.budget.hold_items::<Link>(2)?;
        self.graph.groups[parent].children.push(link);
        Ok(())
    }

    /// Adds one host of an INI line or a YAML key to `group`, and sets its inline variables.
    pub fn mention_host<'v>(
        &mut self,
        name: &str,
        port: Option<&Value>,
        group: usize,
        variables: impl Iterator<Item = (&'v str, &'v Value, u32)>,
        origin: Origin,
    ) -> Result<()> {
        self.budget.work(8, "reading the hosts")?;
        let hosts_before = self.graph.host_names.len();
        let host = self.host(name, origin)?;
        self.add_member(group, host)?;
        match port {
            Some(port) if host == hosts_before => {
                self.define(Target::Host(host), "ansible_port", port.clone(), origin)?;
            }
            Some(port) if !self.first_port_is(host, port) => {
                let msg = format_args!(
                    "the port of '{name}' is ignored, as this is not its first mention; set ansible_port"
                );
                self.warn(WarningCode::PortIgnored, origin, msg);
            }
            _ => {}
        }
        self.define_on_name(host, variables, origin)
    }

    fn first_port_is(&self, host: usize, port: &Value) -> bool {
        let first = self.variables.of(Target::Host(host)).first();
        first.is_some_and(|first| {
            &self.variables.keys[first.key as usize] == "ansible_port" && first.value == *port
        })
    }

    /// Sets a host's inline variables. An Ansible quirk: a group of the same name gets them instead.
    pub fn define_on_name<'v>(
        &mut self,
        host: usize,
        variables: impl Iterator<Item = (&'v str, &'v Value, u32)>,
        origin: Origin,
    ) -> Result<()> {
        let mut variables = variables.peekable();
        if variables.peek().is_none() {
            return Ok(());
        }
        let name = &self.graph.host_names[host];
        let namesake = self.graph.group_names.find(name);
        if namesake.is_some() {
            let msg = format_args!(
                "'{name}' is also a group, which gets this host's variables instead; rename one"
            );
            self.warnings.add(
                WarningCode::NameClash,
                &self.variables.source(origin).file,
                origin.line,
                msg,
            );
        }
        let target = namesake.map_or(Target::Host(host), Target::Group);
        variables.try_for_each(|(key, value, line)| {
            self.define(target, key, value.clone(), origin.on_line(line))
                .map(drop)
        })
    }

    /// Sets an inline variable.
    pub fn define(
        &mut self,
        target: Target,
        key: &str,
        value: Value,
        origin: Origin,
    ) -> Result<&mut Definition> {
        if key == GROUP_PRIORITY && matches!(target, Target::Host(_)) {
            self.warn(
                WarningCode::PriorityIgnored,
                origin,
                format_args!("{GROUP_PRIORITY} has no effect on a host"),
            );
        }
        self.variables
            .define(target, key, value, origin, self.budget)
    }

    pub fn warn(&mut self, code: WarningCode, origin: Origin, msg: fmt::Arguments<'_>) {
        self.warnings
            .add(code, &self.variables.source(origin).file, origin.line, msg);
    }

    /// Checks the groups for cycles and drops repeats, and adds nothing that was not written.
    pub fn link(&mut self) -> Result<()> {
        self.warn_of_undeclared_targets();
        self.graph.link(&self.variables, self.budget)
    }

    pub fn finish(mut self) -> Result<Inventory> {
        self.link()?;
        self.graph.reconcile();
        self.read_group_priorities();
        self.graph.rank_groups();
        self.warn_of_children_out_of_turn()?;
        Ok(Inventory {
            graph: self.graph,
            variables: self.variables,
            warnings: self.warnings,
            encrypted_files: Vec::new(),
        })
    }

    fn read_group_priorities(&mut self) {
        let Some(key) = self.variables.keys.find(GROUP_PRIORITY) else {
            return;
        };
        for (id, group) in self.graph.groups.iter_mut().enumerate() {
            let mut settings: Vec<_> = self
                .variables
                .of(Target::Group(id))
                .iter()
                .filter(|d| d.key as usize == key)
                .collect();
            settings.sort_by_key(|setting| self.variables.source(setting.origin).standing());
            for setting in settings {
                group.priority = python_int(&setting.value).unwrap_or_else(|| {
                    let msg = format_args!("{GROUP_PRIORITY} is not an integer, so it is ignored");
                    let file = &self.variables.source(setting.origin).file;
                    self.warnings
                        .add(WarningCode::PriorityIgnored, file, setting.origin.line, msg);
                    group.priority
                });
            }
        }
    }

    /// Most late children change nothing, so this warns only where the hosts come out in another order.
    fn warn_of_children_out_of_turn(&mut self) -> Result<()> {
        if self.awaited_children.is_empty() {
            return Ok(());
        }
        self.awaited_children.sort_unstable();
        self.awaited_children.dedup();
        let mut walker = Walker::new(&self.graph, self.budget)?;
        for &parent in self
            .awaited_children
            .iter()
            .filter(|&&parent| parent != ALL)
        {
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
            let hosts_as_listed = walker.hosts_with_children(parent, &listed)?.to_vec();
            if let Some(origin) = late.origin
                && walker.hosts_of(parent)? != hosts_as_listed
            {
                let [parent, late, early] =
                    [parent, late.child, early.child].map(|id| &self.graph.group_names[id]);
                let msg = format_args!(
                    "the hosts of '{parent}' are not in the listed order: '{early}' comes before '{late}' because its \
                     section does; put the sections in the listed order, or all above this one"
                );
                self.warnings.add(
                    WarningCode::ChildrenOrder,
                    &self.variables.source(origin).file,
                    origin.line,
                    msg,
                );
            }
        }
        Ok(())
    }
}

/// What Python's `int()` makes of a value.
fn python_int(value: &Value) -> Option<i64> {
    match value {
        Value::Int(int) => Some(*int),
        Value::Bool(flag) => Some(i64::from(*flag)),
        Value::Float(float) if float.is_finite() => Some(*float as i64),
        Value::Number(raw) => raw.get().parse().ok().map(|float: f64| float as i64),
        _ => Integer::parse_as(value.as_str()?),
    }
}
