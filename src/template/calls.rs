//! Functions, and the methods of lists and mappings.

use super::access::counted;
use super::arguments::Arguments;
use super::locals::{CHANGES_SHARED, is_mutator};
use super::machine::Machine;
use super::object::{Entries, Key, List, Object};
use super::stop::{Eval, OrUnchecked, Stop, require};
use super::syntax::{Call, Expr};

impl Machine<'_> {
    /// The result may be a gap.
    pub fn call_function(&mut self, function: Object, call: &Call) -> Eval<Object> {
        let arguments = self.arguments(call)?;
        let Object::Function(name) = function else {
            return Err(function.refusal());
        };
        let result = match (name, arguments.first_gap()) {
            ("lookup" | "query" | "q", _) => Err(match call.positional.first() {
                Some(Expr::Literal(Object::Text(plugin))) => {
                    Stop::unknown(format!("needs the lookup {plugin}"))
                }
                _ => Stop::unknown("needs a lookup"),
            }),
            ("now", _) => Err(Stop::unknown("needs the clock")),
            ("undef", _) => undef(arguments),
            (_, Some(gap)) => Ok(gap.clone()),
            ("range", None) => self.range(arguments),
            ("dict", None) => self
                .keyword_entries(arguments)
                .and_then(|entries| self.dict(entries)),
            _ => Err(Stop::Unchecked),
        };
        self.caught(result, format_args!("the function {name}"))
    }

    /// The result may be a gap.
    pub fn call_method(
        &mut self,
        object: Object,
        name: &str,
        arguments: Arguments,
    ) -> Eval<Object> {
        if is_mutator(name) {
            return Err(CHANGES_SHARED);
        }
        let result = match (&object, arguments.first_gap()) {
            (Object::Gap(_), _) if !object.is_undefined() => Ok(object),
            (_, Some(gap)) => Ok(gap.clone()),
            (Object::Gap(_), None) => Ok(object),
            (Object::Text(text), None) => self.string_method(text, name, arguments),
            (Object::List(list) | Object::Tuple(list), None) => {
                self.list_method(list, name, arguments)
            }
            _ if object.is_mapping() => self.mapping_method(&object, name, arguments),
            _ => Err(object.refusal()),
        };
        self.caught(result, format_args!("the method {name}"))
    }

    /// What goes wrong in a call, a filter or a test is its result.
    pub fn caught(&mut self, result: Eval<Object>, what: impl std::fmt::Display) -> Eval<Object> {
        result.or_else(|stop| {
            let gap = stop.applying(what).into_gap()?;
            self.spend(128 + gap.reason.len())?;
            Ok(Object::Gap(gap))
        })
    }

    fn range(&mut self, arguments: Arguments) -> Eval<Object> {
        let [first, second, stride] = arguments.bind([""; 3])?;
        let first = first.required()?.as_int()?;
        let (start, stop) = match second.0 {
            Some(stop) => (first, stop.as_int()?),
            None => (0, first),
        };
        let stride = stride.int_or(1)?;
        require(stride != 0)?;
        let length = (i128::from(stop) - i128::from(start)) / i128::from(stride);
        self.spend_on_items(usize::try_from(length.max(0) + 1).unwrap_or(usize::MAX))?;
        self.built(counted(start, stop, stride).map(Object::Int).collect())
            .map(Object::Range)
    }

    /// What `dict()` makes of its arguments.
    pub fn keyword_entries(&mut self, mut arguments: Arguments) -> Eval<Entries> {
        let mut entries = Entries::default();
        match arguments.shift().0 {
            Some(mapping) if mapping.is_mapping() => entries = self.evaluated_entries(&mapping)?,
            Some(pairs) => {
                for pair in self.items(&pairs)? {
                    require(pair.as_collection().is_some())?;
                    let [key, value] = self.items(&pair)?.try_into().or_unchecked()?;
                    self.insert(&mut entries, Key::of(&key)?, value)?;
                }
            }
            None => {}
        }
        require(arguments.positional.is_empty())?;
        for (name, value) in arguments.named {
            // Jinja passes these itself.
            require(!name.starts_with('_') && name != "self")?;
            self.insert(&mut entries, Key::Text(name), value)?;
        }
        Ok(entries)
    }

    /// `count` is left out: Ansible's compares with the items before it has unwrapped them.
    fn list_method(&mut self, list: &List, name: &str, arguments: Arguments) -> Eval<Object> {
        let [wanted] = arguments.exactly()?;
        require(name == "index")?;
        Object::count(self.position(list, &wanted)?.or_unchecked()?)
    }

    fn mapping_method(
        &mut self,
        mapping: &Object,
        name: &str,
        arguments: Arguments,
    ) -> Eval<Object> {
        if name == "get" {
            let [key, default] = arguments.bind([""; 2])?;
            return match (self.find(mapping, &key.required()?)?, mapping) {
                (Some(found), _) => self.force(found),
                // A quirk: `hostvars` never gives the default.
                (None, Object::Hostvars) => Ok(Object::undefined("a host")),
                (None, _) => Ok(default.0.unwrap_or(Object::None)),
            };
        }
        arguments.none()?;
        let items = match name {
            "keys" => return self.keys(mapping),
            "copy" if matches!(mapping, Object::Dict(_)) => {
                return self.entries(mapping).and_then(|entries| self.dict(entries));
            }
            "values" => self.evaluated_entries(mapping)?.into_values().collect(),
            "items" => self.pairs(mapping)?,
            _ => return Err(Stop::Unchecked),
        };
        self.list(items)
    }
}

fn undef(arguments: Arguments) -> Eval<Object> {
    let [hint] = arguments.bind(["hint"])?;
    hint.optional_text()?;
    Ok(Object::undefined("the result of undef()"))
}
