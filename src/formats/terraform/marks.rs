//! Which variables of a resource a document marks, as sensitive or as unknown.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use crate::base::Value;
use crate::inventory::{Resource, Variable};

#[derive(Default)]
pub struct Marks {
    /// The whole map of variables.
    pub map: bool,
    /// The `value` of a `*_var`.
    pub value: bool,
    pub keys: BTreeSet<SmolStr>,
    /// The first marked attribute that decides where variables go.
    pub placement: Option<SmolStr>,
}

impl Marks {
    /// Adds one path of a state's `sensitive_attributes`. A mark anywhere inside a variable covers all of it.
    pub fn add_path(&mut self, path: &Value) {
        let Value::List(steps) = path else { return self.add_mirror(&Value::Bool(true)) };
        let mut names = steps.iter().filter_map(|step| step.get("value")).map(|name| name.get("value").unwrap_or(name));
        match (names.next().and_then(Value::as_str), names.next().and_then(Value::as_str)) {
            (Some("vars" | "variables"), Some(key)) => _ = self.keys.insert(key.into()),
            (Some("vars" | "variables"), None) => self.map = true,
            (Some("value"), _) => self.value = true,
            (Some(_), _) => {}
            (None, _) => self.add_mirror(&Value::Bool(true)),
        }
    }

    /// Adds a tree in the shape of the attributes with `true` at each mark, as `show -json` has them.
    pub fn add_mirror(&mut self, mirror: &Value) {
        let is_marked = |value: &Value| value.any(&|part| matches!(part, Value::Bool(true)));
        let Some(attributes) = mirror.as_map() else {
            self.map |= is_marked(mirror);
            self.value |= is_marked(mirror);
            return;
        };
        for attribute in attributes.iter().filter(|attribute| is_marked(&attribute.value)) {
            match (attribute.key.as_str(), attribute.value.as_map()) {
                ("vars" | "variables", Some(keys)) => {
                    self.keys
                        .extend(keys.iter().filter(|entry| is_marked(&entry.value)).map(|entry| entry.key.clone()));
                }
                ("vars" | "variables", None) => self.map = true,
                ("value", _) => self.value = true,
                (
                    "inventory_hostname"
                    | "inventory_group_name"
                    | "name"
                    | "key"
                    | "variable_priority"
                    | "groups"
                    | "children",
                    _,
                ) => {
                    self.placement.get_or_insert_with(|| attribute.key.clone());
                }
                _ => {}
            }
        }
    }

    pub fn covers(&self, variable: &Variable) -> bool {
        self.map || self.value || self.keys.contains(&variable.key)
    }

    pub fn mark_sensitive(&self, resource: &mut Resource) {
        for variable in &mut resource.variables {
            variable.sensitive |= self.covers(variable);
        }
    }
}
