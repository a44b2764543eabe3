//! The disk as a [`FileTree`], for the command line and for mounted inventories.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;
use crate::project::{DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter};

#[derive(Clone, Copy, Default)]
pub struct Disk {
    /// A file that listings pass over: this program, when it lies among the sources that it serves.
    pub hidden: Option<FileId>,
}

impl FileTree for Disk {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        match fs::metadata(or_current(path)) {
            Ok(metadata) if metadata.is_dir() => Ok(FileKind::Directory),
            Ok(_) => Ok(FileKind::File),
            Err(error) if is_missing(&error) => Ok(FileKind::Missing),
            Err(error) => Err(unreadable(error)),
        }
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(or_current(directory)).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name();
            if wanted.accepts(&name.to_string_lossy())
                && let Some(kind) = self.kind_of_entry(&entry)
            {
                entries.push(DirectoryEntry { name, kind });
            }
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        let file = fs::File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let bytes = read_to_end(file, metadata.len() as usize, budget)?;
        Ok(FileContents {
            bytes: bytes.into(),
            is_executable: metadata.mode() & 0o111 != 0,
        })
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        fs::metadata(or_current(directory))
            .ok()
            .as_ref()
            .map(file_id)
    }
}

impl Disk {
    pub const PLAIN: Self = Self { hidden: None };

    /// `None` for the hidden file, and for a pipe or a socket, which might never end.
    fn kind_of_entry(&self, entry: &fs::DirEntry) -> Option<FileKind> {
        // The listing itself knows the type of all but a symlink, which spares a system call for each file.
        let file_type = match entry.file_type() {
            Ok(file_type) if !file_type.is_symlink() && self.hidden.is_none() => file_type,
            _ => match fs::metadata(entry.path()) {
                Ok(metadata) if Some(file_id(&metadata)) == self.hidden => return None,
                Ok(metadata) => metadata.file_type(),
                Err(error) if is_missing(&error) => return Some(FileKind::Missing),
                // Reading it will name the fault.
                Err(_) => return Some(FileKind::File),
            },
        };
        if file_type.is_dir() {
            Some(FileKind::Directory)
        } else {
            file_type.is_file().then_some(FileKind::File)
        }
    }
}

/// Changes whenever a file does, or a rename or a symlink puts another in its place.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    id: FileId,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            id: file_id(&metadata),
            size: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

/// Reads all of `input`. A pipe has no `expected` size, and may have no end.
pub fn read_to_end(input: impl Read, expected: usize, budget: &Budget) -> Result<Vec<u8>> {
    budget.check_room_for(expected)?;
    let mut bytes = Vec::with_capacity(expected + 1);
    input
        .take((budget.limits.memory as u64).saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    budget.check_room_for(bytes.len())?;
    Ok(bytes)
}

pub fn file_id(metadata: &Metadata) -> FileId {
    FileId(metadata.dev(), metadata.ino())
}

/// The directory of `hosts` has an empty path.
pub fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

pub fn unreadable(error: io::Error) -> Error {
    Error::new(Code::InvalidSource, format!("cannot read it: {error}"))
}
