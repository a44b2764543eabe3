//! What inotify's notices say about the handles on one file.
//!
//! A notice of opening does not say whether it was for writing, and equal notices in a row may come as one. So
//! only one thing is sure: a file that was opened and written, and that no writer has closed since, is still open.
//! Anything else is a doubt, which must end by itself, or a miscount would keep a mount stale for good.

use std::time::{Duration, Instant};

/// How long after the last write a doubt holds a file back.
const DOUBT_LASTS: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    Created,
    Opened,
    Read,
    Written,
    ClosedByReader,
    ClosedByWriter,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    handles: u32,
    /// The handles that read as soon as they were opened.
    readers: u32,
    /// The other handles that were there at the last write. Any of them may have made it.
    suspects: u32,
    progress: Progress,
    last_notice: Option<Notice>,
    last_write: Option<Instant>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    Created,
    Written,
    #[default]
    Closed,
}

impl Tally {
    pub fn note(&mut self, notice: Notice, now: Instant) {
        if self.has_outlived_doubt(now) {
            self.handles -= self.suspects;
            self.suspects = 0;
            self.progress = Progress::Closed;
        }
        let follows_opening = self.last_notice.replace(notice) == Some(Notice::Opened);
        match notice {
            Notice::Created => self.progress = Progress::Created,
            Notice::Opened => self.handles = self.handles.saturating_add(1),
            Notice::Read if follows_opening => self.readers = self.readers.saturating_add(1),
            Notice::Read => {}
            Notice::Written => {
                // If all have read, one of them writes as well.
                self.readers = self.readers.min(self.handles.saturating_sub(1));
                self.suspects = self.handles - self.readers;
                self.progress = Progress::Written;
                self.last_write = Some(now);
            }
            Notice::ClosedByReader => {
                self.handles = self.handles.saturating_sub(1);
                self.readers = self.readers.saturating_sub((!follows_opening).into());
                // A link is created without being opened.
                if self.handles == 0 && self.progress == Progress::Created {
                    self.progress = Progress::Closed;
                }
            }
            Notice::ClosedByWriter => {
                self.handles = self.handles.saturating_sub(1);
                self.suspects = self.suspects.saturating_sub(1);
                self.progress = Progress::Closed;
            }
        }
        self.readers = self.readers.min(self.handles);
        self.suspects = self.suspects.min(self.handles);
    }

    /// For when notices were lost. One of them may have been the closing, so what was sure is now a doubt.
    pub fn forget_handles(&mut self) {
        (self.handles, self.readers, self.suspects) = (0, 0, 0);
    }

    /// `seen_readers` are the handles that are known from elsewhere to be only for reading.
    pub fn has_writer(&self, seen_readers: u32, now: Instant) -> bool {
        match self.progress {
            _ if self.has_outlived_doubt(now) => false,
            Progress::Created => self.handles > self.readers.max(seen_readers),
            Progress::Written => true,
            Progress::Closed => self.suspects > 0 && self.handles > seen_readers,
        }
    }

    /// Whether it says no more than a new one would.
    pub fn is_idle(&self) -> bool {
        self.handles == 0 && self.progress == Progress::Closed
    }

    fn has_outlived_doubt(&self, now: Instant) -> bool {
        let is_in_doubt = match self.progress {
            Progress::Created => false,
            // Either the writer began before the watch, or there is none: truncate(2) and utimes(2) need no handle.
            Progress::Written => self.suspects == 0,
            // Either a second writer is pausing, or a reader has not read yet.
            Progress::Closed => self.suspects > 0,
        };
        is_in_doubt && self.last_write.is_none_or(|at| now > at + DOUBT_LASTS)
    }
}

#[cfg(test)]
mod tests {
    use super::Notice::*;
    use super::*;

    #[test]
    fn what_is_sure_holds_for_good_and_a_doubt_for_a_while() {
        const FREE: [bool; 2] = [false, false];
        const DOUBT: [bool; 2] = [true, false];
        const SURE: [bool; 2] = [true, true];
        let cases: [(&[Notice], _); 12] = [
            (&[Opened, Written], SURE),
            (&[Opened, Read, Written], SURE),
            (&[Opened, Written, Opened, Read, ClosedByReader], SURE),
            (&[Opened, Opened, Written, ClosedByWriter, Written], SURE),
            (&[Created, Opened], SURE),
            (&[Written], DOUBT),
            (&[Opened, Written, Opened, Written, ClosedByWriter], DOUBT),
            (&[Opened, Written, ClosedByWriter, Opened], FREE),
            // Older kernels tell of the truncating before they tell of the opening.
            (&[Written, Opened, Written, ClosedByWriter], FREE),
            (&[Opened, Read, Opened, Written, ClosedByWriter], FREE),
            (&[Created, Opened, Read], FREE),
            (&[ClosedByWriter, ClosedByReader, Read], FREE),
        ];
        let (now, later) = (Instant::now(), Instant::now() + 2 * DOUBT_LASTS);
        for (position, (notices, expected)) in cases.into_iter().enumerate() {
            let mut tally = Tally::default();
            notices.iter().for_each(|&notice| tally.note(notice, now));
            let verdicts = [now, later].map(|at| tally.has_writer(0, at));
            assert_eq!(verdicts, expected, "case {position}");
            if expected == DOUBT {
                for notice in [Opened, Written, ClosedByWriter] {
                    tally.note(notice, later);
                }
                assert!(
                    tally.is_idle(),
                    "case {position} delays the next change too"
                );
            }
        }
    }
}
