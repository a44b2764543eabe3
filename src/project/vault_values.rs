//! Decrypts the `!vault` values of an inventory.

use std::sync::Arc;

use foldhash::HashMap;

use super::keyring::{Keyring, Opened};
use crate::diagnostics::{Code, Error, Result};
use crate::inventory::{Inventory, Locked, Scope, inert};
use crate::limits::Budget;
use crate::value::Value;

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
    let mut opener = Opener {
        keyring,
        budget,
        outcomes: HashMap::default(),
        has_decrypted: false,
        fault: None,
    };
    for target in graph
        .group_targets()
        .chain(graph.host_targets())
        .filter(|&target| scope.has(target))
    {
        let mut faults = Vec::new();
        for definition in variables.of_mut(target) {
            let is_encrypted = |value: &Value| matches!(value, Value::Vault(_));
            definition.value = definition.value.replacing(
                &is_encrypted,
                &mut |value| opener.open(value),
                budget,
            )?;
            definition.is_sensitive |= std::mem::take(&mut opener.has_decrypted);
            faults.extend(opener.fault.take().map(|fault| (definition.origin, fault)));
        }
        for (origin, fault) in faults {
            budget.push(
                locked,
                Locked {
                    target,
                    error: fault.at(variables.place(origin)),
                },
            )?;
        }
    }
    Ok(())
}

struct Opener<'o> {
    keyring: &'o Keyring<'o>,
    budget: &'o Budget,
    /// A range of hosts or an alias repeats a value, and each decryption takes milliseconds.
    outcomes: HashMap<Arc<str>, Outcome>,
    /// These two are about the current definition.
    has_decrypted: bool,
    fault: Option<Error>,
}

#[derive(Clone)]
enum Outcome {
    Decrypted(Value),
    Left,
    Failed(Error),
}

impl Opener<'_> {
    fn open(&mut self, value: &Value) -> Result<Value> {
        if let Value::Vault(encrypted) = value {
            match self.outcome(encrypted)? {
                Outcome::Decrypted(plain) => {
                    self.has_decrypted = true;
                    return Ok(plain);
                }
                Outcome::Left => {}
                Outcome::Failed(fault) => self.fault = Some(fault),
            }
        }
        Ok(value.clone())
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
