//! In what order are this inventory's hosts, and which variables does each one get?
//!
//! An [`Inventory`] comes from a [`Project`](crate::project::Project).

mod audit;
mod builder;
mod chance;
mod construction;
mod cost;
mod explanation;
mod fleet_values;
mod glob;
mod graph;
mod group_lists;
mod host_contests;
mod label;
mod label_values;
mod linking;
mod locked;
mod lookup;
mod magic;
mod matcher;
mod model;
mod pattern;
mod play;
mod precedence;
mod range;
mod resolution;
mod resolved;
mod resource;
mod resource_rules;
mod rules;
mod scope;
mod selector;
mod so_far;
mod source_file;
mod subscript;
mod tier;
mod trust;
mod walk;
mod world;

pub use explanation::{Assignment, Reason, Shown, Variable};
pub use label::Label;
pub use model::Inventory;
pub use pattern::Pattern;
pub use play::{Order, Play, PlaySpec, Serial};
pub use resolved::Resolved;
pub use resource::PlanSide;
pub use selector::{Host, Selection};
pub use tier::Tier;

pub use crate::ids::{GroupId, HostId};

pub(crate) use audit::audit_resources;
pub(crate) use builder::InventoryBuilder;
pub(crate) use construction::{Construction, KeyedGroups};
pub(crate) use cost::pay_for_own_variables;
pub(crate) use fleet_values::FleetValues;
pub(crate) use graph::{Graph, LOCALHOST_NAMES};
pub(crate) use group_lists::GroupLists;
pub(crate) use host_contests::HostContests;
pub(crate) use label_values::LabelValue;
pub(crate) use locked::{Locked, refuse_or_skip};
pub(crate) use magic::depends_on_the_run;
pub(crate) use play::Purpose;
pub(crate) use precedence::{GROUP_PRIORITY, VarsView, is_magic};
pub(crate) use range::expand_ranges;
pub(crate) use resolution::{HostTemplates, resolve_hosts};
pub(crate) use resource::{Resource, ResourceType, ResourceVariable};
pub(crate) use rules::{Ranking, Rules};
pub(crate) use scope::Scope;
pub(crate) use selector::Selector;
pub(crate) use source_file::{Holds, SourceFile};
pub(crate) use trust::inert;
pub(crate) use walk::{AncestorWalker, HostWalker};
pub(crate) use world::InventoryWorld;
