//! `hostorder plays`.

use std::fmt::Write as _;
use std::io::Write as _;

use clap::{Args, ValueHint};

use crate::api::extra_vars::ExtraVarsField;
use crate::api::plays::{self, Options};

use crate::api::wire::lenient::Name;
use crate::cli::explanation::{show, show_resolved};
use crate::cli::flags::StrictFlag;
use crate::cli::lists;
use crate::cli::output::{self, BOLD, FAINT, Format, Plain, column_width, counted};
use crate::cli::project_flags::ProjectFlags;
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::playbook::{Explained, Play};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    project: ProjectFlags,
    /// The playbook
    #[arg(value_hint = ValueHint::FilePath)]
    playbook: String,
    /// A host pattern; each play keeps only the hosts that it also matches
    #[arg(short, long)]
    limit: Option<String>,
    /// Each play that runs on this host also gives its variables
    #[arg(long)]
    host: Option<String>,
    #[command(flatten)]
    in_playbook: PlaybookFlags,
    #[command(flatten)]
    strict: StrictFlag,
}

#[derive(Args)]
pub struct PlaybookFlags {
    /// As for Ansible: `a=1 b=2`, JSON or @FILE. May be repeated
    #[arg(short, long, value_name = "VARS")]
    extra_vars: Vec<String>,
    /// The variables are those that a task of this role sees
    #[arg(long)]
    role: Option<String>,
}

impl PlaybookFlags {
    pub fn options<'a>(&'a self, playbook: &'a str, host: Option<&'a str>) -> Options<'a> {
        Options {
            playbook: Name(playbook.into()),
            extra_vars: Some(ExtraVarsField::of_texts(&self.extra_vars)),
            limit: None,
            host: host.map(|host| Name(host.into())),
            role: self.role.as_deref().map(|role| Name(role.into())),
            strict: None,
        }
    }
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let options = Options {
        limit: lists::limit(flags.limit, budget)?,
        strict: flags.strict.field()?,
        ..flags
            .in_playbook
            .options(&flags.playbook, flags.host.as_deref())
    };
    let answer = output::until_exit(plays::run(
        &flags.project.open(budget)?,
        &options.check(budget)?,
        budget,
    )?);
    output::warn(&answer.warnings);
    if format == Format::Json {
        return output::print_json(&answer.response(), budget);
    }
    output::print(|out| {
        for (position, play) in answer.plays.iter().enumerate() {
            let gap = if position > 0 { "\n" } else { "" };
            write!(out, "{gap}{}", output::in_colour_if_wanted(describe(play)))?;
        }
        Ok(())
    })
}

/// Its name and its place.
pub fn heading(play: &Play) -> String {
    let line = play.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!(
        "{BOLD}{}{BOLD:#}  {FAINT}{}{line}{FAINT:#}",
        Plain(&play.name),
        Plain(&play.source)
    )
}

fn describe(play: &Play) -> String {
    let (mut text, hosts) = (heading(play), &play.hosts);
    let count = hosts
        .hosts
        .as_ref()
        .map_or("hosts unknown".to_owned(), |hosts| {
            counted(hosts.len(), "host", "hosts")
        });
    _ = writeln!(text, "\n  {}: {count}", Plain(&hosts.pattern));
    let batches = hosts
        .batches()
        .or_else(|| Some(vec![hosts.hosts.as_deref()?]))
        .unwrap_or_default();
    let width = batches.len().to_string().len();
    for (batch, number) in batches.iter().zip(1..) {
        text.push(' ');
        if batches.len() > 1 {
            _ = write!(text, " {FAINT}{number:>width$}{FAINT:#} ");
        }
        for host in *batch {
            _ = write!(text, " {}", Plain(host));
        }
        text.push('\n');
    }
    if let Some(why) = &hosts.why {
        _ = writeln!(text, "  unknown: {}", Plain(why));
    }
    let mut variables: Vec<_> = play.variables.iter().flatten().collect();
    variables.sort_unstable_by_key(|variable| &variable.name);
    let width = column_width(variables.iter().map(|variable| variable.name.as_str()));
    for variable in variables {
        _ = writeln!(
            text,
            "  {:width$} = {}",
            Plain(&variable.name),
            Plain(&last_word(variable))
        );
    }
    text
}

fn last_word(variable: &Explained) -> String {
    const MOST_LETTERS: usize = 100;
    match &variable.resolved {
        Some(resolved) => show_resolved(resolved, MOST_LETTERS),
        None => show(variable.shown(), MOST_LETTERS),
    }
}
