//! `hostorder explain`.

use std::fmt::Write as _;
use std::io::Write as _;

use clap::{Args, ValueHint};

use super::plays::{PlaybookFlags, heading};
use crate::api::inventory::Options;

use crate::api::{explain, plays};
use crate::cli::explanation::describe;
use crate::cli::flags::MergeFlags;
use crate::cli::output::{self, FAINT, Format, Plain};
use crate::cli::project_flags::{SkipFlag, VarsFlags};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;
use crate::playbook::{Explained, Play};
use crate::project::Project;

#[derive(Args)]
#[command(mut_arg("extra_vars", |flag| flag.requires("playbook")), mut_arg("role", |flag| flag.requires("playbook")))]
pub struct Flags {
    #[command(flatten)]
    vars: VarsFlags,
    #[command(flatten)]
    skip: SkipFlag,
    /// The host's name
    host: String,
    /// One variable, or a part of one such as db.port; all of them by default
    variable: Option<String>,
    /// Explain what each play of this playbook sees, with its roles, vars and vars_files
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with_all = ["decode_json", "skip_encrypted"])]
    playbook: Option<String>,
    #[command(flatten)]
    in_playbook: PlaybookFlags,
    #[command(flatten)]
    merge: MergeFlags,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let mut project = flags.vars.open(budget)?;
    match &flags.playbook {
        Some(playbook) => explain_in_plays(&mut project, playbook, &flags, format, budget)?,
        None => explain_in_inventory(&project, &flags, format, budget)?,
    }
    if !flags.vars.project.no_project {
        let settings = match project.config_file() {
            Some(file) => format!("settings are from {file}"),
            None => "there is no ansible.cfg".to_owned(),
        };
        let left_out = if flags.playbook.is_none() {
            "; playbook and role variables were not considered"
        } else {
            ""
        };
        output::note(&format!("{settings}{left_out}"));
    }
    Ok(())
}

fn explain_in_inventory(
    project: &Project,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    let options = Options {
        limit: None,
        skip_encrypted: flags.skip.field(),
        resolve: None,
        merge: flags.merge.options(true)?,
    };
    let answer = output::until_exit(explain::run(
        project,
        &options.check()?,
        &flags.host,
        flags.variable.as_deref(),
        budget,
    )?);
    output::warn(&answer.warnings);
    if format == Format::Json {
        return output::print_json(&answer.response(budget)?, budget);
    }
    let (_, variables) = answer.found.as_ref().map_err(Clone::clone)?;
    print(&describe_all(variables, flags, budget)?)
}

fn explain_in_plays(
    project: &mut Project,
    playbook: &str,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    let merge = flags.merge.options(true)?;
    if let Some(behaviour) = merge.hash_behaviour {
        project.set_hash_behaviour(behaviour);
    }
    let options = plays::Options {
        strict: merge.strict,
        ..flags.in_playbook.options(playbook, Some(&flags.host))
    };
    let mut query = options.check(budget)?;
    query.spec.variable.clone_from(&flags.variable);
    query.spec.is_thorough = true;
    let mut answer = output::until_exit(plays::run(project, &query, budget)?);
    output::warn(&answer.warnings);
    answer.plays.retain(|play| play.variables.is_some());
    if answer.plays.is_empty() {
        let error = Error::new(
            Code::ValueNotFound,
            format!("no play of {playbook} runs on '{}'", flags.host),
        );
        return Err(error.with_hint("`hostorder plays` lists the hosts of each"));
    }
    if format == Format::Json {
        return output::print_json(&answer.response(), budget);
    }

    print(&describe_plays(&answer.plays, flags, budget)?)
}

/// Plays that see the same are shown together.
fn describe_plays(plays: &[Play], flags: &Flags, budget: &Budget) -> Result<String> {
    const MOST_HEADINGS: usize = 3;
    let mut explanations = Vec::<(Vec<&Play>, String)>::new();
    for play in plays {
        let text = describe_all(play.variables.as_deref().unwrap_or_default(), flags, budget)?;
        budget.keep(text.len())?;
        match explanations.iter_mut().find(|(_, known)| *known == text) {
            Some((plays, _)) => plays.push(play),
            None => explanations.push((vec![play], text)),
        }
    }
    let mut text = String::new();
    for (plays, explanation) in explanations {
        if !text.is_empty() {
            text.push('\n');
        }
        for play in plays.iter().take(MOST_HEADINGS) {
            let condition = if play.hosts.hosts.is_none() {
                ", if it runs on this host"
            } else {
                ""
            };
            _ = writeln!(text, "{FAINT}in play{FAINT:#} {}{condition}", heading(play));
        }
        if plays.len() > MOST_HEADINGS {
            _ = writeln!(
                text,
                "{FAINT}and in {} more{FAINT:#}",
                plays.len() - MOST_HEADINGS
            );
        }
        text += &explanation;
    }
    budget.limits.check_reply_bytes(text.len())?;
    Ok(text)
}

fn describe_all(variables: &[Explained], flags: &Flags, budget: &Budget) -> Result<String> {
    let mut text = String::new();
    for variable in variables {
        if !text.is_empty() {
            text.push('\n');
        }
        describe(variable, &mut text);
        budget.limits.check_reply_bytes(text.len())?;
        budget.check_room_for(text.len())?;
    }
    match &flags.variable {
        _ if !text.is_empty() => {}
        Some(variable) => _ = writeln!(text, "{} is not set", Plain(variable)),
        None => _ = writeln!(text, "{} has no variables", Plain(&flags.host)),
    }
    Ok(text)
}

fn print(text: &str) -> Result<()> {
    output::print(|out| out.write_all(output::in_colour_if_wanted(text.to_owned()).as_bytes()))
}
