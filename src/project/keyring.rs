//! Tries a project's passwords on what is encrypted.

use std::cell::OnceCell;

use xxhash_rust::xxh3::xxh3_128;

use super::location::LoadedFile;
use super::passwords::{Password, VaultSettings};
use super::tree::Secrecy;
use crate::diagnostics::{Code, Error, Result, quoted};
use crate::formats::stand_ins;
use crate::formats::text::Text;
use crate::formats::vault::{self, Vault, WipedBytes};
use crate::limits::Budget;

pub struct Keyring<'k> {
    given: &'k [Password],
    settings: &'k VaultSettings<'k>,
    loaded: OnceCell<Loaded>,
}

struct Loaded {
    passwords: Vec<Password>,
    /// Why the first password file is of no use, if one is not.
    unusable: Option<Error>,
}

pub enum Opened {
    Plain(WipedBytes),
    /// No password is there that is meant for it.
    NoPassword(Error),
    /// The password is wrong, or the vault is damaged.
    Failed(Error),
}

/// A file that could not be decrypted.
pub struct LockedFile {
    pub error: Error,
    pub digest: u128,
}

impl<'k> Keyring<'k> {
    pub fn new(given: &'k [Password], settings: &'k VaultSettings) -> Self {
        Self {
            given,
            settings,
            loaded: OnceCell::new(),
        }
    }

    /// Whether any password is given or named, which takes no reading to tell.
    pub fn may_have_passwords(&self) -> bool {
        !self.given.is_empty() || !self.settings.files.is_empty()
    }

    /// Calls `read` with the text of a file that may be encrypted, and with whether that is a secret.
    pub fn with_text<T>(
        &self,
        file: &LoadedFile,
        budget: &Budget,
        read: impl FnOnce(&Text, bool) -> Result<T>,
    ) -> Result<Result<T, LockedFile>> {
        let bytes = &file.contents.bytes;
        if let Some(error) = stand_ins::recognize(bytes) {
            return Ok(Err(LockedFile {
                error,
                digest: xxh3_128(bytes),
            }));
        }
        let text = Text::decode(bytes);
        if !vault::is_encrypted(text.as_str()) {
            let outcome = read(&text, file.secrecy != Secrecy::None).map(Ok);
            return outcome.map_err(|error| blame_filter(error, &file.secrecy));
        }
        match self.open(text.as_str(), "file", budget)? {
            Opened::Plain(plain) => read(&Text::decode(&plain), true).map(Ok),
            Opened::NoPassword(error) | Opened::Failed(error) => Ok(Err(LockedFile {
                error,
                digest: vault::digest(text.as_str()),
            })),
        }
    }

    /// `what` is "file" or "value".
    pub fn open(&self, encrypted: &str, what: &str, budget: &Budget) -> Result<Opened> {
        // Far less than it takes, since only the owner of the machine can supply a password.
        const STEPS_PER_TRY: usize = 20_000;
        let error = |cause: String| Error::new(Code::EncryptedFile, cause);
        let Loaded {
            passwords,
            unusable,
        } = self.loaded.get_or_init(|| self.load());
        if passwords.is_empty() {
            let missing = match unusable {
                Some(fault) => error(format!(
                    "this {what} is encrypted, and its password cannot be had: {fault}"
                ))
                .or_hint(fault.hint().map(str::to_owned)),
                None => error(format!(
                    "this {what} is encrypted, and there is no password"
                )),
            };
            return Ok(Opened::NoPassword(missing));
        }
        let _parts = budget.reserve(2 * encrypted.len())?;
        let vault = match Vault::parse(encrypted) {
            Ok(vault) => vault,
            Err(fault) => {
                return Ok(Opened::Failed(error(format!(
                    "this encrypted {what} is damaged: {fault}"
                ))));
            }
        };

        let default_id = self.settings.default_id.as_deref().unwrap_or("default");
        let is_meant = |password: &&Password| {
            password.id.as_deref().unwrap_or(default_id) == vault.label.unwrap_or(default_id)
        };
        let (meant, mut others): (Vec<_>, Vec<_>) = passwords.iter().partition(is_meant);
        if self.settings.ids_must_match {
            others.clear();
        }
        for password in meant.iter().chain(&others) {
            budget.work(STEPS_PER_TRY + encrypted.len(), "decrypting")?;
            if let Some(plain) = vault.decrypt(&password.bytes) {
                return Ok(Opened::Plain(plain));
            }
        }
        if meant.is_empty() && (vault.label.is_some() || others.is_empty()) {
            let id = quoted(vault.label.unwrap_or(default_id));
            return Ok(Opened::NoPassword(error(format!(
                "this {what} is encrypted for the vault id {id}, and no password fits it"
            ))));
        }
        let wrong = error(format!(
            "this {what} cannot be decrypted: the password is wrong, or it was changed by hand"
        ));
        Ok(Opened::Failed(
            wrong.or_hint(unusable.as_ref().map(Error::to_string)),
        ))
    }

    fn load(&self) -> Loaded {
        let mut loaded = Loaded {
            passwords: self.given.to_vec(),
            unusable: None,
        };
        for file in &self.settings.files {
            match file
                .as_ref()
                .map_err(Error::clone)
                .and_then(|file| Password::read(file.id.as_deref(), &file.source))
            {
                Ok(password) => loaded.passwords.push(password),
                Err(error) => loaded.unusable = loaded.unusable.or(Some(error)),
            }
        }
        loaded.open_encrypted_passwords();
        loaded
    }
}

/// Without its filter, such a file holds what git has stored, and the parser's advice would mislead.
fn blame_filter(error: Error, secrecy: &Secrecy) -> Error {
    match secrecy {
        Secrecy::Filtered(filter) if error.code() == Code::InvalidSource => {
            let cause = format!(
                "{}; git stores this file through the filter '{filter}', which may not be set up here",
                error.cause()
            );
            Error::new(error.code(), cause).at(error.place())
        }
        _ => error,
    }
}

impl Loaded {
    /// A password file may itself be in a vault, which any of the other passwords opens.
    fn open_encrypted_passwords(&mut self) {
        /// Each is tried with every password, and a project's settings may name any number.
        const MOST_ENCRYPTED: usize = 16;
        let is_encrypted = |password: &mut Password| {
            str::from_utf8(&password.bytes).is_ok_and(vault::is_encrypted)
        };
        let mut encrypted: Vec<_> = self.passwords.extract_if(.., is_encrypted).collect();
        encrypted.truncate(MOST_ENCRYPTED);
        let mut tried = 0;
        while let Some(key) = self.passwords.get(tried).cloned() {
            encrypted.retain(|password| {
                let opened = password.decrypted_with(&key);
                let stays_encrypted = opened.is_none();
                self.passwords.extend(opened);
                stays_encrypted
            });
            tried += 1;
        }
        if !encrypted.is_empty() {
            let error = Error::new(
                Code::EncryptedFile,
                "a vault password file is itself encrypted, and no other password opens it",
            );
            self.unusable.get_or_insert(
                error.with_hint("give that password too, with another --vault-password-file"),
            );
        }
    }
}
