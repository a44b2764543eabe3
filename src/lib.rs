//! Deterministic answers to three questions about an Ansible inventory.
//!
//! 1. In what order should this host try these servers? ([`Job::DistSort`], [`Job::DistSortBatch`])
//! 2. Which value of this variable wins? ([`Job::MergeVars`], [`Job::Inventory`])
//! 3. In what order are this inventory's hosts? ([`Job::Inventory`], [`Job::Hosts`])
//!
//! Most people run the `hostorder` binary: an HTTP service, a command line, an Ansible module and an inventory script.
//! The library offers the same jobs with the same JSON, and touches no file, socket or clock to do them.
//!
//! ```
//! use hostorder::{Code, Job, Limits};
//!
//! let request = br#"{"sources": [{"name": "hosts.ini", "content": "[web]\nweb[1:3]"}], "pattern": "web[9]"}"#;
//! let error = Job::Hosts.run(request, Limits::DEFAULT).unwrap_err();
//! assert_eq!(error.code(), Code::InvalidPattern);
//! ```

// From the bottom up. Each module uses only those above it in this list.
mod base;

mod merge;
mod ordering;

mod inventory;

mod formats;

mod project;

mod jobs;

mod disk;

mod http;

mod cli;

pub use base::{Code, Error, Limits};
pub use cli::main;
pub use jobs::Job;
