//! Tells at each poll whether a reading is still current, without looking at each of very many files every time.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
use super::inotify::Notices;
use super::record::Record;
use crate::disk::{Stamp, or_current};
use crate::limits::Limits;
use crate::server::polling::INTERVAL;

/// While a watch is quiet, a look at every file is followed by a rest this many times as long. Such looks go on
/// because some writes draw no notice, as through a memory map.
const REST_PER_LOOK: u32 = 200;

pub struct Lookout {
    pub record: Record,
    /// How long the latest look at every file took.
    pub look_takes: Duration,
    /// When that look ended, if it found the record current.
    confirmed: Option<Instant>,
    watch: Watching,
}

enum Watching {
    NotYet,
    With(Watch),
    Impossible,
}

impl Lookout {
    pub fn new(record: Record) -> Self {
        Self {
            record,
            look_takes: Duration::ZERO,
            confirmed: None,
            watch: Watching::NotYet,
        }
    }

    pub fn is_current(&mut self, limits: Limits) -> bool {
        let rest = self.look_takes * REST_PER_LOOK;
        let is_resting = self.confirmed.is_some_and(|at| at.elapsed() < rest);
        // A watch is set up before the look that it then vouches for, so that no change falls between them.
        match &self.watch {
            Watching::With(watch) if watch.has_moved() => self.watch_anew(),
            Watching::With(watch) if !watch.notices.take_any() && is_resting => return true,
            Watching::NotYet if rest > INTERVAL => self.watch_anew(),
            _ => {}
        }
        let began = Instant::now();
        let is_current = self.record.is_current(limits);
        self.look_takes = began.elapsed();
        self.confirmed = is_current.then(Instant::now);
        is_current
    }

    fn watch_anew(&mut self) {
        self.watch = Watch::of(&self.record).map_or(Watching::Impossible, Watching::With);
    }
}

/// Notices tell of what happens within a directory. That a path now leads elsewhere shows only in its stamp.
struct Watch {
    notices: Notices,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl Watch {
    fn of(record: &Record) -> Option<Self> {
        let parents = record.files().filter_map(Path::parent);
        let directories: BTreeSet<_> = parents
            .chain(record.directories())
            .map(or_current)
            .collect();
        let notices = Notices::of(directories.iter().copied())?;
        let stamps = directories
            .into_iter()
            .chain(record.probed_paths())
            .chain(record.files().filter(|file| has_another_name(file)))
            .map(|path| (path.to_owned(), Stamp::of(path)))
            .collect();
        Some(Self { notices, stamps })
    }

    fn has_moved(&self) -> bool {
        self.stamps
            .iter()
            .any(|(path, stamp)| Stamp::of(path) != *stamp)
    }
}

/// Through that name, it could be written in a directory that is not watched.
fn has_another_name(file: &Path) -> bool {
    !file
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.nlink() == 1)
}

/// Elsewhere, every poll looks at every file.
#[cfg(not(target_os = "linux"))]
struct Notices;

#[cfg(not(target_os = "linux"))]
impl Notices {
    fn of<'p>(_: impl Iterator<Item = &'p Path>) -> Option<Self> {
        None
    }

    fn take_any(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;
    use std::time::Duration;

    use tempfile::TempDir;

    use super::Lookout;
    use crate::limits::{Budget, Limits};
    use crate::project::{Project, Source};
    use crate::server::mounts::record::Recorder;

    const FILES: &str =
        "mkdir -p one/host_vars outside && ln -s one inventory && echo 'h[1:4]' > one/hosts
        echo 'k: 0' | tee outside/linked outside/shared one/host_vars/h3 > /dev/null
        ln -s ../../outside/linked one/host_vars/h1 && ln outside/shared one/host_vars/h2";

    fn run(script: &str, directory: &Path) {
        let mut shell = Command::new("sh");
        let status = shell.args(["-ec", script]).current_dir(directory).status();
        assert!(status.unwrap().success(), "{script}");
    }

    /// As if there were so many files that the next look at all of them is far off.
    fn is_current_by_watch(lookout: &mut Lookout) -> bool {
        lookout.look_takes = Duration::from_secs(60);
        lookout.is_current(Limits::DEFAULT)
    }

    #[test]
    fn a_watch_misses_no_way_of_changing_a_file() {
        for change in [
            "echo 'k: 10' > one/host_vars/h3",
            "echo 'k: 10' > new && mv new one/host_vars/h3",
            "echo 'k: 10' > one/host_vars/h4",
            "rm one/host_vars/h3",
            "mkdir one/group_vars",
            "echo 'k: 10' > outside/linked",
            "echo 'k: 10' > outside/shared",
            "cp -RL one two && echo h5 >> two/hosts && ln -sfn two inventory",
        ] {
            let folder = TempDir::new().unwrap();
            run(FILES, folder.path());
            let recorder = Recorder::default();
            let source = Source::in_tree(&recorder, &folder.path().join("inventory"));
            Project::of_sources(vec![source])
                .load(&Budget::default())
                .unwrap();
            let mut lookout = Lookout::new(recorder.finish());

            assert!(is_current_by_watch(&mut lookout) && is_current_by_watch(&mut lookout));
            run(change, folder.path());
            assert!(!is_current_by_watch(&mut lookout), "{change}");
            assert!(
                !is_current_by_watch(&mut lookout),
                "{change}, at the next poll"
            );
        }
    }
}
