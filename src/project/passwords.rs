//! Vault passwords, and the settings that name their files. No program is ever run for one.

use std::fmt;

use super::config::{Config, Setting};
use super::root::Root;
use super::source::Source;
use super::tree::{FileKind, Purpose};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::vault::{Vault, WipedBytes};
use crate::limits::{Budget, Limits};

/// A vault password. It is wiped when it is dropped.
#[derive(Clone, PartialEq)]
pub struct Password {
    pub(super) id: Option<String>,
    pub(super) bytes: WipedBytes,
}

impl Password {
    /// `id` is the part of a `--vault-id` before its `@`. As in Ansible, white space around the password is dropped.
    pub fn new(id: Option<&str>, password: &[u8]) -> Self {
        Self {
            id: id.map(str::to_owned),
            bytes: password.trim_ascii().to_vec().into(),
        }
    }

    /// Reads a password file.
    pub fn read(id: Option<&str>, file: &Source) -> Result<Self> {
        const MOST_BYTES: usize = 1 << 20;
        let file = file.location();
        let unusable = |fault: &str| {
            file.blame(Error::new(
                Code::EncryptedFile,
                format!("the vault password file {fault}"),
            ))
        };
        match file.kind()? {
            FileKind::File => {}
            FileKind::Directory => return Err(unusable("is a directory")),
            FileKind::Missing => return Err(unusable("does not exist")),
        }
        let budget = Budget::new(Limits {
            memory: MOST_BYTES,
            ..Limits::DEFAULT
        });
        let loaded = file
            .read(Purpose::Password, &budget)
            .map_err(|error| match error.code() {
                Code::LimitExceeded => unusable("is larger than 1 MiB"),
                _ => error,
            })?;
        let is_program = loaded.contents.is_executable;
        let password = Self::new(id, &WipedBytes::new(loaded.contents.bytes.into_owned()));
        if is_program {
            let hint = "if you trust it, run it yourself: --vault-password-file <(program); if it is plain text, chmod -x it";
            return Err(unusable("is a program, and hostorder runs nothing").with_hint(hint));
        }
        if password.bytes.is_empty() {
            return Err(unusable("is empty"));
        }
        Ok(password)
    }

    /// The password inside this one, which is a vault. An Ansible quirk: here only line ends are dropped around it.
    pub(super) fn decrypted_with(&self, key: &Self) -> Option<Self> {
        let plain = Vault::parse(str::from_utf8(&self.bytes).ok()?)
            .ok()?
            .decrypt(&key.bytes)?;
        let is_text = |byte: &u8| !matches!(byte, b'\r' | b'\n');
        let text = plain.iter().position(is_text)?..=plain.iter().rposition(is_text)?;
        Some(Self {
            id: self.id.clone(),
            bytes: plain[text].to_vec().into(),
        })
    }

    /// The id and the path of `ID@PATH` or `PATH`.
    pub(crate) fn split_vault_id(vault_id: &str) -> Result<(Option<&str>, &str)> {
        let (id, path) = vault_id.split_once('@').unwrap_or(("", vault_id));
        if matches!(path, "prompt" | "prompt_ask_vault_pass") {
            return Err(Error::new(
                Code::EncryptedFile,
                "a vault id asks for a prompt, and hostorder has none",
            )
            .with_hint(r#"in bash: --vault-password-file <(read -rs word; echo "$word")"#));
        }
        Ok(((!id.is_empty()).then_some(id), path))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Password")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
pub struct VaultSettings<'a> {
    /// They are read only once something is encrypted, so that a checkout without them still answers the rest.
    pub files: Vec<Result<PasswordFile<'a>>>,
    /// The id of a password or a vault that has none.
    pub default_id: Option<String>,
    /// Whether a vault is tried only with passwords of its own id.
    pub ids_must_match: bool,
}

pub struct PasswordFile<'a> {
    pub id: Option<String>,
    pub source: Source<'a>,
}

impl<'a> VaultSettings<'a> {
    pub fn read(config: &Config<'_, 'a>, budget: &Budget) -> Result<Self> {
        const BYTES_PER_FILE: usize = 4096;
        // A password is no part of a change, and may lie in only one of the directories that are compared.
        let root = config.root.standing_for_itself();
        let mut files = Vec::new();
        if let Some(setting) = config.get("ANSIBLE_VAULT_IDENTITY_LIST", "vault_identity_list") {
            // Unlike other paths, these start at the current directory even in a file.
            let setting = setting.starting_at_root();
            for vault_id in setting.list() {
                budget.keep(BYTES_PER_FILE + vault_id.len())?;
                files.push(PasswordFile::of_vault_id(vault_id, &setting, &root));
            }
        }
        if let Some(setting) = config.get("ANSIBLE_VAULT_PASSWORD_FILE", "vault_password_file") {
            files.push(
                setting
                    .path(&root)
                    .map(|source| PasswordFile { id: None, source }),
            );
        }
        let must_match = config.get("ANSIBLE_VAULT_ID_MATCH", "vault_id_match");
        Ok(Self {
            files,
            default_id: config
                .get("ANSIBLE_VAULT_IDENTITY", "vault_identity")
                .map(|setting| setting.word().to_owned()),
            // An Ansible quirk: any text at all is true here, even `False`.
            ids_must_match: must_match.is_some_and(|setting| !setting.word().is_empty()),
        })
    }
}

impl<'a> PasswordFile<'a> {
    fn of_vault_id(vault_id: &str, setting: &Setting, root: &Root<'a>) -> Result<Self> {
        let (id, path) = Password::split_vault_id(vault_id)?;
        Ok(Self {
            id: id.map(str::to_owned),
            source: setting.resolve(path, root)?,
        })
    }
}
