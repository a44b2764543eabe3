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
        let files = self.files()?.into_iter();
        files.map(|(id, path)| read_password(id, &path)).collect()
    }

    /// Each with its vault id, in the order in which they are tried.
    pub fn files(&self) -> Result<Vec<(Option<&str>, PathBuf)>> {
        let mut files = Vec::new();
        for vault_id in &self.vault_id {
            let (id, path) = Password::split_vault_id(vault_id)?;
            // A shell leaves alone a `~` that comes after the `@`.
            let home = || std::env::home_dir()?.into_os_string().into_string().ok();
            files.push((
                id,
                PathBuf::from(&*shellexpand::tilde_with_context(path, home)),
            ));
        }
        let without_id = self.vault_password_file.iter();
        files.extend(without_id.map(|path| (None, path.clone())));
        Ok(files)
    }
}

pub fn read_password(id: Option<&str>, path: &Path) -> Result<Password> {
    Password::read(id, &Source::in_tree(Disk::PLAIN, path))
}
