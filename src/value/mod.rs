//! The values of variables.

mod builder;
mod data;
mod integer;

pub use data::{Entry, Value};
pub use integer::Integer;

pub(crate) use builder::{Lifetime, RepeatedKey, ValueBuilder};
