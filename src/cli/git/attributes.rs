//! What git does to a file between the repository and the disk, as `.gitattributes` says.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::program::{Process, TASK};
use crate::diagnostics::Result;
use crate::limits::Budget;

/// Line ends are not among them, since every reader takes both kinds alike.
const NAMES: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

#[derive(Clone, Default, PartialEq)]
pub struct Conversion {
    /// Such as `git-crypt` or `lfs`.
    pub filter: Option<SmolStr>,
    /// Whether the disk may hold other text than the repository.
    pub changes_text: bool,
}

/// Those of one version.
pub struct Attributes {
    process: Process,
    known: HashMap<PathBuf, Conversion>,
}

impl Attributes {
    pub const COMMAND: [&str; 3] = ["check-attr", "-z", "--stdin"];

    /// `command` is [`Self::COMMAND`].
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self {
            process: Process::start(command.args(NAMES))?,
            known: HashMap::default(),
        })
    }

    /// The files `beside` it are asked about too, since waiting for each reply takes longer than reading the file.
    pub fn of(
        &mut self,
        path: &Path,
        beside: impl Iterator<Item = PathBuf>,
        budget: &Budget,
    ) -> Result<Conversion> {
        /// With one more path, this fits into the smallest pipe.
        const BYTES_AT_ONCE: usize = 4096;
        if !self.known.contains_key(path) {
            let unknown = beside.filter(|other| other != path && !self.known.contains_key(other));
            let mut paths = unknown
                .chain([path.to_owned()])
                .collect::<Vec<_>>()
                .into_iter()
                .peekable();
            while paths.peek().is_some() {
                let (mut asked, mut questions) = (Vec::new(), Vec::new());
                while let Some(path) = paths.next_if(|_| questions.len() < BYTES_AT_ONCE) {
                    questions.extend([path.as_os_str().as_bytes(), b"\0"].concat());
                    asked.push(path);
                }
                budget.work(50 * asked.len(), TASK)?;
                budget.keep(
                    2 * (questions.len() + asked.len() * size_of::<(PathBuf, Conversion)>()),
                )?;
                self.process.ask(&questions)?;
                for path in asked {
                    let conversion = self.read_reply()?;
                    self.known.insert(path, conversion);
                }
            }
        }
        Ok(self.known.get(path).cloned().unwrap_or_default())
    }

    fn read_reply(&mut self) -> Result<Conversion> {
        let mut conversion = Conversion::default();
        for _ in NAMES {
            let [_path, name, value] = [
                self.process.field(0)?,
                self.process.field(0)?,
                self.process.field(0)?,
            ];
            if value == b"unspecified" || value == b"unset" {
                continue;
            }
            conversion.changes_text = true;
            if name == b"filter" {
                conversion.filter = Some(String::from_utf8_lossy(&value).into());
            }
        }
        Ok(conversion)
    }
}
