//! One variable of a host, with all that is known of it.

use super::definition::Definition;
use crate::inventory::{Resolved, Shown};
use crate::value::{MaybeSecret, Value};

/// A variable, or a part of one, as a task sees it.
#[derive(Clone, Debug)]
pub struct Explained {
    /// Such as `port` or `db.port`.
    pub name: String,
    /// The winning value as it is written. `None` if only a running play has one.
    pub value: Option<MaybeSecret<Value>>,
    /// Whether it is merged from the mappings of several definitions.
    pub is_merged: bool,
    /// Every definition, the winner first.
    pub definitions: Vec<Definition>,
    /// Why the first of those beats the second.
    pub why: Option<String>,
    /// What it comes to, if it holds a template or may not be what is written.
    pub resolved: Option<Resolved>,
    /// The tasks of this play and of earlier ones that may replace it.
    pub may_be_replaced_by: Vec<Definition>,
    /// For a thorough question: what its templates read, and what theirs read.
    pub inputs: Vec<Input>,
}

impl Explained {
    /// The value as it is written, as far as it may be shown to people.
    pub fn shown(&self) -> Shown<'_> {
        Shown::new(self.value.as_ref())
    }
}

/// A variable that a template reads.
#[derive(Clone, Debug)]
pub struct Input {
    /// Such as `port`, `hostvars.db1.ip` or `groups.web`.
    pub name: String,
    /// 0 if the template reads it itself, 1 if it is read by one that the template reads, and so on.
    pub depth: usize,
    /// What it comes to. `None` for a group.
    pub resolved: Option<Resolved>,
    /// Its winning definition, if it has any.
    pub winner: Option<Definition>,
}
