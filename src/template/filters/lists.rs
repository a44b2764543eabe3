//! The filters that take lists apart and put them together.

use crate::template::arguments::{Argument, Arguments};
use crate::template::machine::Machine;
use crate::template::object::{List, Object};
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

pub fn length(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    Object::count(machine.length(&input)?)
}

/// `first` and `last`.
pub fn end(machine: &mut Machine, name: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    require(name == "first" || !matches!(input, Object::Hostvars))?;
    let input = machine.iterable(input)?;
    require(input.as_collection().is_some() || input.as_text().is_ok())?;
    machine.item(
        &input,
        &Object::Int(if name == "first" { 0 } else { -1 }),
        false,
    )
}

pub fn list(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let input = machine.iterable(input)?;
    // Names from the world need no evaluation, and a copy of a group for each host would be quadratic.
    if let Object::List(List::Written(_, None)) | Object::Unordered(List::Written(_, None)) = input
    {
        return Ok(input);
    }
    let items = present_items(machine, &input)?;
    machine.list_like(&input, items)
}

/// For a filter that walks its input once, from the start, and so ends at the first gap.
fn present_items(machine: &mut Machine, input: &Object) -> Eval<Vec<Object>> {
    match input {
        Object::List(_) => machine
            .members(input)?
            .into_iter()
            .map(Object::present)
            .collect(),
        _ => machine.items_in_any_order(input),
    }
}

pub fn join(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [separator, attribute] = arguments.bind(["d", "attribute"])?;
    let separator = machine.scalar_string(&separator.0.unwrap_or(Object::Text("".into())))?;
    let items = machine.items(&input)?;
    let items = machine.attributes_of(items, attribute)?;
    machine.join(&items, &separator)
}

pub fn reverse(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    if let Object::Text(_) = input {
        return machine.slice(&input, [Object::None, Object::None, Object::Int(-1)]);
    }
    let mut items = machine.items_in_any_order(&input)?;
    items.reverse();
    machine.list_like(&input, items)
}

pub fn sum(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [attribute, start] = arguments.bind(["attribute", "start"])?;
    let mut total = start.0.unwrap_or(Object::Int(0));
    let items = match total {
        Object::Int(_) => machine.items_in_any_order(&input)?,
        Object::List(_) => machine.items(&input)?,
        _ => return Err(Stop::Unchecked),
    };
    for item in machine.attributes_of(items, attribute)? {
        // How floats are summed depends on the version of Python.
        require(!matches!(item, Object::Float(_)))?;
        total = machine.added_in_filter(&total, &item)?;
    }
    Ok(total)
}

pub fn batch(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [size] = arguments.exactly()?;
    let size = usize::try_from(size.as_int()?).or_unchecked()?;
    require(size > 0)?;
    let items = machine.items(&input)?;
    let batches = machine.gather(items.chunks(size), |machine, batch| {
        machine.list(batch.to_vec())
    })?;
    machine.list(batches)
}

/// The items of the input, and those of each argument.
fn columns(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Vec<Vec<Object>>> {
    require(arguments.named.is_empty())?;
    let lists = [input].into_iter().chain(arguments.positional);
    lists.map(|list| machine.items(&list)).collect()
}

pub fn zip(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let columns = columns(machine, input, arguments)?;
    let length = columns.iter().map(Vec::len).min().unwrap_or(0);
    let rows = machine.gather(0..length, |machine, at| {
        machine.tuple(columns.iter().map(|column| column[at].clone()).collect())
    })?;
    machine.list(rows)
}

pub fn product(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let columns = columns(machine, input, arguments)?;
    let length = columns.iter().map(Vec::len).fold(1, usize::saturating_mul);
    machine.spend_on_items(length.saturating_mul(columns.len()))?;
    let rows = machine.gather(0..length, |machine, mut number| {
        let mut row = Vec::with_capacity(columns.len());
        for column in columns.iter().rev() {
            row.push(column[number % column.len()].clone());
            number /= column.len();
        }
        row.reverse();
        machine.tuple(row)
    })?;
    machine.list(rows)
}

pub fn flatten(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [levels, skips_nulls] = arguments.bind(["levels", "skip_nulls"])?;
    let levels = Argument(levels.given()).int_or(i64::MAX)?;
    let mut flat = Flat::new(skips_nulls.flag_or(true)?);
    require(input.as_collection().is_some())?;
    flat.add(machine, &input, levels)?;
    let list = machine.built(flat.items)?;
    Ok(if flat.is_unordered {
        Object::unordered(list)
    } else {
        Object::List(list)
    })
}

/// The items of nested lists.
pub struct Flat {
    pub items: Vec<Object>,
    pub is_unordered: bool,
    skips_nulls: bool,
}

impl Flat {
    pub fn new(skips_nulls: bool) -> Self {
        Self {
            items: Vec::new(),
            is_unordered: false,
            skips_nulls,
        }
    }

    pub fn add(&mut self, machine: &mut Machine, list: &Object, levels: i64) -> Eval<()> {
        self.is_unordered |= matches!(list, Object::Unordered(_));
        for item in machine.items_in_any_order(list)? {
            // Comparing a list or a mapping with null evaluates what it holds.
            let is_null = self.skips_nulls
                && match &item {
                    // A quirk: these two texts count as null.
                    Object::Text(text) => text == "None" || text == "null",
                    Object::Unordered(_) => machine.items_in_any_order(&item).map(|_| false)?,
                    other => machine.equal(other, &Object::None)?,
                };
            require(!matches!(item, Object::Range(_)))?;
            if item.as_collection().is_some() && levels > 0 {
                machine.deeper(|machine| self.add(machine, &item, levels - 1))?;
            } else if !is_null {
                machine.push(&mut self.items, item)?;
            }
        }
        Ok(())
    }
}
