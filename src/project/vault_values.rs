//! Decrypts the `!vault` values of an inventory.

use std::sync::Arc;

use foldhash::HashMap;

use super::keyring::{Keyring, Opened};
use crate::diagnostics::{Code, Error, Result};
use crate::inventory::{Inventory, Locked, Scope, inert};
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};

/// A value without a password that is meant for it stays as it is, as it does for `ansible-inventory`.
pub fn decrypt(
    inventory: &mut Inventory,
    scope: &Scope,
    keyring: &Keyring,
    budget: &Budget,
) -> Result<()> {
    if !keyring.may_have_passwords() {
        return Ok(());
    }
    let Inventory {
        graph,
        variables,
        locked,
        ..
    } = inventory;
    let mut opener = Opener::new(keyring, budget);
    for target in graph
        .group_targets()
        .chain(graph.host_targets())
        .filter(|&target| scope.has(target))
    {
        let mut faults = Vec::new();
        for definition in variables.of_mut(target) {
            let decrypted = opener.open_all(&definition.value)?;
            definition.value = decrypted.value;

            faults.extend(decrypted.fault.map(|fault| (definition.origin, fault)));
        }
        for (origin, fault) in faults {
            budget.push(
                locked,
                Locked {
                    target,
                    error: fault.at(variables.place(origin)),
                    digest: None,
                },
            )?;
        }
    }
    Ok(())
}

pub struct Opener<'o> {
    keyring: &'o Keyring<'o>,
    budget: &'o Budget,
    /// A range of hosts or an alias repeats a value, and each decryption takes milliseconds.
    outcomes: HashMap<Arc<str>, Outcome>,
}

/// A value in which all that could be is decrypted.
pub struct Decrypted {
    pub value: MaybeSecret<Value>,
    /// Why a part for which there is a password is still encrypted.
    pub fault: Option<Error>,
}

#[derive(Clone)]
enum Outcome {
    Decrypted(Value),
    Left,
    Failed(Error),
}

impl<'o> Opener<'o> {
    pub fn new(keyring: &'o Keyring<'o>, budget: &'o Budget) -> Self {
        Self {
            keyring,
            budget,
            outcomes: HashMap::default(),
        }
    }

    pub fn open_all(&mut self, value: &MaybeSecret<Value>) -> Result<Decrypted> {
        let (mut has_decrypted, mut fault, budget) = (false, None, self.budget);
        let mut open = |value: &Value| {
            if let Value::Vault(encrypted) = value {
                match self.outcome(encrypted)? {
                    Outcome::Decrypted(plain) => {
                        has_decrypted = true;
                        return Ok(plain);
                    }
                    Outcome::Left => {}
                    Outcome::Failed(error) => fault = Some(error),
                }
            }
            Ok(value.clone())
        };
        let is_encrypted = |value: &Value| matches!(value, Value::Vault(_));
        let value = value.derive(|value| value.replacing(&is_encrypted, &mut open, budget));
        Ok(Decrypted {
            value: value.into_result()?.secret_if(has_decrypted),
            fault,
        })
    }

    fn outcome(&mut self, encrypted: &Arc<str>) -> Result<Outcome> {
        if let Some(outcome) = self.outcomes.get(encrypted) {
            return Ok(outcome.clone());
        }
        let outcome = match self.keyring.open(encrypted, "value", self.budget)? {
            Opened::Plain(plain) => match str::from_utf8(&plain) {
                Ok(text) => Outcome::Decrypted(inert(text)),
                Err(_) => Outcome::Failed(Error::new(
                    Code::EncryptedFile,
                    "this value decrypts to bytes that are not UTF-8",
                )),
            },
            Opened::NoPassword(_) => Outcome::Left,
            Opened::Failed(fault) => Outcome::Failed(fault),
        };
        self.budget.keep(encrypted.len())?;
        self.outcomes.insert(encrypted.clone(), outcome.clone());
        Ok(outcome)
    }
}
