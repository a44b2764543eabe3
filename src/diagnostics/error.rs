//! The one error type.

use std::fmt;

use serde::{Serialize, Serializer};

use super::body::{ErrorBody, ModuleEcho, first_that_fit, shortened};
use super::code::{Code, Fault};
use super::controls::escape_controls;
use super::place::Place;
use super::warning::Warning;

/// The result of anything that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed, and where.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    cause: String,
    field: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    hint: Option<String>,
    warnings: Vec<Warning>,
    echo: Option<ModuleEcho>,
}

impl Error {
    /// An error with no place and no hint yet.
    #[cold]
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            cause: shortened(cause.into()),
            field: None,
            file: None,
            line: None,
            hint: None,
            warnings: Vec::new(),
            echo: None,
        }))
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What went wrong, without its place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The path of the request's field at fault, such as `resources[2].key`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The file at fault, by the name that its source gave it.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// For [`Code::StrictWarning`], the warnings that failed the job.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }

    /// The `fail_json` body.
    pub fn to_json(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).unwrap_or_default();
        escape_controls(&json).into_owned()
    }
}

/// Where one of these is called twice the first call wins, since it was nearest to the fault.
impl Error {
    /// A fault of our own.
    pub(crate) fn internal() -> Self {
        Self::new(Code::Internal, "hostorder failed on this request").with_hint("please report it")
    }

    /// Whether the job may go on without the file or the pattern at fault. Past a limit it may not,
    /// and a file that git cannot give is not one that is missing.
    pub(crate) fn is_fault_of_input(&self) -> bool {
        self.code().fault() != Fault::Service
            && !matches!(self.code(), Code::LimitExceeded | Code::GitFailed)
    }

    pub(crate) fn cannot_serve(cause: impl Into<String>) -> Self {
        Self::new(Code::CannotServe, cause)
    }

    pub(crate) fn in_field(mut self, field: impl Into<String>) -> Self {
        self.0.field.get_or_insert_with(|| shortened(field.into()));
        self
    }

    /// Puts the field's path below `parent`, as `key` becomes `resources[2].key`.
    pub(crate) fn under_field(mut self, parent: &str) -> Self {
        self.0.field = Some(match self.0.field {
            Some(field) => format!("{parent}.{field}"),
            None => parent.to_owned(),
        });
        self
    }

    /// Says which of two inputs the fault is in: `before` or `after`.
    pub(crate) fn on_side(mut self, side: &str) -> Self {
        self.0.cause = format!("{} ({side} the change)", self.0.cause);
        self.under_field(side)
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.0
            .file
            .get_or_insert_with(|| shortened(file.to_owned()));
        self
    }

    pub(crate) fn at_line(mut self, line: u32) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.line = self.0.line.or(place.line);
        match place.file {
            Some(file) => self.in_file(file),
            None => self,
        }
    }

    pub(crate) fn place(&self) -> Place<'_> {
        Place {
            file: self.file(),
            line: self.line(),
        }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        self.or_hint(Some(hint.into()))
    }

    pub(crate) fn or_hint(mut self, hint: Option<String>) -> Self {
        self.0.hint = self.0.hint.or(hint.map(shortened));
        self
    }

    pub(crate) fn with_warnings(mut self, warnings: Vec<Warning>) -> Self {
        self.0.warnings = first_that_fit(warnings);
        self
    }

    pub(crate) fn with_echo(mut self, echo: ModuleEcho) -> Self {
        self.0.echo = Some(echo);
        self
    }

    /// Changes the code `from` into `to`, as when broken JSON turns out to be a broken state.
    pub(crate) fn recode(mut self, from: Code, to: Code) -> Self {
        if self.0.code == from {
            self.0.code = to;
        }
        self
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let body = ErrorBody {
            failed: true,
            // Playbooks that used the `dist_sort` module may match on these words.
            msg: if self.code().fault() == Fault::Job {
                "Failed Process"
            } else {
                self.cause()
            },
            stderr: self.cause(),
            code: self.code(),
            field: self.field(),
            source: self.file(),
            line: self.line(),
            hint: self.hint(),
            warnings: Some(self.warnings()).filter(|warnings| !warnings.is_empty()),
            echo: self.0.echo.as_ref(),
        };
        body.serialize(serializer)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place(), self.cause())
    }
}

impl std::error::Error for Error {}
