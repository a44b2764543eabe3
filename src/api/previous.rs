//! `previous`: the `sorted_lists` of an earlier reply, or that whole reply.

use std::borrow::Cow;

use super::wire::lenient::{Document, Lenient, NameList, lenient_field, split_names};
use super::wire::{FieldFault, Found, Raw};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::{MAX_DOCUMENT_DEPTH, Reader, Shape};
use crate::limits::Budget;
use crate::placement::Previous;

const FIELD: &str = "previous";
const WANTED: &str = "an object with each host's list, as sorted_lists is";

/// JSON that is still to be read. It may have come as a string, as from a file that a playbook looked up.
pub struct PreviousField<'a>(pub Cow<'a, str>);

impl<'a> Lenient<'a> for PreviousField<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        Document::read_text(raw)
            .map(Self)
            .map_err(|found| FieldFault::wrong_type(WANTED, found, None))
    }
}

// The reply's own schemas, so that a generated client can send it back. They go by name, since their module uses this one.
lenient_field!(PreviousField<'a>, deserialize_any, "Previous", |_| {
    "description": "The lists in use: `sorted_lists` of an earlier reply or that whole reply, as an object or as its JSON text",
    "anyOf": [
        {"$ref": "#/components/schemas/DistSortBatchResponse"},
        {"$ref": "#/components/schemas/SortedLists"},
        {"type": "string"},
    ],
});

impl PreviousField<'_> {
    /// `delimiter` splits those lists that are strings.
    pub fn lists(&self, delimiter: &str, budget: &Budget) -> Result<Previous> {
        let json = self.0.trim_start_matches('\u{feff}');
        read_lists(json, delimiter, budget).map_err(|error| {
            error
                .recode(Code::InvalidJson, Code::InvalidField)
                .in_field(FIELD)
        })
    }
}

fn read_lists(text: &str, delimiter: &str, budget: &Budget) -> Result<Previous> {
    // Were an emptied file taken for no lists, the fleet would be placed anew with nobody named for a restart.
    if !text.trim_start().starts_with('{') {
        let error = FieldFault::wrong_value(WANTED, Found::Text, None).in_field(FIELD);
        return Err(error.with_hint("where no lists are in use yet, give {}"));
    }
    let mut json = Reader::new(lists_within(text, budget)?, budget);
    let mut previous = Previous::default();
    let mut servers = Vec::new();
    let mut position = 0;
    json.object(|json, host| {
        let fault = |found| FieldFault::wrong_type(WANTED, found, Some(position)).in_field(FIELD);
        match json.shape()? {
            Shape::Null => json.skip()?,
            Shape::List => {
                servers.clear();
                json.list(|json| {
                    let server = Raw::read_item(json, MAX_DOCUMENT_DEPTH)?.into_name();
                    budget.push(&mut servers, server.map_err(|_| fault_inside(position))?)
                })?;
                previous.add(&host, servers.iter().map(AsRef::as_ref), budget)?;
            }
            _ => {
                let list = Raw::read_item(json, MAX_DOCUMENT_DEPTH)?
                    .into_name()
                    .map_err(fault)?;
                NameList::Text(Cow::Borrowed(&list)).check_not_spelt(FIELD)?;
                previous.add(&host, split_names(&list, delimiter), budget)?;
            }
        }
        position += 1;
        Ok(())
    })?;
    json.end()?;
    Ok(previous)
}

fn fault_inside(position: usize) -> Error {
    Error::new(
        Code::InvalidField,
        format!("{FIELD} must be {WANTED}; item {position} has a server that is no string"),
    )
}

/// The `sorted_lists` of a whole reply, or else `text` itself. No host's list is an object, so the two cannot be confused.
fn lists_within<'a>(text: &'a str, budget: &'a Budget) -> Result<&'a str> {
    const KEY: &str = "sorted_lists";
    let mut lists = text;
    if memchr::memmem::find(text.as_bytes(), KEY.as_bytes()).is_some() {
        let mut json = Reader::new(text, budget);
        json.object(|json, key| {
            if key != KEY || json.shape()? != Shape::Object {
                return json.skip();
            }
            lists = json.raw()?;
            Ok(())
        })?;
        json.end()?;
    }
    Ok(lists)
}
