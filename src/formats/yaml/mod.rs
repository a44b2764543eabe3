//! YAML as PyYAML and Ansible read it.

mod loader;
mod scalar;
mod spacing;
mod syntax;
mod tabs;
mod timestamp;

pub use loader::read;
