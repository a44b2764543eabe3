//! The server's log, on standard error.

use std::io::{IsTerminal, stderr};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    /// Text on a terminal, and JSON otherwise
    Auto,
    /// For people
    Text,
    /// One object per line
    Json,
}

pub fn start(format: LogFormat) {
    let log = tracing_subscriber::fmt().with_writer(stderr).with_target(false).log_internal_errors(false);
    let is_terminal = stderr().is_terminal();
    if format == LogFormat::Text || (format == LogFormat::Auto && is_terminal) {
        log.with_ansi(is_terminal).init();
    } else {
        log.json().flatten_event(true).init();
    }
    // A panic's own message may quote the request.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(ToString::to_string), "panic")
    }));
}
