//! Whether git would ignore a file at some path, if one were there and not tracked.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;
use tempfile::TempDir;

use super::program::{Git, Process, failed};
use crate::diagnostics::{Error, Result};

pub const FILE_NAME: &str = ".gitignore";

/// Those of the work tree, or of a revision. git reads rules only from a disk, so a revision's are written out for it.
#[derive(Default)]
pub struct IgnoreRules {
    process: Option<Process>,
    /// What stands for the work tree of a revision, and the directories whose rules are there.
    copy: Option<(TempDir, HashSet<PathBuf>)>,
}

impl IgnoreRules {
    /// Writes out the rules of a revision that bear on `path`. `rules_in` gives those of one directory.
    pub fn copy_for(
        &mut self,
        path: &Path,
        rules_in: impl Fn(&Path) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let (top, copied) = match &mut self.copy {
            Some(copy) => copy,
            none => none.insert((TempDir::new().map_err(cannot_copy)?, HashSet::default())),
        };
        for directory in path.ancestors().skip(1) {
            if copied.insert(directory.to_owned())
                && let Some(rules) = rules_in(directory)?
            {
                let directory = top.path().join(directory);
                fs::create_dir_all(&directory).map_err(cannot_copy)?;
                fs::write(directory.join(FILE_NAME), rules).map_err(cannot_copy)?;
            }
        }
        Ok(())
    }

    /// `None` where git gives up, as it does on a path that leads through a symlink.
    pub fn ignore(&mut self, git: &Git, path: &Path) -> Result<Option<bool>> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                let mut command = git.command(&[
                    "check-ignore",
                    "-z",
                    "--stdin",
                    "--no-index",
                    "--verbose",
                    "--non-matching",
                ]);
                if let Some((top, _)) = &self.copy {
                    command
                        .env("GIT_WORK_TREE", top.path())
                        .current_dir(top.path());
                }
                Process::start(&mut command)?
            }
        };
        process.ask(&[b"./", path.as_os_str().as_bytes(), b"\0"].concat())?;
        let [Ok(_source), Ok(_line), Ok(pattern), Ok(_path)] = [(); 4].map(|()| process.field(0))
        else {
            return Ok(None);
        };
        self.process = Some(process);
        Ok(Some(pattern.first().is_some_and(|&sign| sign != b'!')))
    }
}

fn cannot_copy(error: io::Error) -> Error {
    failed(format!(
        "cannot write out the {FILE_NAME} of a revision for git: {error}"
    ))
    .with_hint("set TMPDIR to a directory that may be written")
}
