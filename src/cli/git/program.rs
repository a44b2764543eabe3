//! Finds a repository, and runs `git` in it.

use std::env;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;

pub const TASK: &str = "reading what git has";

/// With these a hook is told about its own repository, and they mean nothing to another.
const OF_ONE_REPOSITORY: [&str; 6] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// A commit can hold a directory that looks like a bare repository, with filters of its own, so none is looked for.
const BARE_REPOSITORIES: &str = "safe.bareRepository";

/// The program, bound to one repository.
pub struct Git {
    /// The absolute path of the work tree, or of what is stored where there is none.
    pub top: PathBuf,
    git_directory: PathBuf,
    /// Whether the variables of the environment are about this repository.
    has_environment: bool,
}

impl Git {
    /// For the repository that a `git` command would use here.
    pub fn here() -> Result<Self> {
        let by_directory = Self::around(Path::new(".")).map(|git| Self {
            has_environment: true,
            ..git
        });
        let work_tree = env::var_os("GIT_WORK_TREE");
        if work_tree.is_none() && env::var_os("GIT_DIR").is_none() {
            return by_directory;
        }
        // A hook is started at the top. Once it has changed its directory, its variables name no repository, or take
        // the new directory for the top.
        let is_top_given = work_tree.is_some_and(|top| Path::new(&top).is_absolute());
        match (by_directory, Self::find(Path::new("."), true)) {
            (Ok(found), Ok(named))
                if found.git_directory == named.git_directory && !is_top_given =>
            {
                Ok(found)
            }
            (_, Ok(named)) => Ok(named),
            (found, Err(_)) => found,
        }
    }

    /// For the repository that holds `directory`, whatever the environment says.
    pub fn around(directory: &Path) -> Result<Self> {
        Self::find(directory, false)
    }

    /// For what git still keeps of the submodule at `path`, which is not checked out. Only the usual place is tried,
    /// since `.gitmodules` is a stranger's file and could name any.
    pub fn kept_for_submodule(&self, path: &Path) -> Option<Self> {
        let store = self.git_directory.join("modules").join(path);
        store.join("HEAD").is_file().then(|| Self {
            top: store.clone(),
            git_directory: store,
            has_environment: false,
        })
    }

    pub fn has_work_tree(&self) -> bool {
        self.top != self.git_directory
    }

    fn find(directory: &Path, has_environment: bool) -> Result<Self> {
        let mut command = command_in(directory, has_environment);
        let no_work_tree = || failed("git finds no work tree here");
        let lines = output(command.args(["rev-parse", "--absolute-git-dir", "--show-toplevel"]))
            .map_err(|error| {
                if error.cause().contains(BARE_REPOSITORIES) {
                    no_work_tree()
                } else {
                    error
                }
            })?;
        let lines = lines.strip_suffix(b"\n").unwrap_or(&lines);
        let line_end = memchr::memmem::find(lines, b"\n/").ok_or_else(no_work_tree)?;
        Ok(Self {
            git_directory: path_of(&lines[..line_end]),
            top: path_of(&lines[line_end + 1..]),
            has_environment,
        })
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command_in(&self.top, self.has_environment);
        command
            .env("GIT_DIR", &self.git_directory)
            .env("GIT_WORK_TREE", &self.top)
            .args(arguments);
        command
    }
}

fn command_in(directory: &Path, has_environment: bool) -> Command {
    let mut command = Command::new("git");
    command
        .args(["-c", "core.fsmonitor=false", "--no-optional-locks"])
        .args(["-c", &format!("{BARE_REPOSITORIES}=explicit")])
        .env("GIT_FLUSH", "1")
        .current_dir(directory)
        .stdin(Stdio::null());
    for variable in OF_ONE_REPOSITORY.iter().filter(|_| !has_environment) {
        command.env_remove(variable);
    }
    command
}

/// For a command that prints little.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(cannot_run)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let remedy = complaint
        .lines()
        .find(|line| line.contains("safe.directory"));
    let error = failed(format!(
        "git says: {}",
        complaint.lines().next().unwrap_or_default()
    ));
    Err(error.or_hint(remedy.map(|command| {
        format!(
            "it has another owner; if you trust them, run `{}`",
            command.trim()
        )
    })))
}

/// Calls `take` with each record that a command prints under `-z`. A small repository can stand for endless output,
/// so each is paid for.
pub fn each_record(
    command: &mut Command,
    budget: &Budget,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut process = Process::start(command.env("GIT_FLUSH", "0"))?;
    let mut record = Vec::new();
    while process.read_until(0, &mut record)? {
        budget.work(50 + record.len() / 8, TASK)?;
        take(&record)?;
    }
    process.finish()
}

/// A running command that answers one question after another.
pub struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Such as `cat-file`.
    name: String,
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let is_name = |argument: &&OsStr| {
            argument.as_bytes().first() != Some(&b'-') && !argument.as_bytes().contains(&b'=')
        };
        let name = command
            .get_args()
            .find(is_name)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        // What a filter complains of may quote the file.
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().map_err(cannot_run)?;
        let replies = BufReader::new(child.stdout.take().ok_or_else(Error::internal)?);
        Ok(Self {
            child,
            replies,
            name,
        })
    }

    /// Until their replies have been read, questions must fit into a pipe.
    pub fn ask(&mut self, questions: &[u8]) -> Result<()> {
        let input = self.child.stdin.as_mut().ok_or_else(Error::internal)?;
        input.write_all(questions).map_err(|_| self.has_failed())
    }

    /// The reply up to the next `end`.
    pub fn field(&mut self, end: u8) -> Result<Vec<u8>> {
        let mut field = Vec::new();
        match self.read_until(end, &mut field)? {
            true => Ok(field),
            false => Err(self.has_failed()),
        }
    }

    pub fn replies(&mut self) -> &mut impl Read {
        &mut self.replies
    }

    /// Waits for a command whose output has ended.
    pub fn finish(mut self) -> Result<()> {
        match self.child.wait().map_err(cannot_run)?.success() {
            true => Ok(()),
            false => Err(self.has_failed()),
        }
    }

    /// False at the end of the output.
    fn read_until(&mut self, end: u8, field: &mut Vec<u8>) -> Result<bool> {
        field.clear();
        self.replies.read_until(end, field).map_err(cannot_run)?;
        Ok(field.pop() == Some(end))
    }

    pub fn has_failed(&self) -> Error {
        failed(format!("`git {}` has failed", self.name))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn failed(cause: impl Into<String>) -> Error {
    Error::new(Code::GitFailed, cause)
}

fn cannot_run(error: io::Error) -> Error {
    failed(format!("cannot run git: {error}"))
}
