//! The `fail_json` body that every door reports an error in. It stays under 1 MiB, however large the request was.

use std::io;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::code::Code;
use super::controls::escape_controls;
use super::warning::Warning;

/// For each piece of text. JSON may take six bytes for one, and a body has five such pieces.
const MOST_TEXT_BYTES: usize = 8 << 10;
/// For the JSON of the warnings, or of the echoed parameters.
const MOST_LIST_BYTES: usize = 700 << 10;

/// Every failure has this shape, which is Ansible's `fail_json` with a few additions.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct ErrorBody<'a> {
    /// Always true
    pub failed: bool,
    /// `Failed Process` for a 422, and otherwise the cause
    pub msg: &'a str,
    /// The cause. Its wording may improve, so match on `code`
    pub stderr: &'a str,
    pub code: Code,
    /// The path of the field at fault, such as `resources[2].key`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub field: Option<&'a str>,
    /// The file at fault
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub source: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "u32")]
    pub line: Option<u32>,
    /// What to do
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    pub hint: Option<&'a str>,
    /// With `strict_warning`, the warnings that failed the job
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Warning>")]
    pub warnings: Option<&'a [Warning]>,
    #[serde(flatten)]
    pub echo: Option<&'a ModuleEcho>,
}

/// The five parameters that a failure of the `dist_sort` module repeats.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ModuleEcho {
    /// This and the next four are repeated by a 422 from /dist-sort, or are `********`
    value_to_lookup: Box<RawValue>,
    ref_list: Box<RawValue>,
    src_list: Box<RawValue>,
    delimiter: Box<RawValue>,
    sort_modifier: Box<RawValue>,
}

impl ModuleEcho {
    /// A list that is `None`, and whatever there is no room for, is hidden.
    pub fn new(
        value_to_lookup: &str,
        ref_list: Option<impl Serialize>,
        src_list: Option<impl Serialize>,
        delimiter: &str,
        sort_modifier: impl Serialize,
    ) -> Self {
        let mut room = MOST_LIST_BYTES;
        Self {
            value_to_lookup: shown_or_hidden(Some(value_to_lookup), &mut room),
            ref_list: shown_or_hidden(ref_list, &mut room),
            src_list: shown_or_hidden(src_list, &mut room),
            delimiter: shown_or_hidden(Some(delimiter), &mut room),
            sort_modifier: shown_or_hidden(Some(sort_modifier), &mut room),
        }
    }
}

fn shown_or_hidden(value: Option<impl Serialize>, room: &mut usize) -> Box<RawValue> {
    let json = match value {
        Some(value) if take_room_for(&value, room) => to_raw_value(&value),
        _ => to_raw_value("********"),
    };
    json.unwrap_or_default()
}

/// As many of the first warnings as there is room for.
pub fn first_that_fit(mut warnings: Vec<Warning>) -> Vec<Warning> {
    let mut room = MOST_LIST_BYTES;
    let fitting = warnings
        .iter()
        .take_while(|warning| take_room_for(warning, &mut room))
        .count();
    warnings.truncate(fitting);
    warnings
}

pub fn shortened(text: String) -> String {
    if text.len() <= MOST_TEXT_BYTES {
        return text;
    }
    format!("{}...", &text[..text.floor_char_boundary(MOST_TEXT_BYTES)])
}

/// Takes the length of the JSON of `value` from `room`, if it fits. One that does not is not written to its end.
fn take_room_for(value: &impl Serialize, room: &mut usize) -> bool {
    let mut left = RoomLeft(*room);
    let fits = serde_json::to_writer(&mut left, value).is_ok();
    if fits {
        *room = left.0;
    }
    fits
}

struct RoomLeft(usize);

impl io::Write for RoomLeft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.0 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let escaped = escape_controls(bytes).len();
        self.0 = self
            .0
            .checked_sub(escaped)
            .ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
