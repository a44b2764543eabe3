//! The answer. It holds nothing sensitive, so all of it may be shown.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use crate::diagnostics::Warnings;
use crate::playbook::Definition;
use crate::value::Value;

/// What a change does. A host whose name is sensitive is called `(sensitive)`.
#[derive(Debug, Default)]
pub struct Diff {
    /// How many hosts were compared on each side.
    pub host_counts: [usize; 2],
    /// The hosts after the change that are new, or whose groups, plays or variables differ, in the inventory's order.
    pub affected: Vec<SmolStr>,
    /// Whether one of those has a sensitive name.
    pub conceals_affected: bool,
    /// The hosts that are new.
    pub added: Vec<SmolStr>,
    /// The hosts that are gone.
    pub removed: Vec<SmolStr>,
    /// The addresses of the hosts of a plan whose names are not known until apply.
    pub unnamed: Vec<SmolStr>,
    /// Those that differ. `all` is among them only if it is reordered, since it has every host.
    pub groups: Vec<MembershipChange>,
    /// With a playbook: the plays whose hosts differ.
    pub plays: Vec<MembershipChange>,
    /// For the hosts on both sides.
    pub variables: Vec<VariableChange>,
    /// Files that differ and could not be decrypted.
    pub encrypted: Vec<EncryptedChange>,
    /// With a playbook: the files, such as those of tasks, of which only the variables and hosts were compared.
    pub compared_in_part: BTreeSet<String>,
    /// Those about the side after the change, and about the comparison.
    pub warnings: Warnings,
}

impl Diff {
    /// Whether anything differs at all.
    pub fn is_changed(&self) -> bool {
        [&self.affected, &self.removed, &self.unnamed]
            .iter()
            .any(|hosts| !hosts.is_empty())
            || !self.groups.is_empty()
            || !self.plays.is_empty()
    }
}

/// How the hosts of a group or a play differ.
#[derive(Debug)]
pub struct MembershipChange {
    /// That of the group or the play.
    pub name: String,
    /// Which sides have it.
    pub presence: Presence,
    /// In the order after the change.
    pub added: Vec<SmolStr>,
    /// In the order before it.
    pub removed: Vec<SmolStr>,
    /// Whether hosts that it has on both sides have changed places.
    pub is_reordered: bool,
}

/// Which sides have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Both.
    Both,
    /// Only that after the change.
    Created,
    /// Only that before it.
    Deleted,
}

/// One change of one variable, with all the hosts that have it.
#[derive(Clone, Debug)]
pub struct VariableChange {
    /// That of the variable.
    pub name: SmolStr,
    /// With a playbook: the play that sees it.
    pub play: Option<SmolStr>,
    /// In the inventory's order.
    pub hosts: Vec<SmolStr>,
    /// Where the template is the same: the changed variables or groups behind it, such as `port` or `groups.web`.
    pub via: Vec<SmolStr>,
    /// `None` where it is not set.
    pub before: Option<Setting>,
    /// The same.
    pub after: Option<Setting>,
    /// Without `via`: the definition that was added or edited, or else the one that was taken away.
    pub cause: Option<Definition>,
}

impl VariableChange {
    pub(super) fn settings(&self) -> [Option<&Setting>; 2] {
        [self.before.as_ref(), self.after.as_ref()]
    }

    pub(super) fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Definition> {
        let settings = self.before.iter_mut().chain(&mut self.after);
        settings
            .flat_map(|setting| &mut setting.definitions)
            .chain(&mut self.cause)
    }

    /// Drops its values on both sides.
    pub(super) fn hide(&mut self) {
        self.definitions_mut().for_each(Definition::hide);
        for setting in self.before.iter_mut().chain(&mut self.after) {
            if setting.content.value().is_some() {
                setting.content = Content::Sensitive;
            }
        }
    }
}

/// A variable on one side.
#[derive(Clone, Debug)]
pub struct Setting {
    /// What it comes to.
    pub content: Content,
    /// The winner, and if those were asked for the others after it.
    pub definitions: Vec<Definition>,
}

/// What a variable comes to.
#[derive(Clone, Debug)]
pub enum Content {
    /// With any template filled in. A password, token or key inside it is `{"sensitive": true}`, which after the change
    /// also has `"changed": true` if it is new.
    Value(Value),
    /// It is sensitive on one side, and so is shown on neither.
    Sensitive,
    /// It cannot be known yet.
    Unknown {
        /// Such as `needs the fact ansible_pkg_mgr`.
        why: String,
        /// The template, if there is one.
        written: Option<Value>,
    },
}

impl Content {
    /// The value, or else the template.
    pub(crate) fn value(&self) -> Option<&Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Unknown { written, .. } => written.as_ref(),
            Self::Sensitive => None,
        }
    }
}

/// A file that may set anything on its hosts.
#[derive(Debug)]
pub struct EncryptedChange {
    /// Its name.
    pub source: String,
    /// Those on both sides that it applies to.
    pub hosts: Vec<SmolStr>,
}
