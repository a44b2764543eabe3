//! In what order should this host try these servers?

mod assignment;
mod balanced;
mod modifier;
mod rotate;

pub use balanced::{Balanced, Member};
pub use modifier::Modifier;
pub use rotate::Rotation;
