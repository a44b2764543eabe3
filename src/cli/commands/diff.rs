//! `hostorder diff`.

use std::io::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum, ValueHint};

use crate::api::diff::{Answer, Options};
use crate::api::extra_vars::ExtraVarsField;
use crate::api::wire::lenient::Name;
use crate::cli::diff_report::Report;
use crate::cli::flags::{MergeFlags, single};

use crate::cli::lists;
use crate::cli::output::{self, Format, Plain};
use crate::cli::project_flags::VarsFlags;
use crate::cli::sides::{Sides, Uncompared};
use crate::diagnostics::{Code, Error, Result};

use crate::limits::Budget;

pub const AFTER_HELP: &str = "\
One revision is compared with the work tree; by default it is HEAD. BASE... stands for where HEAD left BASE, \
and A..B and A...B are as in git. MOST is a count, or a percentage of the hosts before the change.";

const CHANGED: u8 = 3;

/// Ansible takes an empty limit for all hosts. On this one it stops before any play.
const NO_HOST: &str = "!all";

/// Many repositories load `group_vars` through `vars_files`, so "no host is affected" must not promise more than was compared.
const ONLY_THE_INVENTORY: &str =
    "variables of playbooks, roles and `vars_files` were not compared; `--playbook` does that";

const NO_TASKS: &str =
    "hosts and variables were compared, but not tasks, their files or the keywords of plays";

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    vars: VarsFlags,
    /// One or two revisions of the git repository here
    #[arg(value_name = "REV", num_args = 0..=2, conflicts_with_all = ["before", "plan"])]
    revisions: Vec<String>,
    /// A source, or a project's directory if that has an ansible.cfg or there is -i or --playbook
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, requires = "after", conflicts_with = "plan")]
    before: Option<PathBuf>,
    /// The same, after the change
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, requires = "before")]
    after: Option<PathBuf>,
    /// The output of `terraform show -json PLAN`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "paths")]
    plan: Option<PathBuf>,
    /// Compare what each play of this playbook sees
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    playbook: Option<String>,
    /// With --playbook, as for Ansible: `a=1 b=2`, JSON or @FILE. May be repeated
    #[arg(short, long, value_name = "VARS")]
    extra_vars: Vec<String>,
    /// A host pattern; only the hosts that it matches on either side are compared
    #[arg(short, long)]
    limit: Option<String>,
    /// Fail if more hosts are removed
    #[arg(long, value_name = "MOST")]
    max_removed: Option<String>,
    /// Fail if more hosts are affected
    #[arg(long, value_name = "MOST")]
    max_affected: Option<String>,
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Layout,
    /// Exit with 3 if anything has changed
    #[arg(long)]
    exit_code: bool,
    /// With --json: also list every definition of each changed variable
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    merge: MergeFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Layout {
    /// For a terminal
    #[default]
    Text,
    /// For a pull request's comment
    Markdown,
    /// For --limit @FILE: one affected host on each line, or `!all` if there is none
    Limit,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<ExitCode> {
    let query = flags.options(budget)?.check(budget)?;
    let sides = Sides {
        flags: &flags.vars,
        passwords: flags.vars.project.passwords()?,
        query,
        budget,
    };
    let paths = flags.before.as_deref().zip(flags.after.as_deref());
    let found = output::until_exit(match (&flags.plan, paths) {
        (Some(plan), _) => (sides.compare_plan(plan)?, Uncompared::default()),
        (None, Some(paths)) => (
            sides.compare_paths(paths.into(), flags.playbook.is_some())?,
            Uncompared::default(),
        ),
        (None, None) => sides.compare_revisions(&flags.revisions, format)?,
    });
    let (answer, uncompared) = &*found;
    output::warn(&answer.warnings);
    match format {
        Format::Json => output::print_json(&answer.response(), budget)?,
        Format::Text => print(answer, uncompared, &flags)?,
    }
    Ok(if flags.exit_code && answer.diff.is_changed() {
        CHANGED.into()
    } else {
        ExitCode::SUCCESS
    })
}

impl Flags {
    fn options(&self, budget: &Budget) -> Result<Options<'_>> {
        Ok(Options {
            limit: lists::limit(self.limit.clone(), budget)?,
            merge: self.merge.options(self.explain)?,
            playbook: self.playbook.as_deref().map(|path| Name(path.into())),
            extra_vars: Some(ExtraVarsField::of_texts(&self.extra_vars)),
            max_removed: single("max_removed", self.max_removed.as_deref())?,
            max_affected: single("max_affected", self.max_affected.as_deref())?,
        })
    }
}

fn print(
    Answer { diff, warnings, .. }: &Answer,
    uncompared: &Uncompared,
    flags: &Flags,
) -> Result<()> {
    let note = match (&flags.playbook, &flags.plan) {
        (Some(_), _) => Some(NO_TASKS),
        (None, None) => Some(ONLY_THE_INVENTORY),
        (None, Some(_)) => None,
    };
    let text = match flags.format {
        Layout::Text => output::in_colour_if_wanted(Report::new(diff, uncompared).text()),
        Layout::Markdown => Report::new(diff, uncompared).markdown(warnings, note),
        Layout::Limit if diff.conceals_affected || !diff.unnamed.is_empty() => {
            let cause = "the name of an affected host is sensitive or not known until apply, so a limit would leave it out";
            return Err(Error::new(Code::UnknownUntilApply, cause)
                .with_hint("apply first, and run on all hosts"));
        }
        Layout::Limit if diff.affected.is_empty() => format!("{NO_HOST}\n"),
        Layout::Limit => diff
            .affected
            .iter()
            .map(|host| format!("{}\n", Plain(host)))
            .collect(),
    };
    output::print(|out| out.write_all(text.as_bytes()))?;
    if matches!(flags.format, Layout::Limit) && uncompared.count() > 0 {
        let files = [&uncompared.files[..], &uncompared.compared_in_part].concat();
        output::note(&format!(
            "changed, and not compared in full: {}",
            output::some_of(&files)
        ));
    }
    if let Some(note) = note {
        output::note(note);
    }
    Ok(())
}
