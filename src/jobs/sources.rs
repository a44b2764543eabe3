//! The `sources` of a request. Their paths are only names: nothing here touches a disk.

use std::borrow::Cow;

use super::wire::{Field, Form, Given, Kind, Mismatch, Request, each_item};
use crate::base::{Code, Error, Result};
use crate::formats::json::Reader;
use crate::formats::sources::{Node, Source, check_path_length};

pub const SOURCES: Field = Field {
    name: "sources",
    kind: Kind::ListOf(&[&SOURCE]),
    help: "Files and directories, read in order like repeated `-i` options",
};

const NAME: Field =
    Field { name: "name", kind: Kind::Name, help: "Labels messages, and for a file picks the parser as in Ansible" };
const CONTENT: Field = Field { name: "content", kind: Kind::Document, help: "A file's text" };
const FILES: Field = Field {
    name: "files",
    kind: Kind::MapOf(&Kind::Document),
    help: "A directory's files by relative path, such as `group_vars/all.yml`",
};
const SOURCE: Form = Form { name: "source", required: &[], optional: &[&NAME, &CONTENT, &FILES] };

pub type Sources<'a> = Vec<Source<Cow<'a, str>>>;

/// Reads a body that has `sources`, and returns them and the other fields.
pub fn read_request<'a>(json: &mut Reader<'a>, form: &'static Form) -> Result<(Sources<'a>, Request<'a>)> {
    let mut sources = Vec::new();
    let mut request = Request::from_streamed_body(json, form, |field, json| {
        each_item(field, json, |json, path| read_source(json, path).map(|source| sources.push(source)))
    })?;
    request.streamed(&SOURCES)?;
    if sources.is_empty() {
        return Err(Error::new(Code::InvalidField, "sources is empty").in_field(SOURCES.name));
    }
    Ok((sources, request))
}

fn read_source<'a>(json: &mut Reader<'a>, path: &str) -> Result<Source<Cow<'a, str>>> {
    let budget = json.budget;
    budget.hold_items::<Source<Cow<str>>>(1)?;
    let mut request = Request::from_object(json, &SOURCE)?;
    request.expect_one_of([&CONTENT, &FILES])?;
    let name = request.name(&NAME)?.map_or_else(|| path.to_owned(), Cow::into_owned);
    check_path_length(&name).map_err(|error| error.in_field(NAME.name))?;
    let mut node = request.get(&CONTENT, document)?.map_or_else(Node::empty_directory, Node::File);
    for (path, content) in request.map(&FILES, budget, document)? {
        node.insert(&path, content, budget).map_err(|error| error.in_field(FILES.name))?;
    }
    request.finish()?;
    Ok(Source { name, node, beside: None })
}

/// Ansible turns a file that it looks up into an object if it holds JSON.
fn document(given: Given<'_>) -> Result<Cow<'_, str>, Mismatch> {
    match given {
        Given::Text(text) => Ok(text),
        Given::Raw(object) if object.starts_with('{') => Ok(object),
        other => Err(other.found()),
    }
}
