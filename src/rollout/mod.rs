//! Which hosts may go down together? A rollout is the fewest batches that never take down more than the rules allow.
//!
//! ```
//! use hostorder::project::{Project, Source};
//! use hostorder::rollout::{Max, MaxDown, Rollout, RolloutSpec};
//! use hostorder::{Budget, inventory::Label};
//!
//! let budget = Budget::default();
//! let source = Source::file("hosts", "[etcd]\ne[1:3]\n[solr]\ns[1:3]".as_bytes());
//! let inventory = Project::of_sources(vec![source]).load(&budget)?;
//! let quorums = MaxDown { hosts: None, per: Label::parse("children:all"), max: Max::Minority };
//! let rollout = Rollout::new(&inventory, &RolloutSpec { max_down: vec![quorums], ..Default::default() }, &budget)?;
//! let first: Vec<_> = rollout.batches[0].hosts.iter().map(|host| host.name).collect();
//! assert_eq!((first, rollout.at_least), (vec!["e1", "s1"], 3));
//! # Ok::<(), hostorder::Error>(())
//! ```

mod check;
mod doubts;
mod greedy;
mod packing;
mod plan;
mod problem;
mod repair;
mod search;
mod sequence;
mod sizes;
mod spec;

pub use plan::{Batch, Rollout};
pub use spec::{Max, MaxDown, RolloutSpec};
