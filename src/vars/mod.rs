//! Which value of this variable wins?
//!
//! One engine serves Terraform's priorities and Ansible's precedence: each is only a way to rank definitions.

mod contest;
mod mappings;
mod merger;
mod provenance;
mod variables;

pub use contest::HashBehaviour;
pub use provenance::{Provenance, ResourceProvenance};

pub(crate) use contest::{Candidate, Contest, Layer};
pub(crate) use mappings::{entries_to_merge, merge};
pub(crate) use merger::{Contests, Losers, Merger};
pub(crate) use provenance::Origin;
pub(crate) use variables::{Definition, Knowledge, Target, Variables};
