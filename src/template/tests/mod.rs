//! The values here are those that ansible-core 2.22 gives.

mod limits;
mod values;
mod variables;
mod world;
