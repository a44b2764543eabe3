//! In what order should this host try these servers?
//!
//! ```
//! use hostorder::Budget;
//! use hostorder::placement::{Change, Fleet, Placement, PlacementSpec, Previous, Rules, Strategy};
//!
//! let budget = Budget::default();
//! let fleet = Fleet::new(["web1", "web2"], &budget)?;
//! let servers = ["db1", "db2", "db3"];
//! let placement = Placement::new(&PlacementSpec::new(&fleet, &servers, &Rules::default()), &budget)?;
//!
//! let web2 = fleet.find("web2").unwrap();
//! let names: Vec<_> = placement.order(web2).iter().map(|server| *server.of(&servers)).collect();
//! assert_eq!(names, ["db2", "db3", "db1"]);
//!
//! // Given the lists in use, `balanced` changes only those that it must.
//! let mut previous = Previous::default();
//! previous.add("web2", names, &budget)?;
//! let rules = Rules { strategy: Strategy::Balanced, ..Rules::default() };
//! let spec = PlacementSpec { previous: Some(&previous), ..PlacementSpec::new(&fleet, &servers, &rules) };
//! assert_eq!(Placement::new(&spec, &budget)?.change(web2), Change::Same);
//! # Ok::<(), hostorder::Error>(())
//! ```

mod arrangement;
mod balanced;
mod fleet;
mod history;
mod knapsack;
mod labels;
mod members;
mod naming;
mod previous;
mod ranking;
mod rotate;
mod rules;
mod seats;
mod shares;
mod spec;
mod sticky;
mod zone_layout;
mod zones;

pub use arrangement::Placement;
pub use fleet::{Client, Fleet};
pub use previous::{Change, Previous};
pub use rules::{Assigned, Rules, Strategy};
pub use spec::PlacementSpec;

pub use crate::ids::ServerId;

pub(crate) use arrangement::order_for_one;
