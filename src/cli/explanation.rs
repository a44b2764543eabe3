//! A variable's definitions for a terminal: the winner first, the rule that decided, and what a template comes to.

use std::fmt::Write as _;

use anstyle::{AnsiColor, Style};

use super::excerpt::{excerpt, first_difference};
use super::output::{BOLD, FAINT, Plain, column_width, json};
use crate::diagnostics::SENSITIVE;
use crate::inventory::{Resolved, Shown};
use crate::playbook::{Definition, Explained, Input, Layer};
use crate::value::Value;

const WINNER: Style = AnsiColor::Green.on_default();
const UNCERTAIN: Style = AnsiColor::Yellow.on_default();
const MOST_LETTERS_IN_A_ROW: usize = 60;

/// Adds the lines about `variable` to `text`.
pub fn describe(variable: &Explained, text: &mut String) {
    let value = match (&variable.value, variable.definitions.first()) {
        (None, Some(winner)) if winner.layer.is_of_inventory() => in_words(Shown::Unknown),
        (None, _) => "(not known until the play runs)".to_owned(),
        _ => show(variable.shown(), usize::MAX),
    };
    _ = writeln!(
        text,
        "{BOLD}{}{BOLD:#} = {}",
        Plain(&variable.name),
        Plain(&value)
    );
    if let (Some(resolved), Some(_)) = (&variable.resolved, &variable.value) {
        let style = if matches!(resolved, Resolved::Unknown(_)) {
            UNCERTAIN
        } else {
            BOLD
        };
        _ = writeln!(
            text,
            "  gives  {style}{}{style:#}",
            Plain(&show_resolved(resolved, usize::MAX))
        );
    }
    describe_definitions(variable, text);
    describe_inputs(&variable.inputs, text);
    let last_word = variable
        .resolved
        .as_ref()
        .map_or(variable.shown(), Resolved::shown);
    if matches!(last_word, Shown::Value(value) if looks_false(value)) {
        _ = writeln!(
            text,
            "  {UNCERTAIN}note{UNCERTAIN:#}   this is text, and so true in a condition; test it with `| bool`, or make it a boolean"
        );
    }
}

fn describe_definitions(variable: &Explained, text: &mut String) {
    let all = || {
        variable
            .definitions
            .iter()
            .chain(&variable.may_be_replaced_by)
    };
    let cells: Vec<_> = all()
        .map(|definition| (definition.place(), owner(definition)))
        .collect();
    let place_width = column_width(cells.iter().map(|(place, _)| place.as_str()));
    let owner_width = column_width(cells.iter().map(|(_, owner)| owner.as_str()));
    let focus = focus_of(&variable.definitions);
    for (position, (definition, (place, owner))) in all().zip(&cells).enumerate() {
        let (style, verdict) = match position {
            _ if position >= variable.definitions.len() => (UNCERTAIN, "later"),
            0 => (WINNER, "wins "),
            _ if variable.is_merged => (FAINT, "below"),
            _ => (FAINT, "loses"),
        };
        let value = match definition.shown() {
            Shown::Unknown if position >= variable.definitions.len() => {
                "may set it as the play runs".to_owned()
            }
            Shown::Unknown if definition.layer == Layer::VarsPrompt => "(asked for)".to_owned(),
            shown => excerpt(&in_words(shown), focus(position), MOST_LETTERS_IN_A_ROW),
        };
        let (place, owner, value) = (Plain(place), Plain(owner), Plain(&value));
        _ = writeln!(
            text,
            "  {style}{verdict}  {place:place_width$}  {owner:owner_width$}  {value}{style:#}"
        );
    }
    if let Some(why) = &variable.why {
        let merged = if variable.is_merged {
            "mappings are merged, and where they differ "
        } else {
            ""
        };
        _ = writeln!(text, "  why    {merged}{}", Plain(why));
    }
}

/// For each row, the letter that it must show. Cut at the same place, a loser could look just like the winner.
fn focus_of(definitions: &[Definition]) -> impl Fn(usize) -> usize {
    let winner = definitions
        .first()
        .map(|winner| in_words(winner.shown()))
        .unwrap_or_default();
    move |position| {
        // The winner is shown where the best loser differs from it.
        let Some(loser) = definitions
            .get(position.max(1))
            .map(|loser| in_words(loser.shown()))
        else {
            return 0;
        };
        let shared = first_difference(&winner, &loser);
        if loser != winner && shared >= MOST_LETTERS_IN_A_ROW {
            shared
        } else {
            0
        }
    }
}

fn describe_inputs(inputs: &[Input], text: &mut String) {
    for input in inputs {
        _ = write!(
            text,
            "  from   {}{}",
            "  ".repeat(input.depth),
            Plain(&input.name)
        );
        match &input.resolved {
            Some(Resolved::Unknown(_)) if input.winner.is_none() => {
                text.push_str(", which no file sets")
            }
            Some(Resolved::Unknown(_)) => text.push_str(" = (unknown)"),
            Some(resolved) => {
                _ = write!(
                    text,
                    " = {}",
                    Plain(&show(resolved.shown(), MOST_LETTERS_IN_A_ROW))
                )
            }
            None => {}
        }
        if let Some(winner) = &input.winner {
            _ = write!(
                text,
                "  {FAINT}{}, {}{FAINT:#}",
                Plain(&winner.place()),
                Plain(&owner(winner))
            );
        }
        text.push('\n');
    }
}

/// Whom a definition is for, or what it is part of.
fn owner(definition: &Definition) -> String {
    match (&definition.group, &definition.role, definition.layer) {
        (Some(group), ..) => format!("group {group}"),
        (None, _, layer) if layer.is_of_inventory() => "host".to_owned(),
        (None, Some(role), Layer::RoleDefaults) => format!("defaults of {role}"),
        (None, Some(role), Layer::RoleVars) => format!("vars of {role}"),
        (None, Some(role), Layer::RoleParams) => format!("parameter of {role}"),
        (None, _, layer) => layer.to_string(),
    }
}

fn looks_false(value: &Value) -> bool {
    value.as_str().is_some_and(|text| {
        ["false", "no", "off"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text.trim()))
    })
}

pub fn show_resolved(resolved: &Resolved, most_letters: usize) -> String {
    match resolved {
        Resolved::Unknown(reason) => format!("(unknown: it {reason})"),
        known => show(known.shown(), most_letters),
    }
}

pub fn show(shown: Shown, most_letters: usize) -> String {
    excerpt(&in_words(shown), 0, most_letters)
}

fn in_words(shown: Shown) -> String {
    match shown {
        Shown::Unknown => "(not known until apply)".to_owned(),
        Shown::Sensitive => SENSITIVE.to_owned(),
        Shown::Value(Value::Vault(_)) => "(vault-encrypted)".to_owned(),
        Shown::Value(value) => json(value),
    }
}
