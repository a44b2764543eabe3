//! YAML as PyYAML and Ansible read it.

mod loader;
mod scalar;
mod spacing;
mod syntax;
mod tabs;

pub use loader::read;
