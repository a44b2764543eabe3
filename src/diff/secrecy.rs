//! Whether the values of a changed variable may be shown. What is a secret on one side is hidden on both.

use std::path::Path;

use foldhash::HashSet;
use smol_str::SmolStr;

use super::comparer::{Comparer, Sides, reads_of};
use super::credentials::{are_plain_switches, has_credential_inside, is_credential};
use super::encrypted::LockedChange;
use super::meaning::{holds_encrypted, same_meaning};
use super::mentions::Mentions;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use crate::diagnostics::Result;
use crate::playbook::Scope;
use crate::template::{Outcome, Read, World};
use crate::value::Value;

/// A variable in the scope of each side that has its host.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variable {
    scopes: [Option<Scope>; 2],
    name: SmolStr,
}

const IN_PLAY: [Option<Scope>; 2] = [Some(Scope::Play); 2];

/// `sides` are those of the variable `name`. Its own credentials do not count here, since those are masked.
pub fn is_secret(
    comparer: &mut Comparer,
    scopes: [Scope; 2],
    name: &str,
    sides: &Sides,
) -> Result<bool> {
    if are_plain_switches(sides.iter().flatten().map(|(held, _)| held.as_ref().ok())) {
        return Ok(false);
    }
    if is_secret_itself(comparer, name, sides) {
        return Ok(true);
    }
    // What either side reads is looked at on both, since the other may have stopped reading it.
    let variable = Variable {
        scopes: scopes.map(Some),
        name: name.into(),
    };
    let mut inputs = Inputs::of_host(variable.scopes);
    inputs.add(comparer, &variable, sides)?;
    if inputs.any_is_secret(comparer)? {
        return Ok(true);
    }
    let locked_change = inputs.has_other_hosts.then_some(comparer.locked_anywhere);
    may_have_moved(
        comparer,
        comparer
            .locked_on_host
            .max(locked_change.unwrap_or(LockedChange::None)),
        &variable,
        sides,
    )
}

/// The same for a variable that only some tasks of the play see, and that is compared as it is written.
pub fn is_secret_inside(comparer: &mut Comparer, name: &SmolStr) -> Result<bool> {
    let variable = Variable {
        scopes: IN_PLAY,
        name: name.clone(),
    };
    let sides = read(comparer, &variable)?;
    if comparer.locked_on_host != LockedChange::None || is_secret_itself(comparer, name, &sides) {
        return Ok(true);
    }
    let mut inputs = Inputs::of_host(IN_PLAY);
    inputs.add(comparer, &variable, &sides)?;
    inputs.any_is_secret(comparer)
}

fn read(comparer: &mut Comparer, variable: &Variable) -> Result<Sides> {
    on_both(|side| match variable.scopes[side] {
        Some(scope) => comparer.read(side, scope, &variable.name),
        None => Ok(None),
    })
}

fn is_secret_itself(comparer: &Comparer, name: &str, sides: &Sides) -> bool {
    comparer
        .inside
        .is_some_and(|inside| inside.secrets.contains(name))
        || sides.iter().flatten().any(|(held, resolution)| {
            resolution.is_secret() || held.as_ref().is_ok_and(holds_encrypted)
        })
}

/// A template may have taken any part of what it reads.
fn holds_credential(comparer: &Comparer, name: &str, sides: &Sides) -> bool {
    let holds_one = |value: &Value| is_credential(name, value) || has_credential_inside(value);
    comparer
        .inside
        .is_some_and(|inside| inside.with_credentials.contains(name))
        || sides
            .iter()
            .flatten()
            .any(|(held, resolution)| match (&resolution.outcome, held) {
                (Outcome::Known(value), _) | (_, Ok(value)) => value.test(holds_one),
                _ => false,
            })
}

/// Whether what one side has in the clear may lie in a locked file on the other.
fn may_have_moved(
    comparer: &Comparer,
    locked_change: LockedChange,
    variable: &Variable,
    sides: &Sides,
) -> Result<bool> {
    let written = sides.each_ref().map(|side| side.as_ref()?.0.as_ref().ok());
    if locked_change == LockedChange::None
        || are_plain_switches(written.into_iter().flatten().map(Some))
    {
        return Ok(false);
    }
    let [Some(before), Some(after)] = written else {
        return Ok(true);
    };
    let is_known = sides.each_ref().map(|side| {
        side.as_ref()
            .is_some_and(|(_, resolution)| matches!(resolution.outcome, Outcome::Known(_)))
    });
    if before.test_with(after, same_meaning) {
        return Ok(is_known[BEFORE] != is_known[AFTER]);
    }
    let is_edited_in_place = locked_change == LockedChange::Edited
        && is_known == [true; 2]
        && before.test_with(after, has_same_shape)
        && has_same_place(comparer, variable)?;
    Ok(!is_edited_in_place)
}

/// Whether neither has a key or an item that the other lacks.
fn has_same_shape(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| has_same_shape(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len()
                && a.iter()
                    .zip(b.iter())
                    .all(|(a, b)| a.key == b.key && has_same_shape(&a.value, &b.value))
        }
        (Value::List(_) | Value::Map(_), _) | (_, Value::List(_) | Value::Map(_)) => false,
        _ => true,
    }
}

/// Whether the winner stands in the same file on both sides. Their directories differ where two are compared.
fn has_same_place(comparer: &Comparer, variable: &Variable) -> Result<bool> {
    let [before, after] = on_both(|side| {
        let Some(scope) = variable.scopes[side] else {
            return Ok(None);
        };
        let winner = comparer.worlds[side]
            .definitions(scope, &variable.name)?
            .into_iter()
            .next();
        Ok(winner.map(|winner| {
            let file = Path::new(&winner.source).file_name().map(ToOwned::to_owned);
            (winner.layer, winner.group, winner.role, file)
        }))
    })?;
    Ok(before == after)
}

/// All the variables that a value is made from, at any depth.
struct Inputs {
    own_scopes: [Option<Scope>; 2],
    waiting: Vec<Variable>,
    seen: HashSet<Variable>,
    has_other_hosts: bool,
}

impl Inputs {
    fn of_host(own_scopes: [Option<Scope>; 2]) -> Self {
        Self {
            own_scopes,
            waiting: Vec::new(),
            seen: HashSet::default(),
            has_other_hosts: false,
        }
    }

    fn any_is_secret(&mut self, comparer: &mut Comparer) -> Result<bool> {
        while let Some(input) = self.waiting.pop() {
            let sides = read(comparer, &input)?;
            let locked_change = match input.scopes == self.own_scopes {
                true => comparer.locked_on_host,
                false => comparer.locked_anywhere,
            };
            if is_secret_itself(comparer, &input.name, &sides)
                || holds_credential(comparer, &input.name, &sides)
                || may_have_moved(comparer, locked_change, &input, &sides)?
            {
                return Ok(true);
            }
            self.add(comparer, &input, &sides)?;
        }
        Ok(false)
    }

    /// Adds what `reader` is made from. `sides` are its own.
    fn add(&mut self, comparer: &Comparer, reader: &Variable, sides: &Sides) -> Result<()> {
        for (held, resolution) in sides.iter().flatten() {
            // A template that is unknown has not read all that it names.
            if let (Ok(written), Outcome::Unknown(_) | Outcome::Fails(_)) =
                (held, &resolution.outcome)
            {
                for name in Mentions::of(written).names {
                    self.has_other_hosts |= name == "hostvars";
                    self.push(comparer, reader.scopes, name)?;
                }
            }
        }
        for read in reads_of(sides) {
            match read {
                Read::Variable(name) => self.push(comparer, reader.scopes, name)?,
                Read::HostVariable { host, name } => {
                    self.has_other_hosts = true;
                    self.push(
                        comparer,
                        on_both(|side| comparer.worlds[side].host(host))?,
                        name,
                    )?;
                }
                Read::Group(_) => {}
            }
        }
        let inside = comparer.inside.filter(|_| reader.scopes == IN_PLAY);
        for name in inside
            .and_then(|inside| inside.inputs.get(&reader.name))
            .into_iter()
            .flatten()
        {
            self.push(comparer, IN_PLAY, name)?;
        }
        Ok(())
    }

    fn push(&mut self, comparer: &Comparer, scopes: [Option<Scope>; 2], name: &str) -> Result<()> {
        comparer.budget.work(16, TASK)?;
        let variable = Variable {
            scopes,
            name: name.into(),
        };
        if self.seen.insert(variable.clone()) {
            self.waiting.push(variable);
        }
        Ok(())
    }
}
