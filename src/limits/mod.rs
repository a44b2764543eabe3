//! What one job may ask for, and the meter that holds it to that.

mod budget;
mod ceilings;

pub use budget::Budget;
pub use ceilings::Limits;

pub(crate) use budget::{Reservation, Supervisor, Usage, allocated};
pub(crate) use ceilings::{MAX_DEPTH, check_depth, size, too_deep};
