//! In what order should this host try these servers?

mod balanced;
mod modifier;
mod rotate;
mod seats;

pub use balanced::{Balanced, Member};
pub use modifier::Modifier;
pub use rotate::Rotation;
