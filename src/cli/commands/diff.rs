//! `hostorder diff`.

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::{Args, ValueEnum, ValueHint};

use crate::api::diff::{self, Answer, Options, Query};
use crate::api::extra_vars::ExtraVarsField;
use crate::api::wire::lenient::Name;
use crate::cli::diff_report::Report;
use crate::cli::flags::{MergeFlags, single};
use crate::cli::git::Repository;
use crate::cli::git_tree::GitTree;
use crate::cli::input::{self, STDIN};
use crate::cli::lists;
use crate::cli::output::{self, Format, Plain};
use crate::cli::project_flags::{VarsFlags, current_root, source};
use crate::cli::uncompared::{Uncompared, Watched};
use crate::diagnostics::{Code, Error, Result};
use crate::diff::SIDES;
use crate::disk::Disk;
use crate::limits::Budget;
use crate::project::{FileTree, Password, Project, Root, Source, normalize};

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
        flags: &flags,
        passwords: flags.vars.project.passwords()?,
        query,
        budget,
    };
    let paths = flags.before.as_deref().zip(flags.after.as_deref());
    let found = output::until_exit(match (&flags.plan, paths) {
        (Some(plan), _) => (sides.compare_plan(plan)?, Uncompared::default()),
        (None, Some(paths)) => (sides.compare_paths(paths.into())?, Uncompared::default()),
        (None, None) => sides.compare_revisions(format)?,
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

/// Opens the two projects, in each of the ways that they can be named.
struct Sides<'f> {
    flags: &'f Flags,
    passwords: Vec<Password>,
    query: Query,
    budget: &'f Budget,
}

impl Sides<'_> {
    fn compare_plan(&self, plan: &Path) -> Result<Answer> {
        let root = current_root(&Disk::PLAIN);
        let piped = (plan == STDIN)
            .then(|| input::read(plan, self.budget))
            .transpose()?;
        let open = || {
            let plan = match &piped {
                Some(bytes) => Source::file(&input::label(plan), &bytes[..]),
                None => source(plan, &root, self.budget)?,
            };
            self.open(&root, Some(plan))
        };
        diff::run_on_plan(&mut open()?, &mut open()?, &self.query, self.budget)
    }

    fn compare_paths(&self, paths: [&Path; 2]) -> Result<Answer> {
        let root = current_root(&Disk::PLAIN);
        let are_projects = paths.iter().all(|path| path.is_dir())
            && (self.flags.playbook.is_some()
                || !self.flags.vars.project.paths.is_empty()
                || paths.iter().any(|path| path.join("ansible.cfg").is_file()));
        if are_projects {
            let directories = absolute_spellings([paths[1], paths[0]]);
            let root = root.standing_for(&directories);
            return self.compare_roots([
                root.clone().moved_to(paths[0]).before_a_change(),
                root.moved_to(paths[1]),
            ]);
        }
        if !self.flags.vars.project.paths.is_empty() {
            return Err(Error::new(
                Code::InvalidField,
                "with -i, --before and --after must be directories",
            ));
        }
        let open = |side: usize| {
            let opened = source(paths[side], &root, self.budget)
                .and_then(|source| self.open(&root, Some(source)));
            opened.map_err(|error| error.on_side(SIDES[side]))
        };
        diff::run(&mut open(0)?, &mut open(1)?, &self.query, self.budget)
    }

    /// The JSON is the HTTP reply, which does not name the files that were not compared.
    fn compare_revisions(&self, format: Format) -> Result<(Answer, Uncompared)> {
        let repository = Repository::find()?;
        let (before, after) = commits(&repository, &self.flags.revisions)?;
        let tree_before = GitTree::new(&repository, before.as_deref())?;
        let tree_after = after
            .as_deref()
            .map(|commit| GitTree::new(&repository, Some(commit)))
            .transpose()?;
        let tree_after: &dyn FileTree = tree_after.as_ref().map_or(&Disk::PLAIN, |tree| tree);
        let sides = [Watched::new(&tree_before), Watched::new(tree_after)];
        let answer = self.compare_roots([
            current_root(&sides[0]).before_a_change(),
            current_root(&sides[1]),
        ])?;
        let (Some(before), Format::Text) = (&before, format) else {
            return Ok((answer, Uncompared::default()));
        };
        let changed = repository.maybe_changed(before, after.as_deref())?;
        let compared_in_part = &answer.diff.compared_in_part;
        let uncompared =
            Uncompared::find(&repository, changed, &sides, compared_in_part, self.budget);
        Ok((answer, uncompared))
    }

    fn compare_roots(&self, roots: [Root; 2]) -> Result<Answer> {
        if self
            .flags
            .vars
            .project
            .paths
            .iter()
            .any(|path| path == STDIN)
        {
            return Err(Error::new(
                Code::InvalidField,
                "standard input cannot be a source of both sides",
            ));
        }
        let open = |side: usize| {
            self.open(&roots[side], None)
                .map_err(|error| error.on_side(SIDES[side]))
        };
        diff::run(&mut open(0)?, &mut open(1)?, &self.query, self.budget)
    }

    /// `only` stands in place of -i.
    fn open<'a>(&self, root: &Root<'a>, only: Option<Source<'a>>) -> Result<Project<'a>> {
        let flags = &self.flags.vars;
        let sources = only.map_or_else(
            || flags.project.sources(root, self.budget),
            |only| Ok(vec![only]),
        )?;
        let mut project = flags
            .project
            .open_at(root, sources, &self.passwords, self.budget)?;
        flags.add_vars_dir(&mut project, root);
        Ok(project)
    }
}

/// Each directory as the system spells it, and as a shell does that has come there through a symlink.
fn absolute_spellings(directories: [&Path; 2]) -> Vec<PathBuf> {
    let mut spellings = Vec::new();
    for directory in directories {
        let Ok(physical) = fs::canonicalize(directory) else {
            continue;
        };
        let logical = env::var_os("PWD")
            .map(|current| normalize(&Path::new(&current).join(directory)))
            .filter(|path| {
                path.is_absolute() && fs::canonicalize(path).is_ok_and(|path| path == physical)
            });
        spellings.push(physical);
        spellings.extend(logical);
    }
    spellings
}

/// Before the first commit there is none, and for the work tree there is none after.
fn commits(
    repository: &Repository,
    revisions: &[String],
) -> Result<(Option<String>, Option<String>)> {
    let resolve = |revision: &str| {
        repository.resolve(
            Path::new(""),
            if revision.is_empty() {
                "HEAD"
            } else {
                revision
            },
        )
    };
    let (before, after) = match revisions {
        [] => return Ok((resolve("HEAD").ok(), None)),
        [one] => match (one.split_once("..."), one.split_once("..")) {
            (Some((base, branch)), _) => (
                repository.merge_base(&resolve(base)?, &resolve(branch)?)?,
                Some(branch).filter(|branch| !branch.is_empty()),
            ),
            (None, Some((before, after))) => (resolve(before)?, Some(after)),
            (None, None) => (resolve(one)?, None),
        },
        [before, after, ..] => (resolve(before)?, Some(after.as_str())),
    };
    Ok((Some(before), after.map(resolve).transpose()?))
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
