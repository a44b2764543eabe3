//! The files that a command names. Any of them may be `-`, for standard input.

use std::io;
use std::path::Path;

use crate::diagnostics::Result;
use crate::disk::{self, Disk};
use crate::limits::Budget;
use crate::project::FileTree;

pub const STDIN: &str = "-";

/// What messages call the file at `path`.
pub fn label(path: &Path) -> String {
    if path == STDIN {
        "<stdin>".into()
    } else {
        path.to_string_lossy().into()
    }
}

pub fn read(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let bytes = if path == STDIN {
        disk::read_to_end(io::stdin(), 0, budget)
    } else {
        Disk::PLAIN
            .read(path, budget)
            .map(|contents| contents.bytes.into_owned())
    };
    bytes.map_err(|error| error.in_file(&label(path)))
}
