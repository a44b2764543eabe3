//! The inotify watches for some files, and a tally for each file that they tell of.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, Event, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::tally::{Notice, Tally};
use crate::disk::or_current;
use crate::server::polling::INTERVAL;

/// A file is watched through its directory, and by itself too unless there are more than this: a user has only so
/// many watches. Each notice then comes by turns from both, which keeps the kernel from merging two that are equal.
const MOST_FILES_WATCHED_TWICE: usize = 1000;

/// A new directory is watched at once, since its files are opened before any reading can ask for it.
const MOST_UNASKED_DIRECTORIES: usize = 256;
const UNASKED_DIRECTORY_IS_KEPT: Duration = Duration::from_secs(60);

const OF_FILE: WatchFlags = WatchFlags::ALL_EVENTS;

/// What is done with a file after another has taken its name must not count for that one.
const OF_DIRECTORY: WatchFlags = OF_FILE.union(WatchFlags::EXCL_UNLINK);

const NOTICES: [(ReadFlags, Notice); 6] = [
    (ReadFlags::CREATE, Notice::Created),
    (ReadFlags::OPEN, Notice::Opened),
    (ReadFlags::ACCESS, Notice::Read),
    (ReadFlags::MODIFY, Notice::Written),
    (ReadFlags::CLOSE_NOWRITE, Notice::ClosedByReader),
    (ReadFlags::CLOSE_WRITE, Notice::ClosedByWriter),
];

type WatchId = i32;

/// A name in a watched directory, or with an empty name a watched file.
type Subject = (WatchId, OsString);

pub struct Watch {
    queue: OwnedFd,
    noticed: Mutex<Noticed>,
}

#[derive(Default)]
pub struct Noticed {
    /// Each with when it was last asked for, or created.
    directories: HashMap<WatchId, (PathBuf, Instant)>,
    room_for_directories: usize,
    files: HashSet<WatchId>,
    subjects: HashMap<PathBuf, Vec<Subject>>,
    tallies: HashMap<Subject, Tally>,
    /// That of the file that was last moved away, with the number that pairs the two halves of a rename.
    moving: Option<(u32, Tally)>,
}

impl Watch {
    pub fn start() -> io::Result<Arc<Self>> {
        let watch = Arc::new(Self {
            queue: inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?,
            noticed: Mutex::default(),
        });
        let weak = Arc::downgrade(&watch);
        std::thread::Builder::new().spawn(move || Self::keep_up(&weak))?;
        Ok(watch)
    }

    /// The server's own reading of a large mount would overflow the queue between two polls.
    fn keep_up(watch: &Weak<Self>) {
        let timeout = Timespec::try_from(INTERVAL).ok();
        while let Some(watch) = watch.upgrade() {
            let mut awaited = [PollFd::new(&watch.queue, PollFlags::IN)];
            if poll(&mut awaited, timeout.as_ref()).is_err() {
                std::thread::sleep(INTERVAL);
            }
            drop(watch.up_to_date());
        }
    }

    /// With all that has happened until now. If notices come without end, the rest wait for the next call.
    pub fn up_to_date(&self) -> MutexGuard<'_, Noticed> {
        const MOST_NOTICES: usize = 1 << 16;
        let mut noticed = self.noticed.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut count = 0;
        while (count < MOST_NOTICES || !reader.is_buffer_empty())
            && let Ok(event) = reader.next()
        {
            noticed.note(&event, &self.queue);
            count += 1;
        }
        noticed
    }

    /// Watches these and no others. After a failure it still watches as many as it can.
    pub fn cover<'p>(
        &self,
        files: impl IntoIterator<Item = &'p Path>,
        directories: impl IntoIterator<Item = &'p Path>,
    ) -> io::Result<()> {
        let targets: HashMap<_, _> = HashSet::<&Path>::from_iter(files)
            .into_iter()
            .map(|file| (file, follow_links(file)))
            .collect();
        let mut noticed = self.up_to_date();
        let mut outcome = Ok(());
        let mut add = |path: &Path, wanted| match inotify::add_watch(&self.queue, path, wanted) {
            Ok(id) => Some(id),
            Err(Errno::NOENT | Errno::NOTDIR) => None,
            Err(error) => {
                outcome = Err(error.into());
                None
            }
        };

        let mut directory_ids = HashMap::<&Path, _>::new();
        let parents = targets.values().filter_map(|target| target.parent());
        for directory in Vec::from_iter(directories).into_iter().chain(parents) {
            let id = || add(or_current(directory), OF_DIRECTORY);
            directory_ids.entry(directory).or_insert_with(id);
        }
        let mut file_ids = HashSet::new();
        noticed.subjects.clear();
        for (&file, target) in &targets {
            let directory = target
                .parent()
                .and_then(|parent| *directory_ids.get(parent)?);
            let in_directory = directory.zip(target.file_name().map(OsStr::to_owned));
            // Through another name, it can be written in a directory that is not watched.
            let deserves_own = target.metadata().is_ok_and(|metadata| {
                metadata.is_file()
                    && (targets.len() <= MOST_FILES_WATCHED_TWICE || metadata.nlink() > 1)
            });
            let own = deserves_own.then(|| add(target, OF_FILE)).flatten();
            file_ids.extend(own);
            let subjects = in_directory
                .into_iter()
                .chain(own.map(|id| (id, OsString::new())));
            noticed.subjects.insert(file.to_owned(), subjects.collect());
        }
        noticed.keep_only(&directory_ids, file_ids, &self.queue);
        outcome
    }
}

impl Noticed {
    pub fn tallies_of(&self, file: &Path) -> impl Iterator<Item = &Tally> {
        let subjects = self.subjects.get(file).into_iter().flatten();
        subjects.filter_map(|subject| self.tallies.get(subject))
    }

    fn keep_only(
        &mut self,
        directories: &HashMap<&Path, Option<WatchId>>,
        files: HashSet<WatchId>,
        queue: &OwnedFd,
    ) {
        let now = Instant::now();
        for (&path, id) in directories {
            self.directories
                .extend(id.map(|id| (id, (path.to_owned(), now))));
        }
        self.room_for_directories = directories.len() + MOST_UNASKED_DIRECTORIES;
        let expired = self
            .directories
            .extract_if(|_, (_, since)| now > *since + UNASKED_DIRECTORY_IS_KEPT)
            .map(|(id, _)| id);
        for id in expired.chain(self.files.difference(&files).copied()) {
            _ = inotify::remove_watch(queue, id);
        }
        self.files = files;
        self.tallies
            .retain(|(id, _), _| self.files.contains(id) || self.directories.contains_key(id));
    }

    fn note(&mut self, event: &Event, queue: &OwnedFd) {
        let happened = event.events();
        let name = OsStr::from_bytes(event.file_name().unwrap_or_default().to_bytes());
        if happened.contains(ReadFlags::QUEUE_OVERFLOW) {
            self.tallies.values_mut().for_each(Tally::forget_handles);
        } else if happened.contains(ReadFlags::IGNORED) {
            self.directories.remove(&event.wd());
        } else if happened.contains(ReadFlags::ISDIR | ReadFlags::CREATE) {
            self.watch_new_directory(event.wd(), name, queue);
        } else if !happened.contains(ReadFlags::ISDIR) {
            self.note_of_file((event.wd(), name.to_owned()), event);
        }
    }

    fn note_of_file(&mut self, subject: Subject, event: &Event) {
        let happened = event.events();
        let mut tally = self.tallies.remove(&subject).unwrap_or_default();
        if happened.contains(ReadFlags::MOVED_FROM) {
            self.moving = Some((event.cookie(), tally));
            return;
        }
        if happened.intersects(ReadFlags::MOVED_TO | ReadFlags::DELETE) {
            let moved = self.moving.take_if(|(cookie, _)| *cookie == event.cookie());
            tally = moved.map(|(_, tally)| tally).unwrap_or_default();
        }
        if let Some(&(_, notice)) = NOTICES.iter().find(|(flag, _)| happened.contains(*flag)) {
            tally.note(notice, Instant::now());
        }
        if !tally.is_idle() {
            self.tallies.insert(subject, tally);
        }
    }

    fn watch_new_directory(&mut self, parent: WatchId, name: &OsStr, queue: &OwnedFd) {
        if self.directories.len() < self.room_for_directories
            && let Some((parent, _)) = self.directories.get(&parent)
        {
            let path = parent.join(name);
            if let Ok(id) = inotify::add_watch(queue, &path, OF_DIRECTORY) {
                self.directories.insert(id, (path, Instant::now()));
            }
        }
    }
}

/// Unlike `canonicalize`, this also finds where a missing file would be.
fn follow_links(file: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(file.to_owned()), next);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}
