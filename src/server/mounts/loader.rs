//! Reads one version of a mount.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_128;

use super::emptiness::{refuse_blank_files, refuse_empty_documents, refuse_missing_hosts};
use super::paths::{Labels, MountPaths};
use super::record::{Record, Recorder};
use super::vaults::Vaults;
use crate::api::mounted::{Exposure, Mounted};
use crate::diagnostics::Result;
use crate::limits::{Budget, Limits};
use crate::project::{Password, Project, Root, Source};
use crate::server::passwords::Passwords;

pub struct Loader {
    pub paths: MountPaths,
    pub exposure: Exposure,
    pub may_be_empty: bool,
    pub passwords: Arc<Passwords>,
    pub limits: Limits,
}

pub struct Version {
    pub mounted: Mounted,
    pub digest: u128,
    /// A hash of all that decides a reply besides the request. It is the same on every replica.
    pub salt: [u8; 16],
    vaults: Vaults,
}

/// The last good version, and what it was read from.
#[derive(Clone, Copy)]
pub struct Served<'a> {
    pub version: &'a Version,
    pub record: &'a Record,
}

/// One attempt to read the files.
pub struct Reading {
    pub began: Instant,
    pub record: Record,
    /// Those of the server's flags, as they were then.
    pub passwords: Vec<Password>,
    pub outcome: Result<Version>,
}

/// A version but for its hashes, which need the finished record.
struct Loaded {
    mounted: Mounted,
    vaults: Vaults,
    /// The project's own.
    password_files: Vec<PathBuf>,
}

impl Loader {
    /// Some faults show only beside what is `served`, which at start-up is nothing.
    pub fn read(&self, served: Option<Served>) -> Reading {
        let began = Instant::now();
        let labels = self.paths.labels();
        let recorder = Recorder::default();
        let passwords = self.passwords.current();
        let loaded = self.load(
            &recorder,
            &labels,
            &passwords,
            served.map(|served| served.version),
        );
        let record = recorder.finish();
        let outcome = refuse_blank_files(&record, served.map(|served| served.record), &self.paths)
            .and(loaded)
            .map(|loaded| self.version(loaded, &record, &labels));
        Reading {
            began,
            record,
            passwords,
            outcome,
        }
    }

    fn load(
        &self,
        recorder: &Recorder,
        labels: &Labels,
        passwords: &[Password],
        served: Option<&Version>,
    ) -> Result<Loaded> {
        let budget = Budget::new(self.limits);
        let mut project = self.open(recorder, labels, &budget)?;
        for password in passwords {
            project.add_password(password.clone());
        }
        let inventory = self.exposure.load(&project, &budget)?;
        if let Some(served) = served {
            served.vaults.refuse_newly_locked(&inventory)?;
        }
        let vaults = Vaults::of(&inventory);
        let mut mounted = Mounted::exposing(inventory, self.exposure.clone(), &budget)?;
        refuse_empty_documents(&mounted.inventory)?;
        if !self.may_be_empty {
            let served = served.map(|served| &served.mounted.inventory);
            refuse_missing_hosts(&mut mounted.inventory, served, &self.paths)?;
        }
        Ok(Loaded {
            mounted,
            vaults,
            password_files: project.password_files().map(PathBuf::from).collect(),
        })
    }

    fn open<'r>(
        &self,
        recorder: &'r Recorder,
        labels: &Labels,
        budget: &Budget,
    ) -> Result<Project<'r>> {
        let sources = self
            .paths
            .sources
            .iter()
            .map(|path| Source::in_tree(recorder, path).named(&labels.of(path)))
            .collect();
        match &self.paths.project {
            Some(directory) => {
                let root = Root::confined(recorder, directory, &self.paths.name);
                Project::open(&root, sources, None, budget)
            }
            None => Ok(Project::of_sources(sources)),
        }
    }

    fn version(&self, loaded: Loaded, record: &Record, labels: &Labels) -> Version {
        let of_files = record.digest(|path| labels.of(path), &loaded.password_files);
        let digest = xxh3_128(
            [of_files, loaded.vaults.digest]
                .map(u128::to_le_bytes)
                .as_flattened(),
        );
        let sources: Vec<_> = self
            .paths
            .sources
            .iter()
            .map(|path| labels.of(path))
            .collect();
        let release = env!("CARGO_PKG_VERSION");
        let salt = format!("{release} {digest:x} {:?} {sources:?}", self.exposure);
        Version {
            mounted: loaded.mounted,
            vaults: loaded.vaults,
            digest,
            salt: xxh3_128(salt.as_bytes()).to_le_bytes(),
        }
    }
}
