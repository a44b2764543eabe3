//! Which value of this variable wins?
//!
//! One engine serves Terraform's priorities and Ansible's precedence: each is only a way to rank definitions.

mod contest;
mod merger;
mod variables;

pub use contest::{Contest, HashBehaviour};
pub use merger::{Candidate, Layer, Merger};
pub use variables::{Definition, Knowledge, Origin, Provenance, Target, Variables};
