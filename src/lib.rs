//! Deterministic answers about an Ansible inventory.
//!
//! Most people run the `hostorder` binary: an HTTP service, a command line, an Ansible module and an inventory script.
//! The library is the core that all of those share. It touches no file, socket or clock.
//!
//! - [`project`] loads an [`Inventory`](inventory::Inventory) from its sources, under Ansible's settings.
//! - [`inventory`] selects its hosts, and says which value of a variable wins and why.
//! - [`playbook`] says where each play runs, and which values it sees.
//! - [`placement`] says in what order each host should try some servers.
//! - [`rollout`] says which hosts may go down together.
//! - [`diff`] says what a change will do.
//! - [`Job`] has the POST routes, with JSON in and JSON out.
//!
//! ```
//! use hostorder::inventory::Pattern;
//! use hostorder::placement::{Fleet, Placement, PlacementSpec, Rules};
//! use hostorder::project::{Project, Source};
//! use hostorder::value::Value;
//! use hostorder::{Budget, Code};
//!
//! let text = "[web]\nweb[1:3]\nweb2 port=8443\n[db]\ndb[1:2]\n[web:vars]\nport=80";
//! let budget = Budget::default();
//! let inventory = Project::of_sources(vec![Source::file("hosts.ini", text.as_bytes())]).load(&budget)?;
//!
//! // Which hosts does a pattern select?
//! let names = |pattern| -> hostorder::Result<Vec<&str>> {
//!     let selection = inventory.select(&Pattern::parse(pattern)?, &budget)?;
//!     Ok(selection.hosts.iter().map(|host| host.name).collect())
//! };
//! assert_eq!(names("web:!web1")?, ["web2", "web3"]);
//!
//! // Which value wins, and where was it set?
//! let variables = inventory.vars(inventory.host("web2")?, &budget)?;
//! let port = &variables[0];
//! assert_eq!(port.value.as_deref(), Some(&Value::Int(8443)));
//! let [winner, loser] = port.assignments[..] else { panic!() };
//! assert_eq!((winner.provenance.file(), winner.line), (Some("hosts.ini"), Some(3)));
//! assert_eq!(loser.group, Some("web"));
//!
//! // Which database should web2 try first?
//! let (fleet, servers) = (Fleet::new(names("web")?, &budget)?, names("db")?);
//! let placement = Placement::new(&PlacementSpec::new(&fleet, &servers, &Rules::default()), &budget)?;
//! let order = placement.order(fleet.find("web2").unwrap());
//! assert_eq!(*order[0].of(&servers), "db2");
//!
//! // An error has its place.
//! let broken = Source::file("broken.ini", "[web]\nweb1 port".as_bytes());
//! let error = Project::of_sources(vec![broken]).load(&budget).unwrap_err();
//! assert_eq!(error.code(), Code::InvalidSource);
//! assert_eq!((error.file(), error.line()), (Some("broken.ini"), Some(2)));
//! # Ok::<(), hostorder::Error>(())
//! ```
//!
//! The default features `cli` and `server` add the binary's doors. Without them the library builds for any platform.

// What only a door uses is not worth marking piece by piece.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

// Shared vocabulary. Each module uses only those in its own paragraph or an earlier one.
mod address;
mod cache;
pub mod diagnostics;
mod ids;
mod limits;
mod names;
mod regex;
pub mod value;

// The model, and the answers that it gives.
pub mod inventory;
pub mod placement;
pub mod rollout;
mod template;
pub mod vars;

// Parsers, and the loader that calls them.
mod formats;
pub mod project;

// Playbooks, which are read as their questions are answered.
pub mod playbook;

// The comparison of two projects.
pub mod diff;

// Requests and responses.
mod api;

// The doors.
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod disk;
#[cfg(feature = "cli")]
mod doors;
#[cfg(feature = "server")]
mod server;

pub use api::Job;
#[cfg(feature = "cli")]
pub use cli::main;
pub use diagnostics::{Code, Error, Result};
pub use limits::{Budget, Limits};
