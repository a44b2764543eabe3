//! In what order should this host try these servers?
//!
//! ```
//! use hostorder::Budget;
//! use hostorder::placement::{Fleet, Placement, PlacementSpec, Rules};
//!
//! let budget = Budget::default();
//! let fleet = Fleet::new(["web1", "web2"], &budget)?;
//! let servers = ["db1", "db2", "db3"];
//! let spec = PlacementSpec { fleet: &fleet, servers: &servers, rules: &Rules::default() };
//! let placement = Placement::new(&spec, &budget)?;
//!
//! let order = placement.order(fleet.find("web2").unwrap());
//! let names: Vec<_> = order.iter().map(|server| *server.of(&servers)).collect();
//! assert_eq!(names, ["db2", "db3", "db1"]);
//! # Ok::<(), hostorder::Error>(())
//! ```

mod arrangement;
mod balanced;
mod fleet;
mod members;
mod ranking;
mod rotate;
mod rules;
mod seats;

pub use arrangement::{Placement, PlacementSpec};
pub use fleet::{Client, Fleet};
pub use rules::{Rules, Strategy};

pub use crate::ids::ServerId;

pub(crate) use arrangement::order_for_one;
