//! Files and directories as the readers see them, whether they came in a request or from a disk.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::base::{Budget, Code, Error, Result};

pub const VARS_DIRECTORIES: [&str; 2] = ["group_vars", "host_vars"];
pub(super) const YAML_EXTENSIONS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// A file's bytes. They are asked for only if Ansible would open the file.
pub trait File {
    fn read(&self, budget: &Budget) -> Result<Cow<'_, [u8]>>;

    /// Whether it has the permission that makes Ansible run it.
    fn is_executable(&self) -> bool {
        false
    }
}

#[derive(PartialEq)]
pub enum Node<F> {
    File(F),
    /// In byte order, which is Ansible's.
    Directory(BTreeMap<String, Node<F>>),
}

impl<F> Node<F> {
    pub fn empty_directory() -> Self {
        Self::Directory(BTreeMap::new())
    }

    /// Adds a file below this directory, and any directories on the way to it.
    pub fn insert(&mut self, path: &str, file: F, budget: &Budget) -> Result<()> {
        let invalid = |fault| Error::new(Code::InvalidField, format!("the path '{path}' {fault}"));
        check_path_length(path)?;
        let mut node = self;
        for (depth, name) in path.split('/').filter(|name| !matches!(*name, "" | ".")).enumerate() {
            budget.check_depth(depth, "directories")?;
            if name == ".." || name.contains('\\') {
                return Err(invalid("must stay inside the directory, with '/' between its parts"));
            }
            let Self::Directory(entries) = node else { return Err(invalid("lies below a file")) };
            budget.hold(if entries.is_empty() { 1024 } else { 128 })?;
            node = entries.entry(name.to_owned()).or_insert_with(Self::empty_directory);
        }
        if path.trim_matches(['/', '.']).is_empty() || !matches!(node, Self::Directory(entries) if entries.is_empty()) {
            return Err(invalid("is empty, given twice, or also a directory"));
        }
        *node = Self::File(file);
        Ok(())
    }

    /// Those of a directory; a file has none.
    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        if let Self::Directory(entries) = self { Some(entries) } else { None }.into_iter().flatten()
    }

    pub fn get(&self, path: &str) -> Option<&Self> {
        path.split('/')
            .try_fold(self, |node, name| if let Self::Directory(entries) = node { entries.get(name) } else { None })
    }
}

/// A path is copied for each file below it, so it may be no longer than on a disk.
pub fn check_path_length(path: &str) -> Result<()> {
    const MOST_BYTES: usize = 4096;
    if path.len() <= MOST_BYTES {
        return Ok(());
    }
    Err(Error::new(
        Code::LimitExceeded,
        format!("a name or path is longer than {MOST_BYTES} bytes, which is a fixed limit"),
    ))
}

/// Whether Ansible reads an entry of a directory source as inventory.
pub fn is_inventory_name(name: &str) -> bool {
    const IGNORED_ENDINGS: [&str; 12] =
        [".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry"];
    !(name.starts_with('.')
        || name == "vars_plugins"
        // Terraform keeps the previous state beside the current one, and it would be read later and win.
        || name.ends_with(".tfstate.backup")
        || VARS_DIRECTORIES.contains(&name)
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

/// Whether Ansible looks at an entry inside a group's or host's directory of vars files.
pub fn is_vars_name(name: &str) -> bool {
    !name.starts_with('.') && !name.ends_with('~')
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// With its dot, or empty.
pub(super) fn extension(path: &str) -> &str {
    let name = file_name(path).trim_start_matches('.');
    name.rfind('.').map_or("", |dot| &name[dot..])
}

pub(super) fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() { name.to_owned() } else { [directory.trim_end_matches('/'), name].join("/") }
}
