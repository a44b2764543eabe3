//! The output of `show -json`, for a state or a plan.
//!
//! It lists resources in another order than a state does. They are sorted back, so that ties fall the same way.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::attributes::Attributes;
use super::contents::Contents;
use super::header::Header;
use super::marks::Marks;
use super::shapes::{list, object, read_deposed, text};
use crate::diagnostics::Result;
use crate::formats::json::{Reader, Shape, read_value};
use crate::inventory::{Resource, ResourceType};
use crate::limits::check_depth;

/// The resources of one `values` tree.
#[derive(Default)]
pub struct Listing<'a> {
    /// The current instances of the Ansible types.
    pub instances: Vec<Instance<'a>>,
    pub contents: Contents,
}

pub struct Instance<'a> {
    pub address: Cow<'a, str>,
    module: SmolStr,
    kind: ResourceType,
    name: Option<Cow<'a, str>>,
    index: InstanceKey<'a>,
    attributes: Attributes<'a>,
    sensitive: Marks,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum InstanceKey<'a> {
    Count(u64),
    ForEach(Cow<'a, str>),
}

impl<'a> Instance<'a> {
    pub fn into_resource(self) -> Result<Resource<'a>> {
        let mut resource = self
            .attributes
            .into_resource(self.kind, self.address.as_ref().into())?;
        self.sensitive.mark_sensitive(&mut resource);
        Ok(resource)
    }

    /// Its type, if it does not say which host or group it is about.
    pub fn kind_if_nameless(&self) -> Option<ResourceType> {
        (!self.attributes.has_target()).then_some(self.kind)
    }

    fn place_in_state(&self) -> impl Ord + use<'_> {
        (
            self.module.as_str(),
            self.kind,
            self.name.as_deref(),
            &self.index,
        )
    }
}

impl<'a> Listing<'a> {
    pub fn read(json: &mut Reader<'a>) -> Result<Self> {
        let mut listing = Self::default();
        object(json, "`values`", |json, key| match key.as_ref() {
            "root_module" => listing.read_module(json, 0),
            _ => json.skip(),
        })?;
        Ok(listing)
    }

    pub fn sort(&mut self) {
        self.instances
            .sort_by(|a, b| a.place_in_state().cmp(&b.place_in_state()));
    }

    fn read_module(&mut self, json: &mut Reader<'a>, depth: usize) -> Result<()> {
        check_depth(depth, "modules")?;
        let mut address = None;
        let mut own = 0..0;
        object(json, "a module", |json, key| match key.as_ref() {
            "address" => text(json, "a module's address").map(|text| address = text),
            "child_modules" => list(json, "`child_modules`", |json| {
                self.read_module(json, depth + 1)
            }),
            "resources" => {
                own.start = self.instances.len();
                list(json, "`resources`", |json| self.read_instance(json))?;
                own.end = self.instances.len();
                Ok(())
            }
            _ => json.skip(),
        })?;
        // A module's address may come after its resources.
        let address = SmolStr::new(address.unwrap_or_default());
        json.budget.work(
            own.len().saturating_mul(address.len()) / 4,
            "sorting the resources",
        )?;
        for instance in &mut self.instances[own] {
            instance.module = address.clone();
        }
        Ok(())
    }

    fn read_instance(&mut self, json: &mut Reader<'a>) -> Result<()> {
        let mut address = None;
        let mut index = InstanceKey::Count(0);
        let mut is_deposed = false;
        let mut attributes = Attributes::default();
        let mut sensitive = Marks::default();
        let header = Header::read(json, |_, _, json, key| {
            match key {
                "address" => address = text(json, "a resource's address")?,
                "index" if json.shape()? == Shape::Text => {
                    index = InstanceKey::ForEach(json.string()?)
                }
                "index" => index = InstanceKey::Count(json.raw()?.parse().unwrap_or(0)),
                "deposed" | "deposed_key" => is_deposed = read_deposed(json)?,
                "values" => attributes.read(json)?,
                "sensitive_values" => sensitive.add_mirror(&read_value(json)?),
                _ => json.skip()?,
            }
            Ok(())
        })?;
        self.contents.note(&header);
        if let Some(kind) = header.kind()
            && !is_deposed
        {
            json.budget.keep(attributes.heap_bytes())?;
            let instance = Instance {
                address: address.unwrap_or(kind.name().into()),
                module: SmolStr::default(),
                kind,
                name: header.name,
                index,
                attributes,
                sensitive,
            };
            json.budget.push(&mut self.instances, instance)?;
        }
        Ok(())
    }
}
