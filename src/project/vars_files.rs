//! `group_vars` and `host_vars`.
//!
//! The search goes from the names in a directory to the hosts, and not the other way, so that many directories
//! do not cost hosts times directories.

use foldhash::HashSet;

use super::file_names::{GROUP_VARS, HOST_VARS, YAML_EXTENSIONS, extension, is_vars_name};
use super::location::{Ancestors, Location};
use super::tree::{DirectoryEntry, FileKind};
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings};
use crate::formats::document::{Document, is_encrypted};
use crate::formats::text::Text;
use crate::formats::{Level, check_variable_depth};
use crate::ids::{GroupId, IdVec};
use crate::inventory::{AncestorWalker, GROUP_PRIORITY, Inventory};
use crate::limits::Budget;
use crate::vars::{Provenance, Target};

pub struct VarsLoader<'a> {
    inventory: &'a mut Inventory,
    budget: &'a Budget,
    /// Ansible opens a group's files on behalf of a host, so never those of an empty group.
    has_hosts: IdVec<GroupId, bool>,
    /// What comes before the first `/` in any name that has one. Such a name's files lie in a subdirectory.
    name_prefixes: HashSet<String>,
    /// The position of the source whose files are being read.
    position: u32,
}

/// A file or directory that bears the name of a host or group.
struct Match<'t> {
    target: Target,
    /// The position of its extension in [`YAML_EXTENSIONS`].
    preference: usize,
    location: Location<'t>,
    kind: FileKind,
}

impl<'a> VarsLoader<'a> {
    pub fn new(inventory: &'a mut Inventory, budget: &'a Budget) -> Self {
        let graph = &inventory.graph;
        let mut has_hosts = IdVec::filled(false, graph.groups.len());
        let with_own_hosts: Vec<_> = graph
            .groups
            .ids()
            .filter(|&group| !graph.groups[group].hosts.is_empty())
            .collect();
        if !with_own_hosts.is_empty() {
            for &group in AncestorWalker::new(graph).with_ancestors(&with_own_hosts) {
                has_hosts[group] = true;
            }
        }
        let name_prefixes = graph
            .host_names
            .prefixes_before('/')
            .chain(graph.group_names.prefixes_before('/'));
        let name_prefixes = name_prefixes.map(str::to_owned).collect();
        Self {
            inventory,
            budget,
            has_hosts,
            name_prefixes,
            position: 0,
        }
    }

    pub fn warnings(&mut self) -> &mut Warnings {
        &mut self.inventory.warnings
    }

    /// Reads the vars files in `directory`, which belongs to the source at `position`.
    pub fn read(&mut self, directory: &Location, position: usize) -> Result<()> {
        self.position = position as u32;
        self.read_owned_by(&directory.join(GROUP_VARS), |loader, name| {
            let group = loader.inventory.graph.group_names.find(name)?;
            loader.has_hosts[group].then_some(Target::Group(group))
        })?;
        self.read_owned_by(&directory.join(HOST_VARS), |loader, name| {
            loader
                .inventory
                .graph
                .host_names
                .find(name)
                .map(Target::Host)
        })
    }

    fn read_owned_by(
        &mut self,
        directory: &Location,
        owner: fn(&Self, &str) -> Option<Target>,
    ) -> Result<()> {
        if directory.kind()? != FileKind::Directory {
            return Ok(());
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
                let owner = self.inventory.graph.name(first.target);
                let extension = YAML_EXTENSIONS[first.preference];
                let msg = format_args!(
                    "this is never read, because Ansible finds '{owner}{extension}' beside it first"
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
        Ok(())
    }

    /// `prefix` is the path from the vars directory down to `directory`, with a `/` after each part.
    fn find_matches<'t>(
        &self,
        directory: &Location<'t>,
        prefix: &str,
        ancestors: &Ancestors,
        owner: fn(&Self, &str) -> Option<Target>,
        matches: &mut Vec<Match<'t>>,
    ) -> Result<()> {
        let (entries, ancestors) = ancestors.enter(directory, is_vars_name, self.budget)?;
        // To Ansible a symlink to nothing is no vars file.
        for DirectoryEntry { name, kind } in entries
            .into_iter()
            .filter(|entry| entry.kind != FileKind::Missing)
        {
            let path = [prefix, &name.to_string_lossy()].concat();
            for (preference, extension) in YAML_EXTENSIONS.iter().enumerate() {
                if let Some(target) = path
                    .strip_suffix(extension)
                    .and_then(|stem| owner(self, stem))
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
            }
        }
        Ok(())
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
        let (entries, ancestors) = ancestors.enter(entry, is_vars_name, self.budget)?;
        for DirectoryEntry { name, kind } in entries {
            let is_read = match (kind, extension(&name.to_string_lossy())) {
                (FileKind::File, extension) => YAML_EXTENSIONS.contains(&extension),
                (FileKind::Directory, extension) => extension.is_empty(),
                (FileKind::Missing, _) => false,
            };
            if is_read {
                self.read_entry(&entry.join(name), kind, target, &ancestors)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: &Location, target: Target) -> Result<()> {
        let Inventory {
            variables,
            warnings,
            encrypted_files,
            ..
        } = self.inventory;
        let path = file.name.as_str();
        let (contents, _memory) = file.read(self.budget)?;
        let text = Text::decode(&contents.bytes);
        if is_encrypted(&text) {
            return self.budget.push(encrypted_files, path.to_owned());
        }
        text.check_not_binary()?;
        let document = Document::read(&text, path, Level::Variables, self.budget)?;
        if document.value.is_falsy() {
            return Ok(());
        }
        let Some(entries) = document.value.as_map() else {
            let cause = format!(
                "a vars file must be a mapping, not {}",
                document.value.kind()
            );
            let hint = "vars files are YAML: write `key: value`, not key=value";
            return Err(Error::new(Code::InvalidSource, cause)
                .at_line(1)
                .with_hint(hint));
        };
        warnings.absorb(document.warnings);

        let provenance = Provenance::VarsFile {
            name: path.into(),
            source: self.position,
        };
        let origin = variables.add_provenance(provenance, self.budget)?;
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
            variables.define(
                target,
                &entry.key,
                entry.value.clone(),
                origin.on_line(entry.line),
                self.budget,
            )?;
        }
        Ok(())
    }
}
