//! A file that holds nothing, or no host, is more often what a failed command left than what its owner means.

use std::collections::HashMap;
use std::path::Path;

use super::paths::MountPaths;
use super::record::Record;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode};
use crate::inventory::{Holds, Inventory, SourceFile};

const NO_HOST: &str = "this source names no host";

/// A file is empty for a moment while an editor rewrites it, and for good if the command that writes it fails.
pub fn refuse_blank_files(
    record: &Record,
    served: Option<&Record>,
    paths: &MountPaths,
) -> Result<()> {
    let had_text = |path: &Path| served.is_some_and(|served| served.had_text(path));
    let mut blank_files = record.blank_files();
    let Some(path) = blank_files.find(|path| paths.is_source(path) || had_text(path)) else {
        return Ok(());
    };
    Err(Error::new(Code::InvalidSource, "this source is empty")
        .in_file(&paths.labels().of(path))
        .with_hint("if it is meant to hold nothing, remove it, or leave a comment in it"))
}

/// Even where a mount may be empty, it must not gain a host called `{}`.
pub fn refuse_empty_documents(inventory: &Inventory) -> Result<()> {
    let Some(file) = holding(inventory, Holds::EmptyDocument).next() else {
        return Ok(());
    };
    let cause = "this source is an empty document, which Ansible takes for the name of a host";
    Err(Error::new(Code::InvalidSource, cause)
        .in_file(&file.name)
        .with_hint(
            "`ansible-inventory --list --yaml` writes that when its source fails; \
             if it is meant to hold nothing, leave only a comment in it",
        ))
}

/// `served` is the last good version, which there is none of at start-up.
pub fn refuse_missing_hosts(
    inventory: &mut Inventory,
    served: Option<&Inventory>,
    paths: &MountPaths,
) -> Result<()> {
    let suspect = match served {
        Some(served) => newly_without_hosts(inventory, served),
        None => holding(inventory, Holds::EmptyDump).find(|file| paths.is_source(&file.path)),
    };
    if let Some(file) = suspect.or_else(|| to_blame_for_empty_fleet(inventory, served)) {
        let hint = format!(
            "check the command that wrote it; if that is meant, give it the line `# no hosts`, \
             or start the server with --allow-empty {}",
            paths.name
        );
        return Err(Error::new(Code::InvalidSource, NO_HOST)
            .in_file(&file.name)
            .with_hint(hint));
    }
    // What is left was there at start-up, beside files with hosts. Like an empty file, it still fails `strict`.
    for file in &inventory.source_files {
        if file.holds == Holds::EmptyDump {
            let (place, msg) = (Place::file(&file.name), format_args!("{NO_HOST}"));
            inventory.warnings.add(WarningCode::EmptySource, place, msg);
        }
    }
    Ok(())
}

fn newly_without_hosts<'i>(inventory: &'i Inventory, served: &Inventory) -> Option<&'i SourceFile> {
    let held: HashMap<_, _> = served
        .source_files
        .iter()
        .map(|file| (&file.path, file.holds))
        .collect();
    inventory.source_files.iter().find(|file| match file.holds {
        Holds::NoHosts => held.get(&file.path) == Some(&Holds::Hosts),
        Holds::EmptyDump => held.get(&file.path) != Some(&Holds::EmptyDump),
        Holds::Hosts | Holds::NoHostsOnPurpose | Holds::EmptyDocument => false,
    })
}

/// A dump is to blame whatever the other files say.
fn to_blame_for_empty_fleet<'i>(
    inventory: &'i Inventory,
    served: Option<&Inventory>,
) -> Option<&'i SourceFile> {
    let first = |holds| holding(inventory, holds).next();
    if first(Holds::Hosts).is_some() {
        return None;
    }
    // A server may well start before the first apply, or after a destroy. The warning then fails `strict`.
    let never_had_hosts = served.is_none_or(|served| served.hosts().len() == 0);
    let has_warning = [WarningCode::EmptySource, WarningCode::NoAnsibleResources]
        .into_iter()
        .any(|code| inventory.warnings.first(code).is_some());
    let is_explained = first(Holds::NoHostsOnPurpose).is_some() || (never_had_hosts && has_warning);
    first(Holds::EmptyDump).or_else(|| first(Holds::NoHosts).filter(|_| !is_explained))
}

fn holding(inventory: &Inventory, holds: Holds) -> impl Iterator<Item = &SourceFile> {
    let files = inventory.source_files.iter();
    files.filter(move |file| file.holds == holds)
}
