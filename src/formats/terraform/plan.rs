//! What a plan leaves behind once it is applied.
//!
//! `planned_values` lists only the resources that the plan looked at: one under `-target`, and none under
//! `-refresh-only`. Its `complete` flag does not tell, since OpenTofu has none and a refresh-only plan claims it.
//! So every plan is completed from its prior state.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::contents::Contents;
use super::header::Header;
use super::marks::Marks;
use super::shapes::{Sink, list, object, read_deposed, text};
use super::show::Listing;
use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::{Reader, read_value};
use crate::inventory::{ResourceType, ResourceVariable};
use crate::value::Value;
use crate::vars::Knowledge;

/// A shown state is read as a plan with nothing but `planned`.
#[derive(Default)]
pub struct Plan<'a> {
    pub planned: Listing<'a>,
    prior: Listing<'a>,
    /// By address.
    changes: HashMap<Cow<'a, str>, Change>,
    /// Whether any resource at all has a change, of an Ansible type or not.
    has_changes: bool,
}

#[derive(Default)]
struct Change {
    /// Whether the resource is destroyed or forgotten, and not replaced.
    is_removal: bool,
    unknown: Marks,
    sensitive: Marks,
    was_sensitive: Marks,
}

impl<'a> Plan<'a> {
    pub fn read_prior_state(&mut self, json: &mut Reader<'a>) -> Result<()> {
        object(json, "`prior_state`", |json, key| match key.as_ref() {
            "values" => Listing::read(json).map(|listing| self.prior = listing),
            _ => json.skip(),
        })
    }

    pub fn read_changes(&mut self, json: &mut Reader<'a>) -> Result<()> {
        list(json, "`resource_changes`", |json| {
            self.has_changes = true;
            if let Some((address, change)) = read_change(json)? {
                json.budget.keep(2 * size_of::<(Cow<str>, Change)>())?;
                self.changes.insert(address, change);
            }
            Ok(())
        })
    }

    /// Hands over the Ansible resources of the prior state, and says what else there was.
    pub fn drain_prior(mut self, sink: &mut Sink) -> Result<Contents> {
        self.prior.sort();
        for instance in self.prior.instances {
            let change = self.changes.remove(&instance.address).unwrap_or_default();
            let mut resource = instance.into_resource()?;
            change.was_sensitive.mark_sensitive(&mut resource);
            sink(resource)?;
        }
        Ok(self.prior.contents)
    }

    /// The same for the state after the apply. A host with no name yet goes to `unnamed`, or else is an error.
    pub fn drain(
        self,
        sink: &mut Sink,
        mut unnamed: Option<&mut Vec<SmolStr>>,
    ) -> Result<Contents> {
        let Self {
            mut planned,
            mut prior,
            mut changes,
            has_changes,
        } = self;
        // A plan with changes lists the other resources that it keeps. One without only refreshes them.
        if !has_changes {
            planned.contents.absorb(prior.contents);
        }
        if !prior.instances.is_empty() {
            // The prior state already has each moved resource under its new address.
            let looked_at: HashSet<_> = planned
                .instances
                .iter()
                .map(|instance| &instance.address)
                .collect();
            prior
                .instances
                .retain(|instance| !looked_at.contains(&instance.address));
            planned.instances.append(&mut prior.instances);
        }
        planned.sort();
        let has_unnamed_host = planned
            .instances
            .iter()
            .any(|instance| instance.kind_if_nameless() == Some(ResourceType::Host));

        for instance in planned.instances {
            let change = changes.remove(&instance.address).unwrap_or_default();
            if change.is_removal {
                continue;
            }
            if let (Some(unnamed), Some(kind), Some(_)) = (
                &mut unnamed,
                instance.kind_if_nameless(),
                &change.unknown.placement,
            ) && kind.is_about_host()
            {
                // The variable of a host that is listed already needs no mention of its own.
                if kind == ResourceType::Host || !has_unnamed_host {
                    unnamed.push(instance.address.as_ref().into());
                }
                continue;
            }
            if let Some(attribute) = change.unknown.placement {
                return Err(not_known(format!(
                    "`{attribute}` of {} is not known until apply",
                    instance.address
                )));
            }
            let mut resource = instance.into_resource()?;
            mark_unknown(&mut resource.variables, change.unknown);
            change.sensitive.mark_sensitive(&mut resource);
            sink(resource)?;
        }
        Ok(planned.contents)
    }
}

/// Terraform defers a resource when it cannot yet tell which instances it has.
pub fn refuse_deferred_changes(json: &mut Reader) -> Result<()> {
    list(json, "`deferred_changes`", |json| {
        object(json, "a deferred change", |json, key| {
            if key != "resource_change" {
                return json.skip();
            }
            match read_change(json)? {
                Some((address, _)) => Err(not_known(format!(
                    "{address} is deferred, so it is not known until apply"
                ))),
                None => Ok(()),
            }
        })
    })
}

/// Reads one change, and returns it with its address if it is about a current instance of an Ansible type.
fn read_change<'a>(json: &mut Reader<'a>) -> Result<Option<(Cow<'a, str>, Change)>> {
    let mut address = None;
    let mut is_deposed = false;
    let mut change = Change::default();
    Header::read(json, |_, _, json, key| match key {
        "address" => text(json, "a resource's address").map(|text| address = text),
        "deposed" => read_deposed(json).map(|flag| is_deposed = flag),
        "change" => object(json, "`change`", |json, key| match key.as_ref() {
            "actions" => read_is_removal(json).map(|flag| change.is_removal = flag),
            "after_unknown" => read_value(json).map(|mirror| change.unknown.add_mirror(&mirror)),
            "after_sensitive" => {
                read_value(json).map(|mirror| change.sensitive.add_mirror(&mirror))
            }
            "before_sensitive" => {
                read_value(json).map(|mirror| change.was_sensitive.add_mirror(&mirror))
            }
            _ => json.skip(),
        }),
        _ => json.skip(),
    })?;
    Ok(address
        .filter(|_| !is_deposed)
        .map(|address| (address, change)))
}

fn read_is_removal(json: &mut Reader) -> Result<bool> {
    let mut removes = false;
    let mut creates = false;
    list(json, "`actions`", |json| {
        match text(json, "an action")?.as_deref() {
            Some("delete" | "forget") => removes = true,
            Some("create") => creates = true,
            _ => {}
        }
        Ok(())
    })?;
    Ok(removes && !creates)
}

fn not_known(cause: String) -> Error {
    Error::new(Code::UnknownUntilApply, cause).with_hint("apply first, and send the state")
}

/// A plan leaves unknown values out, so they are put back as definitions that take part in the merge.
fn mark_unknown(variables: &mut Vec<ResourceVariable>, mut unknown: Marks) {
    let placeholder = |key, knowledge| ResourceVariable {
        knowledge,
        ..ResourceVariable::new(key, Value::Null)
    };
    for variable in variables.iter_mut() {
        if unknown.keys.remove(&variable.key) || unknown.value {
            *variable = placeholder(variable.key.clone(), Knowledge::UnknownValue);
        }
    }
    for key in unknown.keys {
        variables.push(placeholder(key, Knowledge::UnknownValue));
    }
    if unknown.map {
        variables.push(placeholder(SmolStr::default(), Knowledge::UnknownMap));
    }
}
