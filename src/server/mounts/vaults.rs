//! What the passwords opened in one version, so that a later one in which they no longer do is not taken for good.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

use super::record::add_part;
use crate::diagnostics::{Code, Error, Result};
use crate::inventory::Inventory;
use crate::value::{MaybeSecret, Value};
use crate::vars::{Definition, Target};

pub struct Vaults {
    /// Whether any file or value makes the requests that need it fail.
    has_locked: bool,
    files_with_secrets: HashSet<String>,
    /// The variables that hold a secret, each with how many of its values are for a password that is not given.
    secrets: HashMap<VariableId, usize>,
    /// Of what was opened and what was not. A vault holds the same whichever password opens it, so this is all that
    /// the passwords decide. No password goes into it, since anyone could then test guesses against it.
    pub digest: u128,
}

/// A variable of one host or group, in any version.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct VariableId(u128);

impl Vaults {
    pub fn of(inventory: &Inventory) -> Self {
        let mut hasher = Xxh3::new();
        for locked in &inventory.locked {
            add_part(&mut hasher, locked.error.to_string().as_bytes());
        }
        let mut files_with_secrets = HashSet::new();
        let mut secrets = HashMap::new();
        for (position, (target, definition)) in definitions(inventory).enumerate() {
            if definition.value.is_secret() {
                files_with_secrets.extend(inventory.variables.place(definition.origin).file);
                secrets.insert(VariableId::of(inventory, target, definition), 0);
                add_part(&mut hasher, &(position as u64).to_le_bytes());
                for encrypted in encrypted_values(&definition.value) {
                    add_part(&mut hasher, encrypted.as_bytes());
                }
            }
        }
        let mut vaults = Self {
            has_locked: !inventory.locked.is_empty(),
            files_with_secrets: files_with_secrets.into_iter().map(str::to_owned).collect(),
            secrets,
            digest: hasher.digest128(),
        };
        for (id, _, count) in vaults.encrypted_among_secrets(inventory) {
            *vaults.secrets.entry(id).or_default() += count;
        }
        vaults
    }

    /// Fails if `next` would answer less than this version. A mount that has always lacked some password goes on
    /// following its files, as long as nothing that it could open is lost.
    pub fn refuse_newly_locked(&self, next: &Inventory) -> Result<()> {
        self.check_locked(next)
            .and_then(|()| self.check_secrets(next))
            .map_err(|error| {
                error.with_hint(
                    "put its password in a password file of the server; to serve without it, restart the server",
                )
            })
    }

    fn check_locked(&self, next: &Inventory) -> Result<()> {
        let was_open = |file: &str| self.files_with_secrets.contains(file);
        let mut lost = next.locked.iter().filter(|locked| {
            let is_whole_file = locked.digest.is_some();
            !self.has_locked || (is_whole_file && locked.error.file().is_some_and(was_open))
        });
        lost.next().map_or(Ok(()), |lost| Err(lost.error.clone()))
    }

    /// A value for another vault id is not locked: it stays encrypted, and would be served as that.
    fn check_secrets(&self, next: &Inventory) -> Result<()> {
        let mut allowed = self.secrets.clone();
        for (id, definition, count) in self.encrypted_among_secrets(next) {
            let allowed = allowed.entry(id).or_default();
            let Some(rest) = allowed.checked_sub(count) else {
                let cause = "this value could be decrypted before, and now no password fits it";
                let place = next.variables.place(definition.origin);
                return Err(Error::new(Code::EncryptedFile, cause).at(place));
            };
            *allowed = rest;
        }
        Ok(())
    }

    /// The definitions that `inventory` has for these secrets, each with how many of its values are encrypted.
    fn encrypted_among_secrets<'i>(
        &self,
        inventory: &'i Inventory,
    ) -> Vec<(VariableId, &'i Definition, usize)> {
        if self.secrets.is_empty() {
            return Vec::new();
        }
        let count = |(target, definition)| {
            let id = VariableId::of(inventory, target, definition);
            self.secrets.get(&id)?;
            let count = encrypted_values(&definition.value).len();
            (count > 0).then_some((id, definition, count))
        };
        definitions(inventory).filter_map(count).collect()
    }
}

impl VariableId {
    fn of(inventory: &Inventory, target: Target, definition: &Definition) -> Self {
        let is_of_group = target.group().is_some();
        let owner = xxh3_128_with_seed(inventory.graph.name(target).as_bytes(), is_of_group.into());
        let key = &inventory.variables.keys[definition.key];
        Self(xxh3_128_with_seed(key.as_bytes(), owner as u64))
    }
}

/// Those on which the passwords were tried. That leaves out a group without hosts.
fn definitions(inventory: &Inventory) -> impl Iterator<Item = (Target, &Definition)> {
    let scope = inventory.vars_read_for.as_ref();
    let targets = inventory.graph.group_targets();
    targets
        .chain(inventory.graph.host_targets())
        .filter(move |&target| scope.is_some_and(|scope| scope.has(target)))
        .flat_map(|target| {
            let definitions = inventory.variables.of(target).iter();
            definitions.map(move |definition| (target, definition))
        })
}

/// Only what is still encrypted is taken out of a secret.
fn encrypted_values(value: &MaybeSecret<Value>) -> Vec<Arc<str>> {
    let found = RefCell::new(Vec::new());
    value.expose().any(&|part| {
        if let Value::Vault(encrypted) = part {
            found.borrow_mut().push(encrypted.clone());
        }
        false
    });
    found.into_inner()
}
