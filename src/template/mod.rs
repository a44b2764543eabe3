//! Jinja templates, evaluated as ansible-core 2.22 does or not at all.
//!
//! [`Evaluator`] is the way in. `syntax` parses, and a `Machine` walks the tree; most files here each add one of its
//! abilities. A case that has not been compared with Ansible ends in `Stop::Unchecked`, and so is unknown.

mod access;
mod arguments;
mod arithmetic;
mod calls;
mod compare;
mod containers;
mod evaluator;
mod expression;
mod filters;
mod formatting;
mod locals;
mod machine;
mod memory;
mod numbering;
mod object;
mod printing;
mod render;
mod stop;
mod strings;
mod syntax;
#[cfg(test)]
mod tests;
mod variables;
mod world;

pub use evaluator::Evaluator;
pub use machine::Prepared;
pub use world::{
    Binding, HIDDEN_REASON, Outcome, Read, Resolution, World, holds_template, is_template,
};
