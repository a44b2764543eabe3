//! The files and directories that git has stored. Only those that are asked for are read, since nine small trees can
//! stand for a hundred million files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use foldhash::HashMap;

use super::program::{Git, Process, TASK, failed};
use crate::diagnostics::Result;
use crate::limits::Budget;

/// One directory.
pub type Tree = BTreeMap<OsString, Stored>;

#[derive(Clone)]
pub struct Stored {
    pub mode: Mode,
    /// That of its object, or for a submodule that of the commit.
    pub id: Rc<str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    File { is_executable: bool },
    Symlink,
    Directory,
    Submodule,
}

impl Mode {
    pub fn of_digits(digits: &[u8]) -> Self {
        match digits {
            b"40000" | b"040000" => Self::Directory,
            b"120000" => Self::Symlink,
            b"160000" => Self::Submodule,
            _ => Self::File {
                is_executable: digits == b"100755",
            },
        }
    }
}

/// An entry of a tree, with its id and the slack of its map.
pub const BYTES_PER_ENTRY: usize = 256;

#[derive(Default)]
pub struct Objects {
    process: RefCell<Option<Process>>,
    trees: RefCell<HashMap<Rc<str>, Rc<Tree>>>,
}

impl Objects {
    /// `name` is an id, or any other name of an object.
    pub fn read(&self, git: &Git, name: &str, budget: &Budget) -> Result<Vec<u8>> {
        // Far less than it takes, so that a fleet with a file for each host is not refused.
        const STEPS_PER_OBJECT: usize = 300;
        budget.work(STEPS_PER_OBJECT, TASK)?;
        // After an error it is not put back, since half of a reply may be waiting.
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&mut git.command(&["cat-file", "--batch"]))?,
        };
        process.ask(format!("{name}\n").as_bytes())?;
        let header = process.field(b'\n')?;
        let size = String::from_utf8_lossy(&header)
            .split(' ')
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| failed("git does not have the contents of this"))?;
        budget.check_room_for(size)?;
        budget.work(size / 64, TASK)?;
        // A line end follows the contents.
        let mut contents = vec![0; size + 1];
        process
            .replies()
            .read_exact(&mut contents)
            .map_err(|_| process.has_failed())?;
        contents.pop();
        self.process.replace(Some(process));
        Ok(contents)
    }

    /// `id` is that of a tree or a commit.
    pub fn tree(&self, git: &Git, id: &str, budget: &Budget) -> Result<Rc<Tree>> {
        if let Some(tree) = self.trees.borrow().get(id) {
            return Ok(tree.clone());
        }
        let bytes = self.read(git, &format!("{id}^{{tree}}"), budget)?;
        let _bytes = budget.reserve(bytes.len())?;
        let (mut tree, mut rest) = (Tree::new(), &bytes[..]);
        while !rest.is_empty() {
            let (name, stored) = take_entry(&mut rest, id.len() / 2)
                .ok_or_else(|| failed("git has a damaged directory"))?;
            budget.keep(BYTES_PER_ENTRY + name.len())?;
            tree.insert(name.to_owned(), stored);
        }
        budget.keep(4 * BYTES_PER_ENTRY)?;
        let tree = Rc::new(tree);
        self.trees.borrow_mut().insert(id.into(), tree.clone());
        Ok(tree)
    }
}

/// An entry is its mode, a space, its name, a zero byte and its id.
fn take_entry<'t>(tree: &mut &'t [u8], id_bytes: usize) -> Option<(&'t OsStr, Stored)> {
    let mut take_until = |end: u8| {
        let field = tree.split_off(..=memchr::memchr(end, tree)?)?;
        Some(field.split_last()?.1)
    };
    let (mode, name) = (Mode::of_digits(take_until(b' ')?), take_until(0)?);
    let id = hex::encode(tree.split_off(..id_bytes)?).into();
    Some((OsStr::from_bytes(name), Stored { mode, id }))
}
