//! All that one reading of a mount saw on the disk, so that a poll can tell whether another would see the same.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::diagnostics::{Code, Result};
use crate::disk::{Disk, Stamp};
use crate::formats::text::Text;
use crate::limits::{Budget, Limits};
use crate::project::{DirectoryEntry, FileContents, FileId, FileKind, FileTree, NameFilter};

/// The disk, taking notes.
#[derive(Default)]
pub struct Recorder {
    disk: Disk,
    record: RefCell<Record>,
}

/// Each answer is `None` where the disk failed. Such a question is asked again at every poll.
#[derive(Default)]
pub struct Record {
    kinds: BTreeMap<PathBuf, Option<FileKind>>,
    listings: Vec<Listing>,
    files: BTreeMap<PathBuf, File>,
    has_new_stamps: bool,
}

struct Listing {
    directory: PathBuf,
    wanted: NameFilter,
    entries: Option<Vec<DirectoryEntry>>,
}

struct File {
    /// From before it was read.
    stamp: Option<Stamp>,
    /// A second write within one tick of the disk's clock leaves the stamp alone. So a stamp vouches for the
    /// content only once a later poll has found the same content under it.
    is_stamp_proven: bool,
    content: Option<Content>,
}

#[derive(Clone, Copy, PartialEq)]
struct Content {
    hash: u128,
    is_executable: bool,
    is_blank: bool,
}

impl Content {
    fn read(path: &Path, limits: Limits) -> Option<Self> {
        Disk::PLAIN
            .read(path, &Budget::new(limits))
            .ok()
            .as_ref()
            .map(Self::of)
    }

    fn of(contents: &FileContents) -> Self {
        // No need to decode a whole file to see that it starts with something.
        let start = &contents.bytes[..contents.bytes.len().min(4096)];
        Self {
            hash: xxh3_128(&contents.bytes),
            is_executable: contents.is_executable,
            is_blank: start.len() == contents.bytes.len()
                && Text::decode(start).as_str().trim().is_empty(),
        }
    }
}

impl Recorder {
    pub fn finish(self) -> Record {
        self.record.into_inner()
    }
}

impl FileTree for Recorder {
    fn kind(&self, path: &Path) -> Result<FileKind> {
        let kind = self.disk.kind(path);
        self.record
            .borrow_mut()
            .kinds
            .insert(path.to_owned(), kind.as_ref().ok().copied());
        kind
    }

    fn list(&self, directory: &Path, wanted: &NameFilter) -> Result<Vec<DirectoryEntry>> {
        let entries = self.disk.list(directory, wanted);
        let listing = Listing {
            directory: directory.to_owned(),
            wanted: wanted.clone(),
            entries: entries.as_ref().ok().cloned(),
        };
        self.record.borrow_mut().listings.push(listing);
        entries
    }

    fn read(&self, path: &Path, budget: &Budget) -> Result<FileContents<'_>> {
        let stamp = Stamp::of(path);
        let contents = self.disk.read(path, budget);
        let content = match &contents {
            Ok(contents) => Some(Content::of(contents)),
            // That is the fault of all the files together, and trying this one again would not cure it.
            Err(error) if error.code() == Code::LimitExceeded => Content::read(path, budget.limits),
            Err(_) => None,
        };
        let file = File {
            stamp,
            is_stamp_proven: false,
            content,
        };
        self.record.borrow_mut().files.insert(path.to_owned(), file);
        contents
    }

    fn identity(&self, directory: &Path) -> Option<FileId> {
        self.disk.identity(directory)
    }
}

impl Record {
    /// Whether a reading now would see the same. A file that was only touched, or written anew, is the same.
    pub fn is_current(&mut self, limits: Limits) -> bool {
        self.changed_path().is_none()
            && self.files.iter_mut().all(|(path, file)| {
                let stamp = file.stamp;
                let is_current = file.is_current(path, limits);
                self.has_new_stamps |= file.stamp != stamp;
                is_current
            })
    }

    /// Whether a file has been found touched or written anew since the last call.
    pub fn take_has_new_stamps(&mut self) -> bool {
        std::mem::take(&mut self.has_new_stamps)
    }

    /// A path that has not stood still since this reading, which may therefore have caught it half written.
    /// A file that was read with the content that it has in `whole` is whole too, however often it is written.
    pub fn unsettled_path(&self, whole: Option<&Record>) -> Option<&Path> {
        let has_moved = |path: &&Path| Stamp::of(path) != self.files[*path].stamp;
        self.changed_path()
            .or_else(|| self.files_unlike(whole).into_iter().find(has_moved))
    }

    /// The files that `other` does not have with the same content.
    pub fn files_unlike(&self, other: Option<&Record>) -> Vec<&Path> {
        let is_unlike = |(path, file): &(&PathBuf, &File)| {
            let same_path = other.and_then(|other| other.files.get(*path));
            same_path.is_none_or(|other| other.content != file.content)
        };
        let files = self.files.iter().filter(is_unlike);
        files.map(|(path, _)| path.as_path()).collect()
    }

    fn changed_path(&self) -> Option<&Path> {
        let disk = Disk::PLAIN;
        for (path, kind) in &self.kinds {
            if disk.kind(path).ok() != *kind {
                return Some(path);
            }
        }
        let has_changed = |listing: &&Listing| {
            disk.list(&listing.directory, &listing.wanted).ok() != listing.entries
        };
        self.listings
            .iter()
            .find(has_changed)
            .map(|listing| listing.directory.as_path())
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    /// Those that were listed.
    pub fn directories(&self) -> impl Iterator<Item = &Path> {
        self.listings
            .iter()
            .map(|listing| listing.directory.as_path())
    }

    /// Those of which it was asked what they are.
    pub fn probed_paths(&self) -> impl Iterator<Item = &Path> {
        self.kinds.keys().map(PathBuf::as_path)
    }

    /// The files that hold nothing but white space.
    pub fn blank_files(&self) -> impl Iterator<Item = &Path> {
        let blank = self
            .files
            .iter()
            .filter(|(_, file)| file.content.is_some_and(|content| content.is_blank));
        blank.map(|(path, _)| path.as_path())
    }

    pub fn had_text(&self, path: &Path) -> bool {
        self.files
            .get(path)
            .and_then(|file| file.content)
            .is_some_and(|content| !content.is_blank)
    }

    /// Paths count by their `label`, so that replicas agree wherever they keep their files.
    /// `password_files` are left out, or whoever knows the other files could test guesses against the digest.
    pub fn digest(&self, label: impl Fn(&Path) -> String, password_files: &[PathBuf]) -> u128 {
        let mut hasher = Xxh3::new();
        for listing in &self.listings {
            add_part(&mut hasher, label(&listing.directory).as_bytes());
            for entry in listing.entries.iter().flatten() {
                add_part(&mut hasher, entry.name.as_encoded_bytes());
            }
        }
        let files = self.files.iter();
        for (path, file) in files.filter(|(path, _)| !password_files.contains(path)) {
            add_part(&mut hasher, label(path).as_bytes());
            add_part(
                &mut hasher,
                &file.content.map_or(0, |content| content.hash).to_le_bytes(),
            );
        }
        hasher.digest128()
    }
}

impl File {
    fn is_current(&mut self, path: &Path, limits: Limits) -> bool {
        let stamp = Stamp::of(path);
        if stamp == self.stamp && self.is_stamp_proven && self.content.is_some() {
            return true;
        }
        if Content::read(path, limits) != self.content {
            return false;
        }
        self.is_stamp_proven = stamp == self.stamp;
        self.stamp = stamp;
        true
    }
}

/// Hashes the length too, so that parts cannot run together.
pub fn add_part(hasher: &mut Xxh3, part: &[u8]) {
    hasher.update(&(part.len() as u64).to_le_bytes());
    hasher.update(part);
}
