//! `group_vars` and `host_vars`.
//!
//! The search goes from the names in a directory to the hosts, and not the other way, so that many directories
//! do not cost hosts times directories.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::file_names::{GROUP_VARS, HOST_VARS, YAML_EXTENSIONS, extension, is_vars_name};
use super::location::{Ancestors, Location};
use super::tree::{DirectoryEntry, FileKind};
use crate::base::{Budget, Code, Error, Result, WarningCode, Warnings};
use crate::formats::Level;
use crate::formats::document::{Document, is_encrypted};
use crate::formats::text::Text;
use crate::inventory::{GROUP_PRIORITY, Inventory, Walker};
use crate::merge::{Provenance, Target};

pub struct VarsLoader<'a> {
    inventory: &'a mut Inventory,
    budget: &'a Budget<'a>,
    /// Ansible opens a group's files on behalf of a host, so never those of an empty group.
    has_hosts: Vec<bool>,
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
    pub fn new(inventory: &'a mut Inventory, budget: &'a Budget) -> Result<Self> {
        let graph = &inventory.graph;
        let mut has_hosts = vec![false; graph.groups.len()];
        let with_own_hosts =
            (0..graph.groups.len()).filter(|&id| !graph.groups[id].hosts.is_empty());
        for &group in Walker::new(graph, budget)?
            .with_ancestors(with_own_hosts)?
            .iter()
        {
            has_hosts[group] = true;
        }
        let name_prefixes = graph
            .host_names
            .prefixes_before('/')
            .chain(graph.group_names.prefixes_before('/'));
        let name_prefixes = name_prefixes.map(str::to_owned).collect();
        Ok(Self {
            inventory,
            budget,
            has_hosts,
            name_prefixes,
            position: 0,
        })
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
                self.inventory
                    .warnings
                    .add(WarningCode::UnreadVars, &other.location.name, 0, msg);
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
        let contents = file.read(self.budget)?;
        let text = Text::decode(&contents.bytes);
        if is_encrypted(&text) {
            self.budget.hold(path.len())?;
            encrypted_files.push(path.to_owned());
            return Ok(());
        }
        text.check_not_binary()?;
        let document = Document::from_json(&text, path, Level::Variables, self.budget)?.or_else(
            |not_json| Document::from_yaml(&text, path, Level::Variables, not_json, self.budget),
        )?;
        if document.value.is_falsy() {
            return Ok(());
        }
        let entries = document.value.as_map().ok_or_else(|| {
            let error = Error::new(
                Code::InvalidSource,
                format!(
                    "a vars file must be a mapping, not {}",
                    document.value.kind()
                ),
            );
            error
                .at_line(1)
                .with_hint("vars files are YAML: write `key: value`, not key=value")
        })?;
        warnings.absorb(document.warnings);

        let source = Provenance {
            file: path.into(),
            address: SmolStr::default(),
            document: 0,
            priority: 0,
            beside: Some(self.position),
        };
        let origin = variables.add_source(source, self.budget)?;
        for entry in entries {
            entry.check_depth()?;
            if entry.key == GROUP_PRIORITY {
                let msg = format_args!(
                    "{GROUP_PRIORITY} has no effect in a vars file; set it in the inventory itself"
                );
                warnings.add(WarningCode::PriorityIgnored, path, entry.line, msg);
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
