//! What git knows of a repository. Its rules are asked for and never redone.
//!
//! No hook and no file of a revision is run, and neither the work tree nor the index is written. git itself runs the
//! filters that the user has set up, as it does for a checkout.

mod attributes;
mod changed_files;
mod hashing;
mod ignore_rules;
mod index;
mod objects;
mod program;
mod repository;
mod view;

pub use changed_files::changed_files;
pub use objects::Mode;
pub use repository::{Repository, Version, has_checkout};
pub use view::{Entries, Entry, View};
