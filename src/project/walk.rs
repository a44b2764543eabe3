//! Walks the sources, and hands each inventory file to its reader.

use super::file_names::VARS_DIRECTORIES;
use super::inventory_file::{Found, Reader};
use super::location::{Ancestors, Location};
use super::source::{Role, Source};
use super::tree::FileKind;
use crate::diagnostics::{Code, Error, Result};

/// What a walk found in one source.
pub struct Walked<'t> {
    inventory_files: usize,
    /// Where its `group_vars` and `host_vars` would be.
    pub vars_directory: Option<Location<'t>>,
    /// The name and the path of each vars directory that lies too deep to count.
    pub nested_vars: Vec<(String, String)>,
}

pub fn walk_sources<'t>(
    sources: &'t [Source],
    reader: &mut Reader<'_, 't, '_>,
) -> Result<Vec<Walked<'t>>> {
    let mut walked = Vec::new();
    for source in sources {
        walked.push(walk(source, reader)?);
    }
    // Beside a source with hosts, a directory may well hold nothing but vars files.
    let has_hosts = walked.iter().any(|source| source.inventory_files > 0);
    for (source, _) in sources
        .iter()
        .zip(&walked)
        .filter(|(_, walked)| walked.inventory_files == 0)
    {
        let directory = source.location();
        if !(has_hosts && has_vars(&directory)?) {
            return Err(directory.blame(nothing_to_read(source.role)));
        }
    }
    Ok(walked)
}

fn walk<'t>(source: &'t Source, reader: &mut Reader<'_, 't, '_>) -> Result<Walked<'t>> {
    let top = source.location();
    let mut walked = Walked {
        inventory_files: 0,
        vars_directory: Some(top.clone()),
        nested_vars: Vec::new(),
    };
    match (source.role, top.kind()?) {
        (Role::VarsOnly, _) => {}
        (Role::HostList, _) => {
            reader.read_host_list(&top.name)?;
            walked.inventory_files = 1;
            walked.vars_directory = None;
        }
        (_, FileKind::Directory) => {
            walk_directory(&top, 0, &Ancestors::default(), &mut walked, reader)?
        }
        (role, FileKind::File | FileKind::Missing) => {
            let found = if role == Role::PipedOutput {
                Found::Piped
            } else {
                Found::ByName
            };
            reader.read_file(&top, found)?;
            walked.inventory_files = 1;
            walked.vars_directory = top.parent();
        }
    }
    Ok(walked)
}

fn walk_directory<'t>(
    directory: &Location<'t>,
    depth: usize,
    ancestors: &Ancestors,
    walked: &mut Walked,
    reader: &mut Reader<'_, 't, '_>,
) -> Result<()> {
    let (names, budget) = (&reader.settings.names, reader.inventory.budget);
    let (entries, ancestors) = ancestors.enter(directory, &names.in_sources, budget)?;
    let has_default_state = entries
        .iter()
        .any(|entry| entry.name == "terraform.tfstate");
    for entry in entries {
        let location = directory.join(&entry.name);
        let name = entry.name.to_string_lossy();
        if names.is_ignored(&name, budget)? {
            continue;
        }
        if VARS_DIRECTORIES.contains(&name.as_ref()) {
            if depth > 0 {
                walked.nested_vars.push((name.into_owned(), location.name));
            }
        } else if entry.kind == FileKind::Directory {
            let files_before = walked.inventory_files;
            walk_directory(&location, depth + 1, &ancestors, walked, reader)?;
            if has_default_state
                && name == "terraform.tfstate.d"
                && walked.inventory_files > files_before
            {
                let cause = "these are the states of other workspaces, which would be mixed with the default one";
                let error = Error::new(Code::InvalidSource, cause)
                    .with_hint("name the state file that you mean");
                return Err(location.blame(error));
            }
        } else {
            // A symlink to nothing is a broken inventory to Ansible, and fails here as it is read.
            reader.read_file(&location, Found::InDirectory)?;
            walked.inventory_files += 1;
        }
    }
    Ok(())
}

fn has_vars(directory: &Location) -> Result<bool> {
    for name in VARS_DIRECTORIES {
        if directory.join(name).kind()? == FileKind::Directory {
            return Ok(true);
        }
    }
    Ok(false)
}

fn nothing_to_read(role: Role) -> Error {
    if role == Role::VarsOnly {
        return Error::new(
            Code::InvalidSource,
            "there is no group_vars or host_vars here",
        );
    }
    Error::new(
        Code::InvalidSource,
        "this directory holds no inventory file",
    )
    .with_hint(
        "hidden files, group_vars, host_vars, and endings such as .md, .txt and .cfg do not count",
    )
}
