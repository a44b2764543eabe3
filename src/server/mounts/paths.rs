//! Where a mount's files lie, and what to call them. The server's own path to a file is nobody's business, and may
//! differ between replicas.

use std::path::{Path, PathBuf};

use crate::diagnostics::{Error, Result};
use crate::project::normalize;
use crate::server::settings::Settings;

pub struct MountPaths {
    pub name: String,
    pub project: Option<PathBuf>,
    /// In order. Beside a project they are its `-i`.
    pub sources: Vec<PathBuf>,
}

impl MountPaths {
    pub fn new(name: &str, settings: &Settings) -> Result<Self> {
        let mut projects = settings.projects.iter().filter(|point| point.name == name);
        let project = projects.next().map(|point| normalize(&point.path));
        if projects.next().is_some() {
            return Err(Error::cannot_serve(format!(
                "two projects are mounted as '{name}'"
            )));
        }
        if let Some(directory) = project.as_ref().filter(|directory| !directory.is_dir()) {
            return Err(Error::cannot_serve(format!(
                "the project '{name}' is {}, which is no directory",
                directory.display()
            )));
        }
        let points = settings
            .inventories
            .iter()
            .filter(|point| point.name == name);
        let sources = points
            .map(|point| source_path(&point.path, project.as_deref()))
            .collect::<Result<_>>()?;
        Ok(Self {
            name: name.to_owned(),
            project,
            sources,
        })
    }

    /// Whether a flag names it, so that it was not merely found in a directory.
    pub fn is_source(&self, path: &Path) -> bool {
        self.sources.iter().any(|source| source == path)
    }

    /// Such as `prod/group_vars/all.yml`.
    pub fn labels(&self) -> Labels {
        let mut roots = Vec::from_iter(
            self.project
                .iter()
                .map(|directory| (directory.clone(), self.name.clone())),
        );
        let is_alone = self.project.is_none() && self.sources.len() == 1;
        for source in &self.sources {
            roots.push(match source.parent() {
                _ if is_alone && source.is_dir() => (source.clone(), self.name.clone()),
                _ if source.is_dir() => (source.clone(), last_name(source)),
                // Two files may well be `a/hosts` and `b/hosts`.
                Some(parent) if !is_alone => (parent.to_owned(), last_name(parent)),
                parent => (parent.unwrap_or(source).to_owned(), String::new()),
            });
        }
        Labels(roots)
    }

    /// For the operator, who knows the paths.
    pub fn describe(&self) -> String {
        let paths: Vec<_> = self
            .project
            .iter()
            .chain(&self.sources)
            .map(|path| path.to_string_lossy())
            .collect();
        format!("'{}' is {}", self.name, paths.join(", "))
    }
}

/// A relative path beside a project may be meant from either directory, as long as it is clear which.
fn source_path(path: &Path, project: Option<&Path>) -> Result<PathBuf> {
    let from_here = normalize(path);
    let Some(from_project) = project.map(|directory| normalize(&directory.join(path))) else {
        return Ok(from_here);
    };
    match (from_project.canonicalize(), from_here.canonicalize()) {
        (Ok(one), Ok(other)) if one != other => {
            let cause = format!(
                "{} is both in the project and in the current directory",
                path.display()
            );
            Err(Error::cannot_serve(cause).with_hint("give its absolute path"))
        }
        (Err(_), Ok(_)) => Ok(from_here),
        _ => Ok(from_project),
    }
}

fn last_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Directories, each with what to call it.
pub struct Labels(Vec<(PathBuf, String)>);

impl Labels {
    pub fn of(&self, path: &Path) -> String {
        let below = |(root, label): &(PathBuf, String)| {
            Some(Path::new(label).join(path.strip_prefix(root).ok()?))
        };
        let label = self
            .0
            .iter()
            .find_map(below)
            .unwrap_or_else(|| path.to_owned());
        label
            .components()
            .collect::<PathBuf>()
            .to_string_lossy()
            .into_owned()
    }
}
