//! What will this change do?
//!
//! Two projects are compared by meaning: by their hosts, their groups, and the values that each host ends up with.
//!
//! ```
//! use hostorder::Budget;
//! use hostorder::diff::{Diff, DiffSpec};
//! use hostorder::project::{Project, Source};
//!
//! let project = |text: &'static str| Project::of_sources(vec![Source::file("hosts", text.as_bytes())]);
//! let before = project("web1 port=80\nweb2 port=80");
//! let after = project("web1\nweb2 port=8080\n[all:vars]\nport=80");
//! let diff = Diff::new([&before, &after], &DiffSpec::default(), &Budget::default())?;
//! assert_eq!(diff.affected, ["web2"]);
//! assert_eq!(diff.variables[0].name, "port");
//! # Ok::<(), hostorder::Error>(())
//! ```

mod causes;
mod changes;
mod collector;
mod comparer;
mod credentials;
mod dependents;
mod encrypted;
mod groups;
mod inner;
mod inventories;
mod likeness;
mod masking;
mod meaning;
mod mentions;
mod moved_secrets;
mod other_hosts;
mod pairing;
mod play_variables;
mod plays;
mod run;
mod screening;
mod secrecy;
mod spec;

pub use changes::{
    Content, Diff, EncryptedChange, MembershipChange, Presence, Setting, VariableChange,
};
pub use spec::{DiffSpec, Most};

pub(crate) use credentials::Mask;
pub(crate) use meaning::{hash_meaning, same_meaning};
pub(crate) use pairing::{SIDES, on_both};
