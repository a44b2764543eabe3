//! Mounted inventories, and the polling that keeps them current.
//!
//! Polling follows whatever the path leads to now. A watch on the file would go silent after one rename.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use serde_json::json;
use tracing::{error, info};
use xxhash_rust::xxh3::Xxh3;

use super::Settings;
use super::etag::add_part;
use super::metrics::{Metrics, MountMetrics};
use super::settings::MountPoint;
use crate::base::{Budget, Code, Error, Limits, Result, did_you_mean};
use crate::disk::{DiskFile, Scan};
use crate::formats::sources::{File, Node, Source};
use crate::jobs::mounted::Mounted;

const POLL: Duration = Duration::from_millis(300);

/// A scan, with its error as text so that two can be compared.
type Listing = Result<Source<DiskFile>, String>;

pub struct Mount {
    loader: Loader,
    /// The last good version, and why a later one was not taken.
    state: RwLock<(Arc<Version>, Option<Error>)>,
    metrics: MountMetrics,
}

pub struct Version {
    pub mounted: Mounted,
    digest: u128,
    /// All that decides a reply besides the request. It is the same on every replica.
    pub salt: Vec<u8>,
    source: Source<DiskFile>,
}

/// Where a mount is read from.
struct Loader {
    point: MountPoint,
    exposes_vars: bool,
    limits: Limits,
}

impl Mount {
    pub fn new(point: &MountPoint, settings: &Settings, limits: Limits, metrics: &Metrics) -> Result<Self> {
        let loader = Loader { point: point.clone(), exposes_vars: settings.expose_vars.contains(&point.name), limits };
        let version = loader.read(loader.scan()?)?;
        let metrics = metrics.mount(&point.name);
        announce(&point.name, &version, &metrics);
        Ok(Self { loader, state: RwLock::new((Arc::new(version), None)), metrics })
    }

    /// The version to serve, and whether newer files have been refused.
    pub fn current(&self) -> (Arc<Version>, bool) {
        let (version, error) = &*self.state.read().unwrap_or_else(PoisonError::into_inner);
        (version.clone(), error.is_some())
    }

    /// Starts a thread that takes each change once two polls in a row have seen the same files.
    pub fn watch(self: Arc<Self>) {
        std::thread::spawn(move || {
            let (mut previous, mut rejected) = (None, None);
            loop {
                std::thread::sleep(POLL);
                let listing = self.loader.list();
                let is_taken = rejected
                    .as_ref()
                    .map_or_else(|| listing.as_ref() == Ok(&self.current().0.source), |rejected| *rejected == listing);
                if is_taken || previous.as_ref() != Some(&listing) {
                    previous = (!is_taken).then_some(listing);
                    continue;
                }
                let outcome = self.loader.scan().and_then(|source| self.loader.read(source));
                // If the files moved while they were read, the result may mix two versions.
                if self.loader.list() == listing {
                    rejected = outcome.is_err().then_some(listing);
                    self.publish(outcome);
                }
            }
        });
    }

    fn publish(&self, outcome: Result<Version>) {
        let name = &self.loader.point.name;
        let next = match outcome {
            Ok(version) => {
                announce(name, &version, &self.metrics);
                (Arc::new(version), None)
            }
            Err(error) => {
                let error = error.map_source(|source| self.loader.without_server_path(source));
                self.metrics.failed();
                error!(
                    inventory = name,
                    code = error.code().name(),
                    error = error.to_string(),
                    "still serving the last good version"
                );
                (self.current().0, Some(error))
            }
        };
        // The old version is freed after the lock is let go.
        let _old = std::mem::replace(&mut *self.state.write().unwrap_or_else(PoisonError::into_inner), next);
    }
}

fn announce(name: &str, version: &Version, metrics: &MountMetrics) {
    metrics.loaded(version.mounted.host_count());
    info!(
        inventory = name,
        hosts = version.mounted.host_count(),
        digest = format!("{:032x}", version.digest),
        "mounted"
    );
}

impl Loader {
    /// Labels leave the server's own path out: it is nobody's business, and may differ between replicas.
    fn scan(&self) -> Result<Source<DiskFile>> {
        let MountPoint { name, path } = &self.point;
        let label = path.file_name().filter(|_| !path.is_dir()).map_or(name.into(), |file| file.to_string_lossy());
        Scan { vars_files: self.exposes_vars, except: None }.source(path, label.into_owned())
    }

    /// A failed scan names a file by its whole path.
    fn without_server_path(&self, source: String) -> String {
        let path = &self.point.path;
        match Path::new(&source).strip_prefix(path.parent().unwrap_or(path)) {
            Ok(relative) => relative.to_string_lossy().into(),
            Err(_) => source,
        }
    }

    fn list(&self) -> Listing {
        self.scan().map_err(|error| error.to_string())
    }

    fn read(&self, source: Source<DiskFile>) -> Result<Version> {
        let mounted = Mounted::read(&source, self.exposes_vars, &Budget::new(self.limits))?;
        let mut hasher = Xxh3::new();
        self.digest(&source.node, &mut hasher);
        source.beside.iter().for_each(|(_, node)| self.digest(node, &mut hasher));
        let digest = hasher.digest128();
        let salt =
            format!("{} {digest:x} {} {}", env!("CARGO_PKG_VERSION"), self.exposes_vars, source.name).into_bytes();
        Ok(Version { mounted, digest, salt, source })
    }

    fn digest(&self, node: &Node<DiskFile>, hasher: &mut Xxh3) {
        if let Node::File(file) = node {
            // A file that cannot be read is one that the inventory did not need.
            add_part(hasher, &file.read(&Budget::new(self.limits)).unwrap_or_default());
        }
        for (name, entry) in node.entries() {
            add_part(hasher, name.as_bytes());
            self.digest(entry, hasher);
            add_part(hasher, b"/");
        }
    }
}

pub fn find<'a>(mounts: &'a [Arc<Mount>], name: &str) -> Result<&'a Mount> {
    mounts.iter().find(|mount| mount.loader.point.name == name).map(AsRef::as_ref).ok_or_else(|| {
        let hint = did_you_mean(name, mounts.iter().map(|mount| mount.loader.point.name.as_str()));
        Error::new(Code::UnknownInventory, "no inventory is mounted under this name")
            .or_hint(hint)
            .with_hint("GET /inventories lists them")
    })
}

/// The reply to `GET /inventories`.
pub fn listing(mounts: &[Arc<Mount>]) -> serde_json::Value {
    let describe = |mount: &Arc<Mount>| {
        let (version, error) = &*mount.state.read().unwrap_or_else(PoisonError::into_inner);
        json!({
            "name": mount.loader.point.name,
            "digest": format!("{:032x}", version.digest),
            "hosts": version.mounted.host_count(),
            "exposes_vars": mount.loader.exposes_vars,
            "error": error,
        })
    };
    json!({"inventories": mounts.iter().map(describe).collect::<Vec<_>>()})
}
