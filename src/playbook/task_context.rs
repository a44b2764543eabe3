//! Where a task stands.

use std::path::{Path, PathBuf};

use super::definition::{Definition, Layer};
use super::files::{Files, parent_of};
use super::includes::Search;
use super::moment::{Moment, Section};
use super::playbook_file::PlaybookFile;
use super::role::Surroundings;

#[derive(Clone)]
pub struct TaskContext {
    pub file: PlaybookFile,
    /// The files of tasks that lead to it from its play or its role, and its own last.
    pub task_files: Vec<PathBuf>,
    pub section: Section,
    pub surroundings: Surroundings,
    pub collections: Vec<String>,
    /// That of the nearest include around it, which Ansible reads only when it gets there.
    pub included_at: Option<Moment>,
    pub delegates_facts: bool,
    /// How many blocks, files and roles lie around it.
    pub depth: usize,
}

impl TaskContext {
    pub fn is_dynamic(&self) -> bool {
        self.included_at.is_some()
    }

    pub fn definition(&self, layer: Layer, line: u32) -> Definition {
        Definition {
            role: self.surroundings.roles.last().map(|role| role.name.clone()),
            ..Definition::at(layer, &self.file.name, Some(line))
        }
    }

    pub fn search_for_tasks<'s, 'p>(
        &'s self,
        files: &'s Files<'p>,
        playbook_directory: &'s Path,
    ) -> Search<'s, 'p> {
        let mut directories: Vec<_> = self
            .task_files
            .iter()
            .rev()
            .map(|file| parent_of(file).to_owned())
            .collect();
        if let Some(role) = self.role_path() {
            directories.extend([
                role.join("tasks"),
                role.to_owned(),
                playbook_directory.join("tasks"),
            ]);
        }
        directories.push(playbook_directory.to_owned());
        Search {
            files,
            directories,
            role: self.role_path(),
            playbook_directory,
        }
    }

    pub fn search_for_vars<'s, 'p>(
        &'s self,
        files: &'s Files<'p>,
        playbook_directory: &'s Path,
    ) -> Search<'s, 'p> {
        let roles = self
            .surroundings
            .roles
            .iter()
            .rev()
            .map(|role| role.path.as_path());
        let places = roles
            .chain(self.task_files.last().map(|file| parent_of(file)))
            .chain([playbook_directory]);
        let directories = places
            .flat_map(|place| [place.join("vars"), place.to_owned()])
            .collect();
        Search {
            files,
            directories,
            role: self.role_path(),
            playbook_directory,
        }
    }

    fn role_path(&self) -> Option<&Path> {
        self.surroundings
            .roles
            .last()
            .map(|role| role.path.as_path())
    }
}
