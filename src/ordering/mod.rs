//! In what order should this host try these servers?

mod balanced;
mod rotate;
mod seats;

pub use balanced::{Balanced, Member};
pub use rotate::Rotation;
