//! Sources on a disk, for the command line and for mounted inventories.
//!
//! A scan only lists files. Two scans are equal if nothing changed between them, which is how a mount sees an edit.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::base::{Budget, Code, Error, Result};
use crate::formats::sources::{File, Node, PIPED, Source, VARS_DIRECTORIES, is_inventory_name, is_vars_name};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

#[derive(PartialEq)]
pub struct DiskFile {
    path: PathBuf,
    stamp: Stamp,
}

/// Changes whenever the file does, or a rename or a symlink puts another in its place.
#[derive(Default, PartialEq)]
struct Stamp {
    id: FileId,
    size: u64,
    changed: (i64, i64),
    is_executable: bool,
}

/// A device and an inode.
pub type FileId = (u64, u64);

/// What `path` leads to, through any symlinks.
pub fn file_id(path: &Path) -> Option<FileId> {
    fs::metadata(path).ok().map(|metadata| Stamp::of(&metadata).id)
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let (id, changed) = ((metadata.dev(), metadata.ino()), (metadata.ctime(), metadata.ctime_nsec()));
        Self { id, size: metadata.len(), changed, is_executable: metadata.mode() & 0o111 != 0 }
    }
}

impl File for DiskFile {
    fn read(&self, budget: &Budget) -> Result<Cow<'_, [u8]>> {
        read_unlabelled(&self.path, budget).map(Cow::Owned)
    }

    fn is_executable(&self) -> bool {
        self.stamp.is_executable
    }
}

/// What messages call the file at `path`.
pub fn label(path: &Path) -> String {
    if path == STDIN { PIPED.into() } else { path.to_string_lossy().into() }
}

/// Reads a whole file, or standard input.
pub fn read(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    read_unlabelled(path, budget).map_err(|error| error.in_source(&label(path)))
}

fn read_unlabelled(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let failed = |error| unreadable(&error);
    let (input, size): (Box<dyn Read>, _) = if path == STDIN {
        (Box::new(io::stdin()), 0)
    } else {
        let file = fs::File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len() as usize;
        (Box::new(file), size)
    };
    budget.hold(size)?;
    let mut bytes = Vec::with_capacity(size + 1);
    // A pipe has no size, and may have no end.
    input.take(budget.limits.memory as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
    budget.hold(bytes.len().saturating_sub(size)).map(|()| bytes)
}

fn unreadable(error: &io::Error) -> Error {
    Error::new(Code::InvalidSource, format!("cannot read it: {error}"))
}

/// What a scan takes in.
#[derive(Clone, Copy)]
pub struct Scan {
    pub vars_files: bool,
    /// A file to pass over: this program, when it lies among the sources that it serves.
    pub except: Option<FileId>,
}

impl Scan {
    /// Lists the sources at `paths`, each under its path as given.
    pub fn sources(self, paths: &[PathBuf]) -> Result<Vec<Source<DiskFile>>> {
        let scan = |path: &PathBuf| self.source(path, label(path));
        let mut sources = paths.iter().map(scan).collect::<Result<Vec<_>>>()?;
        // Files in one directory share its vars files. Only the last reading counts, and `explain` should show one.
        let directories: Vec<_> = paths.iter().map(|path| file_id(&vars_directory(path))).collect();
        for (at, source) in sources.iter_mut().enumerate() {
            if source.beside.is_some() && directories[at + 1..].contains(&directories[at]) {
                source.beside = Some((String::new(), Node::empty_directory()));
            }
        }
        Ok(sources)
    }

    /// Lists the source at `path`, under the label `name`.
    pub fn source(self, path: &Path, name: String) -> Result<Source<DiskFile>> {
        if path == STDIN {
            let node = Node::File(DiskFile { path: path.into(), stamp: Stamp::default() });
            return Ok(Source { name, node, beside: None });
        }
        let metadata = fs::metadata(path).map_err(|error| unreadable(&error).in_source(&label(path)))?;
        let node = self.node(path.into(), &metadata, false, &mut Vec::new())?;
        if metadata.is_dir() || !self.vars_files {
            return Ok(Source { name, node, beside: None });
        }
        let directory = name.rfind('/').map_or("", |slash| &name[..=slash]).to_owned();
        Ok(Source { name, node, beside: Some((directory, self.vars_in(&vars_directory(path))?)) })
    }

    /// Lists only the `group_vars` and `host_vars` in `directory`, as a source without hosts.
    pub fn vars_source(self, directory: &Path) -> Result<Source<DiskFile>> {
        let node = self.vars_in(directory)?;
        if node.entries().next().is_none() {
            return Err(Error::new(Code::InvalidSource, "there is no group_vars or host_vars here")
                .in_source(&label(directory)));
        }
        Ok(Source { name: label(directory), node, beside: None })
    }

    fn vars_in(self, directory: &Path) -> Result<Node<DiskFile>> {
        let mut entries = BTreeMap::new();
        for entry in VARS_DIRECTORIES {
            let path = directory.join(entry);
            if let Some(metadata) = fs::metadata(&path).ok().filter(Metadata::is_dir) {
                entries.insert(entry.to_owned(), self.node(path, &metadata, true, &mut Vec::new())?);
            }
        }
        Ok(Node::Directory(entries))
    }

    fn node(
        self,
        path: PathBuf,
        metadata: &Metadata,
        in_vars: bool,
        above: &mut Vec<FileId>,
    ) -> Result<Node<DiskFile>> {
        let stamp = Stamp::of(metadata);
        if !metadata.is_dir() {
            return Ok(Node::File(DiskFile { path, stamp }));
        }
        if in_vars && !self.vars_files {
            return Ok(Node::empty_directory());
        }
        let failed = |error| unreadable(&error).in_source(&label(&path));
        if above.contains(&stamp.id) {
            return Err(failed(io::Error::other("a symlink leads back to a directory above it")));
        }
        above.push(stamp.id);
        let mut entries = BTreeMap::new();
        for entry in fs::read_dir(&path).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let enters_vars = VARS_DIRECTORIES.contains(&name.as_str());
            if !(if in_vars { is_vars_name(&name) } else { enters_vars || is_inventory_name(&name) }) {
                continue;
            }
            let node = match fs::metadata(&path) {
                Ok(metadata) if Some(Stamp::of(&metadata).id) == self.except => continue,
                Ok(metadata) if metadata.is_dir() || metadata.is_file() => {
                    self.node(path, &metadata, in_vars || enters_vars, above)?
                }
                // Reading a pipe or a socket might never end.
                Ok(_) => continue,
                // To Ansible a dangling link is no vars file, but it is a broken inventory.
                Err(error) if in_vars && error.kind() == io::ErrorKind::NotFound => continue,
                Err(_) => Node::File(DiskFile { path, stamp: Stamp::default() }),
            };
            entries.insert(name, node);
        }
        above.pop();
        Ok(Node::Directory(entries))
    }
}

/// Where Ansible looks for the `group_vars` and `host_vars` of the source at `path`.
pub fn vars_directory(path: &Path) -> PathBuf {
    match path.parent() {
        _ if path.is_dir() || path == STDIN => path.into(),
        Some(parent) if parent != "" => parent.into(),
        _ => ".".into(),
    }
}
