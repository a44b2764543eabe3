//! A file of plays, tasks or variables, and whether what stands in it may be shown.

use smol_str::SmolStr;

use crate::diagnostics::{Place, SENSITIVE};
use crate::project::Parsed;
use crate::template::HIDDEN_REASON;
use crate::value::{MaybeSecret, Value};

/// The readers take a file apart to follow it, and hand each part that could reach an answer back through this.
#[derive(Clone, Default)]
pub struct PlaybookFile {
    pub name: SmolStr,
    is_secret: bool,
}

impl PlaybookFile {
    /// For what was given in a request, and not in a file.
    pub fn plain(name: &str) -> Self {
        Self {
            name: name.into(),
            is_secret: false,
        }
    }

    /// The file called `name`, and what it holds.
    pub fn open<'p>(name: &str, parsed: &'p Parsed) -> (Self, &'p Value) {
        let file = Self {
            name: name.into(),
            is_secret: parsed.value.is_secret(),
        };
        (file, parsed.value.expose())
    }

    pub fn is_secret(&self) -> bool {
        self.is_secret
    }

    /// `part` stands in this file.
    pub fn guard<T>(&self, part: T) -> MaybeSecret<T> {
        MaybeSecret::new(part, self.is_secret)
    }

    /// `text` stands in this file, and is to go into a message.
    pub fn shown<'t>(&self, text: &'t str) -> &'t str {
        if self.is_secret { SENSITIVE } else { text }
    }

    /// Why a template in this file has no value. A reason repeats some of the template.
    pub fn shown_reason<'t>(&self, reason: &'t str) -> &'t str {
        if self.is_secret {
            HIDDEN_REASON
        } else {
            reason
        }
    }

    pub fn place(&self, line: u32) -> Place<'_> {
        Place::line(&self.name, line)
    }
}
