//! Terraform and OpenTofu documents: raw state, `show -json` and plans.

mod attributes;
mod contents;
mod document;
mod header;
mod marks;
mod plan;
mod shapes;
mod show;
mod state;

pub use document::{is_absent, looks_like_state, read, read_text};
