//! The tests of types, truth and numbers.

use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

pub fn has_type(_: &mut Machine, name: &str, input: Object, arguments: Arguments) -> Eval<bool> {
    arguments.none()?;
    require(!matches!(
        input,
        Object::Opaque(_) | Object::Function(_) | Object::Blank
    ))?;
    let is_text = matches!(input, Object::Text(_));
    Ok(match name {
        "none" => matches!(input, Object::None),
        "boolean" => matches!(input, Object::Bool(_)),
        "true" => matches!(input, Object::Bool(true)),
        "false" => matches!(input, Object::Bool(false)),
        "integer" => matches!(input, Object::Int(_)),
        "float" => matches!(input, Object::Float(_)),
        "number" => input.is_number(),
        "string" => is_text,
        "mapping" => input.is_mapping(),
        // To Jinja, a sequence is anything with a length and a subscript.
        _ => is_text || input.is_mapping() || input.as_collection().is_some(),
    })
}

pub fn truth(machine: &mut Machine, name: &str, input: Object, arguments: Arguments) -> Eval<bool> {
    arguments.none()?;
    if let "truthy" | "falsy" = name {
        return Ok(input.is_true()? == (name == "truthy"));
    }
    let items = machine.items_in_any_order(&input)?;
    let truths: Vec<bool> = items.iter().map(Object::is_true).collect::<Eval<_>>()?;
    Ok(if name == "any" {
        truths.contains(&true)
    } else {
        !truths.contains(&false)
    })
}

pub fn divisibility(
    _: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<bool> {
    let divisor = if name == "divisibleby" {
        let [divisor] = arguments.exactly()?;
        divisor.as_int()?
    } else {
        arguments.none().map(|()| 2)?
    };
    let divides = input.as_int()?.checked_rem(divisor).or_unchecked()? == 0;
    Ok(divides != (name == "odd"))
}

pub fn contains(machine: &mut Machine, _: &str, input: Object, arguments: Arguments) -> Eval<bool> {
    let [item] = arguments.exactly()?;
    machine.contains(&input, &item)
}

/// Identity is certain only for `none`, `true` and `false`.
pub fn sameas(_: &mut Machine, _: &str, input: Object, arguments: Arguments) -> Eval<bool> {
    match (input, arguments.exactly()?) {
        (Object::Bool(input), [Object::Bool(other)]) => Ok(input == other),
        (Object::None, [Object::None]) => Ok(true),
        (_, [Object::None | Object::Bool(_)]) => Ok(false),
        _ => Err(Stop::Unchecked),
    }
}
