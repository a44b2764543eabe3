//! Walks the sources, and hands each inventory file to its reader.

use foldhash::HashSet;

use super::file_names::{VARS_DIRECTORIES, is_inventory_name};
use super::inventory_file::{self, Found};
use super::location::{Ancestors, Location};
use super::source::{Role, Source};
use super::tree::FileKind;
use super::vars_files::VarsLoader;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode};
use crate::inventory::{Inventory, InventoryBuilder};
use crate::limits::Budget;

/// Reads `sources` in order, with their `group_vars` and `host_vars`.
pub fn load(sources: &[Source], budget: &Budget) -> Result<Inventory> {
    let (mut inventory, walked) = read_inventory_files(sources, budget)?;
    let mut loader = VarsLoader::new(&mut inventory, budget);
    let is_read_again = later_repeats(&walked);
    for (position, source) in walked.iter().enumerate() {
        if let Some(directory) = &source.vars_directory
            && !is_read_again[position]
        {
            loader.read(directory, position)?;
        }
        for (name, path) in &source.nested_vars {
            let msg = format_args!(
                "Ansible reads {name} only at the top of a directory source, so this one is ignored"
            );
            loader
                .warnings()
                .add(WarningCode::UnreadVars, Place::file(path), msg);
        }
    }
    Ok(inventory)
}

/// Reads hosts, groups and inline variables, and opens no vars file.
pub fn load_without_vars_files(sources: &[Source], budget: &Budget) -> Result<Inventory> {
    Ok(read_inventory_files(sources, budget)?.0)
}

/// What a walk found in one source.
struct Walked<'t> {
    inventory_files: usize,
    /// Where its `group_vars` and `host_vars` would be.
    vars_directory: Option<Location<'t>>,
    /// The name and the path of each vars directory that lies too deep to count.
    nested_vars: Vec<(String, String)>,
}

fn read_inventory_files<'t>(
    sources: &'t [Source],
    budget: &Budget,
) -> Result<(Inventory, Vec<Walked<'t>>)> {
    let mut inventory = InventoryBuilder::new(budget)?;
    let mut walked = Vec::new();
    for source in sources {
        walked.push(walk(source, &mut inventory)?);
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
    Ok((inventory.finish()?, walked))
}

fn walk<'t>(source: &'t Source, inventory: &mut InventoryBuilder) -> Result<Walked<'t>> {
    let top = source.location();
    let mut walked = Walked {
        inventory_files: 0,
        vars_directory: Some(top.clone()),
        nested_vars: Vec::new(),
    };
    match (source.role, top.kind()?) {
        (Role::VarsOnly, _) => {}
        (_, FileKind::Directory) => {
            walk_directory(&top, 0, &Ancestors::default(), &mut walked, inventory)?
        }
        (role, FileKind::File | FileKind::Missing) => {
            let found = if role == Role::PipedOutput {
                Found::Piped
            } else {
                Found::ByName
            };
            inventory_file::read(&top, found, inventory)?;
            walked.inventory_files = 1;
            walked.vars_directory = top.parent();
        }
    }
    Ok(walked)
}

fn walk_directory(
    directory: &Location,
    depth: usize,
    ancestors: &Ancestors,
    walked: &mut Walked,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let wanted = |name: &str| is_inventory_name(name) || VARS_DIRECTORIES.contains(&name);
    let (entries, ancestors) = ancestors.enter(directory, wanted, inventory.budget)?;
    let has_default_state = entries
        .iter()
        .any(|entry| entry.name == "terraform.tfstate");
    for entry in entries {
        let location = directory.join(&entry.name);
        let name = entry.name.to_string_lossy();
        if VARS_DIRECTORIES.contains(&name.as_ref()) {
            if depth > 0 {
                walked.nested_vars.push((name.into_owned(), location.name));
            }
        } else if entry.kind == FileKind::Directory {
            let files_before = walked.inventory_files;
            walk_directory(&location, depth + 1, &ancestors, walked, inventory)?;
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
            inventory_file::read(&location, Found::InDirectory, inventory)?;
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

/// For each source, whether a later one has the same vars directory. Only that later reading counts.
fn later_repeats(walked: &[Walked]) -> Vec<bool> {
    let mut later = HashSet::default();
    let mut repeats = vec![false; walked.len()];
    for (position, source) in walked.iter().enumerate().rev() {
        if let Some(id) = source.vars_directory.as_ref().and_then(Location::identity) {
            repeats[position] = !later.insert(id);
        }
    }
    repeats
}
