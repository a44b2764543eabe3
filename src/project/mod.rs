//! Loading: sources in, as repeated `-i` options give them, and an inventory out.

mod file_names;
mod inventory_file;
mod load;
mod location;
mod memory;
mod source;
mod tree;
mod vars_files;

pub use load::{load, load_without_vars_files};
pub use memory::MemoryTree;
pub use source::Source;
pub use tree::{DirectoryEntry, FileContents, FileId, FileKind, FileTree};

pub(crate) use file_names::VARS_DIRECTORIES;
pub(crate) use memory::check_path_length;
pub(crate) use tree::normalize;
