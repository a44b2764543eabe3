//! An inventory as templates see it: each host's variables outside any play, and `groups`.

use std::cell::{Cell, RefCell};

use foldhash::{HashMap, HashSet};

use super::chance::shuffled_hosts;
use super::explanation::Variable;
use super::graph::LOCALHOST_NAMES;
use super::host_contests::HostContests;
use super::lookup::{Found, Lookup, TASK};
use super::magic;
use super::model::Inventory;
use super::precedence::VarsView;
use super::walk::{AncestorWalker, HostWalker};
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId};
use crate::limits::Budget;
use crate::template::{Binding, World};
use crate::value::{MaybeSecret, Value};
use crate::vars::Target;

pub struct InventoryWorld<'a> {
    inventory: &'a Inventory,
    view: VarsView<'a>,
    /// Whether the variables of a host count although one of its files could not be decrypted.
    skips_locked: bool,
    locked: HashSet<Target>,
    lookup: RefCell<Lookup<'a>>,
    ancestors: RefCell<AncestorWalker<'a>>,
    lists: RefCell<HashMap<NameList, Binding>>,
    walker: RefCell<Option<HostWalker<'a>>>,
    wanted_unread_host: Cell<bool>,
    budget: &'a Budget,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameList {
    HostsOf(GroupId),
    AllGroups,
    AllHosts,
}

impl<'a> InventoryWorld<'a> {
    /// `view` is of `inventory`.
    pub fn new(inventory: &'a Inventory, view: VarsView<'a>, budget: &'a Budget) -> Result<Self> {
        budget.work(
            inventory.locked.len() + (view.variables.keys.len() + view.graph.groups.len()) / 4,
            TASK,
        )?;
        Ok(Self {
            inventory,
            view,
            skips_locked: false,
            locked: inventory
                .locked
                .iter()
                .map(|locked| locked.target)
                .collect(),
            lookup: RefCell::new(Lookup::new(view)),
            ancestors: RefCell::new(AncestorWalker::new(view.graph)),
            lists: RefCell::default(),
            walker: RefCell::default(),
            wanted_unread_host: Cell::new(false),
            budget,
        })
    }

    /// The same, where if `skips` a file that could not be decrypted leaves the other variables of its hosts known.
    pub fn skipping_locked(self, skips: bool) -> Self {
        Self {
            skips_locked: skips,
            ..self
        }
    }

    /// Whether a template asked about a host whose vars files had not been read. With them, it might be known.
    pub fn wanted_unread_host(&self) -> bool {
        self.wanted_unread_host.get()
    }

    pub fn view(&self) -> VarsView<'a> {
        self.view
    }

    /// Every definition of `name` that reaches `host`.
    pub fn explain(&self, host: HostId, name: &str) -> Result<Option<Variable<'a>>> {
        Ok(
            match self.lookup.borrow_mut().find(host, name, self.budget)? {
                Found::Defined(contest) => Some(Variable::new(&contest, self.view)),
                Found::Undefined | Found::NotKnown => None,
            },
        )
    }

    /// Whether a plan gives `host` a map of variables whose keys it does not know yet.
    pub fn has_unknown_map(&self, host: HostId) -> Result<bool> {
        Ok(matches!(
            self.lookup.borrow_mut().find(host, "", self.budget)?,
            Found::NotKnown
        ))
    }

    /// The variables of `host`, in first-mention order.
    pub fn names_of(&self, host: HostId) -> Result<Vec<&'a str>> {
        HostContests::pay_for(self.view, &[host], self.budget)?;
        Ok(HostContests::new(self.view)
            .contests(host)
            .iter()
            .map(|contest| contest.key)
            .collect())
    }

    /// The magic variables that follow from the inventory.
    pub fn magic(&self, host: Option<HostId>, name: &str) -> Option<Binding> {
        match name {
            "groups" => Some(Binding::Groups),
            "hostvars" => Some(Binding::Hostvars),
            _ => magic::of_host(&self.inventory.graph, host?, name, || self.groups_of(host)),
        }
    }

    /// What the inventory sets `name` to, over `below`, which is a role's default.
    pub fn defined(
        &self,
        host: HostId,
        name: &str,
        below: Option<&MaybeSecret<Value>>,
    ) -> Result<Binding> {
        let not_known =
            || Binding::Unknown(format!("needs {name}, which is not known until apply"));
        let mut lookup = self.lookup.borrow_mut();
        Ok(match (lookup.find(host, name, self.budget)?, below) {
            (Found::NotKnown, _) => not_known(),
            (Found::Defined(contest), _) if contest.unknown(self.view.behaviour).is_some() => {
                not_known()
            }
            (Found::Defined(contest), _) => {
                Binding::Value(contest.value_above(below, self.view.behaviour).into_owned())
            }
            (Found::Undefined, Some(value)) => Binding::Value(value.clone()),
            (Found::Undefined, None) => Binding::Undefined,
        })
    }

    /// For a name that no file which could be read defines.
    pub fn not_defined(&self, host: HostId, name: &str) -> Result<Binding> {
        Ok(match magic::set_by_ansible(name) {
            Some(reason) => Binding::Unknown(reason),
            None if self.is_locked(host)? => locked(name),
            None => Binding::Undefined,
        })
    }

    /// Whether one of the files of `host` could not be decrypted.
    pub fn is_locked(&self, host: HostId) -> Result<bool> {
        if self.locked.is_empty() {
            return Ok(false);
        }
        let groups = self.groups_of(Some(host));
        self.budget.work(2 * groups.len(), TASK)?;
        let mut targets = groups
            .into_iter()
            .map(Target::Group)
            .chain([Target::Host(host)]);
        Ok(targets.any(|target| self.locked.contains(&target)))
    }

    fn groups_of(&self, host: Option<HostId>) -> Vec<GroupId> {
        let direct = host.map_or(&[][..], |host| self.inventory.graph.groups_of(host));
        self.ancestors.borrow_mut().with_ancestors(direct).to_vec()
    }

    fn list(&self, list: NameList) -> Result<Binding> {
        if let Some(names) = self.lists.borrow().get(&list) {
            return Ok(names.clone());
        }
        let graph = &self.inventory.graph;
        let names = match list {
            NameList::HostsOf(group) => self.hosts_of(group)?,
            NameList::AllGroups => self.names(graph.group_targets().collect())?,
            NameList::AllHosts => self.names(graph.listed_hosts().map(Target::Host).collect())?,
        };
        self.lists.borrow_mut().insert(list, names.clone());
        Ok(names)
    }

    fn hosts_of(&self, group: GroupId) -> Result<Binding> {
        let graph = &self.inventory.graph;
        let mut walker = self.walker.borrow_mut();
        let hosts = walker
            .get_or_insert_with(|| HostWalker::new(graph))
            .hosts_of(group, self.budget)?;
        let names = self.names(hosts.iter().copied().map(Target::Host).collect())?;
        if shuffled_hosts(graph, group, self.budget)?.is_empty() {
            return Ok(names);
        }
        Ok(match names {
            Binding::Value(MaybeSecret::Plain(Value::List(hosts))) => Binding::Unordered(hosts),
            _ => Binding::Unknown("needs a group whose order Ansible leaves to chance".to_owned()),
        })
    }

    fn names(&self, targets: Vec<Target>) -> Result<Binding> {
        let graph = &self.inventory.graph;
        let bytes = targets
            .iter()
            .map(|&target| size_of::<Value>() + graph.name(target).len());
        self.budget.keep(bytes.sum())?;
        Ok(magic::names_of(graph, targets.into_iter()))
    }
}

fn locked(name: &str) -> Binding {
    Binding::Unknown(format!(
        "needs {name}, which a file that could not be decrypted may set"
    ))
}

impl World for InventoryWorld<'_> {
    /// `None` is the localhost that Ansible makes up.
    type Scope = Option<HostId>;

    fn variable(&self, host: Option<HostId>, name: &str) -> Result<Binding> {
        if let Some(binding) = self.magic(host, name) {
            return Ok(binding);
        }
        let Some(host) = host else {
            return Ok(Binding::Unknown(format!(
                "needs {name} of localhost, which is not in the inventory"
            )));
        };
        if !self.inventory.has_read_vars_of(host) {
            self.wanted_unread_host.set(true);
            return Ok(Binding::Unknown(format!(
                "needs {name} of a host whose vars files were not read"
            )));
        }
        if !self.skips_locked && self.is_locked(host)? {
            return Ok(locked(name));
        }
        match self.defined(host, name, None)? {
            Binding::Undefined => self.not_defined(host, name),
            binding => Ok(binding),
        }
    }

    fn host(&self, name: &str) -> Result<Option<Option<HostId>>> {
        Ok(match self.inventory.graph.find_host(name) {
            None if LOCALHOST_NAMES.contains(&name) => Some(None),
            host => host.map(Some),
        })
    }

    fn group(&self, name: &str) -> Result<Binding> {
        match self.inventory.group(name) {
            Some(group) => self.list(NameList::HostsOf(group)),
            None => Ok(Binding::Undefined),
        }
    }

    fn group_names(&self) -> Result<Binding> {
        self.list(NameList::AllGroups)
    }

    fn host_names(&self) -> Result<Binding> {
        self.list(NameList::AllHosts)
    }
}
