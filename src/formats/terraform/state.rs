//! Raw state, versions 3 and 4. Resources go to the sink as they are read, in the order of the file.

use std::borrow::Cow;

use smol_str::SmolStrBuilder;

use super::attributes::Attributes;
use super::contents::Contents;
use super::marks::Marks;
use super::{SEND_INSTEAD, Sink, invalid, list, object, text};
use crate::base::Result;
use crate::formats::json::Reader;
use crate::inventory::ResourceType;

/// What a resource says about itself besides its attributes.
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
        let mut early = Vec::new();
        object(json, "a resource", |json, key| {
            let field = match key.as_ref() {
                "module" => &mut header.module,
                "mode" => &mut header.mode,
                "type" => &mut header.type_name,
                "name" => &mut header.name,
                _ if header.type_name.is_some() && header.kind().is_none() => return json.skip(),
                _ => match header
                    .kind()
                    .filter(|_| header.mode.is_some() && header.name.is_some())
                {
                    Some(kind) => return body(&header, kind, json, &key),
                    None => {
                        json.budget.hold(if early.len() < 8 { 0 } else { 512 })?;
                        early.push((key, json.bookmark()));
                        return json.skip();
                    }
                },
            };
            text(json, "a resource's module, mode, type or name").map(|value| *field = value)
        })?;
        if let Some(kind) = header.kind() {
            early
                .into_iter()
                .try_for_each(|(key, mut json)| body(&header, kind, &mut json, &key))?;
        }
        Ok(header)
    }

    pub fn kind(&self) -> Option<ResourceType> {
        ResourceType::named(self.type_name.as_deref()?)
            .filter(|_| self.mode.as_deref() != Some("data"))
    }
}

/// Reads the `resources` of version 4.
pub fn read_resources(json: &mut Reader, contents: &mut Contents, sink: &mut Sink) -> Result<()> {
    list(json, "`resources`", |json| {
        let mut has_instances = false;
        let header = Header::read(json, |header, kind, json, key| {
            has_instances |= key == "instances";
            if key == "instances" {
                list(json, "`instances`", |json| {
                    read_instance(json, header, kind, sink)
                })
            } else {
                json.skip()
            }
        })?;
        contents.note(&header);
        if header.kind().is_some() && !has_instances {
            let hint = format!(
                "{SEND_INSTEAD}; resources written by hand belong in the `resources` field"
            );
            return Err(
                invalid("this is not Terraform state: a resource has no `instances`")
                    .at_line(json.line())
                    .with_hint(hint),
            );
        }
        Ok(())
    })
}

fn read_instance(
    json: &mut Reader,
    header: &Header,
    kind: ResourceType,
    sink: &mut Sink,
) -> Result<()> {
    let (mut attributes, mut sensitive, mut index, mut deposed) =
        (Attributes::default(), Marks::default(), "null", None);
    object(json, "an instance", |json, key| match key.as_ref() {
        "attributes" | "attributes_flat" => attributes.read(json),
        "index_key" => json.raw().map(|key| index = key),
        "deposed" => text(json, "`deposed`").map(|key| deposed = key),
        "sensitive_attributes" => list(json, "`sensitive_attributes`", |json| {
            json.value().map(|path| sensitive.add_path(&path))
        }),
        _ => json.skip(),
    })?;
    if deposed.is_some_and(|key| !key.is_empty()) {
        return Ok(());
    }
    let index = Some(index).filter(|&index| index != "null");
    let address = address(
        header.module.as_deref().unwrap_or_default(),
        kind,
        header.name.as_deref().unwrap_or_default(),
        index,
    );
    let mut resource = attributes
        .into_resource(kind, address)
        .map_err(|error| error.at_line(json.line()))?;
    sensitive.mark_sensitive(&mut resource);
    sink(resource)
}

/// Reads the `modules` of version 3, whose resources are keyed `type.name` or `type.name.index`.
pub fn read_modules(json: &mut Reader, contents: &mut Contents, sink: &mut Sink) -> Result<()> {
    list(json, "`modules`", |json| {
        let (mut path, mut resources) = (Vec::new(), None);
        object(json, "a module", |json, key| match key.as_ref() {
            "path" => list(json, "a module's path", |json| {
                json.budget.hold(128)?;
                text(json, "a module's name").map(|name| path.extend(name))
            }),
            _ => {
                resources = if key == "resources" {
                    Some(json.bookmark())
                } else {
                    resources.take()
                };
                json.skip()
            }
        })?;
        let module = path
            .iter()
            .skip(1)
            .map(|name| format!("module.{name}"))
            .collect::<Vec<_>>()
            .join(".");
        let Some(mut json) = resources else {
            return Ok(());
        };
        object(&mut json, "a module's resources", |json, key| {
            let mut parts = key.splitn(3, '.');
            let header = Header {
                type_name: parts.next().map(Cow::Borrowed),
                ..Header::default()
            };
            contents.note(&header);
            let Some(kind) = header.kind() else {
                return json.skip();
            };
            // A resource whose objects are all deposed has no primary.
            let mut primary = None;
            object(json, "a resource", |json, key| match key.as_ref() {
                "primary" => object(json, "`primary`", |json, key| match key.as_ref() {
                    "attributes" => primary.insert(Attributes::default()).read(json),
                    _ => json.skip(),
                }),
                _ => json.skip(),
            })?;
            let Some(attributes) = primary else {
                return Ok(());
            };
            let address = address(
                &module,
                kind,
                parts.next().unwrap_or_default(),
                parts.next(),
            );
            sink(
                attributes
                    .into_resource(kind, address)
                    .map_err(|error| error.at_line(json.line()))?,
            )
        })
    })
}

fn address(module: &str, kind: ResourceType, name: &str, index: Option<&str>) -> smol_str::SmolStr {
    let mut address = SmolStrBuilder::new();
    let parts = [
        module,
        if module.is_empty() { "" } else { "." },
        kind.name(),
        ".",
        name,
    ];
    parts
        .into_iter()
        .chain(index.into_iter().flat_map(|index| ["[", index, "]"]))
        .for_each(|part| address.push_str(part));
    address.finish()
}
