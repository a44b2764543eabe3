//! Reads one version of a mount.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::record::{Record, Recorder};
use crate::api::mounted::Mounted;
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, Limits};
use crate::project::{Source, normalize};

pub struct Loader {
    pub name: String,
    path: PathBuf,
    pub exposes_vars: bool,
    pub limits: Limits,
}

pub struct Version {
    pub mounted: Mounted,
    pub digest: u128,
    /// All that decides a reply besides the request. It is the same on every replica.
    pub salt: Vec<u8>,
}

/// One attempt to read the files.
pub struct Reading {
    pub began: Instant,
    pub record: Record,
    pub outcome: Result<Version>,
}

impl Loader {
    pub fn new(name: &str, path: &Path, exposes_vars: bool, limits: Limits) -> Self {
        Self {
            name: name.to_owned(),
            path: normalize(path),
            exposes_vars,
            limits,
        }
    }

    /// `served` is what the last good version was read from.
    pub fn read(&self, served: &Record) -> Reading {
        let began = Instant::now();
        let (root, root_label) = self.root();
        let label = label_of(&self.path, root, root_label);
        let recorder = Recorder::default();
        let source = Source::in_tree(&recorder, &self.path).named(&label);
        let mounted = Mounted::read(source, self.exposes_vars, &Budget::new(self.limits));
        let record = recorder.finish();

        // A file is empty for a moment while an editor rewrites it, and for good if the command that writes it fails.
        let emptied = record
            .blank_files()
            .find(|&path| path == self.path || served.had_text(path));
        let outcome = match emptied {
            Some(path) => Err(Error::new(Code::InvalidSource, "this source is empty")
                .in_file(&label_of(path, root, root_label))
                .with_hint("if it is meant to hold nothing, remove it, or leave a comment in it")),
            None => mounted.map(|mounted| {
                let digest = record.digest(root);
                let salt = format!(
                    "{} {digest:x} {} {label}",
                    env!("CARGO_PKG_VERSION"),
                    self.exposes_vars
                );
                Version {
                    mounted,
                    digest,
                    salt: salt.into_bytes(),
                }
            }),
        };
        Reading {
            began,
            record,
            outcome,
        }
    }

    /// The directory that holds all of the mount's files, and what to call it. The server's own path to it is
    /// nobody's business, and may differ between replicas.
    fn root(&self) -> (&Path, &str) {
        match self.path.parent() {
            Some(parent) if !self.path.is_dir() => (parent, ""),
            _ => (&self.path, &self.name),
        }
    }
}

fn label_of(path: &Path, root: &Path, root_label: &str) -> String {
    let below_root = path.strip_prefix(root).unwrap_or(path);
    let label: PathBuf = Path::new(root_label)
        .join(below_root)
        .components()
        .collect();
    label.to_string_lossy().into_owned()
}
