//! The attributes of one resource instance, under the names of either provider.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::shapes::{invalid, list, object, text};
use crate::diagnostics::Result;
use crate::formats::json::{Reader, read_value};
use crate::inventory::{Resource, ResourceType, ResourceVariable};
use crate::value::{Integer, Value};

/// What an attribute holds. Reading and marking both go by this, so that no name is read and left unmarked.
#[derive(Clone, Copy)]
pub enum Attribute {
    Name,
    Links,
    Variables,
    Key,
    Value,
    Priority,
}

impl Attribute {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "inventory_hostname" | "inventory_group_name" | "name" => Self::Name,
            "groups" | "children" => Self::Links,
            "vars" | "variables" => Self::Variables,
            "key" => Self::Key,
            "value" => Self::Value,
            "variable_priority" => Self::Priority,
            _ => return None,
        })
    }

    /// Whether it decides where variables go.
    pub fn is_placing(self) -> bool {
        matches!(self, Self::Name | Self::Links | Self::Key | Self::Priority)
    }
}

#[derive(Default)]
pub struct Attributes<'a> {
    target: Option<Cow<'a, str>>,
    /// Each with its index, since a flat state has `groups.10` before `groups.2`.
    links: Vec<(u64, Cow<'a, str>)>,
    priority: Option<Value>,
    key: Option<Cow<'a, str>>,
    value: Option<Value>,
    variables: Vec<ResourceVariable>,
}

impl<'a> Attributes<'a> {
    /// Reads them nested, or flat as in a version 3 state: `groups.0`, `vars.key`.
    pub fn read(&mut self, json: &mut Reader<'a>) -> Result<()> {
        object(json, "a resource's attributes", |json, attribute| {
            let (name, inside) = match attribute.split_once('.') {
                Some((name, inside)) => (name, Some(inside)),
                None => (attribute.as_ref(), None),
            };
            match (Attribute::named(name), inside) {
                (Some(Attribute::Name), None) => {
                    self.target = text(json, "a host's or group's name")?.or(self.target.take());
                }
                (Some(Attribute::Priority), None) => self.priority = Some(read_value(json)?),
                (Some(Attribute::Key), None) => self.key = text(json, "`key`")?,
                (Some(Attribute::Value), None) => self.value = Some(read_value(json)?),
                (Some(Attribute::Links), None) => {
                    list(json, "`groups` or `children`", |json| self.link(json, 0))?
                }
                (Some(Attribute::Variables), None) => {
                    object(json, "`vars`", |json, key| self.variable(json, &key))?
                }
                (Some(Attribute::Links), Some(index)) if index != "#" => {
                    self.link(json, index.parse().unwrap_or(0))?
                }
                (Some(Attribute::Variables), Some(key)) if key != "%" => {
                    self.variable(json, key)?
                }
                _ => json.skip()?,
            }
            Ok(())
        })
    }

    fn link(&mut self, json: &mut Reader<'a>, index: u64) -> Result<()> {
        if let Some(name) = text(json, "a group's name")? {
            self.links.push((index, name));
        }
        self.check_size(json)
    }

    fn variable(&mut self, json: &mut Reader<'a>, key: &str) -> Result<()> {
        self.variables
            .push(ResourceVariable::new(key.into(), read_value(json)?));
        self.check_size(json)
    }

    /// A raw state's resources are held one at a time, so there need only be room for each.
    fn check_size(&self, json: &Reader) -> Result<()> {
        json.budget.check_room_for(self.heap_bytes())
    }

    pub fn has_target(&self) -> bool {
        self.target.is_some()
    }

    pub fn heap_bytes(&self) -> usize {
        self.links.capacity() * size_of::<(u64, Cow<str>)>()
            + self.variables.capacity() * size_of::<ResourceVariable>()
    }

    pub fn into_resource(mut self, kind: ResourceType, address: SmolStr) -> Result<Resource<'a>> {
        let lacks = |what| invalid(format!("{address} has no {what}"));
        let target = self.target.ok_or_else(|| {
            lacks(if kind.is_about_host() {
                "host name"
            } else {
                "group name"
            })
        })?;
        if kind.is_single_variable() {
            let key = self.key.ok_or_else(|| lacks("key"))?;
            self.variables.push(ResourceVariable::new(
                key.as_ref().into(),
                self.value.unwrap_or(Value::Null),
            ));
        }
        let priority = match self.priority {
            None | Some(Value::Null) => None,
            Some(Value::Int(priority)) => Some(priority),
            Some(other) => {
                let priority = other.as_str().and_then(Integer::parse_as);
                Some(priority.ok_or_else(|| {
                    invalid(format!(
                        "the variable_priority of {address} is not an integer"
                    ))
                })?)
            }
        };
        self.links.sort_by_key(|&(index, _)| index);
        let links = self
            .links
            .into_iter()
            .map(|(_, name)| name.into())
            .collect();
        Ok(Resource {
            kind,
            address,
            target: target.into(),
            links,
            priority,
            variables: self.variables,
        })
    }
}
