//! The binary as an inventory script: for Terraform by default, or for the sources in `HOSTORDER_SOURCES`.

use std::env;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::arguments::LimitFlags;
use super::{output, terraform};
use crate::base::{Budget, Code, Error, Result, Warning};
use crate::disk::Disk;
use crate::jobs::sources_script::Script;
use crate::jobs::terraform_script;
use crate::merge::HashBehaviour;
use crate::project::{self, FileId, FileTree, Source, VARS_DIRECTORIES, normalize};

/// `link` is the path that Ansible called, and `host` the argument of `--host`.
pub fn run(link: &Path, host: Option<&str>) -> ExitCode {
    let budget = &Budget::new(LimitFlags::from_environment());
    let outcome = match env::var_os("HOSTORDER_SOURCES") {
        Some(paths) => serve_sources(&paths.to_string_lossy(), link, host, budget),
        None => terraform::pull_state(budget).and_then(|state| {
            output::print_reply(budget, |reply| {
                terraform_script::write(&state, "state pull", host, budget, reply)
                    .map(|warnings| warn(&warnings))
            })
        }),
    };
    output::finish(outcome, false)
}

fn serve_sources(paths: &str, link: &Path, host: Option<&str>, budget: &Budget) -> Result<()> {
    let paths = paths
        .split(',')
        .map(str::trim)
        .filter(|path| !path.is_empty());
    let paths: Vec<_> = paths
        .map(|path| normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into())))
        .collect();
    if paths.is_empty() {
        let error = Error::new(
            Code::InvalidSource,
            "HOSTORDER_SOURCES is set, but names no source",
        );
        return Err(error
            .with_hint("list files or directories in it, or unset it to read Terraform's state"));
    }
    let disk = Disk {
        hidden: file_id(link),
    };
    let sources: Vec<_> = paths
        .iter()
        .map(|path| Source::in_tree(disk, path))
        .collect();
    let inventory = project::load_without_vars_files(&sources, budget)?;
    VARS_DIRECTORIES
        .into_iter()
        .try_for_each(|name| check_vars_are_beside_link(name, &paths, link))?;
    warn(&inventory.warnings.clone().into_list());

    let behaviour = env::var("ANSIBLE_HASH_BEHAVIOUR").ok();
    let behaviour = behaviour.map(|name| {
        if name == "merge" {
            HashBehaviour::Merge
        } else {
            HashBehaviour::Replace
        }
    });
    let mut script = Script::new(&inventory, behaviour, budget)?;
    output::print_reply(budget, |reply| match host {
        Some(name) => script.write_host(name, reply),
        None => script.write_list(reply),
    })
}

/// Ansible shows all that a script writes to standard error as an error, so only a person at a terminal is warned.
fn warn(warnings: &[Warning]) {
    if std::io::stderr().is_terminal() {
        output::warn(warnings);
    }
}

/// Ansible reads the vars files beside the link, so those must be the sources' own: no fewer, and no others.
fn check_vars_are_beside_link(name: &str, paths: &[PathBuf], link: &Path) -> Result<()> {
    let beside_link = vars_directory(link).join(name);
    let of_sources: Vec<_> = paths
        .iter()
        .map(|path| vars_directory(path).join(name))
        .filter(|path| path.is_dir())
        .collect();
    let differ =
        |cause: String, hint: String| Err(Error::new(Code::PlayWouldDiffer, cause).with_hint(hint));
    let Some(first) = of_sources.first() else {
        if !beside_link.is_dir() {
            return Ok(());
        }
        let cause = format!(
            "Ansible would read {}, which does not belong to these sources",
            beside_link.display()
        );
        return differ(cause, "put the link in the directory of the sources".into());
    };
    if let Some(other) = of_sources
        .iter()
        .find(|other| file_id(other) != file_id(first))
    {
        let cause = format!(
            "Ansible reads only one {name} for a script, but there are {} and {}",
            first.display(),
            other.display()
        );
        return differ(cause, "move the files into one of them".into());
    }
    if file_id(first) != file_id(&beside_link) {
        let cause = format!(
            "Ansible would not read {}, because it is not beside this link",
            first.display()
        );
        return differ(
            cause,
            format!(
                "put the link beside it, or link {} to it",
                beside_link.display()
            ),
        );
    }
    Ok(())
}

fn file_id(path: &Path) -> Option<FileId> {
    Disk::default().identity(path)
}

/// Where Ansible looks for the `group_vars` and `host_vars` of the source at `path`.
fn vars_directory(path: &Path) -> PathBuf {
    match path.parent() {
        _ if path.is_dir() => path.into(),
        Some(parent) if parent != "" => parent.into(),
        _ => ".".into(),
    }
}
