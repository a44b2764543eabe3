//! `hostorder explain`: each variable's definitions, the winner first, and the rule that decided.

use std::fmt::Write as _;
use std::io::Write as _;

use anstyle::{AnsiColor, Style};
use clap::Args;

use crate::api::explain;
use crate::api::inventory::Options;
use crate::api::wire::lenient::Flag;
use crate::cli::flags::MergeFlags;
use crate::cli::output::{self, FAINT, Format, Plain, column_width};
use crate::cli::project_flags::VarsFlags;
use crate::diagnostics::{Result, Warnings};
use crate::inventory::{Assignment, Shown, Variable};
use crate::limits::Budget;
use crate::value::Value;

const KEY: Style = Style::new().bold();
const WINNER: Style = AnsiColor::Green.on_default();

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    vars: VarsFlags,
    /// The host's name
    host: String,
    /// One variable; all of them by default
    variable: Option<String>,
    #[command(flatten)]
    merge: MergeFlags,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let options = Options {
        limit: None,
        skip_encrypted: Some(Flag(flags.vars.skip_encrypted)),
        resolve: None,
        merge: flags.merge.options(true)?,
    };
    let query = options.check()?;
    let project = flags.vars.open(budget)?;
    let inventory = output::until_exit(project.load_for_host(&flags.host, budget)?);
    // The warnings may say why a host is missing, so they come first.
    let host = inventory.host(&flags.host);
    let merging = query.apply(
        &inventory,
        &Vec::from_iter(host.clone()),
        Warnings::default(),
        budget,
    )?;
    output::warn(&merging.warnings);
    let answer = explain::run(&merging, host?, flags.variable.as_deref(), budget)?;
    match format {
        Format::Json => output::print_json(&answer.response(budget)?, budget)?,
        Format::Text => print_text(&answer, budget)?,
    }
    if !flags.vars.project.no_project {
        let settings = match project.config_file() {
            Some(file) => format!("settings are from {file}"),
            None => "there is no ansible.cfg".to_owned(),
        };
        output::note(&format!(
            "{settings}; playbook and role variables were not considered"
        ));
    }
    Ok(())
}

fn print_text(answer: &explain::Answer, budget: &Budget) -> Result<()> {
    let mut text = String::new();
    for variable in &answer.variables {
        if !text.is_empty() {
            text.push('\n');
        }
        describe(variable, &mut text);
        budget.limits.check_reply_bytes(text.len())?;
        budget.check_room_for(text.len())?;
    }
    if text.is_empty() {
        _ = writeln!(text, "{} has no variables", Plain(answer.host_name()));
    }
    output::print(|out| out.write_all(output::in_colour_if_wanted(text).as_bytes()))
}

fn describe(variable: &Variable, text: &mut String) {
    let value = show(variable.shown(), usize::MAX);
    _ = writeln!(
        text,
        "{KEY}{}{KEY:#} = {}",
        Plain(variable.name),
        Plain(&value)
    );

    let rows: Vec<_> = variable.assignments.iter().map(Row::new).collect();
    let place_width = column_width(rows.iter().map(|row| row.place.as_str()));
    let owner_width = column_width(rows.iter().map(|row| row.owner.as_str()));
    for (position, row) in rows.iter().enumerate() {
        let (style, verdict) = match position {
            0 => (WINNER, "wins "),
            _ if variable.is_merged => (FAINT, "below"),
            _ => (FAINT, "loses"),
        };
        let (place, owner, value) = (Plain(&row.place), Plain(&row.owner), Plain(&row.value));
        _ = writeln!(
            text,
            "  {style}{verdict}  {place:place_width$}  {owner:owner_width$}  {value}{style:#}"
        );
    }
    if let Some(reason) = variable.reason {
        let merged = if variable.is_merged {
            "mappings are merged, and where they differ "
        } else {
            ""
        };
        _ = writeln!(text, "  why    {merged}{}", Plain(&reason.to_string()));
    }
}

/// Where a definition stands, whom it is for, and what it says.
struct Row {
    place: String,
    owner: String,
    value: String,
}

impl Row {
    const MOST_VALUE_LETTERS: usize = 60;

    fn new(assignment: &Assignment) -> Self {
        let file = assignment.provenance.file().unwrap_or_default();
        Self {
            place: match (assignment.provenance.resource(), assignment.line) {
                (Some(resource), _) => format!(
                    "{file}: {}, priority {}",
                    resource.address, resource.priority
                ),
                (None, Some(line)) => format!("{file}:{line}"),
                (None, None) => file.to_owned(),
            },
            owner: match assignment.group {
                Some(group) => format!("group {group}"),
                None => "host".to_owned(),
            },
            value: show(assignment.value, Self::MOST_VALUE_LETTERS),
        }
    }
}

/// As JSON, so that `"80"` and `80` look different.
fn show(shown: Shown, most_letters: usize) -> String {
    let json = match shown {
        Shown::Unknown => return "(not known until apply)".to_owned(),
        Shown::Sensitive => return "(sensitive)".to_owned(),
        Shown::Value(Value::Vault(_)) => return "(vault-encrypted)".to_owned(),
        Shown::Value(value) => serde_json::to_string(value).unwrap_or_default(),
    };
    match json.char_indices().nth(most_letters) {
        Some((end, _)) => format!("{}...", &json[..end]),
        None => json,
    }
}
