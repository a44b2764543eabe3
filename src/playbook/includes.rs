//! The files that a task may bring in as it runs. Their names often depend on facts, so all candidates count.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::name_pattern::NamePattern;
use crate::diagnostics::Result;
use crate::project::FileKind;

/// Where a task looks for a file.
pub struct Search<'s, 'p> {
    pub files: &'s Files<'p>,
    /// In order. A name of which nothing is known is looked for only in the first that exists.
    pub directories: Vec<PathBuf>,
    pub role: Option<&'s Path>,
    pub playbook_directory: &'s Path,
}

impl Search<'_, '_> {
    /// The first that exists.
    pub fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        for directory in &self.directories {
            if let Some(path) = self.files.tree.find(directory, name)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// The files that `written`, which may be a template, could name. A directory stands for all that it holds.
    pub fn candidates(&self, written: &str) -> Result<Vec<PathBuf>> {
        let anchors = [
            ("{{ role_path }}/", self.role),
            ("{{ playbook_dir }}/", Some(self.playbook_directory)),
        ];
        for (variable, directory) in anchors {
            if let (Some(rest), Some(directory)) = (written.strip_prefix(variable), directory) {
                return Search {
                    directories: vec![directory.to_owned()],
                    ..*self
                }
                .candidates_below(rest);
            }
        }
        self.candidates_below(written)
    }

    fn candidates_below(&self, written: &str) -> Result<Vec<PathBuf>> {
        let (start, end) = match NamePattern::of_template(written) {
            NamePattern::Exact(name) => {
                return self
                    .find(&name)?
                    .map_or(Ok(Vec::new()), |path| self.files_at(path));
            }
            NamePattern::Around { start, end } => (start, end),
        };
        let (subdirectory, start) = start.rsplit_once('/').unwrap_or((".", &start));
        let Some(directory) = self.find(subdirectory)? else {
            return Ok(Vec::new());
        };
        let pattern = NamePattern::Around {
            start: start.into(),
            end,
        };
        let is_match = |path: &PathBuf| {
            path.strip_prefix(&directory)
                .is_ok_and(|name| pattern.matches(&name.to_string_lossy()))
        };
        let mut candidates = match directory == self.playbook_directory {
            // That would be the whole project.
            true => self.files.directly_in(&directory)?,
            false => self.files.all_in(&directory)?,
        };
        candidates.retain(is_match);
        Ok(candidates)
    }

    fn files_at(&self, path: PathBuf) -> Result<Vec<PathBuf>> {
        match self.files.tree.kind(&path)? {
            FileKind::Directory => self.files.all_in(&path),
            _ => Ok(vec![path]),
        }
    }
}

/// The files that `names`, which are templates in the `vars_files` of a play, could stand for.
pub fn candidates_of_vars_files(
    names: &[String],
    playbook_directory: &Path,
    files: &Files,
) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for directory in [
        playbook_directory.join("vars"),
        playbook_directory.to_owned(),
    ] {
        let search = Search {
            files,
            directories: vec![directory],
            role: None,
            playbook_directory,
        };
        for name in names {
            for path in search.candidates(name)? {
                // Playbooks lie among them, and are lists.
                if files
                    .read_top_keys(&path)?
                    .is_some_and(|keys| keys.is_empty())
                {
                    files.note_as_compared_in_part(&path);
                } else {
                    found.push(path);
                }
            }
        }
    }
    Ok(found)
}

/// The variables of some files. One that cannot be read may have any.
pub fn names_in(paths: &[PathBuf], files: &Files) -> Result<Vec<NamePattern>> {
    let mut names = Vec::new();
    for path in paths {
        match files.read_top_keys(path)? {
            Some(keys) => names.extend(keys.into_iter().map(NamePattern::Exact)),
            None => names.push(NamePattern::ANY),
        }
    }
    Ok(names)
}

/// The files in these `group_vars` directories that belong to any of `groups`.
pub fn group_vars_files(
    directories: &[PathBuf],
    groups: &[NamePattern],
    files: &Files,
) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for directory in directories {
        for path in files.all_in(directory)? {
            let top = path
                .strip_prefix(directory)
                .ok()
                .and_then(|inside| inside.iter().next());
            let group = top
                .and_then(|top| Path::new(top).file_stem())
                .unwrap_or_default()
                .to_string_lossy();
            if group != "all" && groups.iter().any(|pattern| pattern.matches(&group)) {
                found.push(path);
            }
        }
    }
    Ok(found)
}
