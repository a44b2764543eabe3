//! The values of variables.

mod builder;
mod data;
mod integer;
mod quoting;
mod secret;

pub use data::{Entry, Value};
pub use integer::Integer;
pub use secret::{MaybeSecret, Secret};

pub(crate) use builder::{Lifetime, RepeatedKey, ValueBuilder, repeated_keys};
pub(crate) use data::{entry, is_true_word};
pub(crate) use quoting::{python_float, python_quoted};
