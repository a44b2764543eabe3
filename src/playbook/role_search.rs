//! Where Ansible looks for a role, and for a playbook of a collection.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use crate::diagnostics::Result;
use crate::project::{FileKind, PlayFiles};

pub struct RoleSearch<'s, 'p> {
    pub tree: &'s PlayFiles<'p>,
    pub playbook_directory: &'s Path,
    /// The `collections` keyword where the role is named.
    pub collections: &'s [String],
    /// For a dependency, the directory that holds the role which needs it.
    pub beside: Option<&'s Path>,
}

pub struct FoundRole {
    /// With its collection.
    pub name: SmolStr,
    pub collection: Option<SmolStr>,
    pub path: PathBuf,
}

impl RoleSearch<'_, '_> {
    pub fn find(&self, name: &str) -> Result<Option<FoundRole>> {
        let in_collections = match split_qualified(name) {
            Some(qualified) => vec![qualified],
            None => self
                .collections
                .iter()
                .map(|collection| (collection.as_str(), name))
                .collect(),
        };
        for (collection, role) in in_collections {
            if let Some(path) =
                self.find_in_collection(collection, &format!("roles/{}", role.replace('.', "/")))?
            {
                let name = format!("{collection}.{role}").into();
                return Ok(Some(FoundRole {
                    name,
                    collection: Some(collection.into()),
                    path,
                }));
            }
        }
        let own_roles = self.playbook_directory.join("roles");
        let configured = self.tree.roles_path.iter().map(PathBuf::as_path);
        let last_resorts = self
            .beside
            .into_iter()
            .chain([self.playbook_directory, Path::new("")]);
        for directory in [own_roles.as_path()]
            .into_iter()
            .chain(configured)
            .chain(last_resorts)
        {
            // Unlike a file, a role is looked for by the letters of its path alone.
            if let Some(path) = self.tree.locate(directory, name)
                && self.tree.kind(&path)? == FileKind::Directory
            {
                return Ok(Some(FoundRole {
                    name: name.into(),
                    collection: None,
                    path,
                }));
            }
        }
        Ok(None)
    }

    /// The playbook that a name such as `community.site.deploy` stands for.
    pub fn find_playbook(&self, name: &str) -> Result<Option<PathBuf>> {
        let Some((collection, playbook)) = split_qualified(name) else {
            return Ok(None);
        };
        let stem = playbook
            .trim_end_matches(".yml")
            .trim_end_matches(".yaml")
            .replace('.', "/");
        for ending in ["yml", "yaml"] {
            if let Some(path) =
                self.find_in_collection(collection, &format!("playbooks/{stem}.{ending}"))?
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Only the first directory that has the collection counts.
    fn find_in_collection(&self, collection: &str, inside: &str) -> Result<Option<PathBuf>> {
        let own = self.playbook_directory.join("collections");
        let around = self
            .playbook_directory
            .ancestors()
            .find(|path| path.ends_with(COLLECTIONS));
        let configured = self.tree.collections_path.iter().map(PathBuf::as_path);
        for root in [own.as_path()].into_iter().chain(configured).chain(around) {
            let namespaces = if root.ends_with(COLLECTIONS) {
                root.to_owned()
            } else {
                root.join(COLLECTIONS)
            };
            if let Some(directory) = self.tree.find(&namespaces, &collection.replace('.', "/"))? {
                return self.tree.find(&directory, inside);
            }
        }
        Ok(None)
    }
}

const COLLECTIONS: &str = "ansible_collections";

/// The collection that `directory` is a part of, whose roles a playbook there finds by their short names.
pub fn collection_around(directory: &Path) -> Option<String> {
    let mut inside = directory
        .iter()
        .skip_while(|part| *part != COLLECTIONS)
        .skip(1);
    Some(format!(
        "{}.{}",
        inside.next()?.to_str()?,
        inside.next()?.to_str()?
    ))
}

/// `namespace.collection` and the rest.
fn split_qualified(name: &str) -> Option<(&str, &str)> {
    let is_word = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let (second_dot, _) = name.match_indices('.').nth(1)?;
    name.split('.')
        .all(is_word)
        .then(|| (&name[..second_dot], &name[second_dot + 1..]))
}
