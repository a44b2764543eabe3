//! A small world for the tests.

use std::cell::RefCell;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::template::evaluator::Evaluator;
use crate::template::world::{Binding, Outcome, Resolution, World};
use crate::value::{Entry, MaybeSecret, Value};

/// Hosts h0, h1 and so on, which share their variables. `web` has them all in order, and `nested` in none.
///
/// A variable whose name starts with `secret` is sensitive, and `fact` is unknown.
pub struct Hosts {
    variables: Value,
    names: Arc<[Value]>,
    pub asked: RefCell<Vec<String>>,
}

impl Hosts {
    pub fn new(count: usize, variables: &Json) -> Self {
        Self {
            variables: value_of(variables),
            names: (0..count)
                .map(|host| Value::text(&format!("h{host}")))
                .collect(),
            asked: RefCell::default(),
        }
    }

    pub fn resolve(&self, name: &str) -> Resolution {
        Evaluator::new(self, &Budget::default())
            .variable(0, name)
            .unwrap()
    }

    /// What a template comes to, as [`shown`].
    pub fn render(&self, template: &str) -> String {
        let budget = Budget::default();
        shown(
            &Evaluator::new(self, &budget)
                .value(0, &Value::text(template))
                .unwrap(),
        )
    }
}

/// JSON, or the reason after "fails: " or "unknown: ".
pub fn shown(resolution: &Resolution) -> String {
    match &resolution.outcome {
        Outcome::Known(value) => serde_json::to_string(value.expose()).unwrap(),
        Outcome::Fails(reason) => format!("fails: {reason}"),
        Outcome::Unknown(reason) => format!("unknown: {reason}"),
    }
}

fn value_of(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::number(&number.to_string()).unwrap(),
        Json::String(text) => match text.split_once(' ') {
            Some(("!unsafe", text)) => Value::Unsafe(text.into()),
            Some(("!vault", text)) => Value::Vault(text.into()),
            _ => Value::text(text),
        },
        Json::Array(items) => Value::List(items.iter().map(value_of).collect()),
        Json::Object(pairs) => {
            let entry =
                |(key, value): (&String, _)| Entry::new(Value::text(key), 0, value_of(value));
            Value::Map(pairs.iter().filter_map(entry).collect())
        }
    }
}

fn plain(value: Value) -> Binding {
    Binding::Value(MaybeSecret::Plain(value))
}

impl World for Hosts {
    type Scope = usize;

    fn variable(&self, host: usize, name: &str) -> Result<Binding> {
        self.asked.borrow_mut().push(name.to_owned());
        Ok(match (name, self.variables.get(name)) {
            (_, Some(value)) => {
                Binding::Value(MaybeSecret::new(value.clone(), name.starts_with("secret")))
            }
            ("inventory_hostname", _) => plain(self.names[host].clone()),
            ("groups", _) => Binding::Groups,
            ("hostvars", _) => Binding::Hostvars,
            ("fact", _) => Binding::Unknown("needs a fact".into()),
            _ => Binding::Undefined,
        })
    }

    fn host(&self, name: &str) -> Result<Option<usize>> {
        let number = name
            .strip_prefix('h')
            .and_then(|number| number.parse().ok());
        Ok(number.filter(|number| *number < self.names.len()))
    }

    fn group(&self, name: &str) -> Result<Binding> {
        Ok(match name {
            "web" => plain(Value::List(self.names.clone())),
            "nested" => Binding::Unordered(self.names.clone()),
            _ => Binding::Undefined,
        })
    }

    fn group_names(&self) -> Result<Binding> {
        Ok(plain(Value::List(
            ["web", "nested"].map(Value::text).into(),
        )))
    }

    fn host_names(&self) -> Result<Binding> {
        self.group("web")
    }
}
