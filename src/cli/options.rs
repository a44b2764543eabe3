//! A job's HTTP fields as options with dashes, and back.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::json;

use super::input::{self, STDIN};
use crate::base::{Budget, Code, Error, Result};
use crate::formats::text::Text;
use crate::jobs::dist_sort::{DELIMITER, REF_LIST, SRC_LIST};
use crate::jobs::hosts::{LIMIT, PATTERN};
use crate::jobs::wire::{Field, Form, Kind, Request};

pub fn arguments(form: &'static Form) -> impl Iterator<Item = Arg> {
    form.fields().enumerate().map(|(at, field)| {
        let arg = Arg::new(field.name)
            .long(field.name.replace('_', "-"))
            .help(field.help)
            .required(at < form.required.len());
        let arg = arg.value_name(
            field
                .name
                .rsplit('_')
                .next()
                .unwrap_or_default()
                .to_uppercase(),
        );
        let arg = if field.name == LIMIT.name {
            arg.short('l')
        } else {
            arg.hide(field.name == PATTERN.name)
        };
        match field.kind {
            Kind::Flag => arg
                .action(ArgAction::Set)
                .num_args(0)
                .default_missing_value("true")
                .value_name(None),
            Kind::FlagOrCodes(_) => arg
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true")
                .value_name("CODES")
                .action(ArgAction::Append),
            Kind::Choice(choices) => arg.value_parser(choices.to_vec()),
            Kind::MapOf(_) => arg.value_name("NAME=VALUE,...").action(ArgAction::Append),
            Kind::Integer => arg.allow_negative_numbers(true).value_name("N"),
            Kind::Serial => arg
                .allow_negative_numbers(true)
                .value_name("N,...")
                .action(ArgAction::Append),
            _ => arg,
        }
    })
}

/// The options that were given, as the text of fields.
pub struct Options(Vec<(&'static str, String)>);

impl Options {
    pub fn new(form: &Form, matches: &ArgMatches, budget: &Budget) -> Result<Self> {
        let mut pairs = Vec::new();
        for field in form.fields() {
            let values: Vec<&String> = matches.get_many(field.name).into_iter().flatten().collect();
            match (field.kind, &values[..]) {
                (_, []) => {}
                (Kind::MapOf(_), _) => pairs.push((field.name, object(field, &values)?)),
                (Kind::Names, [value]) => {
                    pairs.push((field.name, names(field, value, matches, budget)?))
                }
                _ => pairs.extend(values.into_iter().map(|value| (field.name, value.clone()))),
            }
        }
        Ok(Self(pairs))
    }

    pub fn add(&mut self, field: &Field, value: &str) {
        self.0.push((field.name, value.to_owned()));
    }

    pub fn has(&self, field: &Field) -> bool {
        self.0.iter().any(|&(name, _)| name == field.name)
    }

    pub fn request(&self, form: &'static Form) -> Result<Request<'_>> {
        Request::from_pairs(
            self.0.iter().map(|(name, value)| (*name, value.as_str())),
            form,
        )
    }
}

/// `a=1,b=2` as JSON. A JSON object is taken as it is.
fn object(field: &Field, values: &[&String]) -> Result<String> {
    if let [json] = values
        && json.starts_with('{')
    {
        return Ok((*json).clone());
    }
    let items = values
        .iter()
        .flat_map(|value| value.split(','))
        .filter(|item| !item.trim().is_empty());
    // Joined as text, so that a repeated name reaches the job, which refuses it.
    let entry = |item: &str| {
        item.rsplit_once('=')
            .map(|(name, value)| format!("{}:{}", json!(name.trim()), json!(value.trim())))
    };
    let malformed = || {
        Error::new(
            Code::InvalidField,
            format!(
                "--{} takes NAME=VALUE pairs with commas between them",
                field.name
            ),
        )
    };
    Ok(format!(
        "{{{}}}",
        items
            .map(entry)
            .collect::<Option<Vec<_>>>()
            .ok_or_else(malformed)?
            .join(",")
    ))
}

/// Fills in `@FILE` and `-`, which hold one name per line.
fn names(field: &Field, value: &str, matches: &ArgMatches, budget: &Budget) -> Result<String> {
    let lines = |path: &str, separator: &str| {
        let bytes = input::read(Path::new(path), budget)?;
        let text = Text::decode(&bytes);
        let lines = text
            .whole(Code::InvalidSource)
            .map_err(|error| error.in_source(path))?
            .split(['\n', '\r']);
        if text.as_str().trim().is_empty() {
            return Err(Error::new(Code::InvalidSource, "this holds no names")
                .in_source(&input::label(path.as_ref())));
        }
        // The final separator keeps a pattern from being cut at its colons.
        Ok(lines.flat_map(|line| [line, separator]).collect::<String>())
    };
    let file = |item: &str| {
        item.trim()
            .strip_prefix('@')
            .or((item == STDIN).then_some(STDIN))
            .map(str::to_owned)
    };
    if field.name == REF_LIST.name || field.name == SRC_LIST.name {
        let delimiter = matches
            .get_one::<String>(DELIMITER.name)
            .filter(|_| field.name == SRC_LIST.name);
        return file(value).map_or_else(
            || Ok(value.to_owned()),
            |path| lines(&path, delimiter.map_or(",", String::as_str)),
        );
    }
    if field.name != LIMIT.name || !(value.contains('@') || value == STDIN) {
        return Ok(value.to_owned());
    }
    let mut pattern = crate::inventory::Pattern::default();
    pattern.extend(value);
    pattern
        .terms
        .iter()
        .map(|term| file(term).map_or_else(|| Ok(format!("{term},")), |path| lines(&path, ",")))
        .collect()
}
