//! The filters of mappings.

use super::lists::Flat;
use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::{Entries, Key, Object};
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

pub fn items(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let pairs = machine.pairs(&input)?;
    machine.list(pairs)
}

fn field_names(arguments: Arguments) -> Eval<[Key; 2]> {
    let [key, value] = arguments.bind(["key_name", "value_name"])?;
    Ok([
        Key::Text(key.text_or("key")?),
        Key::Text(value.text_or("value")?),
    ])
}

pub fn dict2items(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [key_name, value_name] = field_names(arguments)?;
    let entries = machine.evaluated_entries(&input)?;
    let items = machine.gather(entries, |machine, (key, value)| {
        let mut item = Entries::default();
        machine.insert(&mut item, key_name.clone(), key.into())?;
        machine.insert(&mut item, value_name.clone(), value)?;
        machine.dict(item)
    })?;
    machine.list(items)
}

pub fn items2dict(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [key_name, value_name] = field_names(arguments)?.map(Object::from);
    require(input.as_collection().is_some())?;
    let mut entries = Entries::default();
    for item in machine.items(&input)? {
        let mut field = |name: &Object| {
            let found = machine.find(&item, name)?.or_unchecked()?;
            machine.force(found)?.doubting()
        };
        let (key, value) = (field(&key_name)?, field(&value_name)?);
        machine.insert(&mut entries, Key::of(&key)?, value)?;
    }
    machine.dict(entries)
}

struct Merge<'m> {
    is_recursive: bool,
    lists: &'m str,
}

pub fn combine(machine: &mut Machine, input: Object, mut arguments: Arguments) -> Eval<Object> {
    let lists = arguments.take("list_merge").text_or("replace")?;
    let merge = Merge {
        is_recursive: arguments.take("recursive").flag_or(false)?,
        lists: &lists,
    };
    let is_known = [
        "replace",
        "keep",
        "append",
        "prepend",
        "append_rp",
        "prepend_rp",
    ]
    .contains(&merge.lists);
    require(is_known && arguments.named.is_empty())?;
    arguments.positional.insert(0, input);
    let terms = machine.list(arguments.positional)?;
    let mut flat = Flat::new(true);
    flat.add(machine, &terms, 1)?;
    if flat.is_unordered {
        return Err(Stop::unordered());
    }
    require(
        flat.items
            .iter()
            .all(|term| matches!(term, Object::Dict(_))),
    )?;
    // From the last one back, which matters to the order of keys and to appended lists.
    let mut terms = flat.items.into_iter().rev();
    match terms.next() {
        Some(last) => terms.try_fold(last, |over, under| merge.mappings(machine, &under, &over)),
        None => machine.dict(Entries::default()),
    }
}

impl Merge<'_> {
    fn mappings(&self, machine: &mut Machine, under: &Object, over: &Object) -> Eval<Object> {
        // A quirk: equal mappings are not merged, so their lists are not appended either.
        if machine.equal(under, over)? {
            return Ok(over.clone());
        }
        if !over.is_true()? {
            return Ok(under.clone());
        }
        let mut merged = machine.evaluated_entries(under)?;
        for (key, new) in machine.evaluated_entries(over)? {
            let value = match merged.get(&key) {
                Some(old) => machine.deeper(|machine| self.values(machine, old, new))?,
                None => new,
            };
            machine.insert(&mut merged, key, value)?;
        }
        machine.dict(merged)
    }

    fn values(&self, machine: &mut Machine, old: &Object, new: Object) -> Eval<Object> {
        let is_list = |object: &Object| matches!(object, Object::List(_) | Object::Unordered(_));
        if self.is_recursive && old.is_mapping() && new.is_mapping() {
            return self.mappings(machine, old, &new);
        }
        if self.lists == "replace" || !is_list(old) || !is_list(&new) {
            return Ok(new);
        }
        let mut old = old.clone();
        if self.lists.ends_with("_rp") {
            let mut kept = Vec::new();
            for item in machine.items(&old)? {
                if !machine.contains(&new, &item)? {
                    kept.push(item);
                }
            }
            old = machine.list(kept)?;
        }
        match self.lists {
            "keep" => Ok(old),
            "append" | "append_rp" => machine.added_in_filter(&old, &new),
            _ => machine.added_in_filter(&new, &old),
        }
    }
}
