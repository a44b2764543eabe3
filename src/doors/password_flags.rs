//! The vault flags.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::diagnostics::Result;
use crate::disk::Disk;
use crate::project::{Password, Source};

#[derive(Args, Clone, Debug)]
pub struct PasswordFlags {
    /// A file that holds a vault password; it is never run. May be repeated
    #[arg(long, alias = "vault-pass-file", env = "HOSTORDER_VAULT_PASSWORD_FILE")]
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    vault_password_file: Vec<PathBuf>,
    /// The same, with the vault id that the password is for
    #[arg(
        long,
        env = "HOSTORDER_VAULT_ID",
        value_name = "ID@FILE",
        value_delimiter = ','
    )]
    vault_id: Vec<String>,
}

impl PasswordFlags {
    pub fn read(&self) -> Result<Vec<Password>> {
        let read = |id, path: &Path| Password::read(id, &Source::in_tree(Disk::PLAIN, path));
        let mut passwords = Vec::new();
        for vault_id in &self.vault_id {
            let (id, path) = Password::split_vault_id(vault_id)?;
            // A shell leaves alone a `~` that comes after the `@`.
            let home = || std::env::home_dir()?.into_os_string().into_string().ok();
            passwords.push(read(
                id,
                Path::new(&*shellexpand::tilde_with_context(path, home)),
            )?);
        }
        for path in &self.vault_password_file {
            passwords.push(read(None, path)?);
        }
        Ok(passwords)
    }
}
