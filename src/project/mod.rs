//! Loading: a tree of files, Ansible's settings and vault passwords in, and an inventory out.

mod config;
mod constructed;
mod file_names;
mod holdings;
mod inventory_file;
mod keyring;
mod load;
mod location;
mod memory;
mod open;
mod passwords;
mod play_files;
mod play_settings;
mod plugins;
mod root;
mod settings;
mod source;
mod tree;
mod vars_files;
mod vault_values;
mod walk;

pub use memory::MemoryTree;
pub use open::Project;
pub use passwords::Password;
pub use root::{Environment, Root};
pub use source::Source;
pub use tree::{
    DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter, Purpose, Secrecy,
};

pub(crate) use file_names::VARS_DIRECTORIES;
pub(crate) use load::VarsOf;
pub(crate) use memory::check_path_length;
pub(crate) use play_files::{Parsed, PlayFiles};
pub(crate) use tree::normalize;
