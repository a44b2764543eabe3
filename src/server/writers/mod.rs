//! Whether a file's writer still has it open, so that what it holds may be only a part.
//!
//! Linux says so outright only through a lease, which takes owning the file. So two witnesses are heard: inotify,
//! which tells of every process but only from when a watch is set, and /proc, which shows only some processes but
//! whenever they began.

mod processes;
mod tally;
mod watch;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use tracing::warn;

use self::watch::Watch;
use crate::disk::file_id;

#[derive(Default)]
pub struct Writers {
    watch: Option<Arc<Watch>>,
    has_reported_failure: bool,
}

impl Writers {
    /// From now on, takes note of who opens `files`, or any new file in `directories`. A path may have come to lead
    /// elsewhere, so this is to be called again after any change.
    pub fn watch<'p>(
        &mut self,
        files: impl IntoIterator<Item = &'p Path>,
        directories: impl IntoIterator<Item = &'p Path>,
    ) {
        let watch = self.watch.clone().map_or_else(Watch::start, Ok);
        let outcome = watch.and_then(|watch| self.watch.insert(watch).cover(files, directories));
        if let Err(error) = outcome
            && !std::mem::replace(&mut self.has_reported_failure, true)
        {
            warn!(%error, "cannot watch for writers, so a half-written file may be taken; check the limits in fs.inotify");
        }
    }

    /// The first of `files` that is still being written. All of them are to be watched.
    pub fn first_open<'p>(&self, files: impl IntoIterator<Item = &'p Path>) -> Option<&'p Path> {
        // A pipe, or /dev/null, has writers all the time.
        let identify = |path: &'p Path| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
            Some((path, file_id(&metadata)))
        };
        let files: Vec<_> = files.into_iter().filter_map(identify).collect();
        if files.is_empty() {
            return None;
        }
        let visible = processes::handles_on(files.iter().map(|&(_, id)| id));
        let noticed = self.watch.as_ref().map(|watch| watch.up_to_date());
        let now = Instant::now();
        let open = files.into_iter().find(|(path, id)| {
            let handles = visible.get(id).copied().unwrap_or_default();
            let mut tallies = noticed.iter().flat_map(|noticed| noticed.tallies_of(path));
            handles.writers > 0 || tallies.any(|tally| tally.has_writer(handles.readers, now))
        });
        open.map(|(path, _)| path)
    }
}

/// The server's own process is passed over in /proc, so the writers here are like those of another container.
#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::io::{Read, Write};
    use std::os::unix::fs::symlink;
    use std::path::PathBuf;
    use std::time::Duration;

    use tempfile::TempDir;

    use super::Writers;

    struct Watched {
        folder: TempDir,
        writers: Writers,
        files: Vec<PathBuf>,
    }

    impl Watched {
        /// A folder that holds `inv/hosts`, and is not yet watched.
        fn new() -> Self {
            let folder = TempDir::new().unwrap();
            fs::create_dir(folder.path().join("inv")).unwrap();
            fs::write(folder.path().join("inv/hosts"), "old").unwrap();
            Self {
                folder,
                writers: Writers::default(),
                files: Vec::new(),
            }
        }

        fn at(&self, name: &str) -> PathBuf {
            self.folder.path().join(name)
        }

        fn watch(&mut self, name: &str) {
            self.files.push(self.at(name));
            let directory = self.at("inv");
            self.writers
                .watch(self.files.iter().map(PathBuf::as_path), [&*directory]);
        }

        fn append_to(&self, name: &str) -> File {
            let mut options = File::options();
            options
                .append(true)
                .create(true)
                .open(self.at(name))
                .unwrap()
        }

        fn is_open(&self) -> bool {
            let files = self.files.iter().map(PathBuf::as_path);
            self.writers.first_open(files).is_some()
        }

        #[track_caller]
        fn assert_open_until_closed(&self, file: File) {
            assert!(self.is_open());
            drop(file);
            self.assert_closed();
        }

        /// A child that another test is starting holds a copy of every handle for a moment.
        #[track_caller]
        fn assert_closed(&self) {
            let pause = |_| std::thread::sleep(Duration::from_millis(10));
            assert!((0..200).map(pause).any(|()| !self.is_open()));
        }
    }

    fn written(mut file: File) -> File {
        file.write_all(b"part").unwrap();
        file
    }

    #[test]
    fn two_writers_are_counted_however_quickly_they_come_and_go() {
        let mut watched = Watched::new();
        watched.watch("inv/hosts");
        let open = || watched.append_to("inv/hosts");
        let [first, second, third] = [open(), open(), open()].map(written);
        drop((first, second));
        watched.assert_open_until_closed(third);
    }

    #[test]
    fn a_writer_from_before_the_watch_shows_when_it_writes() {
        let mut watched = Watched::new();
        let file = watched.append_to("inv/hosts");
        watched.watch("inv/hosts");
        let file = written(file);
        fs::read(watched.at("inv/hosts")).unwrap();
        watched.assert_open_until_closed(file);
    }

    #[test]
    fn a_new_file_is_open_from_its_creation_even_in_a_new_directory() {
        for name in ["inv/new", "inv/group_vars/all"] {
            let mut watched = Watched::new();
            watched.watch("inv/hosts");
            fs::create_dir(watched.at("inv/group_vars")).unwrap();
            assert!(!watched.is_open());
            let file = watched.append_to(name);
            watched.watch(name);
            watched.assert_open_until_closed(file);
        }
    }

    #[test]
    fn a_writer_is_found_under_any_name_of_the_file() {
        for link in [symlink::<PathBuf, PathBuf>, fs::hard_link] {
            let mut watched = Watched::new();
            fs::write(watched.at("outside"), "old").unwrap();
            link(watched.at("outside"), watched.at("inv/link")).unwrap();
            watched.watch("inv/link");
            let file = written(watched.append_to("outside"));
            assert!(watched.is_open());
            fs::remove_file(watched.at("outside")).unwrap();
            drop(file);
            watched.assert_closed();
        }
    }

    #[test]
    fn a_writer_moves_with_its_file() {
        let mut watched = Watched::new();
        watched.watch("inv/hosts");
        let _of_the_replaced_file = written(watched.append_to("inv/hosts"));
        let file = written(watched.append_to("inv/.next"));
        fs::rename(watched.at("inv/.next"), watched.at("inv/hosts")).unwrap();
        watched.watch("inv/hosts");
        watched.assert_open_until_closed(file);
    }

    #[test]
    fn a_reader_is_no_writer() {
        let mut watched = Watched::new();
        watched.watch("inv/hosts");
        let mut reader = File::open(watched.at("inv/hosts")).unwrap();
        reader.read_exact(&mut [0]).unwrap();
        watched.assert_open_until_closed(written(watched.append_to("inv/hosts")));
    }
}
