//! Which parts of a resource a document marks, as sensitive or as unknown.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::attributes::Attribute;
use crate::inventory::{Resource, ResourceVariable};
use crate::value::{Entry, Value};

#[derive(Default)]
pub struct Marks {
    /// The whole map of variables.
    pub map: bool,
    /// The `value` of a `*_var`.
    pub value: bool,
    pub keys: BTreeSet<SmolStr>,
    /// The name of the host or group.
    name: bool,
    /// The whole list of groups or children.
    all_links: bool,
    /// Positions in that list.
    links: BTreeSet<usize>,
    /// The first marked attribute that decides where variables go.
    pub placement: Option<SmolStr>,
}

impl Marks {
    /// Adds one path of a state's `sensitive_attributes`. A mark anywhere inside a variable covers all of it.
    pub fn add_path(&mut self, path: &Value) {
        let Value::List(steps) = path else {
            return self.add_mirror(&Value::Bool(true));
        };
        let mut names = steps
            .iter()
            .filter_map(|step| step.get("value"))
            .map(|name| name.get("value").unwrap_or(name));
        let Some(name) = names.next().and_then(Value::as_str) else {
            return self.add_mirror(&Value::Bool(true));
        };
        match (Attribute::named(name), names.next()) {
            (Some(Attribute::Variables), step) => match step.and_then(Value::as_str) {
                Some(key) => _ = self.keys.insert(key.into()),
                None => self.map = true,
            },
            (Some(Attribute::Value), _) => self.value = true,
            (Some(Attribute::Name), _) => self.name = true,
            (Some(Attribute::Links), Some(&Value::Int(position))) => {
                _ = self.links.insert(position as usize)
            }
            (Some(Attribute::Links), _) => self.all_links = true,
            (Some(Attribute::Key | Attribute::Priority) | None, _) => {}
        }
    }

    /// Adds a tree in the shape of the attributes with `true` at each mark, as `show -json` has them.
    pub fn add_mirror(&mut self, mirror: &Value) {
        let is_marked = |value: &Value| value.any(&|part| matches!(part, Value::Bool(true)));
        let Some(attributes) = mirror.as_map() else {
            if is_marked(mirror) {
                (self.map, self.value, self.name, self.all_links) = (true, true, true, true);
            }
            return;
        };
        for Entry { key, value, .. } in attributes
            .iter()
            .filter(|attribute| is_marked(&attribute.value))
        {
            let attribute = Attribute::named(key);
            match (attribute, value) {
                (Some(Attribute::Variables), Value::Map(keys)) => {
                    let marked = keys.iter().filter(|entry| is_marked(&entry.value));
                    self.keys.extend(marked.map(|entry| entry.key.clone()));
                }
                (Some(Attribute::Variables), _) => self.map = true,
                (Some(Attribute::Value), _) => self.value = true,
                (Some(Attribute::Name), _) => self.name = true,
                (Some(Attribute::Links), Value::List(links)) => {
                    self.links
                        .extend((0..links.len()).filter(|&position| is_marked(&links[position])));
                }
                (Some(Attribute::Links), _) => self.all_links = true,
                (Some(Attribute::Key | Attribute::Priority) | None, _) => {}
            }
            if attribute.is_some_and(Attribute::is_placing) {
                self.placement.get_or_insert_with(|| key.clone());
            }
        }
    }

    pub fn covers(&self, variable: &ResourceVariable) -> bool {
        self.map || self.value || self.keys.contains(&variable.key)
    }

    pub fn mark_sensitive(&self, resource: &mut Resource) {
        for variable in &mut resource.variables {
            let is_marked = self.covers(variable);
            variable.value.conceal_if(is_marked);
        }
        resource.target.conceal_if(self.name);
        for (position, link) in resource.links.iter_mut().enumerate() {
            link.conceal_if(self.all_links || self.links.contains(&position));
        }
    }
}
