//! The filters that look into each item: `map`, `select` and their kin.

use crate::address::is_digits;
use crate::template::arguments::{Argument, Arguments};
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};
use crate::template::syntax::Plugin;

/// The keys that an argument such as `attribute='a.b.0'` stands for.
fn path(machine: &mut Machine, attribute: &Object) -> Eval<Vec<Object>> {
    if let Object::Int(_) = attribute {
        return Ok(vec![attribute.clone()]);
    }
    let dotted = attribute.as_text()?;
    require(dotted.is_ascii())?;
    machine.gather(dotted.split('.'), |machine, part| {
        if !is_digits(part) {
            return machine.text(part);
        }
        part.parse().map(Object::Int).or_unchecked()
    })
}

/// The result may be a gap. Jinja puts the default in at each step, and not only at the last.
fn follow(
    machine: &mut Machine,
    mut item: Object,
    path: &[Object],
    default: Option<&Object>,
) -> Eval<Object> {
    for key in path {
        machine.work(4)?;
        item = machine.item(&item, key, false)?;
        match default {
            Some(default) if item.is_undefined() => item = default.clone(),
            // A quirk: this default also replaces errors.
            Some(_) => item = machine.caught(item.doubting(), "an attribute")?,
            None => {}
        }
    }
    Ok(item)
}

impl Machine<'_> {
    /// What each item holds under an `attribute` argument, or the items themselves if there is none.
    pub fn attributes_of(&mut self, items: Vec<Object>, attribute: Argument) -> Eval<Vec<Object>> {
        let Some(attribute) = attribute.given() else {
            return Ok(items);
        };
        let path = path(self, &attribute)?;
        self.gather(items, |machine, item| {
            follow(machine, item, &path, None)?.doubting()
        })
    }
}

/// The input as something to walk over. To these filters, whatever is false is empty.
fn source(machine: &mut Machine, input: Object) -> Eval<Object> {
    if matches!(input, Object::Hostvars) || input.is_true()? {
        machine.iterable(input)
    } else {
        machine.list(Vec::new())
    }
}

pub fn map(machine: &mut Machine, input: Object, mut arguments: Arguments) -> Eval<Object> {
    let input = source(machine, input)?;
    let items = machine.members(&input)?;
    let mapped = match arguments.shift().0 {
        Some(filter) => machine.gather(items, |machine, item| {
            machine.apply_by_value(Plugin::Filter, &filter, item, &arguments)
        })?,
        None => {
            let [attribute, default] = arguments.bind(["attribute", "default"])?;
            let (path, default) = (path(machine, &attribute.required()?)?, default.given());
            machine.gather(items, |machine, item| {
                follow(machine, item, &path, default.as_ref())
            })?
        }
    };
    machine.list_like(&input, mapped)
}

pub fn select(
    machine: &mut Machine,
    name: &str,
    input: Object,
    mut arguments: Arguments,
) -> Eval<Object> {
    let input = source(machine, input)?;
    let path = match name {
        "selectattr" | "rejectattr" => path(machine, &arguments.shift().required()?)?,
        _ => Vec::new(),
    };
    let test = arguments.shift().0;
    let mut kept = Vec::new();
    for item in machine.members(&input)? {
        let mut verdict = follow(machine, item.clone(), &path, None)?;
        if let Some(test) = &test {
            verdict = machine.apply_by_value(Plugin::Test, test, verdict, &arguments)?;
        }
        if let Object::Unordered(_) = input {
            verdict = verdict.doubting()?;
        }
        if verdict.is_true()? == name.starts_with("select") {
            kept.push(item);
        }
    }
    machine.list_like(&input, kept)
}

pub fn extract(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [container, more] = arguments.bind(["container", "morekeys"])?;
    let mut path = vec![input];
    match more.given() {
        Some(keys @ Object::List(_)) => path.extend(machine.items(&keys)?),
        key => path.extend(key),
    }
    follow(machine, container.required()?, &path, None)
}

/// Pairs each item with each member of a list that it holds.
pub fn subelements(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [dotted, skips_missing] = arguments.bind(["subelements", "skip_missing"])?;
    let (dotted, skips_missing) = (dotted.text()?, skips_missing.flag_or(false)?);
    require(matches!(input, Object::List(_)))?;
    let path = machine.texts(dotted.split('.'))?;
    let mut pairs = Vec::new();
    'items: for item in machine.items(&input)? {
        let mut inner = item.clone();
        for key in &path {
            require(matches!(inner, Object::Dict(_)))?;
            match machine.find(&inner, key)? {
                Some(found) => inner = machine.force(found)?.doubting()?,
                None if skips_missing => continue 'items,
                None => return Err(Stop::Unchecked),
            }
        }
        require(matches!(inner, Object::List(_)))?;
        for member in machine.items(&inner)? {
            let pair = machine.tuple(vec![item.clone(), member])?;
            machine.push(&mut pairs, pair)?;
        }
    }
    machine.list(pairs)
}
