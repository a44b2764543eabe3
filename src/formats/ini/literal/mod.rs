//! Python literals, as `ast.literal_eval` reads them from one line.

mod number;
mod parser;
mod string;

pub use parser::{Literal, parse};
