//! What a resource says about itself besides its attributes.

use std::borrow::Cow;

use super::shapes::{object, text};
use crate::diagnostics::Result;
use crate::formats::json::Reader;
use crate::inventory::ResourceType;

#[derive(Default)]
pub struct Header<'a> {
    pub module: Option<Cow<'a, str>>,
    pub mode: Option<Cow<'a, str>>,
    pub type_name: Option<Cow<'a, str>>,
    pub name: Option<Cow<'a, str>>,
}

impl<'a> Header<'a> {
    /// Reads a resource object. `body` gets its other keys, but only if it is one of the four Ansible types.
    ///
    /// Terraform writes the header first. A tool that sorts keys does not, and then the object is read twice.
    pub fn read(
        json: &mut Reader<'a>,
        mut body: impl FnMut(&Self, ResourceType, &mut Reader<'a>, &str) -> Result<()>,
    ) -> Result<Self> {
        let mut header = Self::default();
        let mut early_keys = Vec::new();
        let mut memory = json.budget.empty_reservation();
        object(json, "a resource", |json, key| {
            if let Some(field) = header.field(&key) {
                *field = text(json, "a resource's module, mode, type or name")?;
                return Ok(());
            }
            match header.kind() {
                None if header.type_name.is_some() => json.skip(),
                Some(kind) if header.mode.is_some() && header.name.is_some() => {
                    body(&header, kind, json, &key)
                }
                _ => {
                    memory.push(&mut early_keys, (key, json.bookmark()))?;
                    json.skip()
                }
            }
        })?;
        if let Some(kind) = header.kind() {
            for (key, mut json) in early_keys {
                body(&header, kind, &mut json, &key)?;
            }
        }
        Ok(header)
    }

    fn field(&mut self, key: &str) -> Option<&mut Option<Cow<'a, str>>> {
        match key {
            "module" => Some(&mut self.module),
            "mode" => Some(&mut self.mode),
            "type" => Some(&mut self.type_name),
            "name" => Some(&mut self.name),
            _ => None,
        }
    }

    /// `None` for a data source, and for any type but the four.
    pub fn kind(&self) -> Option<ResourceType> {
        if self.mode.as_deref() == Some("data") {
            return None;
        }
        ResourceType::named(self.type_name.as_deref()?)
    }
}
