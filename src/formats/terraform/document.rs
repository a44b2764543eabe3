//! Tells the kinds of document apart, and reads the top of each.

use smol_str::SmolStr;

use super::contents::Contents;
use super::plan::{self, Plan};
use super::shapes::{SEND_INSTEAD, Sink, invalid, object};
use super::show::Listing;
use super::state;
use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::{Reader, Shape};
use crate::formats::text::Text;
use crate::inventory::{InventoryBuilder, PlanSide};
use crate::limits::Budget;

/// A saved plan is a zip archive.
const BINARY_PLAN: &str = "PK\x03\x04";

/// Whether `text` is a Terraform document of some kind.
pub fn looks_like_state(text: &str, budget: &Budget) -> bool {
    if text.starts_with(BINARY_PLAN) {
        return true;
    }
    let mut has_version = false;
    let mut has_content = false;
    // An error only ends the scan, whether it is the text's own or made here once the answer is clear.
    _ = Reader::new(text, budget).object(|json, key| {
        match (key.as_ref(), json.shape()?) {
            ("version", Shape::Number) => has_version = true,
            ("resources" | "modules", Shape::List) | ("backend", _) => has_content = true,
            (
                "terraform_version" | "format_version" | "encrypted_data" | "lineage",
                Shape::Text,
            ) => {
                has_version = true;
                has_content = true;
            }
            _ => {}
        }
        if has_version && has_content {
            Err(invalid("this is a state"))
        } else {
            json.skip()
        }
    });
    has_version && has_content
}

/// Adds the resources of a document given as text. `file` names it in messages.
pub fn read_text(text: &Text, file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    read_whole_text(text, file, inventory).map_err(|error| as_state_error(error).in_file(file))
}

fn read_whole_text(text: &Text, file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    if text.as_str().starts_with(BINARY_PLAN) {
        return Err(invalid("this is a binary plan")
            .with_hint("send the output of `terraform show -json PLAN`"));
    }
    let text = text.whole(Code::InvalidState)?;
    if text.trim().is_empty() {
        let hint = "Terraform prints nothing when there is no state: check the directory and the workspace";
        return Err(invalid("the state is empty").with_hint(format!("{hint}, then {SEND_INSTEAD}")));
    }
    let mut json = Reader::new(text, inventory.budget);
    read(&mut json, file, inventory)?;
    json.end()
}

/// In a file or a string, broken JSON is a broken state and not a broken request.
fn as_state_error(error: Error) -> Error {
    if error.code() != Code::InvalidJson {
        return error;
    }
    error
        .recode(Code::InvalidJson, Code::InvalidState)
        .with_hint(SEND_INSTEAD)
}

/// Whether `state pull` printed this because there is no state: nothing at all, or a remote backend's stand-in.
pub fn is_absent(pulled: &Text, budget: &Budget) -> bool {
    // The stand-in is a few lines, so a real state is not read twice.
    const LONGEST_STAND_IN: usize = 1024;
    let text = pulled.as_str().trim();
    if text.is_empty() {
        return true;
    }
    text.len() <= LONGEST_STAND_IN
        && read_document(
            &mut Reader::new(text, budget),
            PlanSide::Outcome,
            &mut |_| Ok(()),
        )
        .is_ok_and(|summary| summary.is_stand_in())
}

/// Adds the resources of the document at `json`.
pub fn read(json: &mut Reader, file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    let label = file.into();
    let summary = read_document(json, inventory.plan_side, &mut |resource| {
        inventory.add_resource(resource, Some(&label))
    })
    .map_err(|error| {
        if error.code() == Code::InvalidJson {
            error
        } else {
            error.in_file(file)
        }
    })?;
    if summary.is_stand_in() {
        let error =
            invalid("there is no state: this is what a remote backend answers in place of one");
        return Err(error
            .in_file(file)
            .with_hint("check the backend's settings and the workspace"));
    }
    let has_resources = summary.has_ansible_resources || !summary.unnamed_hosts.is_empty();
    inventory.unnamed_hosts.extend(summary.unnamed_hosts);
    if !has_resources {
        summary
            .contents
            .explain_lack_of_hosts(file, &mut inventory.warnings);
    }
    Ok(())
}

/// What there is to say about a document once its resources have been handed over.
#[derive(Default)]
struct Summary {
    has_ansible_resources: bool,
    contents: Contents,
    unnamed_hosts: Vec<SmolStr>,
    has_serial_zero: bool,
    has_empty_lineage: bool,
}

impl Summary {
    /// Terraform gives a state its lineage when it first saves it.
    fn is_stand_in(&self) -> bool {
        self.has_serial_zero
            && self.has_empty_lineage
            && !self.has_ansible_resources
            && self.contents.is_empty()
    }
}

fn read_document(json: &mut Reader, side: PlanSide, sink: &mut Sink) -> Result<Summary> {
    let mut summary = Summary::default();
    let mut plan = Plan::default();
    let (mut is_state, mut is_plan) = (false, false);
    let sink: &mut Sink = &mut |resource| {
        summary.has_ansible_resources = true;
        sink(resource)
    };
    object(json, "a state", |json, key| {
        is_state |= matches!(
            key.as_ref(),
            "resources" | "modules" | "format_version" | "planned_values"
        );
        is_plan |= key == "planned_values";
        match key.as_ref() {
            "resources" => state::read_resources(json, &mut summary.contents, sink),
            "modules" => state::read_modules(json, &mut summary.contents, sink),
            "values" | "planned_values" => {
                Listing::read(json).map(|listing| plan.planned = listing)
            }
            "prior_state" => plan.read_prior_state(json),
            "resource_changes" => plan.read_changes(json),
            "deferred_changes" => plan::refuse_deferred_changes(json),
            "serial" => json
                .raw()
                .map(|serial| summary.has_serial_zero = serial == "0"),
            "lineage" => json
                .raw()
                .map(|lineage| summary.has_empty_lineage = lineage == "\"\""),
            "version" if json.shape()? == Shape::Number => check_state_version(json.raw()?),
            "format_version" => check_format_version(json.raw()?),
            "errored" => check_not_errored(json.raw()?),
            "encrypted_data" => Err(invalid("this state is encrypted")
                .with_hint("send the output of `tofu state pull`, run with the key")),
            "backend" => {
                Err(invalid("this file holds backend settings, not state").with_hint(SEND_INSTEAD))
            }
            _ => json.skip(),
        }
    })?;
    if !is_state {
        return Err(invalid(
            "this is not Terraform state: it has no resources, modules or format_version",
        )
        .with_hint(SEND_INSTEAD));
    }
    let shown = match side {
        PlanSide::Outcome => plan.drain(sink, None)?,
        _ if !is_plan => {
            return Err(invalid("this is a state, and no plan")
                .with_hint("send the output of `terraform show -json PLAN`"));
        }
        PlanSide::Before => plan.drain_prior(sink)?,
        PlanSide::After => plan.drain(sink, Some(&mut summary.unnamed_hosts))?,
    };
    summary.contents.absorb(shown);
    Ok(summary)
}

fn check_state_version(version: &str) -> Result<()> {
    match version {
        "1" | "2" | "3" | "4" => Ok(()),
        _ => Err(invalid(
            "this state's version is not one that hostorder knows; it reads versions 3 and 4",
        )),
    }
}

/// Terraform raises the major version for a change that an older reader would get wrong.
fn check_format_version(json: &str) -> Result<()> {
    match json.trim_matches('"').split('.').next() {
        Some("0" | "1") => Ok(()),
        _ => Err(invalid(
            "this format_version is not one that hostorder knows; it reads 0.x and 1.x",
        )
        .with_hint("send the output of `terraform state pull`, or upgrade hostorder")),
    }
}

fn check_not_errored(errored: &str) -> Result<()> {
    if errored == "true" {
        let error = invalid(
            "this plan failed, so it holds only the resources that were planned before the failure",
        );
        return Err(error.with_hint("fix what `terraform plan` reported, and plan again"));
    }
    Ok(())
}
