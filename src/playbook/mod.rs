//! Which hosts will each play of a playbook run on, and which values will it see?
//!
//! An answer is Ansible's, or it is unknown with the reason. No task is run or simulated: tasks are read only for
//! their imports, and for the places that set variables.
//!
//! ```
//! use std::path::Path;
//!
//! use hostorder::Budget;
//! use hostorder::inventory::Resolved;
//! use hostorder::playbook::{Playbook, PlaybookSpec};
//! use hostorder::project::{MemoryTree, Project, Root};
//! use hostorder::value::Value;
//!
//! let budget = Budget::default();
//! let mut files = MemoryTree::default();
//! files.insert("hosts", "[web]\nweb1 port=8443".as_bytes(), &budget)?;
//! files.insert("roles/app/defaults/main.yml", "port: 80\nurl: 'http://x:{{ port }}'".as_bytes(), &budget)?;
//! files.insert("site.yml", "- {hosts: web, roles: [app]}".as_bytes(), &budget)?;
//! let root = Root::confined(&files, Path::new(""), "");
//! let project = Project::open(&root, Vec::from_iter(root.source("hosts")), None, &budget)?;
//!
//! let spec = PlaybookSpec { host: Some("web1".into()), ..PlaybookSpec::new("site.yml") };
//! let playbook = Playbook::read(&project, &spec, &budget)?;
//! let variables = playbook.plays[0].variables.as_ref().unwrap();
//! let url = variables.iter().find(|variable| variable.name == "url").unwrap();
//! assert_eq!(url.resolved, Some(Resolved::Value(Value::text("http://x:8443"))));
//! # Ok::<(), hostorder::Error>(())
//! ```

mod answer;
mod definition;
mod earlier;
mod effects;
mod explainer;
mod extra_vars;
mod files;
mod hosts;
mod includes;
mod inner;
mod inventories;
mod moment;
mod name_pattern;
mod path;
mod play_hosts;
mod play_reader;
mod playbook_file;
mod prepared;
mod read_play;
mod regrouping;
mod role;
mod role_reader;
mod role_search;
mod session;
mod setters;
mod spec;
mod stack;
mod stacking;
mod task;
mod task_context;
mod task_reader;
mod var_set;
mod variable;
mod world;

pub use answer::{Play, Playbook};
pub use definition::{Definition, Layer};
pub use play_hosts::PlayHosts;
pub use spec::{ExtraVars, PlaybookSpec};
pub use variable::{Explained, Input};

pub(crate) use explainer::explain_outside_plays;
pub(crate) use inner::NamedDefinition;
pub(crate) use inventories::with_enough_vars;
pub(crate) use name_pattern::NamePattern;
pub(crate) use prepared::PreparedPlay;
pub(crate) use regrouping::Regrouping;
pub(crate) use session::Session;
pub(crate) use setters::Affected;
pub(crate) use stack::Stack;
pub(crate) use var_set::{Held, Slot, VarSet};
pub(crate) use world::{NoPlay, PlayWorld, Scope};
