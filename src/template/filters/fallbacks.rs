//! The filters and tests that can be given something undefined.

use crate::template::arguments::Arguments;
use crate::template::object::Object;
use crate::template::stop::{Eval, require};

pub fn default(_: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    let [fallback, replaces_falsy] = arguments.bind(["default_value", "boolean"])?;
    let replaces_falsy = match replaces_falsy.0 {
        None => false,
        Some(Object::Bool(flag)) => flag,
        Some(other) => return Err(other.refusal()),
    };
    if input.is_undefined() || (replaces_falsy && !input.is_true()?) {
        return Ok(fallback.0.unwrap_or(Object::Text("".into())));
    }
    Ok(input)
}

pub fn ternary(_: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    let [if_true, if_false, if_none] = arguments.bind(["true_val", "false_val", "none_val"])?;
    let (if_true, if_false) = (if_true.required()?, if_false.required()?);
    Ok(match (&input, if_none.given()) {
        (Object::None, Some(if_none)) => if_none,
        _ if input.is_true()? => if_true,
        _ => if_false,
    })
}

pub fn mandatory(_: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.bind(["msg"])?;
    // That is an error which `default` does not catch.
    if input.is_undefined() {
        return Err(input.refusal());
    }
    Ok(input)
}

pub fn type_debug(_: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let name = match input {
        Object::None => "NoneType",
        Object::Bool(_) => "bool",
        Object::Int(_) => "int",
        Object::Float(_) => "float",
        Object::Text(_) => "str",
        Object::List(_) | Object::Unordered(_) => "list",
        Object::Dict(_) => "dict",
        other => return Err(other.refusal()),
    };
    Ok(Object::Text(name.into()))
}

pub fn definedness(name: &str, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let is_undefined = input.is_undefined();
    if !is_undefined {
        require(!matches!(input.present()?, Object::Blank))?;
    }
    Ok(Object::Bool(is_undefined == (name == "undefined")))
}
