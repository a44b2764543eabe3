//! Mounted inventories. Each is current, or says that it is not.

mod emptiness;
mod follow;
#[cfg(target_os = "linux")]
mod inotify;
mod loader;
mod lookout;
mod paths;
mod record;
mod status;
mod vaults;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use self::follow::Follower;
use self::loader::Loader;
use self::paths::MountPaths;
use self::status::Status;
use super::metrics::Metrics;
use super::passwords::Passwords;
use super::polling::Poller;
use super::settings::Settings;
use crate::api::mounted::Exposure;
use crate::diagnostics::{Code, Error, ErrorBody, Result, did_you_mean};
use crate::limits::Limits;

pub struct Mount {
    name: String,
    pub exposes_vars: bool,
    pub status: Arc<Status>,
    pub poller: Poller,
}

impl Mount {
    /// Reads the files, and follows them from then on.
    pub fn new(
        name: &str,
        settings: &Settings,
        passwords: &Arc<Passwords>,
        limits: Limits,
        metrics: &Metrics,
    ) -> Result<Self> {
        let exposes_vars = settings.expose_vars.iter().any(|exposed| exposed == name);
        let loader = Loader {
            paths: MountPaths::new(name, settings)?,
            exposure: if exposes_vars {
                Exposure::All
            } else {
                Exposure::Labels(settings.label_vars_of(name))
            },
            may_be_empty: settings.allow_empty.iter().any(|allowed| allowed == name),
            passwords: passwords.clone(),
            limits,
        };
        let follower = Follower::start(loader, metrics.mount(name))?;
        Ok(Self {
            name: name.to_owned(),
            exposes_vars,
            status: follower.status.clone(),
            poller: Poller::spawn(|ticks| follower.run(ticks)),
        })
    }
}

pub fn find<'a>(mounts: &'a [Mount], name: &str) -> Result<&'a Mount> {
    mounts
        .iter()
        .find(|mount| mount.name == name)
        .ok_or_else(|| {
            let hint = did_you_mean(name, mounts.iter().map(|mount| mount.name.as_str()));
            Error::new(
                Code::UnknownInventory,
                "no inventory is mounted under this name",
            )
            .or_hint(hint)
            .with_hint("GET /inventories lists them")
        })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MountsResponse")]
pub struct Listing<'a> {
    inventories: Vec<ListedMount<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Mount")]
struct ListedMount<'a> {
    name: &'a str,
    /// Of the files that the served version was read from, and of which vaults in them were opened
    digest: String,
    hosts: usize,
    exposes_vars: bool,
    /// Why an older version than the files is served, if one is
    #[schemars(with = "Option<ErrorBody>")]
    error: Option<Error>,
}

impl<'a> Listing<'a> {
    pub fn of(mounts: &'a [Mount]) -> Self {
        let describe = |mount: &'a Mount| {
            let (version, _) = mount.status.current();
            ListedMount {
                name: &mount.name,
                digest: format!("{:032x}", version.digest),
                hosts: version.mounted.inventory.hosts().len(),
                exposes_vars: mount.exposes_vars,
                error: mount.status.fault(),
            }
        };
        Self {
            inventories: mounts.iter().map(describe).collect(),
        }
    }
}
