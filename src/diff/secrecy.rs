//! Whether the values of a changed variable may be shown. What is a secret on one side is hidden on both.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::comparer::{Comparer, reads_of};
use super::encrypted::LockedChange;
use super::meaning::holds_encrypted;
use super::mentions::Mentions;
use super::pairing::{AFTER, BEFORE, TASK, on_both};
use crate::diagnostics::Result;
use crate::playbook::{Held, Scope};
use crate::template::{Outcome, Read, Resolution, World};

/// A variable in the scope of each side that has its host.
type Variable = ([Option<Scope>; 2], SmolStr);

const IN_PLAY: [Option<Scope>; 2] = [Some(Scope::Play); 2];

/// `sides` are those of the variable `name`.
pub fn is_secret(
    comparer: &mut Comparer,
    scopes: [Scope; 2],
    name: &str,
    sides: &[Option<(Held, Resolution)>; 2],
) -> Result<bool> {
    if is_secret_itself(comparer, name, sides) {
        return Ok(true);
    }
    let known = sides
        .iter()
        .flatten()
        .filter(|(_, resolution)| matches!(resolution.outcome, Outcome::Known(_)))
        .count();
    if known == 0 {
        return Ok(false);
    }
    let is_known_on_one_side = known == 1;
    if hides(comparer.locked_on_host, is_known_on_one_side) {
        return Ok(true);
    }

    // What either side reads is looked at on both, since the other may have stopped reading it.
    let mut inputs = Inputs::default();
    inputs.add(comparer, scopes.map(Some), sides)?;
    Ok(inputs.any_is_secret(comparer)?
        || inputs.has_other_hosts && hides(comparer.locked_anywhere, is_known_on_one_side))
}

/// The same for a variable that only some tasks of the play see, and that is compared as it is written.
pub fn is_secret_inside(comparer: &mut Comparer, name: &SmolStr) -> Result<bool> {
    let mut inputs = Inputs::default();
    inputs.push((IN_PLAY, name.clone()));
    inputs.any_is_secret(comparer)
}

/// What one side has in the clear may lie in a locked file on the other.
fn hides(change: LockedChange, is_known_on_one_side: bool) -> bool {
    match change {
        LockedChange::None => false,
        LockedChange::Edited => is_known_on_one_side,
        LockedChange::AddedOrRemoved => true,
    }
}

fn is_secret_itself(
    comparer: &Comparer,
    name: &str,
    sides: &[Option<(Held, Resolution)>; 2],
) -> bool {
    comparer
        .inside
        .is_some_and(|inside| inside.secrets.contains(name))
        || sides.iter().flatten().any(|(held, resolution)| {
            resolution.is_secret() || held.as_ref().is_ok_and(holds_encrypted)
        })
}

/// All the variables that a value is made from, at any depth.
#[derive(Default)]
struct Inputs {
    waiting: Vec<Variable>,
    seen: HashSet<Variable>,
    has_other_hosts: bool,
}

impl Inputs {
    fn any_is_secret(&mut self, comparer: &mut Comparer) -> Result<bool> {
        while let Some((scopes, name)) = self.waiting.pop() {
            let sides = on_both(|side| match scopes[side] {
                Some(scope) => comparer.read(side, scope, &name),
                None => Ok(None),
            })?;
            if is_secret_itself(comparer, &name, &sides) {
                return Ok(true);
            }
            self.add(comparer, scopes, &sides)?;
            let inside = comparer.inside.filter(|_| scopes == IN_PLAY);
            for input in inside
                .and_then(|inside| inside.inputs.get(&name))
                .into_iter()
                .flatten()
            {
                comparer.budget.work(16, TASK)?;
                self.push((IN_PLAY, input.clone()));
            }
        }
        Ok(false)
    }

    fn add(
        &mut self,
        comparer: &Comparer,
        scopes: [Option<Scope>; 2],
        sides: &[Option<(Held, Resolution)>; 2],
    ) -> Result<()> {
        for (held, resolution) in sides.iter().flatten() {
            // A template that is unknown has not read all that it names.
            let (Ok(written), Outcome::Unknown(_) | Outcome::Fails(_)) =
                (held, &resolution.outcome)
            else {
                continue;
            };
            for name in Mentions::of(written).names {
                comparer.budget.work(16, TASK)?;
                self.has_other_hosts |= name == "hostvars";
                self.push((scopes, name.into()));
            }
        }
        for read in reads_of(sides) {
            comparer.budget.work(16, TASK)?;
            match read {
                Read::Variable(name) => self.push((scopes, name.clone())),
                Read::HostVariable { host, name } => {
                    self.has_other_hosts = true;
                    let before = comparer.worlds[BEFORE].host(host)?;
                    let after = comparer.worlds[AFTER].host(host)?;
                    self.push(([before, after], name.clone()));
                }
                Read::Group(_) => {}
            }
        }
        Ok(())
    }

    fn push(&mut self, variable: Variable) {
        if self.seen.insert(variable.clone()) {
            self.waiting.push(variable);
        }
    }
}
