//! What works only on a template's own names: `loop`, namespaces, and changing a list or a mapping in place.

use std::mem;
use std::rc::Rc;

use smol_str::SmolStr;

use super::arguments::Arguments;
use super::machine::{Local, Machine};
use super::object::{Dict, Entries, Key, List, Object};
use super::stop::{Eval, OrUnchecked, Stop, require};
use super::syntax::{Expr, Step};

/// Every other holder would see the change, and in Ansible so would later templates that read the same variable.
pub const CHANGES_SHARED: Stop =
    Stop::Halt("changes a list or a mapping that something else may hold");

pub fn is_mutator(method: &str) -> bool {
    matches!(
        method,
        "append"
            | "extend"
            | "update"
            | "insert"
            | "remove"
            | "pop"
            | "popitem"
            | "clear"
            | "sort"
            | "reverse"
            | "setdefault"
    )
}

impl Machine<'_> {
    /// The attributes, if the expression is a call of `namespace`.
    pub fn new_namespace(&mut self, expr: &Expr) -> Eval<Option<Entries>> {
        if let Expr::Chain(base, steps) = expr
            && let (Expr::Name(name), [Step::Call(call)]) = (&**base, &steps[..])
            && name == "namespace"
            && let Object::Function("namespace") = self.evaluate(base)?
        {
            let arguments = self.arguments(call)?;
            if let Some(gap) = arguments.first_gap() {
                return Err(gap.refusal());
            }
            return self.keyword_entries(arguments).map(Some);
        }
        Ok(None)
    }

    /// Takes those first steps of a chain that need more than the value of its base. Gives their result, and the rest.
    pub fn on_local<'s>(
        &mut self,
        base: &Expr,
        steps: &'s [Step],
    ) -> Eval<Option<(Object, &'s [Step])>> {
        let Expr::Name(name) = base else {
            return Ok(None);
        };
        let (result, rest) = match (self.run.local(name), steps) {
            (Some(Local::Object(_)), [Step::Method(method, call), rest @ ..])
                if is_mutator(method) =>
            {
                let arguments = self.arguments(call)?;
                (self.mutate(name, None, method, arguments)?, rest)
            }
            (
                Some(Local::Namespace(_)),
                [
                    Step::Attribute(attribute),
                    Step::Method(method, call),
                    rest @ ..,
                ],
            ) if is_mutator(method) => {
                let arguments = self.arguments(call)?;
                (self.mutate(name, Some(attribute), method, arguments)?, rest)
            }
            (Some(Local::Namespace(entries)), [Step::Attribute(attribute), rest @ ..]) => {
                require(!attribute.starts_with('_'))?;
                let found = entries.get(&Key::Text(attribute.clone())).cloned();
                (found.unwrap_or_else(|| Object::undefined(attribute)), rest)
            }
            (Some(Local::Loop(items, at)), [Step::Attribute(attribute), rest @ ..]) => {
                (loop_attribute(items, *at, attribute)?, rest)
            }
            _ => return Ok(None),
        };
        Ok(Some((result, rest)))
    }

    fn slot(&mut self, name: &str, attribute: Option<&SmolStr>) -> Eval<&mut Object> {
        match (self.run.local(name), attribute) {
            (Some(Local::Object(object)), None) => Ok(object),
            (Some(Local::Namespace(entries)), Some(attribute)) => entries
                .get_mut(&Key::Text(attribute.clone()))
                .or_unchecked(),
            _ => Err(Stop::Unchecked),
        }
    }

    fn mutate(
        &mut self,
        name: &str,
        attribute: Option<&SmolStr>,
        method: &str,
        arguments: Arguments,
    ) -> Eval<Object> {
        self.run.changes += 1;
        let mut container = mem::replace(self.slot(name, attribute)?, Object::None);
        let changed = self.change(&mut container, method, arguments);
        *self.slot(name, attribute)? = container;
        changed
            .map(|()| Object::None)
            .map_err(|stop| stop.applying(format_args!("the method {method}")))
    }

    /// Only what the template has built, and holds under one name, can be changed without anything else noticing.
    fn change(&mut self, container: &mut Object, method: &str, arguments: Arguments) -> Eval<()> {
        let gap = arguments.first_gap().map(Object::refusal);
        match container {
            Object::List(List::Built(built)) => {
                let built = Rc::get_mut(built).ok_or(CHANGES_SHARED)?;
                gap.map_or(Ok(()), Err)?;
                let [argument] = arguments.exactly()?;
                let items = match method {
                    "append" => vec![argument],
                    "extend" => self.items(&argument)?,
                    _ => return Err(Stop::Unchecked),
                };
                built.depth = built.depth.max(self.depth_around(items.iter())?);
                built.contents.extend(items);
            }
            Object::Dict(Dict::Built(built)) => {
                let built = Rc::get_mut(built).ok_or(CHANGES_SHARED)?;
                gap.map_or(Ok(()), Err)?;
                require(method == "update")?;
                let entries = self.keyword_entries(arguments)?;
                built.depth = built.depth.max(self.depth_around(entries.values())?);
                built.contents.extend(entries);
            }
            _ => return Err(CHANGES_SHARED),
        }
        Ok(())
    }
}

fn loop_attribute(items: &[Object], at: usize, attribute: &str) -> Eval<Object> {
    let neighbour = |at: Option<usize>| {
        let item = at.and_then(|at| items.get(at)).cloned();
        Ok(item.unwrap_or_else(|| Object::undefined(format_args!("loop.{attribute}"))))
    };
    match attribute {
        "index" => Object::count(at + 1),
        "index0" => Object::count(at),
        "revindex" => Object::count(items.len() - at),
        "revindex0" => Object::count(items.len() - at - 1),
        "length" => Object::count(items.len()),
        "first" => Ok(Object::Bool(at == 0)),
        "last" => Ok(Object::Bool(at + 1 == items.len())),
        "previtem" => neighbour(at.checked_sub(1)),
        "nextitem" => neighbour(Some(at + 1)),
        _ => Err(Stop::Unchecked),
    }
}
