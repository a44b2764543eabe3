//! Reads one version of a mount.

use std::path::Path;
use std::time::Instant;

use xxhash_rust::xxh3::xxh3_128;

use super::paths::{Labels, MountPaths};
use super::record::{Record, Recorder};
use crate::api::mounted::{Exposure, Mounted};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::{Budget, Limits};
use crate::project::{Password, Project, Root, Source};

pub struct Loader {
    pub paths: MountPaths,
    pub exposure: Exposure,
    pub passwords: Vec<Password>,
    pub limits: Limits,
}

pub struct Version {
    pub mounted: Mounted,
    pub digest: u128,
    /// A hash of all that decides a reply besides the request. It is the same on every replica.
    pub salt: [u8; 16],
}

/// One attempt to read the files.
pub struct Reading {
    pub began: Instant,
    pub record: Record,
    pub outcome: Result<Version>,
}

impl Loader {
    /// `served` is what the last good version was read from.
    pub fn read(&self, served: &Record) -> Reading {
        let began = Instant::now();
        let labels = self.paths.labels();
        let recorder = Recorder::default();
        let mounted = self.mount(&recorder, &labels);
        let record = recorder.finish();

        // A file is empty for a moment while an editor rewrites it, and for good if the command that writes it fails.
        let is_source = |path: &Path| self.paths.sources.iter().any(|source| source == path);
        let outcome = match record
            .blank_files()
            .find(|path| is_source(path) || served.had_text(path))
        {
            Some(path) => Err(Error::new(Code::InvalidSource, "this source is empty")
                .in_file(&labels.of(path))
                .with_hint("if it is meant to hold nothing, remove it, or leave a comment in it")),
            None => mounted.map(|mounted| self.version(mounted, &record, &labels)),
        };
        Reading {
            began,
            record,
            outcome,
        }
    }

    fn mount(&self, recorder: &Recorder, labels: &Labels) -> Result<Mounted> {
        let budget = Budget::new(self.limits);
        let sources = self
            .paths
            .sources
            .iter()
            .map(|path| Source::in_tree(recorder, path).named(&labels.of(path)))
            .collect();
        let mut project = match &self.paths.project {
            Some(directory) => Project::open(
                &Root::confined(recorder, directory, &self.paths.name),
                sources,
                None,
                &budget,
            )?,
            None => Project::of_sources(sources),
        };
        for password in &self.passwords {
            project.add_password(password.clone());
        }
        Mounted::read(&project, self.exposure.clone(), &budget)
    }

    fn version(&self, mounted: Mounted, record: &Record, labels: &Labels) -> Version {
        let digest = record.digest(|path| labels.of(path));
        let sources: Vec<_> = self
            .paths
            .sources
            .iter()
            .map(|path| labels.of(path))
            .collect();
        let (release, passwords) = (env!("CARGO_PKG_VERSION"), self.passwords.len());
        let salt = format!(
            "{release} {digest:x} {:?} {passwords} {sources:?}",
            self.exposure
        );
        Version {
            mounted,
            digest,
            salt: xxh3_128(salt.as_bytes()).to_le_bytes(),
        }
    }
}
