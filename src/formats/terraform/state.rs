//! Raw state, versions 3 and 4. Resources go to the sink as they are read, in the order of the file.

use std::borrow::Cow;

use smol_str::{SmolStr, SmolStrBuilder};

use super::attributes::Attributes;
use super::contents::Contents;
use super::header::Header;
use super::marks::Marks;
use super::shapes::{SEND_INSTEAD, Sink, invalid, list, object, read_deposed, text};
use crate::diagnostics::Result;
use crate::formats::json::{Reader, read_value};
use crate::inventory::ResourceType;

/// Reads the `resources` of version 4.
pub fn read_resources(json: &mut Reader, contents: &mut Contents, sink: &mut Sink) -> Result<()> {
    list(json, "`resources`", |json| {
        let mut has_instances = false;
        let header = Header::read(json, |header, kind, json, key| {
            if key != "instances" {
                return json.skip();
            }
            has_instances = true;
            list(json, "`instances`", |json| {
                read_instance(json, header, kind, sink)
            })
        })?;
        contents.note(&header);
        if header.kind().is_some() && !has_instances {
            let error = invalid("this is not Terraform state: a resource has no `instances`");
            let hint = format!(
                "{SEND_INSTEAD}; resources written by hand belong in the `resources` field"
            );
            return Err(error.at_line(json.line()).with_hint(hint));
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
    let mut attributes = Attributes::default();
    let mut sensitive = Marks::default();
    let mut index = None;
    let mut is_deposed = false;
    object(json, "an instance", |json, key| {
        match key.as_ref() {
            "attributes" | "attributes_flat" => attributes.read(json)?,
            "index_key" => index = Some(json.raw()?).filter(|&index| index != "null"),
            "deposed" => is_deposed = read_deposed(json)?,
            "sensitive_attributes" => list(json, "`sensitive_attributes`", |json| {
                sensitive.add_path(&read_value(json)?);
                Ok(())
            })?,
            _ => json.skip()?,
        }
        Ok(())
    })?;
    if is_deposed {
        return Ok(());
    }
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

/// Reads the `modules` of version 3.
pub fn read_modules(json: &mut Reader, contents: &mut Contents, sink: &mut Sink) -> Result<()> {
    list(json, "`modules`", |json| {
        let mut path = Vec::new();
        let mut memory = json.budget.empty_reservation();
        let mut resources = None;
        object(json, "a module", |json, key| match key.as_ref() {
            "path" => list(json, "a module's path", |json| {
                match text(json, "a module's name")? {
                    Some(name) => memory.push(&mut path, name),
                    None => Ok(()),
                }
            }),
            "resources" => {
                resources = Some(json.bookmark());
                json.skip()
            }
            _ => json.skip(),
        })?;
        let mut module = String::new();
        // Every path starts with `root`.
        for name in path.iter().skip(1) {
            module.extend([
                if module.is_empty() {
                    "module."
                } else {
                    ".module."
                },
                name,
            ]);
        }
        let Some(mut json) = resources else {
            return Ok(());
        };
        object(&mut json, "a module's resources", |json, key| {
            read_v3_resource(json, &key, &module, contents, sink)
        })
    })
}

/// `key` is `type.name` or `type.name.index`.
fn read_v3_resource(
    json: &mut Reader,
    key: &str,
    module: &str,
    contents: &mut Contents,
    sink: &mut Sink,
) -> Result<()> {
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
    let address = address(module, kind, parts.next().unwrap_or_default(), parts.next());
    sink(
        attributes
            .into_resource(kind, address)
            .map_err(|error| error.at_line(json.line()))?,
    )
}

fn address(module: &str, kind: ResourceType, name: &str, index: Option<&str>) -> SmolStr {
    let mut address = SmolStrBuilder::new();
    if !module.is_empty() {
        address.push_str(module);
        address.push('.');
    }
    address.push_str(kind.name());
    address.push('.');
    address.push_str(name);
    if let Some(index) = index {
        address.push('[');
        address.push_str(index);
        address.push(']');
    }
    address.finish()
}
