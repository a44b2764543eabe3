//! Results to standard output; warnings and errors to standard error.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::base::{Budget, Code, Error, Result, Warning};
use crate::jobs::wire::Reply;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default();
pub const FAINT: Style = Style::new().dimmed();

/// Users' text with its control characters spelt out, so that it can neither start a line nor steer a terminal.
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.contains(char::is_control) {
            return f.pad(self.0);
        }
        self.0.chars().try_for_each(|letter| {
            if letter.is_control() {
                write!(f, "{}", letter.escape_default())
            } else {
                f.write_char(letter)
            }
        })
    }
}

/// How wide to pad a column. One very long cell overflows, and does not push out all the others.
pub fn column_width<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells
        .map(|cell| cell.chars().count())
        .filter(|&width| width <= 60)
        .max()
        .unwrap_or(0)
}

/// A reader that stops early, as `head` does, is no failure.
pub fn print(parts: &[&[u8]]) -> Result<()> {
    let mut out = io::stdout().lock();
    match parts
        .iter()
        .try_for_each(|part| out.write_all(part))
        .and_then(|()| out.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            Code::Internal,
            format!("cannot write the result: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Prints nothing unless the whole reply could be made.
pub fn print_reply(budget: &Budget, write: impl FnOnce(&mut Reply) -> Result<()>) -> Result<()> {
    print(&[&Reply::object_of(budget, write)?, b"\n"])
}

pub fn warn(warnings: &[Warning]) {
    for warning in warnings {
        let code = warning.code.name();
        _ = writeln!(
            anstream::stderr(),
            "{WARNING}warning:{WARNING:#} {} {FAINT}[{code}]{FAINT:#}",
            Plain(&warning.to_string())
        );
    }
}

/// Reports a failure. A fault in the options is wrong usage; one in a file is a failed job.
pub fn finish(outcome: Result<()>, as_json: bool) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    let mut err = anstream::stderr();
    if as_json {
        _ = err.write_all(&[error.to_json(), b"\n".into()].concat());
    } else {
        // A nested field is not named in the cause, and an option needs no naming.
        let field = error
            .field()
            .filter(|field| field.contains('['))
            .map_or(String::new(), |field| format!(" (at {field})"));
        let code = error.code().name();
        _ = writeln!(
            err,
            "{ERROR}error:{ERROR:#} {} {FAINT}[{code}]{FAINT:#}",
            Plain(&format!("{error}{field}"))
        );
        error
            .hint()
            .into_iter()
            .for_each(|hint| _ = writeln!(err, "{HINT}hint:{HINT:#} {}", Plain(hint)));
    }
    ExitCode::from(if error.code().status() == 400 && !error.has_source() {
        2
    } else {
        1
    })
}
