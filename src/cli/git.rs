//! The `git` program, asked only for what is stored. No hook or file of a revision is run, and neither the
//! work tree nor the index is written.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;

/// The repository around the current directory.
pub struct Repository {
    /// The absolute path of its work tree.
    pub top: PathBuf,
    /// From there to the current directory.
    pub prefix: PathBuf,
}

/// One file of a revision.
pub struct TreeEntry {
    pub path: PathBuf,
    pub mode: String,
    pub object: String,
}

impl Repository {
    pub fn find() -> Result<Self> {
        let ask = |flag| {
            let line = output(git(Path::new(".")).args(["rev-parse", flag]))?;
            Ok(PathBuf::from(OsStr::from_bytes(
                line.strip_suffix(b"\n").unwrap_or(&line),
            )))
        };
        let found = ask("--show-toplevel").and_then(|top| {
            Ok(Self {
                top,
                prefix: ask("--show-prefix")?,
            })
        });
        found.map_err(|error: Error| {
            error.with_hint("outside a repository, use --before and --after")
        })
    }

    /// The id of the commit or tree that `revision` names in the repository at `directory`, which starts at the top.
    pub fn resolve(&self, directory: &Path, revision: &str) -> Result<String> {
        let mut command = git(&self.top.join(directory));
        let id = output(command.args([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{}}"),
        ]));
        id.map(|id| String::from_utf8_lossy(&id).trim().to_owned())
            .map_err(|_| {
                Error::new(
                    Code::GitFailed,
                    format!("git knows no revision '{revision}'"),
                )
                .with_hint(format!(
                    "an inventory goes after -i and a playbook after --playbook; for a revision {NOT_FETCHED}"
                ))
            })
    }

    /// Where `branch` has left `base`.
    pub fn merge_base(&self, base: &str, branch: &str) -> Result<String> {
        let ids = [
            self.resolve(Path::new(""), base)?,
            self.resolve(Path::new(""), branch)?,
        ];
        let id = output(git(&self.top).arg("merge-base").args(ids)).map_err(|_| {
            Error::new(
                Code::GitFailed,
                format!("git knows no commit that '{base}' and '{branch}' share"),
            )
            .with_hint(NOT_FETCHED)
        })?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    /// Every file of the commit `id`.
    pub fn list(&self, id: &str) -> Result<Vec<TreeEntry>> {
        let listing = output(git(&self.top).args(["ls-tree", "-r", "-z", "--full-tree", id]))?;
        let entry = |record: &[u8]| {
            let (about, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
            let mut words = str::from_utf8(about).ok()?.split(' ');
            Some(TreeEntry {
                path: OsStr::from_bytes(&path[1..]).into(),
                mode: words.next()?.to_owned(),
                object: words.nth(1)?.to_owned(),
            })
        };
        Ok(listing.split(|&byte| byte == 0).filter_map(entry).collect())
    }

    /// The files and directories of the work tree that git ignores.
    pub fn ignored(&self) -> Result<Vec<PathBuf>> {
        self.paths(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])
    }

    /// The files that differ between two commits. Against the work tree, some may only have been touched.
    pub fn maybe_changed(&self, before: &str, after: Option<&str>) -> Result<Vec<PathBuf>> {
        if let Some(after) = after {
            return self.paths(&["diff-tree", "-z", "-r", "--name-only", before, after]);
        }
        let mut paths = self.paths(&[
            "diff-index",
            "-z",
            "--name-only",
            "--ignore-submodules=dirty",
            before,
            "--",
        ])?;
        paths.extend(self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?);
        Ok(paths)
    }

    /// Those that a command lists, from the top.
    fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>> {
        Ok(output(git(&self.top).args(arguments))?
            .split(|&byte| byte == 0)
            .filter(|path| !path.is_empty())
            .map(|path| OsStr::from_bytes(path).into())
            .collect())
    }

    pub fn objects(&self) -> Result<Objects> {
        let mut command = git(&self.top);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let replies = BufReader::new(child.stdout.take().ok_or_else(Error::internal)?);
        Ok(Objects { child, replies })
    }
}

const NOT_FETCHED: &str =
    "in a shallow clone, fetch it first, as with `git fetch --deepen=1` or `git fetch origin main`";

/// One process that gives the contents of any number of files.
pub struct Objects {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    pub fn read(&mut self, object: &str, budget: &Budget) -> Result<Vec<u8>> {
        let questions = self.child.stdin.as_mut().ok_or_else(Error::internal)?;
        let mut header = String::new();
        questions
            .write_all(format!("{object}\n").as_bytes())
            .map_err(cannot_run)?;
        self.replies.read_line(&mut header).map_err(cannot_run)?;
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<usize>) else {
            return Err(Error::new(
                Code::GitFailed,
                "git does not have the contents of this file",
            ));
        };
        budget.check_room_for(size)?;
        // A line end follows the contents.
        let mut contents = vec![0; size + 1];
        self.replies.read_exact(&mut contents).map_err(cannot_run)?;
        contents.pop();
        Ok(contents)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn git(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .args(["-c", "core.fsmonitor=false", "--no-optional-locks"])
        .current_dir(directory)
        .stdin(Stdio::null());
    command
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(Error::new(
        Code::GitFailed,
        format!("git says: {}", complaint.lines().next().unwrap_or_default()),
    ))
}

fn cannot_run(error: io::Error) -> Error {
    Error::new(Code::GitFailed, format!("cannot run git: {error}"))
}
