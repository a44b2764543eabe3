//! The filters that give numbers and booleans.

use crate::template::arguments::Arguments;
use crate::template::arithmetic::negative;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

pub fn boolean(_: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    Ok(Object::Bool(match &input {
        Object::None => false,
        Object::Text(text) => ["yes", "on", "true", "1"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word)),
        number => number.as_float()? == 1.0,
    }))
}

pub fn int(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [default, base] = arguments.bind(["default", "base"])?;
    let base = base.int_or(10)?;
    match &input {
        Object::Bool(_) | Object::Int(_) => return input.as_int().map(Object::Int),
        Object::Text(text) if base != 10 => {
            return machine.scan(text).and_then(|()| in_base(text, base));
        }
        Object::Text(text) => {
            machine.scan(text)?;
            if let Ok(int) = text.trim_ascii().parse() {
                return Ok(Object::Int(int));
            }
        }
        _ => {}
    }
    match float_of(machine, &input)? {
        Some(float) => whole(float.trunc()).map(Object::Int),
        None => Ok(default.0.unwrap_or(Object::Int(0))),
    }
}

fn in_base(text: &str, base: i64) -> Eval<Object> {
    let (radix, prefix) = match base {
        2 => (2, "0b"),
        8 => (8, "0o"),
        16 => (16, "0x"),
        _ => return Err(Stop::Unchecked),
    };
    let digits = text.strip_prefix(prefix).unwrap_or(text);
    require(digits.chars().all(|digit| digit.is_digit(radix)))?;
    i64::from_str_radix(digits, radix)
        .map(Object::Int)
        .or_unchecked()
}

pub fn float(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [default] = arguments.bind(["default"])?;
    match float_of(machine, &input)? {
        Some(float) => Object::float(float),
        None => Ok(default.0.unwrap_or(Object::Float(0.0))),
    }
}

/// Python's `float()`, or nothing where that fails.
fn float_of(machine: &mut Machine, input: &Object) -> Eval<Option<f64>> {
    let text = match input {
        Object::None | Object::List(_) | Object::Dict(_) => return Ok(None),
        Object::Text(text) => text.trim_ascii(),
        number => return number.as_float().map(Some),
    };
    machine.work(text.len())?;
    // Python also takes other scripts' digits, more kinds of space, and underscores between digits.
    require(text.bytes().all(|byte| matches!(byte, b' '..=b'~')))?;
    let has_grouping = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1] == b'_';
    let starts_as_number =
        text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
    require(!(starts_as_number && text.as_bytes().windows(2).any(has_grouping)))?;
    Ok(text.parse().ok())
}

/// The integer of a float that has no fraction.
fn whole(float: f64) -> Eval<i64> {
    require(float.abs() < 2_f64.powi(53)).map(|()| float as i64)
}

pub fn abs(_: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    match input {
        Object::Float(float) => Ok(Object::Float(float.abs())),
        _ if input.as_int()? < 0 => negative(&input),
        _ => input.as_int().map(Object::Int),
    }
}

pub fn round(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [precision, method] = arguments.bind(["precision", "method"])?;
    let precision = u8::try_from(precision.int_or(0)?).or_unchecked()?;
    require(precision <= 15)?;

    let scale = 10_u64.pow(precision.into()) as f64;
    let rounded = match (method.text_or("common")?.as_str(), &input) {
        ("common", Object::Float(float)) => {
            let digits = machine.fixed_point(*float, precision.into())?;
            return Object::float(digits.parse().or_unchecked()?);
        }
        ("common", _) => return input.as_int().map(Object::Int),
        ("ceil", _) => (input.as_float()? * scale).ceil(),
        ("floor", _) => (input.as_float()? * scale).floor(),
        _ => return Err(Stop::Unchecked),
    };
    Object::float(whole(rounded)? as f64 / scale)
}

/// Only where the result is exact, since otherwise its last digit depends on the C library.
pub fn pow(_: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [exponent] = arguments.exactly()?;
    let exponent = u32::try_from(exponent.as_int()?).or_unchecked()?;
    let power = input.as_int()?.checked_pow(exponent).or_unchecked()?;
    Object::Int(power).as_float().map(Object::Float)
}
