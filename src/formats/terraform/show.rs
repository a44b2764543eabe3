//! The output of `show -json`, for a state or a plan.
//!
//! It lists resources in another order than a state does. They are sorted back, so that ties fall the same way.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::attributes::Attributes;
use super::contents::Contents;
use super::marks::Marks;
use super::state::Header;
use super::{list, object, text};
use crate::base::Result;
use crate::formats::json::{Reader, Shape};
use crate::inventory::{Resource, ResourceType};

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
    /// A `count` index, or a `for_each` key.
    index: (u64, Cow<'a, str>),
    attributes: Attributes<'a>,
    sensitive: Marks,
}

impl<'a> Instance<'a> {
    pub fn into_resource(self) -> Result<Resource<'a>> {
        let mut resource = self
            .attributes
            .into_resource(self.kind, self.address.as_ref().into())?;
        self.sensitive.mark_sensitive(&mut resource);
        Ok(resource)
    }

    fn place_in_state(&self) -> impl Ord + use<'_> {
        (
            self.module.as_str(),
            self.kind,
            self.name.as_deref(),
            self.index.0,
            &*self.index.1,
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
        json.budget.check_depth(depth, "modules")?;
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
        let mut index = (0, Cow::Borrowed(""));
        let mut is_deposed = false;
        let mut attributes = Attributes::default();
        let mut sensitive = Marks::default();
        let header = Header::read(json, |_, _, json, key| match key {
            "address" => text(json, "a resource's address").map(|text| address = text),
            "index" if json.shape()? == Shape::Text => json.string().map(|key| index.1 = key),
            "index" => json
                .raw()
                .map(|number| index.0 = number.parse().unwrap_or(0)),
            "deposed" | "deposed_key" => read_deposed(json).map(|flag| is_deposed = flag),
            "values" => attributes.read(json),
            "sensitive_values" => json.value().map(|mirror| sensitive.add_mirror(&mirror)),
            _ => json.skip(),
        })?;
        self.contents.note(&header);
        if let Some(kind) = header.kind()
            && !is_deposed
        {
            json.budget.hold_items::<Instance>(1)?;
            self.instances.push(Instance {
                address: address.unwrap_or(kind.name().into()),
                module: SmolStr::default(),
                kind,
                name: header.name,
                index,
                attributes,
                sensitive,
            });
        }
        Ok(())
    }
}

/// A deposed object is one that a replacement has left behind. It has a key, and the current one has none.
pub fn read_deposed(json: &mut Reader) -> Result<bool> {
    Ok(text(json, "`deposed`")?.is_some_and(|key| !key.is_empty()))
}
