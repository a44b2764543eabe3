//! The vault passwords that the flags give to all mounts.

use std::path::Path;

use prometheus_client::metrics::gauge::Gauge;
use tracing::{error, info};

use super::followed::{Followed, SecretFile};
use crate::diagnostics::Result;
use crate::doors::{PasswordFlags, read_password};
use crate::project::Password;

pub struct Passwords(Vec<Followed<Password>>);

impl Passwords {
    /// `broken` counts the files whose last good password is in force.
    pub fn follow(flags: &PasswordFlags, broken: &Gauge) -> Result<Self> {
        let mut passwords = Vec::new();
        for (id, path) in flags.files()? {
            let id = id.map(str::to_owned);
            passwords.push(Followed::start(SecretFile {
                path,
                parse: Box::new(move |path| read_password(id.as_deref(), path)),
                report,
                broken: broken.clone(),
            })?);
        }
        Ok(Self(passwords))
    }

    /// In the order in which they are to be tried.
    pub fn current(&self) -> Vec<Password> {
        let current = |password: &Followed<Password>| password.current().clone();
        self.0.iter().map(current).collect()
    }

    pub fn reread_and_wait(&self) {
        self.0.iter().for_each(Followed::reread_and_wait);
    }
}

fn report(path: &Path, found: Result<&Password, &str>) {
    match found {
        Ok(_) => info!(file = %path.display(), "a vault password file has changed"),
        Err(error) => error!(error, "still using the last good vault password"),
    }
}
