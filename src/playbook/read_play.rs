//! A play as its files have it, before it has hosts.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::definition::{Definition, Layer};
use super::inner::InnerVariables;
use super::playbook_file::PlaybookFile;
use super::regrouping::Regrouping;
use super::role::{Role, Surroundings};
use super::setters::Setters;
use super::var_set::VarSet;
use crate::diagnostics::Place;
use crate::value::{Entry, entry};

#[derive(Default)]
pub struct ReadPlay {
    pub file: PlaybookFile,
    /// That of its file, which is its playbook directory.
    pub directory: PathBuf,
    pub keywords: Arc<[Entry]>,
    pub vars: Rc<VarSet>,
    pub prompts: Rc<VarSet>,
    /// Those under `roles` and then the imported ones, each with whether the whole play sees its variables.
    pub roles: Vec<(Rc<Role>, bool)>,
    /// Where the role that was asked about runs.
    pub uses_of_role: Vec<Surroundings>,
    pub setters: Setters,
    pub regroupings: Vec<Regrouping>,
    /// What could not be read and may set variables, such as `the role nginx`.
    pub unread: Vec<String>,
    pub inner: InnerVariables,
}

impl ReadPlay {
    pub fn keyword(&self, name: &str) -> Option<&Entry> {
        entry(&self.keywords, name)
    }

    pub fn line(&self) -> Option<u32> {
        self.keywords.first().map(|first| first.line)
    }

    pub fn place(&self, keyword: &Entry) -> Place<'_> {
        self.file.place(keyword.line)
    }

    /// Where it starts.
    pub fn start(&self) -> Place<'_> {
        Place {
            file: Some(&self.file.name),
            line: self.line(),
        }
    }

    pub fn definition(&self, layer: Layer) -> Definition {
        Definition::at(layer, &self.file.name, self.line())
    }
}
