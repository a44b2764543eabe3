//! Results to standard output; warnings and errors to standard error.

use std::borrow::Borrow;
use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, StdoutLock, Write};
use std::mem::ManuallyDrop;
use std::process::{ExitCode, Termination};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

use crate::api::wire::encode;
use crate::diagnostics::{Code, Error, EscapingWriter, Fault, Result, Warning, is_deceptive};
use crate::limits::Budget;
use crate::value::Value;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const HINT: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

/// A value for people. It is JSON, so that `"80"` and `80` look different.
pub fn json(value: &Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Users' text with its control characters spelt out, so that it cannot start or turn a line, or steer a terminal.
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.contains(is_deceptive) {
            return f.pad(self.0);
        }
        for letter in self.0.chars() {
            if is_deceptive(letter) {
                write!(f, "{}", letter.escape_default())?;
            } else {
                f.write_char(letter)?;
            }
        }
        Ok(())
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

/// Takes the styles out of `text`, unless standard output is to have them.
pub fn in_colour_if_wanted(text: String) -> String {
    if is_colour_wanted() {
        text
    } else {
        anstream::adapter::strip_str(&text).to_string()
    }
}

pub fn if_colour_is_wanted(style: Style) -> Style {
    if is_colour_wanted() {
        style
    } else {
        Style::new()
    }
}

fn is_colour_wanted() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Never frees `value`. For a large inventory, that would take longer than ending the process does.
pub fn until_exit<T>(value: T) -> ManuallyDrop<T> {
    ManuallyDrop::new(value)
}

const BUFFER_BYTES: usize = 256 << 10;

pub fn print(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    print_through(io::stdout().lock(), write)
}

pub fn print_line(line: &[u8]) -> Result<()> {
    print(|out| {
        out.write_all(line)?;
        writeln!(out)
    })
}

pub fn print_json(response: &impl Serialize, budget: &Budget) -> Result<()> {
    print_formatted(response, CompactFormatter, budget)
}

/// With one value on each line.
pub fn print_indented_json(response: &impl Serialize, budget: &Budget) -> Result<()> {
    print_formatted(response, PrettyFormatter::new(), budget)
}

/// Prints `response` as it is made. Under `--max-reply` it is first measured, so that a refusal prints none of it.
fn print_formatted(
    response: &impl Serialize,
    formatter: impl Formatter,
    budget: &Budget,
) -> Result<()> {
    if budget.limits.reply_bytes < usize::MAX {
        encode(response, 0, budget)?;
    }
    print_through(EscapingWriter(io::stdout().lock()), |out| {
        response.serialize(&mut Serializer::with_formatter(&mut *out, formatter))?;
        writeln!(out)
    })
}

/// A reader that stops early, as `head` does, is no failure.
fn print_through<W: Write>(
    out: W,
    write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            Code::Internal,
            format!("cannot write the result: {error}"),
        )),
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[Warning]) {
    for warning in warnings {
        let (text, code) = (warning.to_string(), warning.code.name());
        _ = writeln!(
            anstream::stderr(),
            "{WARNING}warning:{WARNING:#} {} {FAINT}[{code}]{FAINT:#}",
            Plain(&text)
        );
    }
}

/// The first few of `names`, and how many more there are.
pub fn some_of(names: &[impl Borrow<str>]) -> String {
    const MOST_NAMES: usize = 5;
    // "And 1 more" would be no shorter than the name.
    if names.len() <= MOST_NAMES + 1 {
        return names.join(", ");
    }
    format!(
        "{} and {} more",
        names[..MOST_NAMES].join(", "),
        names.len() - MOST_NAMES
    )
}

pub fn note(text: &str) {
    _ = writeln!(anstream::stderr(), "{FAINT}note: {}{FAINT:#}", Plain(text));
}

/// Reports a failure. A fault in the options is wrong usage; one in a file is a failed job.
pub fn finish(outcome: Result<impl Termination>, format: Format) -> ExitCode {
    const WRONG_USAGE: u8 = 2;
    let error = match outcome {
        Ok(done) => return done.report(),
        Err(error) => error,
    };
    _ = report(&error, format, &mut anstream::stderr());
    if error.code().fault() == Fault::Request && error.file().is_none() {
        ExitCode::from(WRONG_USAGE)
    } else {
        ExitCode::FAILURE
    }
}

fn report(error: &Error, format: Format, out: &mut impl Write) -> io::Result<()> {
    if format == Format::Json {
        out.write_all(&error.to_json())?;
        return writeln!(out);
    }
    // A nested field is not named in the cause, and an option needs no naming.
    let text = match error.field() {
        Some(field) if field.contains('[') => format!("{error} (at {field})"),
        _ => error.to_string(),
    };
    let code = error.code().name();
    writeln!(
        out,
        "{ERROR}error:{ERROR:#} {} {FAINT}[{code}]{FAINT:#}",
        Plain(&text)
    )?;
    if let Some(hint) = error.hint() {
        writeln!(out, "{HINT}hint:{HINT:#} {}", Plain(hint))?;
    }
    Ok(())
}

pub fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
