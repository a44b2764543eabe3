//! JSON, read with a pull parser: for line numbers, for numbers as they were written, and to skip without building.

mod plain_list;
mod reader;
mod values;

pub use reader::{MAX_DOCUMENT_DEPTH, Reader, Shape};
pub use values::{decode_embedded, read_value};

pub(super) use values::read_document;
