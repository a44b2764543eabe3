//! The server's log, on standard error.
//!
//! A thread of its own writes it, and lines are dropped while that thread is behind. So a reader that has stopped
//! reading cannot stop the server.

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::time::Duration;

use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};

use crate::diagnostics::EscapingWriter;

/// About a megabyte.
const MOST_WAITING_LINES: usize = 4096;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    /// Text on a terminal, and JSON otherwise
    Auto,
    /// For people
    Text,
    /// One object per line
    Json,
}

pub struct Log {
    writer: WorkerGuard,
    pub dropped: ErrorCounter,
}

impl Log {
    pub fn start(format: LogFormat) -> Self {
        let builder = NonBlockingBuilder::default()
            .lossy(true)
            .buffered_lines_limit(MOST_WAITING_LINES);
        let (lines, writer) = builder.finish(EscapingWriter(io::stderr()));
        let dropped = lines.error_counter();
        let log = tracing_subscriber::fmt()
            .with_writer(lines)
            .with_target(false)
            .log_internal_errors(false);
        let is_terminal = io::stderr().is_terminal();
        if format == LogFormat::Text || (format == LogFormat::Auto && is_terminal) {
            log.with_ansi(is_terminal).init();
        } else {
            log.json().flatten_event(true).init();
        }
        // A panic's own message may quote the request.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(
                location = panic.location().map(ToString::to_string),
                "panic"
            )
        }));
        Self { writer, dropped }
    }

    /// Writes the last lines, if anyone is reading. The library reports a reader that is not on standard output,
    /// which may be the same full pipe, so that wait has a thread too.
    pub fn finish(self) {
        let (done, finished) = mpsc::channel::<()>();
        std::thread::spawn(move || drop((self.writer, done)));
        _ = finished.recv_timeout(Duration::from_secs(1));
    }
}
