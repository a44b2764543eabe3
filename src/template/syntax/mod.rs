//! Jinja's grammar, as Ansible sets it up. Whatever is refused here is unknown, whether Jinja takes it or not.
//!
//! Other parsers of Jinja will not do: Ansible keeps the backslashes of strings in `{{ }}` but not in `{% %}`, and each
//! kind of nesting must be bounded, since a template may come from a request.

mod expressions;
mod lexer;
mod parser;
mod statements;
mod tree;

pub use lexer::is_space;
pub use parser::{parse_expression, parse_template};
pub use tree::{Call, Comparison, Expr, Loop, Operator, Plugin, Statement, Step, Target, Template};
