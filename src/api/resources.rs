//! The `resources` of `/merge-vars`: Terraform's four Ansible types, written by hand.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use smol_str::format_smolstr;

use super::wire::lenient::{
    Lenient, Name, NameList, Object, StreamedItem, lenient_field, read_integer,
};
use super::wire::{FieldFault, Fields, Raw};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::json::Reader;
use crate::inventory::{Resource, ResourceType, ResourceVariable};
use crate::limits::{Budget, MAX_DEPTH};

/// A host, with its groups and variables
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(deny_unknown_fields)]
struct HostResource<'a> {
    #[schemars(with = "String", extend("const" = "ansible_host"))]
    r#type: ResourceType,
    inventory_hostname: Name<'a>,
    groups: Option<NameList<'a>>,
    vars: Option<Object<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    common: Common<'a>,
}

/// A group, with its child groups and variables
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(deny_unknown_fields)]
struct GroupResource<'a> {
    #[schemars(with = "String", extend("const" = "ansible_group"))]
    r#type: ResourceType,
    inventory_group_name: Name<'a>,
    children: Option<NameList<'a>>,
    vars: Option<Object<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    common: Common<'a>,
}

/// One variable of a host
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(deny_unknown_fields)]
struct HostVarResource<'a> {
    #[schemars(with = "String", extend("const" = "ansible_host_var"))]
    r#type: ResourceType,
    inventory_hostname: Name<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    variable: OneVariable<'a>,
}

/// One variable of a group
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(deny_unknown_fields)]
struct GroupVarResource<'a> {
    #[schemars(with = "String", extend("const" = "ansible_group_var"))]
    r#type: ResourceType,
    inventory_group_name: Name<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    variable: OneVariable<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
struct OneVariable<'a> {
    /// The variable's name
    key: Name<'a>,
    /// Any JSON, null included
    #[schemars(with = "serde_json::Value")]
    value: Raw<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    common: Common<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Common<'a> {
    variable_priority: Option<Priority>,
    /// A label; the resource's address is `type.name`
    name: Option<Name<'a>>,
}

#[derive(Deserialize, JsonSchema)]
struct TypeField {
    r#type: ResourceType,
}

struct Priority(i64);

impl Lenient<'_> for Priority {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        read_integer(raw)
            .map(Self)
            .map_err(|found| FieldFault::wrong_value("an integer", found, None))
    }
}

lenient_field!(Priority, deserialize_any, "Priority", |_| {
    "description": "The higher one wins; by default 50 for a host or group, and 60 for a single variable",
    "anyOf": [{"type": "integer"}, {"type": "string"}],
});

/// Stands for the four in the schema.
pub struct AnyResource;

impl StreamedItem for AnyResource {}

impl JsonSchema for AnyResource {
    fn schema_name() -> Cow<'static, str> {
        "Resource".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"oneOf": [
            generator.subschema_for::<HostResource>(),
            generator.subschema_for::<GroupResource>(),
            generator.subschema_for::<HostVarResource>(),
            generator.subschema_for::<GroupVarResource>(),
        ]})
    }
}

/// `path` is its place in the request, which is its address unless it has a name.
pub fn read_resource(json: &mut Reader, path: &str) -> Result<Resource<'static>> {
    // A template that writes all four types alike sets the fields of the others to null.
    const OF_SOME_TYPES: [&str; 7] = [
        "inventory_hostname",
        "inventory_group_name",
        "groups",
        "children",
        "vars",
        "key",
        "value",
    ];
    let context = Context {
        path,
        budget: json.budget,
    };
    let mut fields = Fields::from_object(json, MAX_DEPTH)?;
    let kind = fields.peek::<TypeField>("type")?.r#type;
    if kind.is_single_variable() {
        fields.allow_null("value");
    }
    fields.ignore(|name, is_given| !is_given && OF_SOME_TYPES.contains(&name));
    match kind {
        ResourceType::Host => fields.decode(kind.name(), |host: HostResource| {
            let resource = context.resource(host.r#type, host.inventory_hostname, host.common)?;
            context.with_members(resource, "groups", host.groups, host.vars)
        }),
        ResourceType::Group => fields.decode(kind.name(), |group: GroupResource| {
            let resource =
                context.resource(group.r#type, group.inventory_group_name, group.common)?;
            context.with_members(resource, "children", group.children, group.vars)
        }),
        ResourceType::HostVar => fields.decode(kind.name(), |var: HostVarResource| {
            context.one_variable(var.r#type, var.inventory_hostname, var.variable)
        }),
        ResourceType::GroupVar => fields.decode(kind.name(), |var: GroupVarResource| {
            context.one_variable(var.r#type, var.inventory_group_name, var.variable)
        }),
    }
}

struct Context<'c> {
    path: &'c str,
    budget: &'c Budget,
}

impl Context<'_> {
    fn resource(
        &self,
        kind: ResourceType,
        target: Name,
        common: Common,
    ) -> Result<Resource<'static>> {
        let field = if kind.is_about_host() {
            "inventory_hostname"
        } else {
            "inventory_group_name"
        };
        Ok(Resource {
            kind,
            address: match common.name {
                Some(Name(name)) => format_smolstr!("{}.{name}", kind.name()),
                None => self.path.into(),
            },
            target: self.checked_name(&target.0, field)?.into(),
            links: Vec::new(),
            priority: common.variable_priority.map(|priority| priority.0),
            variables: Vec::new(),
        })
    }

    fn with_members(
        &self,
        mut resource: Resource<'static>,
        links_field: &str,
        links: Option<NameList>,
        vars: Option<Object>,
    ) -> Result<Resource<'static>> {
        if let Some(links) = links {
            links.check_not_spelt(links_field)?;
            for link in links.split(",", self.budget)? {
                self.budget.push(
                    &mut resource.links,
                    self.checked_name(link, links_field)?.into(),
                )?;
            }
        }
        if let Some(Object(vars)) = vars {
            for entry in Raw::Json(vars)
                .into_value(self.budget)?
                .as_map()
                .unwrap_or_default()
            {
                resource.variables.push(ResourceVariable::new(
                    entry.key.clone(),
                    entry.value.clone(),
                ));
            }
        }
        Ok(resource)
    }

    fn one_variable(
        &self,
        kind: ResourceType,
        target: Name,
        variable: OneVariable,
    ) -> Result<Resource<'static>> {
        let key = self.checked_name(&variable.key.0, "key")?;
        let value = variable.value.into_value(self.budget)?;
        let variables = vec![ResourceVariable::new(key.into(), value)];
        Ok(Resource {
            variables,
            ..self.resource(kind, target, variable.common)?
        })
    }

    /// A stray space would quietly make another host, group or variable.
    fn checked_name(&self, name: &str, field: &str) -> Result<Cow<'static, str>> {
        if name.is_empty() || name.trim() != name {
            let cause = format!("{field} has a name that is empty or has spaces around it");
            return Err(Error::new(Code::InvalidField, cause).in_field(field));
        }
        self.budget.keep(name.len())?;
        Ok(name.to_owned().into())
    }
}
