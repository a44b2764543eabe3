//! Who has a file open, among the processes that /proc lets the server see: as a rule, those of its own user and
//! container.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Mode, StatxFlags, makedev, statx};

use crate::project::FileId;

#[derive(Clone, Copy, Default)]
pub struct Handles {
    pub readers: u32,
    pub writers: u32,
}

pub fn handles_on(files: impl Iterator<Item = FileId>) -> HashMap<FileId, Handles> {
    let mut found: HashMap<_, _> = files.map(|id| (id, Handles::default())).collect();
    for link in other_processes().flat_map(|process| entries(&process.join("fd"))) {
        if let Some(handles) = target_of(&link).and_then(|id| found.get_mut(&id))
            && let Ok(metadata) = link.symlink_metadata()
        {
            // The link's own permissions say what the file was opened for.
            if Mode::from_raw_mode(metadata.mode()).contains(Mode::WUSR) {
                handles.writers += 1;
            } else {
                handles.readers += 1;
            }
        }
    }
    found
}

/// The server writes no file, though it may have inherited a handle on one, and it has thousands of sockets.
fn other_processes() -> impl Iterator<Item = PathBuf> {
    let own = fs::canonicalize("/proc/self").ok();
    let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
    entries(Path::new("/proc")).filter(move |path| {
        let name = path.file_name().and_then(|name| name.to_str());
        name.is_some_and(is_number) && Some(path) != own.as_ref()
    })
}

/// None where the process has ended, or is another user's.
fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}

/// From the kernel's cache, since some other process may have a file open on a network disk that hangs.
fn target_of(link: &Path) -> Option<FileId> {
    let status = statx(CWD, link, AtFlags::STATX_DONT_SYNC, StatxFlags::INO).ok()?;
    let device = makedev(status.stx_dev_major, status.stx_dev_minor);
    Some(FileId(device, status.stx_ino))
}
