//! The `sources` of a request. Their paths are only names: nothing here touches a disk.

use std::borrow::Cow;

use super::wire::{Field, Form, Given, Kind, Mismatch, Request, each_item};
use crate::base::{Code, Error, Result};
use crate::formats::json::Reader;
use crate::formats::text::DAMAGE;
use crate::project::{MemoryTree, Source, check_path_length};

pub const SOURCES: Field = Field {
    name: "sources",
    kind: Kind::ListOf(&[&SOURCE]),
    help: "Files and directories, read in order like repeated `-i` options",
};

const NAME: Field = Field {
    name: "name",
    kind: Kind::Name,
    help: "Labels messages, and for a file picks the parser as in Ansible",
};
const CONTENT: Field = Field {
    name: "content",
    kind: Kind::Document,
    help: "A file's text",
};
const FILES: Field = Field {
    name: "files",
    kind: Kind::MapOf(&Kind::Document),
    help: "A directory's files by relative path, such as `group_vars/all.yml`",
};
const SOURCE: Form = Form {
    name: "source",
    required: &[],
    optional: &[&NAME, &CONTENT, &FILES],
};

pub type Sources<'a> = Vec<Source<'a>>;

/// The bytes of a file that was sent as text. In a mended request, [`DAMAGE`] stands for a byte that was not UTF-8.
fn bytes_of(text: Cow<'_, str>, is_mended: bool) -> Cow<'_, [u8]> {
    const NOT_UTF8: &[u8] = &[0xc0];
    match text {
        _ if is_mended => text
            .split(DAMAGE)
            .map(str::as_bytes)
            .collect::<Vec<_>>()
            .join(NOT_UTF8)
            .into(),
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}

/// Ansible sends each byte of a looked-up file that is not UTF-8 as half a surrogate pair, which no string can hold.
/// This turns those into [`DAMAGE`], so that the file can be judged as it would be on a disk. `None` if there are none.
pub fn mend(body: &[u8]) -> Option<Vec<u8>> {
    let (mut mended, mut at) = (None, 0);
    while let Some(skipped) = body.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += skipped;
        at += match body[at + 1..] {
            [
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                ..,
            ] => r"\ud800\udc00".len(),
            [b'u', b'd' | b'D', b'c' | b'C', _, _, ..] => {
                mended.get_or_insert_with(|| body.to_vec())[at + 2..at + 6]
                    .copy_from_slice(b"fdd0");
                r"\udc80".len()
            }
            _ => 2,
        };
    }
    mended
}

/// Reads a body that has `sources`, and returns them and the other fields.
pub fn read_request<'a>(
    json: &mut Reader<'a>,
    form: &'static Form,
    is_mended: bool,
) -> Result<(Sources<'a>, Request<'a>)> {
    let mut sources = Vec::new();
    let mut request = Request::from_streamed_body(json, form, |field, json| {
        each_item(field, json, |json, path| {
            read_source(json, path, is_mended).map(|source| sources.push(source))
        })
    })?;
    request.streamed(&SOURCES)?;
    if sources.is_empty() {
        return Err(Error::new(Code::InvalidField, "sources is empty").in_field(SOURCES.name));
    }
    Ok((sources, request))
}

fn read_source<'a>(json: &mut Reader<'a>, path: &str, is_mended: bool) -> Result<Source<'a>> {
    let budget = json.budget;
    budget.hold_items::<Source>(1)?;
    let mut request = Request::from_object(json, &SOURCE)?;
    request.expect_one_of([&CONTENT, &FILES])?;
    let name = request
        .name(&NAME)?
        .map_or_else(|| path.to_owned(), Cow::into_owned);
    check_path_length(&name).map_err(|error| error.in_field(NAME.name))?;
    let document = |given| text_of(given).map(|text| bytes_of(text, is_mended));
    let mut files = request
        .get(&CONTENT, document)?
        .map(MemoryTree::file)
        .unwrap_or_default();
    for (path, content) in request.map(&FILES, budget, document)? {
        files
            .insert(&path, content, budget)
            .map_err(|error| error.in_field(FILES.name))?;
    }
    request.finish()?;
    Ok(Source::directory(&name, files))
}

/// Ansible turns a file that it looks up into an object if it holds JSON.
fn text_of(given: Given<'_>) -> Result<Cow<'_, str>, Mismatch> {
    match given {
        Given::Text(text) => Ok(text),
        Given::Raw(object) if object.starts_with('{') => Ok(object),
        other => Err(other.found()),
    }
}
