//! The two sides of a diff on the command line: their files, and how far a change may lead from there.

mod accesses;
mod boundary;
mod directory;
mod opening;
mod tree;
mod uncompared;

pub use opening::Sides;
pub use uncompared::Uncompared;
