//! The output of `show -json`, for a state or a plan.
//!
//! It lists resources in another order than a state does. They are sorted back, so that ties fall the same way.

use std::borrow::Cow;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::attributes::Attributes;
use super::marks::Marks;
use super::state::Header;
use super::{Sink, list, object, text};
use crate::base::{Code, Error, Result, Value};
use crate::formats::json::{Reader, Shape};
use crate::inventory::{ResourceType, Variable};
use crate::merge::Knowledge;

#[derive(Default)]
pub struct Listing<'a> {
    instances: Vec<Instance<'a>>,
    /// From a plan, by address.
    changes: HashMap<Cow<'a, str>, Change>,
}

struct Instance<'a> {
    module: SmolStr,
    kind: ResourceType,
    name: Option<Cow<'a, str>>,
    body: Body<'a>,
}

#[derive(Default)]
struct Body<'a> {
    address: Option<Cow<'a, str>>,
    /// A `count` index, or a `for_each` key.
    index: (u64, Cow<'a, str>),
    deposed: bool,
    attributes: Attributes<'a>,
    sensitive: Marks,
    change: Change,
}

#[derive(Default)]
struct Change {
    unknown: Marks,
    sensitive: Marks,
}

impl<'a> Listing<'a> {
    pub fn read_values(&mut self, json: &mut Reader<'a>) -> Result<()> {
        object(json, "`values`", |json, key| if key == "root_module" { self.read_module(json, 0) } else { json.skip() })
    }

    fn read_module(&mut self, json: &mut Reader<'a>, depth: usize) -> Result<()> {
        json.budget.check_depth(depth, "modules")?;
        let (mut address, mut own) = (None, 0..0);
        object(json, "a module", |json, key| match key.as_ref() {
            "address" => text(json, "a module's address").map(|text| address = text),
            "child_modules" => list(json, "`child_modules`", |json| self.read_module(json, depth + 1)),
            "resources" => {
                own.start = self.instances.len();
                list(json, "`resources`", |json| {
                    let instance = read_instance(json)?;
                    self.instances.extend(instance);
                    own.end = self.instances.len();
                    Ok(())
                })
            }
            _ => json.skip(),
        })?;
        // A module's address may come after its resources.
        let address = SmolStr::new(address.unwrap_or_default());
        json.budget.work(own.len().saturating_mul(address.len()) / 4, "sorting the resources")?;
        self.instances.get_mut(own).into_iter().flatten().for_each(|instance| instance.module = address.clone());
        Ok(())
    }

    pub fn read_changes(&mut self, json: &mut Reader<'a>) -> Result<()> {
        list(json, "`resource_changes`", |json| {
            if let Some(Instance { body: Body { address: Some(address), change, .. }, .. }) = read_instance(json)? {
                self.changes.insert(address, change);
            }
            Ok(())
        })
    }

    pub fn drain(mut self, sink: &mut Sink) -> Result<()> {
        fn key<'k>(instance: &'k Instance) -> impl Ord + use<'k> {
            (
                instance.module.as_str(),
                instance.kind,
                instance.name.as_deref(),
                instance.body.index.0,
                &*instance.body.index.1,
            )
        }
        self.instances.sort_by(|a, b| key(a).cmp(&key(b)));
        for Instance { kind, body, .. } in self.instances {
            let address = body.address.unwrap_or(kind.name().into());
            let Change { unknown, sensitive } = self.changes.remove(&address).unwrap_or_default();
            if let Some(attribute) = unknown.placement {
                let error =
                    Error::new(Code::UnknownUntilApply, format!("`{attribute}` of {address} is not known until apply"));
                return Err(error.with_hint("apply first, and send the state"));
            }
            let mut resource = body.attributes.into_resource(kind, address.as_ref().into())?;
            mark_unknown(&mut resource.variables, unknown);
            body.sensitive.mark_sensitive(&mut resource.variables);
            sensitive.mark_sensitive(&mut resource.variables);
            sink(resource)?;
        }
        Ok(())
    }
}

/// Reads one item of `resources` or of `resource_changes`, if it is a current instance of an Ansible type.
fn read_instance<'a>(json: &mut Reader<'a>) -> Result<Option<Instance<'a>>> {
    let mut body = Body::default();
    let header = Header::read(json, |_, _, json, key| match key {
        "address" => text(json, "a resource's address").map(|address| body.address = address),
        "index" if json.shape()? == Shape::Text => json.string().map(|key| body.index.1 = key),
        "index" => json.raw().map(|index| body.index.0 = index.parse().unwrap_or(0)),
        "deposed" | "deposed_key" => {
            text(json, "`deposed`").map(|key| body.deposed = key.is_some_and(|key| !key.is_empty()))
        }
        "values" => body.attributes.read(json),
        "sensitive_values" => json.value().map(|mirror| body.sensitive.add_mirror(&mirror)),
        "change" => object(json, "`change`", |json, key| match key.as_ref() {
            "after_unknown" => json.value().map(|mirror| body.change.unknown.add_mirror(&mirror)),
            "after_sensitive" => json.value().map(|mirror| body.change.sensitive.add_mirror(&mirror)),
            _ => json.skip(),
        }),
        _ => json.skip(),
    })?;
    let Some(kind) = header.kind().filter(|_| !body.deposed) else { return Ok(None) };
    json.budget.hold_items::<Instance>(1)?;
    Ok(Some(Instance { module: SmolStr::default(), kind, name: header.name, body }))
}

/// A plan leaves unknown values out, so they are put back as definitions that take part in the merge.
fn mark_unknown(variables: &mut Vec<Variable>, mut unknown: Marks) {
    for variable in variables.iter_mut() {
        if unknown.keys.remove(&variable.key) || unknown.value {
            *variable =
                Variable { knowledge: Knowledge::UnknownValue, ..Variable::new(variable.key.clone(), Value::Null) };
        }
    }
    let absent = unknown.keys.into_iter().map(|key| (key, Knowledge::UnknownValue));
    let whole_map = unknown.map.then_some((SmolStr::default(), Knowledge::UnknownKeys));
    variables.extend(
        absent.chain(whole_map).map(|(key, knowledge)| Variable { knowledge, ..Variable::new(key, Value::Null) }),
    );
}
