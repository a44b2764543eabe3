//! Linux's notices of what happens in directories.

use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::Errno;

/// ext4, XFS, Btrfs, ZFS, tmpfs and overlayfs. On others, such as NFS, another machine may write unnoticed.
const LOCAL_FILE_SYSTEMS: [u32; 6] = [
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0x2fc1_2fc1,
    0x0102_1994,
    0x794c_7630,
];

pub struct Notices(OwnedFd);

impl Notices {
    /// `None` unless every directory can be watched.
    pub fn of<'p>(directories: impl Iterator<Item = &'p Path>) -> Option<Self> {
        let queue = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
        let reading = WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE;
        for directory in directories {
            let file_system = rustix::fs::statfs(directory).ok()?.f_type as u32;
            if !LOCAL_FILE_SYSTEMS.contains(&file_system) {
                return None;
            }
            inotify::add_watch(&queue, directory, WatchFlags::ALL_EVENTS - reading).ok()?;
        }
        Some(Self(queue))
    }

    /// Whether any has come since the last call. If they come without end, the rest wait for the next.
    pub fn take_any(&self) -> bool {
        const MOST_READS: usize = 256;
        let mut buffer = [0_u8; 4096];
        let reads = (0..MOST_READS).map(|_| rustix::io::read(&self.0, &mut buffer));
        reads.take_while(|read| *read != Err(Errno::AGAIN)).count() > 0
    }
}
