//! The test `version`.

use std::cmp::Ordering;

use crate::template::arguments::Arguments;
use crate::template::compare::holds;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};
use crate::template::syntax::Comparison;

#[derive(PartialEq, Eq)]
enum Part<'t> {
    Number(u64),
    Word(&'t [u8]),
}

pub fn compare(machine: &mut Machine, _: &str, input: Object, arguments: Arguments) -> Eval<bool> {
    let [other, operator, strict, scheme] =
        arguments.bind(["version", "operator", "strict", "version_type"])?;
    let other = other.required()?;
    let comparison = match operator.text_or("eq")?.as_str() {
        "=" => Comparison::Equal,
        "<>" => Comparison::NotEqual,
        name => Comparison::from_name(name).or_unchecked()?,
    };
    let scheme = match (strict.given(), scheme.optional_text()?) {
        (Some(strict), None) if strict.is_true()? => "strict".into(),
        (_, None) => "loose".into(),
        (None, Some(scheme)) => scheme,
        (Some(_), Some(_)) => return Err(Stop::Unchecked),
    };
    require(input.is_true()? && other.is_true()?)?;
    let (left, right) = (
        machine.scalar_string(&input)?,
        machine.scalar_string(&other)?,
    );
    machine.spend_on_items(left.len() + right.len())?;
    holds(
        comparison,
        order(&parts(&left, &scheme)?, &parts(&right, &scheme)?)?,
    )
}

fn parts<'t>(version: &'t str, scheme: &str) -> Eval<Vec<Part<'t>>> {
    require(version.is_ascii())?;
    // Runs of digits, of small letters, and of anything else. Dots only separate.
    let class = |byte: &u8| {
        (
            byte.is_ascii_digit(),
            byte.is_ascii_lowercase(),
            *byte == b'.',
        )
    };
    let runs = version
        .as_bytes()
        .chunk_by(|left, right| class(left) == class(right));
    let mut parts = Vec::new();
    for run in runs.filter(|run| !run.starts_with(b".")) {
        parts.push(match str::from_utf8(run) {
            Ok(digits) if run.iter().all(u8::is_ascii_digit) => {
                Part::Number(digits.parse().or_unchecked()?)
            }
            _ => Part::Word(run),
        });
    }
    if scheme == "loose" {
        return Ok(parts);
    }
    // The other schemes agree on plain numbers, and differ in how many they take.
    let is_plain = |number: &str| {
        number
            .parse::<u64>()
            .is_ok_and(|parsed| parsed.to_string() == number)
    };
    require(version.split('.').all(is_plain))?;
    require(matches!(
        (scheme, parts.len()),
        ("strict", 2 | 3) | ("semver" | "semantic", 3)
    ))?;
    parts.resize_with(3, || Part::Number(0));
    Ok(parts)
}

fn order(left: &[Part], right: &[Part]) -> Eval<Ordering> {
    match left.iter().zip(right).find(|(left, right)| left != right) {
        None => Ok(left.len().cmp(&right.len())),
        Some((Part::Number(left), Part::Number(right))) => Ok(left.cmp(right)),
        Some((Part::Word(left), Part::Word(right))) => Ok(left.cmp(right)),
        Some(_) => Err(Stop::Unchecked),
    }
}
