//! Whether a file on the disk is what git has stored, when its timestamp cannot tell.

use std::fmt::Write as _;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::program::{Git, Process};
use crate::diagnostics::Result;

/// git keeps the line ends that an object already has, which `hash-object` does not know. So both ways are tried.
const OPTIONS: [&[&str]; 2] = [&["--no-filters"], &[]];

#[derive(Default)]
pub struct Hashing([Option<Process>; 2]);

impl Hashing {
    /// Whether git would store the regular file at `path` as the object `id`.
    pub fn gives(&mut self, git: &Git, path: &Path, id: &str) -> Result<bool> {
        // In quotes and in octal, a name may hold any byte.
        let mut line = String::from('"');
        for byte in path.as_os_str().as_bytes() {
            _ = write!(line, "\\{byte:03o}");
        }
        line.push_str("\"\n");
        for (place, options) in self.0.iter_mut().zip(OPTIONS) {
            let mut process = match place.take() {
                Some(process) => process,
                None => {
                    Process::start(git.command(&["hash-object", "--stdin-paths"]).args(options))?
                }
            };
            process.ask(line.as_bytes())?;
            // It ends if the file cannot be read, or its filter fails.
            let Ok(stored_as) = process.field(b'\n') else {
                continue;
            };
            *place = Some(process);
            if stored_as == id.as_bytes() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
