//! In what order are this inventory's hosts, and which variables does each one get?

mod address;
mod audit;
mod draft;
mod glob;
mod graph;
mod matcher;
mod pattern;
mod play;
mod precedence;
mod range;
mod regex;
mod resource;
mod walk;

pub use address::{assignment_sign, is_plain_address, split_port};
pub use audit::audit_resources;
pub use draft::Draft;
pub use graph::{ALL, Graph, UNGROUPED};
pub use pattern::{Pattern, Selector};
pub use play::{Order, Serial, batch_sizes};
pub use precedence::{Resolver, why_it_wins};
pub use range::expand_ranges;
pub use resource::{Resource, ResourceType, Variable};
pub use walk::Walker;

use crate::base::Warnings;
use crate::merge::Variables;

/// The variable that breaks ties between groups of equal depth.
pub const GROUP_PRIORITY: &str = "ansible_group_priority";

/// All that a list of sources says.
#[derive(Debug)]
pub struct Inventory {
    pub graph: Graph,
    pub variables: Variables,
    pub warnings: Warnings,
    /// Vars files that only Ansible can read. Each request decides whether that is an error.
    pub encrypted_files: Vec<String>,
}
