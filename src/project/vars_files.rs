//! `group_vars` and `host_vars`.
//!
//! The search goes from the names in a directory to the hosts, and not the other way, so that many directories
//! do not cost hosts times directories.

use foldhash::HashSet;

use super::file_names::{FileNames, GROUP_VARS, HOST_VARS, extension, in_vars_directories};
use super::keyring::{Keyring, LockedFile};
use super::location::{Ancestors, Location};
use super::tree::{DirectoryEntry, FileKind, NameFilter, Purpose};
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings};
use crate::formats::document::Document;
use crate::formats::text::Text;
use crate::formats::{Level, check_variable_depth, vault};
use crate::inventory::{GROUP_PRIORITY, Graph, Inventory, LOCALHOST_NAMES, Locked, Scope, Tier};
use crate::limits::Budget;
use crate::value::MaybeSecret;
use crate::vars::{Provenance, Target};

pub struct VarsLoader<'a> {
    inventory: &'a mut Inventory,
    /// Ansible opens files on behalf of a host, so never those of an empty group.
    scope: &'a Scope,
    names: &'a FileNames,
    keyring: &'a Keyring<'a>,
    budget: &'a Budget,
    wanted: NameFilter,
    endings: Vec<String>,
    /// What comes before the first `/` in any name that has one. Such a name's files lie in a subdirectory.
    name_prefixes: HashSet<String>,
    /// That of the files that are being read.
    beside: Beside,
}

/// What a vars directory belongs to.
#[derive(Clone, Copy)]
pub enum Beside {
    /// The source at this position.
    Source(u32),
    Playbook,
}

impl Beside {
    fn provenance(self, file: &str) -> Provenance {
        match self {
            Self::Source(source) => Provenance::VarsFile {
                name: file.into(),
                source,
            },
            Self::Playbook => Provenance::PlaybookVarsFile { name: file.into() },
        }
    }
}

/// Finds the host or the group of a name.
type FindOwner = fn(&Graph, &str) -> Option<Target>;

/// A file or directory that bears the name of a host or group.
struct Match<'t> {
    target: Target,
    /// The position of its ending among those that Ansible tries.
    preference: usize,
    location: Location<'t>,
    kind: FileKind,
}

impl<'a> VarsLoader<'a> {
    pub fn new(
        inventory: &'a mut Inventory,
        scope: &'a Scope,
        names: &'a FileNames,
        keyring: &'a Keyring,
        budget: &'a Budget,
    ) -> Self {
        let graph = &inventory.graph;
        let name_prefixes = graph
            .host_names
            .prefixes_before('/')
            .chain(graph.group_names.prefixes_before('/'));
        Self {
            name_prefixes: name_prefixes.map(str::to_owned).collect(),
            inventory,
            scope,
            names,
            keyring,
            budget,
            wanted: in_vars_directories(),
            endings: names.vars_endings(),
            beside: Beside::Playbook,
        }
    }

    pub fn warnings(&mut self) -> &mut Warnings {
        &mut self.inventory.warnings
    }

    /// Reads the vars files in `directory`. Returns whether it has a directory for any.
    pub fn read(&mut self, directory: &Location, beside: Beside) -> Result<bool> {
        self.beside = beside;
        let has_group_vars = self.read_owned_by(&directory.join(GROUP_VARS), |graph, name| {
            graph.group_names.find(name).map(Target::Group)
        })?;
        let has_host_vars = self.read_owned_by(&directory.join(HOST_VARS), |graph, name| {
            graph.host_names.find(name).map(Target::Host)
        })?;
        Ok(has_group_vars || has_host_vars)
    }

    fn read_owned_by(&mut self, directory: &Location, owner: FindOwner) -> Result<bool> {
        if directory.kind()? != FileKind::Directory {
            return Ok(false);
        }
        let mut matches = Vec::new();
        self.find_matches(directory, "", &Ancestors::default(), owner, &mut matches)?;
        matches.sort_by_key(|found| (found.target, found.preference));
        // An Ansible quirk: of `name`, `name.yml`, `name.yaml` and `name.json`, only the first that exists is read.
        for same_owner in matches.chunk_by(|a, b| a.target == b.target) {
            let [first, others @ ..] = same_owner else {
                continue;
            };
            for other in others {
                let (owner, ending) = (
                    self.inventory.graph.shown_name(first.target),
                    &self.endings[first.preference],
                );
                let msg = format_args!(
                    "this is never read, because Ansible finds '{owner}{ending}' beside it first"
                );
                self.inventory.warnings.add(
                    WarningCode::UnreadVars,
                    Place::file(&other.location.name),
                    msg,
                );
            }
            self.read_entry(
                &first.location,
                first.kind,
                first.target,
                &Ancestors::default(),
            )?;
        }
        Ok(true)
    }

    /// `prefix` is the path from the vars directory down to `directory`, with a `/` after each part.
    fn find_matches<'t>(
        &mut self,
        directory: &Location<'t>,
        prefix: &str,
        ancestors: &Ancestors,
        owner: FindOwner,
        matches: &mut Vec<Match<'t>>,
    ) -> Result<()> {
        let (entries, ancestors) = ancestors.enter(directory, &self.wanted, self.budget)?;
        // To Ansible a symlink to nothing is no vars file.
        for DirectoryEntry { name, kind } in entries
            .into_iter()
            .filter(|entry| entry.kind != FileKind::Missing)
        {
            let path = [prefix, &name.to_string_lossy()].concat();
            let mut has_owner = false;
            for (preference, ending) in self.endings.iter().enumerate() {
                let Some(stem) = path.strip_suffix(ending) else {
                    continue;
                };
                let target = owner(&self.inventory.graph, stem);
                has_owner |= target.is_some() || LOCALHOST_NAMES.contains(&stem);
                if let Some(target) = target
                    && self.applies(target)
                {
                    matches.push(Match {
                        target,
                        preference,
                        location: directory.join(&name),
                        kind,
                    });
                }
            }
            if kind == FileKind::Directory
                && (!prefix.is_empty() || self.name_prefixes.contains(&path))
            {
                self.find_matches(
                    &directory.join(&name),
                    &format!("{path}/"),
                    &ancestors,
                    owner,
                    matches,
                )?;
            } else if !has_owner && !path.starts_with("README") {
                let msg = format_args!("no host or group has this name, so this is never read");
                self.warnings().add(
                    WarningCode::UnusedVars,
                    Place::file(&directory.join(&name).name),
                    msg,
                );
            }
        }
        Ok(())
    }

    fn applies(&self, target: Target) -> bool {
        let tier = || Tier::of(&self.beside.provenance(""), target.group());
        self.scope.has(target) && self.inventory.graph.rules.ranking.of(tier()).is_some()
    }

    fn read_entry(
        &mut self,
        entry: &Location,
        kind: FileKind,
        target: Target,
        ancestors: &Ancestors,
    ) -> Result<()> {
        if kind == FileKind::File {
            return self
                .read_file(entry, target)
                .map_err(|error| entry.blame(error));
        }
        let (entries, ancestors) = ancestors.enter(entry, &self.wanted, self.budget)?;
        for DirectoryEntry { name, kind } in entries {
            let is_read = match kind {
                FileKind::File => self.names.is_vars_file(&name.to_string_lossy()),
                FileKind::Directory => extension(&name.to_string_lossy()).is_empty(),
                FileKind::Missing => false,
            };
            if is_read {
                self.read_entry(&entry.join(name), kind, target, &ancestors)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: &Location, target: Target) -> Result<()> {
        let loaded = file.read(Purpose::Other, self.budget)?;
        let read = self
            .keyring
            .with_text(&loaded, self.budget, |text, is_secret| {
                self.read_text(text, &file.name, target, is_secret)
            })?;
        let Err(LockedFile { error, digest }) = read else {
            return Ok(());
        };
        let error = file.blame(error);
        self.budget.keep(error.cause().len() + file.name.len())?;
        let locked = Locked {
            target,
            error,
            digest: Some(digest),
        };
        self.budget.push(&mut self.inventory.locked, locked)
    }

    fn read_text(
        &mut self,
        text: &Text,
        path: &str,
        target: Target,
        is_secret: bool,
    ) -> Result<()> {
        let Inventory {
            variables,
            warnings,
            ..
        } = self.inventory;
        let document = Document::read_file(text, path, Level::Variables, self.budget)?;
        if document.value.is_falsy() {
            return Ok(());
        }
        let Some(entries) = document.value.as_map() else {
            let cause = format!(
                "a vars file must be a mapping, not {}",
                document.value.kind()
            );
            let hint = if document.value.as_str().is_some_and(vault::is_encrypted) {
                "in an encrypted file nothing may stand before $ANSIBLE_VAULT, not even a comment"
            } else {
                "vars files are YAML: write `key: value`, not key=value"
            };
            return Err(Error::new(Code::InvalidSource, cause)
                .at_line(1)
                .with_hint(hint));
        };
        warnings.absorb(document.warnings);

        let origin = variables.add_provenance(self.beside.provenance(path), self.budget)?;
        variables.expect(target, entries.len(), self.budget)?;
        for entry in entries {
            check_variable_depth(entry)?;
            if entry.key == GROUP_PRIORITY {
                let msg = format_args!(
                    "{GROUP_PRIORITY} has no effect in a vars file; set it in the inventory itself"
                );
                warnings.add(
                    WarningCode::PriorityIgnored,
                    Place::line(path, entry.line),
                    msg,
                );
            }
            let here = origin.on_line(entry.line);
            let value = MaybeSecret::new(entry.value.clone(), is_secret);
            variables.define(target, &entry.key, value, here, self.budget)?;
        }
        Ok(())
    }
}
