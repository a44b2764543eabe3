//! Terraform and OpenTofu documents: raw state, `show -json` and plans.

mod attributes;
mod marks;
mod show;
mod state;

use std::borrow::Cow;

use self::show::Listing;
use super::json::{Reader, Shape};
use super::text::Text;
use crate::base::{Budget, Code, Error, Result};
use crate::inventory::{Draft, Resource};

/// Takes each Ansible resource of a document, in the order of a version 4 state.
type Sink<'s> = dyn FnMut(Resource<'_>) -> Result<()> + 's;

const SEND_INSTEAD: &str = "send the output of `terraform state pull` or `terraform show -json`";

/// Whether `text` is a Terraform document of some kind.
pub fn looks_like_state(text: &str, budget: &Budget) -> bool {
    let (mut has_version, mut has_content) = (false, false);
    _ = Reader::new(text, budget).object(|json, key| {
        match (key.as_ref(), json.shape()?) {
            ("version", Shape::Number) => has_version = true,
            ("resources" | "modules", Shape::List) | ("backend", _) => has_content = true,
            ("terraform_version" | "format_version" | "encrypted_data" | "lineage", Shape::Text) => {
                (has_version, has_content) = (true, true)
            }
            _ => {}
        }
        // Any error stops the scan.
        if has_version && has_content { Err(invalid("")) } else { json.skip() }
    });
    has_version && has_content
}

/// Adds the resources of a document given as text. `file` names it in messages.
pub fn read_text(text: &Text, file: &str, draft: &mut Draft) -> Result<()> {
    let budget = draft.budget;
    let mut attempt = || {
        if text.as_str().starts_with("PK\x03\x04") {
            return Err(invalid("this is a binary plan").with_hint("send the output of `terraform show -json PLAN`"));
        }
        let text = text.whole(Code::InvalidState)?;
        if text.trim().is_empty() {
            let hint = "Terraform prints nothing when there is no state: check the directory and the workspace";
            return Err(invalid("the state is empty").with_hint(format!("{hint}, then {SEND_INSTEAD}")));
        }
        let mut json = Reader::new(text, budget);
        read(&mut json, file, draft).and_then(|()| json.end())
    };
    attempt().map_err(|error| {
        let hint = (error.code() == Code::InvalidJson).then(|| SEND_INSTEAD.to_owned());
        error.recode(Code::InvalidJson, Code::InvalidState).or_hint(hint).in_source(file)
    })
}

/// Adds the resources of the document at `json`.
pub fn read(json: &mut Reader, file: &str, draft: &mut Draft) -> Result<()> {
    let label = file.into();
    read_document(json, &mut |resource| draft.add_resource(resource, &label))
        .map_err(|error| if error.code() == Code::InvalidJson { error } else { error.in_source(file) })
}

fn read_document(json: &mut Reader, sink: &mut Sink) -> Result<()> {
    let (mut listing, mut is_state) = (Listing::default(), false);
    object(json, "a state", |json, key| {
        is_state |= matches!(key.as_ref(), "resources" | "modules" | "format_version" | "planned_values");
        match key.as_ref() {
            "resources" => state::read_resources(json, sink),
            "modules" => state::read_modules(json, sink),
            "values" | "planned_values" => listing.read_values(json),
            "resource_changes" => listing.read_changes(json),
            "version" if json.shape()? == Shape::Number => match json.raw()? {
                "1" | "2" | "3" | "4" => Ok(()),
                _ => Err(invalid("this state's version is not one that hostorder knows; it reads versions 3 and 4")),
            },
            "encrypted_data" => {
                Err(invalid("this state is encrypted")
                    .with_hint("send the output of `tofu state pull`, run with the key"))
            }
            "backend" => Err(invalid("this file holds backend settings, not state").with_hint(SEND_INSTEAD)),
            _ => json.skip(),
        }
    })?;
    if !is_state {
        return Err(invalid("this is not Terraform state: it has no resources, modules or format_version")
            .with_hint(SEND_INSTEAD));
    }
    listing.drain(sink)
}

/// Whether the next value, which must have the shape `wanted` or be null, is there. Null is stepped over.
fn is_present(json: &mut Reader, wanted: Shape, what: &str) -> Result<bool> {
    match json.shape()? {
        Shape::Null => json.skip().map(|()| false),
        found if found == wanted => Ok(true),
        found => {
            let line = json.line();
            json.skip()?;
            Err(invalid(format!("{what} must be {}, not {}", wanted.name(), found.name())).at_line(line))
        }
    }
}

fn object<'a>(
    json: &mut Reader<'a>,
    what: &str,
    each: impl FnMut(&mut Reader<'a>, Cow<'a, str>) -> Result<()>,
) -> Result<()> {
    if is_present(json, Shape::Object, what)? { json.object(each) } else { Ok(()) }
}

fn list<'a>(json: &mut Reader<'a>, what: &str, each: impl FnMut(&mut Reader<'a>) -> Result<()>) -> Result<()> {
    if is_present(json, Shape::List, what)? { json.list(each) } else { Ok(()) }
}

fn text<'a>(json: &mut Reader<'a>, what: &str) -> Result<Option<Cow<'a, str>>> {
    is_present(json, Shape::Text, what)?.then(|| json.string()).transpose()
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidState, cause)
}
