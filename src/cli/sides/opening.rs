//! Opens the two projects of a diff, in each of the ways that they can be named.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::boundary::{Trusted, check_accesses, check_reads_from_git};
use super::tree::SideTree;
use super::uncompared::Uncompared;
use crate::api::diff::{self, Answer, Query};
use crate::cli::git::{Repository, Version};
use crate::cli::input::{self, STDIN};
use crate::cli::output::Format;
use crate::cli::project_flags::{VarsFlags, current_root, source};
use crate::diagnostics::{Code, Error, Result};
use crate::diff::{SIDES, on_both};
use crate::disk::Disk;
use crate::limits::Budget;
use crate::project::{Password, Project, Root, Source, normalize};

pub struct Sides<'f> {
    pub flags: &'f VarsFlags,
    pub passwords: Vec<Password>,
    pub query: Query,
    pub budget: &'f Budget,
}

impl Sides<'_> {
    pub fn compare_plan(&self, plan: &Path) -> Result<Answer> {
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

    pub fn compare_paths(&self, paths: [&Path; 2], has_playbook: bool) -> Result<Answer> {
        let has_sources = !self.flags.project.paths.is_empty();
        let are_projects = paths.iter().all(|path| path.is_dir())
            && (has_playbook
                || has_sources
                || paths.iter().any(|path| path.join("ansible.cfg").is_file()));
        if has_sources && !are_projects {
            return Err(Error::new(
                Code::InvalidField,
                "with -i, --before and --after must be directories",
            ));
        }
        let trees = on_both(|side| SideTree::of_path(paths[side], are_projects, self.budget))?;
        let roots = trees.each_ref().map(|tree| current_root(tree));
        if are_projects {
            let directories = absolute_spellings([paths[1], paths[0]]);
            let [before, after] = roots.map(|root| root.standing_for(&directories));
            return self.compare_roots(
                &trees,
                [before.moved_to(paths[0]), after.moved_to(paths[1])],
            );
        }
        let open = |side: usize| {
            self.open(
                &roots[side],
                Some(source(paths[side], &roots[side], self.budget)?),
            )
        };
        self.compare(&trees, open, vec![normalize(paths[1])])
    }

    /// The JSON is the HTTP reply, which does not name the files that were not compared.
    pub fn compare_revisions(
        &self,
        revisions: &[String],
        format: Format,
    ) -> Result<(Answer, Uncompared)> {
        let repository = Repository::here()?;
        let versions = versions(&repository, revisions)?;
        let trees = on_both(|side| {
            SideTree::of_version(
                &repository,
                [&versions[side], &versions[1 - side]],
                self.budget,
            )
        })?;
        let answer = self.compare_roots(&trees, trees.each_ref().map(|tree| current_root(tree)))?;
        check_reads_from_git(&trees)?;
        let uncompared = match format {
            Format::Json => Uncompared::default(),
            Format::Text => Uncompared::find(
                &repository,
                &versions,
                &trees,
                &answer.diff.compared_in_part,
                self.budget,
            )?,
        };
        Ok((answer, uncompared))
    }

    fn compare_roots(&self, trees: &[SideTree; 2], [before, after]: [Root; 2]) -> Result<Answer> {
        if self.flags.project.paths.iter().any(|path| path == STDIN) {
            return Err(Error::new(
                Code::InvalidField,
                "standard input cannot be a source of both sides",
            ));
        }
        let named = self.flags.project.sources(&after, self.budget)?;
        let named = named
            .iter()
            .map(|source| source.path().to_owned())
            .collect();
        let roots = [before.before_a_change(), after];
        self.compare(trees, |side| self.open(&roots[side], None), named)
    }

    /// `named_sources` are those that flags name for the side after the change.
    fn compare<'a>(
        &self,
        trees: &[SideTree; 2],
        open: impl Fn(usize) -> Result<Project<'a>>,
        named_sources: Vec<PathBuf>,
    ) -> Result<Answer> {
        let open = |side: usize| open(side).map_err(|error| error.on_side(SIDES[side]));
        let mut before = open(0)?;
        let trusted = Trusted {
            directories: before.search_directories(),
            sources: named_sources,
        };
        let compared = open(1)
            .and_then(|mut after| diff::compare(&mut before, &mut after, &self.query, self.budget));
        // This comes first, since any other error may be about a file that should not have been read.
        let warnings = check_accesses(trees, &trusted)?;
        let mut diff = compared
            .map_err(|error| error.or_hint(warnings.listed().first().map(ToString::to_string)))?;
        diff.warnings.absorb(warnings);
        Answer::new(diff, &self.query)
    }

    /// `only` stands in place of -i.
    fn open<'a>(&self, root: &Root<'a>, only: Option<Source<'a>>) -> Result<Project<'a>> {
        let flags = self.flags;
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

fn versions(repository: &Repository, revisions: &[String]) -> Result<[Version; 2]> {
    let resolve = |revision: &str| {
        repository.resolve(if revision.is_empty() {
            "HEAD"
        } else {
            revision
        })
    };
    let (before, after) = match revisions {
        [] => {
            return Ok([
                resolve("HEAD").map_or(Version::Nothing, Version::Commit),
                Version::WorkTree,
            ]);
        }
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
    let after = after.map(resolve).transpose()?;
    Ok([
        Version::Commit(before),
        after.map_or(Version::WorkTree, Version::Commit),
    ])
}
