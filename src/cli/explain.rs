//! `hostorder explain`: each variable's definitions, the winner first, and the rule that decided.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::output::{self, FAINT, Plain, column_width};
use crate::base::{Result, Value};
use crate::inventory::why_it_wins;
use crate::jobs::inventory::Answer;
use crate::merge::{Candidate, Contest, Knowledge, Target};

const KEY: Style = Style::new().bold();
const WINNER: Style = AnsiColor::Green.on_default();

pub fn print(answer: &Answer, host: usize) -> Result<()> {
    let mut text = String::new();
    for contest in answer
        .resolver()?
        .effective(host)?
        .contests()
        .filter(|contest| answer.shows(contest.key))
    {
        text.push_str(if text.is_empty() { "" } else { "\n" });
        describe(&contest, answer, &mut text)?;
        answer.merging.budget.check_reply_bytes(text.len())?;
    }
    if text.is_empty() {
        _ = writeln!(
            text,
            "{} has no variables",
            Plain(&answer.merging.graph.host_names[host])
        );
    }
    if anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never {
        text = anstream::adapter::strip_str(&text).to_string();
    }
    output::print(&[text.as_bytes()])
}

fn describe(contest: &Contest, answer: &Answer, text: &mut String) -> Result<()> {
    let merging = &answer.merging;
    let is_merged = contest.merges(merging.behaviour);
    let value = match contest.value(merging.behaviour, merging.budget)? {
        None => UNKNOWN.to_owned(),
        Some(_) if contest.is_sensitive(merging.behaviour) => SENSITIVE.to_owned(),
        Some(value) => show(&value, usize::MAX),
    };
    _ = writeln!(
        text,
        "{KEY}{}{KEY:#} = {}",
        Plain(contest.key),
        Plain(&value)
    );

    let candidates: Vec<_> = contest.best_first().collect();
    let rows: Vec<_> = candidates
        .iter()
        .map(|candidate| row(candidate, answer))
        .collect();
    let [place_width, owner_width] =
        [0, 1].map(|column| column_width(rows.iter().map(|row| row[column].as_str())));
    for (at, [place, owner, value]) in rows.iter().enumerate() {
        let (style, verdict) = match at {
            0 => (WINNER, "wins "),
            _ if is_merged => (FAINT, "below"),
            _ => (FAINT, "loses"),
        };
        let (place, owner, value) = (Plain(place), Plain(owner), Plain(value));
        _ = writeln!(
            text,
            "  {style}{verdict}  {place:place_width$}  {owner:owner_width$}  {value}{style:#}"
        );
    }
    if let [winner, runner_up, ..] = candidates[..] {
        let merged = if is_merged {
            "mappings are merged, and where they differ "
        } else {
            ""
        };
        _ = writeln!(
            text,
            "  why    {merged}{}",
            Plain(&why_it_wins(
                winner,
                runner_up,
                merging.graph,
                &merging.variables
            ))
        );
    }
    Ok(())
}

const UNKNOWN: &str = "(not known until apply)";
const SENSITIVE: &str = "(sensitive)";

/// Where a definition stands, whom it is for, and what it says.
fn row(candidate: &Candidate, answer: &Answer) -> [String; 3] {
    let definition = candidate.definition;
    let source = answer.merging.variables.source(definition.origin);
    let place = match source.address.as_str() {
        "" => format!("{}:{}", source.file, definition.origin.line),
        address => format!("{}: {address}, priority {}", source.file, source.priority),
    };
    let owner = candidate.group.map_or("host".to_owned(), |group| {
        format!(
            "group {}",
            answer.merging.graph.shown_name(Target::Group(group))
        )
    });
    let value = match definition {
        _ if definition.knowledge != Knowledge::Known => UNKNOWN.to_owned(),
        _ if definition.sensitive => SENSITIVE.to_owned(),
        _ => show(&definition.value, 60),
    };
    [place, owner, value]
}

/// As JSON, so that `"80"` and `80` look different, and cut to `most` characters.
fn show(value: &Value, most: usize) -> String {
    if let Value::Vault(_) = value {
        return "(vault-encrypted)".to_owned();
    }
    let json = serde_json::to_string(value).unwrap_or_default();
    json.char_indices()
        .nth(most)
        .map_or(json.clone(), |(end, _)| format!("{}...", &json[..end]))
}
