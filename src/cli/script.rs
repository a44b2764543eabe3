//! The binary as an inventory script: for Terraform by default, or for the sources in `HOSTORDER_SOURCES`.

use std::env;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::flags::LimitFlags;
use super::output::{self, Format};
use super::project_flags::current_root;
use super::terraform;
use crate::api::sources_script::Script;
use crate::api::terraform_script::State;
use crate::diagnostics::{Code, Error, Result, Warning};
use crate::disk::Disk;
use crate::limits::Budget;
use crate::project::{FileId, FileTree, Project, Source, VARS_DIRECTORIES, normalize};

/// `link` is the path that Ansible called, and `host` the argument of `--host`.
pub fn run(link: &Path, host: Option<&str>) -> ExitCode {
    let budget = &Budget::new(LimitFlags::from_environment().for_command());
    let outcome = match env::var_os("HOSTORDER_SOURCES") {
        Some(paths) => print_sources(&paths.to_string_lossy(), link, host, budget),
        None => print_state(host, budget),
    };
    output::finish(outcome, Format::Text)
}

fn print_state(host: Option<&str>, budget: &Budget) -> Result<()> {
    let pulled = terraform::pull_state(budget)?;
    let state = output::until_exit(State::read(&pulled, "state pull", budget)?);
    warn(&state.warnings);
    match host {
        Some(name) => output::print_json(&state.host(name), budget),
        None => output::print_json(&state.listing(), budget),
    }
}

fn print_sources(paths: &str, link: &Path, host: Option<&str>, budget: &Budget) -> Result<()> {
    let paths = absolute_paths(paths)?;
    let disk = Disk {
        hidden: file_id(link),
    };
    let sources: Vec<_> = paths
        .iter()
        .map(|path| Source::in_tree(disk, path))
        .collect();
    // Ansible hands its directory and its environment down, so these are the settings of the play.
    let mut project = Project::open(&current_root(&disk), sources, None, budget)?;
    project.enable_default_plugins();
    let inventory = output::until_exit(project.load_without_vars_files(budget)?);
    for name in VARS_DIRECTORIES {
        check_vars_are_beside_link(name, &paths, link)?;
    }
    warn(&inventory.warnings().to_list());

    let script = Script::new(&inventory, budget)?;
    match host {
        Some(name) => output::print_json(&script.host(name)?, budget),
        None => output::print_json(&*output::until_exit(script.listing()?), budget),
    }
}

fn absolute_paths(list: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in list
        .split(',')
        .map(str::trim)
        .filter(|path| !path.is_empty())
    {
        paths.push(normalize(
            &std::path::absolute(path).unwrap_or_else(|_| path.into()),
        ));
    }
    if paths.is_empty() {
        return Err(Error::new(
            Code::InvalidSource,
            "HOSTORDER_SOURCES is set, but names no source",
        )
        .with_hint("list files or directories in it, or unset it to read Terraform's state"));
    }
    Ok(paths)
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
    Disk::PLAIN.identity(path)
}

/// Where Ansible looks for the `group_vars` and `host_vars` of the source at `path`.
fn vars_directory(path: &Path) -> PathBuf {
    match path.parent() {
        _ if path.is_dir() => path.into(),
        Some(parent) if parent != "" => parent.into(),
        _ => ".".into(),
    }
}
