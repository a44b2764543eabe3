//! When in a play a task runs.

/// The parts of a play, in the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    PreTasks,
    Roles,
    Tasks,
    PostTasks,
    Handlers,
}

/// Earlier ones sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub section: Section,
    pub sequence: usize,
}
