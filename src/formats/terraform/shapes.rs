//! Reads the parts of a document, each of which may be null, and says which has the wrong shape.

use std::borrow::Cow;

use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::{Reader, Shape};
use crate::inventory::Resource;

/// Takes each Ansible resource of a document, in the order of a version 4 state.
pub type Sink<'s> = dyn FnMut(Resource<'_>) -> Result<()> + 's;

pub const SEND_INSTEAD: &str =
    "send the output of `terraform state pull` or `terraform show -json`";

/// Whether the next value, which must have the shape `wanted` or be null, is there. Null is stepped over.
fn is_present(json: &mut Reader, wanted: Shape, what: &str) -> Result<bool> {
    match json.shape()? {
        Shape::Null => json.skip().map(|()| false),
        found if found == wanted => Ok(true),
        found => {
            let line = json.line();
            json.skip()?;
            Err(invalid(format!(
                "{what} must be {}, not {}",
                wanted.name(),
                found.name()
            ))
            .at_line(line))
        }
    }
}

pub fn object<'a>(
    json: &mut Reader<'a>,
    what: &str,
    each: impl FnMut(&mut Reader<'a>, Cow<'a, str>) -> Result<()>,
) -> Result<()> {
    if is_present(json, Shape::Object, what)? {
        json.object(each)
    } else {
        Ok(())
    }
}

pub fn list<'a>(
    json: &mut Reader<'a>,
    what: &str,
    each: impl FnMut(&mut Reader<'a>) -> Result<()>,
) -> Result<()> {
    if is_present(json, Shape::List, what)? {
        json.list(each)
    } else {
        Ok(())
    }
}

pub fn text<'a>(json: &mut Reader<'a>, what: &str) -> Result<Option<Cow<'a, str>>> {
    is_present(json, Shape::Text, what)?
        .then(|| json.string())
        .transpose()
}

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidState, cause)
}

/// A deposed object is one that a replacement has left behind. It has a key, and the current one has none.
pub fn read_deposed(json: &mut Reader) -> Result<bool> {
    Ok(text(json, "`deposed`")?.is_some_and(|key| !key.is_empty()))
}
