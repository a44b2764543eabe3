//! The one error type, and the `fail_json` body that every door reports it in.

use std::{fmt, io};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

use super::{Code, escape_controls};

/// Stands for a parameter that an error does not repeat.
pub const HIDDEN: &str = "********";

/// JSON may take six bytes for one, and a body has the cause twice, a field, a source and a hint.
const MOST_TEXT_BYTES: usize = 8 << 10;
const MOST_EXTRA_BYTES: usize = 700 << 10;

/// The result of anything that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed, and where.
///
/// The text never repeats a variable's value, a server list or a file's text, since those hold passwords.
/// Each part is cut to a length, so that the body stays under 1 MiB however large the request was.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    cause: String,
    field: Option<String>,
    source: Option<String>,
    line: Option<u32>,
    hint: Option<String>,
    extras: Vec<(&'static str, Box<RawValue>)>,
}

impl Error {
    #[cold]
    pub(crate) fn new(code: Code, cause: impl Into<String>) -> Self {
        let cause = shortened(cause.into());
        Self(Box::new(Details {
            code,
            cause,
            field: None,
            source: None,
            line: None,
            hint: None,
            extras: Vec::new(),
        }))
    }

    /// A fault of our own.
    pub(crate) fn internal() -> Self {
        Self::new(Code::Internal, "hostorder failed on this request")
            .with_hint("please report it, with the x-request-id")
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// Names the request field at fault. Here and below the first call wins: it was nearest to the fault.
    pub(crate) fn in_field(mut self, field: impl Into<String>) -> Self {
        self.0.field.get_or_insert_with(|| shortened(field.into()));
        self
    }

    /// Puts the field path below `parent`, as `key` becomes `resources[2].key`.
    pub(crate) fn under_field(mut self, parent: &str) -> Self {
        self.0.field = Some(
            self.0
                .field
                .map_or_else(|| parent.to_owned(), |field| format!("{parent}.{field}")),
        );
        self
    }

    pub(crate) fn in_source(mut self, source: &str) -> Self {
        self.0
            .source
            .get_or_insert_with(|| shortened(source.to_owned()));
        self
    }

    /// Line 0 stands for "no line".
    pub(crate) fn at_line(mut self, line: u32) -> Self {
        self.0.line = self.0.line.or(Some(line).filter(|&line| line > 0));
        self
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        self.or_hint(Some(hint.into()))
    }

    pub(crate) fn or_hint(mut self, hint: Option<String>) -> Self {
        self.0.hint = self.0.hint.or(hint.map(shortened));
        self
    }

    /// Adds a key to the error body, with [`HIDDEN`] in place of a value that there is no room for.
    pub(crate) fn with_extra(mut self, key: &'static str, value: &impl Serialize) -> Self {
        let used: usize = self.0.extras.iter().map(|(_, json)| json.get().len()).sum();
        let json = json_within(value, MOST_EXTRA_BYTES.saturating_sub(used))
            .or_else(|| json_within(&HIDDEN, 100));
        self.0.extras.extend(json.map(|json| (key, json)));
        self
    }

    /// Adds the warnings that failed the job, or as many of the first as there is room for.
    pub(crate) fn with_warnings(mut self, mut warnings: &[impl Serialize]) -> Self {
        loop {
            match json_within(&warnings, MOST_EXTRA_BYTES) {
                Some(json) => break self.0.extras.push(("warnings", json)),
                None => warnings = &warnings[..warnings.len() / 2],
            }
        }
        self
    }

    /// Changes the code `from` into `to`, as when broken JSON turns out to be a broken state.
    pub(crate) fn recode(mut self, from: Code, to: Code) -> Self {
        if self.0.code == from {
            self.0.code = to;
        }
        self
    }

    pub(crate) fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    pub(crate) fn has_source(&self) -> bool {
        self.0.source.is_some()
    }

    pub(crate) fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The `fail_json` body.
    pub fn to_json(&self) -> Vec<u8> {
        escape_controls(&serde_json::to_vec(self).unwrap_or_default()).into_owned()
    }
}

fn shortened(mut text: String) -> String {
    if text.len() > MOST_TEXT_BYTES {
        text = format!("{}...", &text[..text.floor_char_boundary(MOST_TEXT_BYTES)]);
    }
    text
}

/// The JSON of `value`, unless it takes more than `room` bytes. A larger one is not written to its end.
fn json_within(value: &impl Serialize, room: usize) -> Option<Box<RawValue>> {
    struct Capped(Vec<u8>, usize);

    impl io::Write for Capped {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if self.0.len() + bytes.len() > self.1 {
                return Err(io::ErrorKind::StorageFull.into());
            }
            self.0.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut capped = Capped(Vec::new(), room);
    serde_json::to_writer(&mut capped, value).ok()?;
    let json = String::from_utf8(escape_controls(&capped.0).into_owned()).ok()?;
    RawValue::from_string(json)
        .ok()
        .filter(|json| json.get().len() <= room)
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Details {
            code,
            cause,
            field,
            source,
            line,
            hint,
            extras,
        } = &*self.0;
        let mut body = serializer.serialize_map(None)?;
        body.serialize_entry("failed", &true)?;
        body.serialize_entry(
            "msg",
            if code.status() == 422 {
                "Failed Process"
            } else {
                cause
            },
        )?;
        body.serialize_entry("stderr", cause)?;
        body.serialize_entry("code", code.name())?;
        field
            .iter()
            .try_for_each(|field| body.serialize_entry("field", field))?;
        source
            .iter()
            .try_for_each(|source| body.serialize_entry("source", source))?;
        line.iter()
            .try_for_each(|line| body.serialize_entry("line", line))?;
        hint.iter()
            .try_for_each(|hint| body.serialize_entry("hint", hint))?;
        extras
            .iter()
            .try_for_each(|(key, value)| body.serialize_entry(key, value))?;
        body.end()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_place(f, self.0.source.as_deref(), self.0.line)?;
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}

/// Writes `file:line: `, which editors and terminals make a link of.
pub(super) fn write_place(
    f: &mut fmt::Formatter<'_>,
    source: Option<&str>,
    line: Option<u32>,
) -> fmt::Result {
    match (source, line) {
        (Some(source), Some(line)) => write!(f, "{source}:{line}: "),
        (Some(source), None) => write!(f, "{source}: "),
        (None, _) => Ok(()),
    }
}

/// A name from a file, for a message. What a mistake has made a name may be a whole line with a password in it,
/// so this stops at the first space, `=` or `:`.
pub fn quoted(name: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        match name.find(|letter: char| matches!(letter, '=' | ':') || letter.is_whitespace()) {
            Some(end) => write!(f, "'{}...'", &name[..end]),
            None => write!(f, "'{name}'"),
        }
    })
}

/// A hint naming the one of `known` that `given` is most likely a slip for.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Edit distance is quadratic in the length, and a fleet may have a million names.
    const MOST_LETTER_PAIRS: usize = 500_000;
    let mut pairs = 0;
    if given.len() > MOST_LETTER_PAIRS {
        return None;
    }
    let given = given.trim().to_lowercase();
    let allowed = (given.chars().count() / 3).clamp(1, 4);
    let (_, nearest) = known
        .into_iter()
        .filter(|name| name.len().abs_diff(given.len()) <= allowed)
        .take_while(|name| {
            pairs += (name.len() + 1) * (given.len() + 1);
            pairs <= MOST_LETTER_PAIRS
        })
        .map(|name| {
            let lower = name.to_lowercase();
            let shared = lower
                .chars()
                .filter(|&letter| given.contains(letter))
                .count();
            (
                (
                    strsim::osa_distance(&given, &lower),
                    std::cmp::Reverse(shared),
                ),
                name,
            )
        })
        .filter(|&((distance, _), _)| distance <= allowed)
        .min_by_key(|&(closeness, _)| closeness)?;
    Some(format!("did you mean '{nearest}'?"))
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn suggests_near_names_only() {
        assert_eq!(
            did_you_mean("db9", ["db08", "db09"]).as_deref(),
            Some("did you mean 'db09'?")
        );
        assert_eq!(
            did_you_mean("WEB1 ", ["web2", "web1"]).as_deref(),
            Some("did you mean 'web1'?")
        );
        assert_eq!(did_you_mean("cache", ["db08", "db09"]), None);
    }
}
