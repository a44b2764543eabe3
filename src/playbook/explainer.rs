//! Explains the variables of one host: their definitions, and what their templates come to.

use foldhash::HashSet;

use super::definition::Definition;
use super::path::VariablePath;
use super::variable::{Explained, Input};
use super::world::{NoPlay, PlayWorld, Scope};
use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::ids::HostId;
use crate::inventory::{InventoryWorld, Resolved, depends_on_the_run};
use crate::limits::Budget;
use crate::template::{Binding, Evaluator, Read, World, holds_template};
use crate::value::{MaybeSecret, Value};
use crate::vars::Target;

/// Explains the variable `only` of `host`, or else all, as the inventory alone has them.
pub fn explain_outside_plays(
    inventory_world: &InventoryWorld,
    host: HostId,
    only: Option<&str>,
    budget: &Budget,
) -> Result<Vec<Explained>> {
    let no_play = NoPlay::default();
    let world = no_play.world(inventory_world, Some(host), budget);
    let mut explainer = Explainer::new(&world, host, true);
    explainer
        .explain(only)?
        .ok_or_else(|| explainer.not_found(only.unwrap_or_default()))
}

pub struct Explainer<'e, 'w, 'a> {
    world: &'e PlayWorld<'w, 'a>,
    host: HostId,
    lists_inputs: bool,
    evaluator: Evaluator<'e, PlayWorld<'w, 'a>>,
    budget: &'e Budget,
}

impl<'e, 'w, 'a> Explainer<'e, 'w, 'a> {
    /// More would bury the answer.
    const MOST_INPUTS: usize = 30;

    pub fn new(world: &'e PlayWorld<'w, 'a>, host: HostId, lists_inputs: bool) -> Self {
        let budget = world.combiner.budget;
        Self {
            world,
            host,
            lists_inputs,
            evaluator: Evaluator::new(world, budget),
            budget,
        }
    }

    /// `None` if nothing sets `only`.
    pub fn explain(&mut self, only: Option<&str>) -> Result<Option<Vec<Explained>>> {
        let names = self.world.names(self.host)?;
        let Some(only) = only else {
            return names
                .iter()
                .map(|name| self.explain_one(&VariablePath::whole(name)))
                .collect::<Result<_>>()
                .map(Some);
        };
        let path = match names.find(only) {
            Some(_) => VariablePath::whole(only),
            None => VariablePath::parse(only),
        };
        let explained = self.explain_one(&path)?;
        let is_set = !explained.definitions.is_empty() || !explained.may_be_replaced_by.is_empty();
        Ok(is_set.then(|| vec![explained]))
    }

    /// For a variable that nothing sets.
    pub fn not_found(&self, wanted: &str) -> Error {
        let cause = format!(
            "no source gives '{}' a variable '{wanted}'",
            self.world
                .inventory_world
                .view()
                .graph
                .name(Target::Host(self.host))
        );
        let hint = self
            .world
            .names(self.host)
            .ok()
            .and_then(|names| did_you_mean(wanted, names.iter()));
        let elsewhere = "a role, a play or `vars_files` may set it; --playbook looks there";
        let hint = hint.or_else(|| (!self.world.stack.is_of_play).then(|| elsewhere.to_owned()));
        Error::new(Code::ValueNotFound, cause).or_hint(hint)
    }

    fn explain_one(&mut self, path: &VariablePath) -> Result<Explained> {
        let (world, name) = (self.world, path.name);

        let definitions = world.definitions(Scope::Play, name)?;
        let value = world.held(name)?.and_then(Result::ok);
        let merges = world.combiner.behaviour.merges(value.as_ref());
        let mut explained = Explained {
            name: path.to_string(),
            value,

            is_merged: merges && definitions.len() > 1,
            why: self.why(name, &definitions)?,
            may_be_replaced_by: self.setters_of(name, definitions.first())?,
            definitions,
            resolved: None,
            inputs: Vec::new(),
        };
        path.narrow(&mut explained)?;
        let values = explained
            .definitions
            .iter()
            .filter_map(|definition| definition.value.as_ref());
        self.budget.work(
            values.map(|value| value.measure(Value::weight)).sum(),
            "looking for templates",
        )?;
        let entries = explained.definitions.len() + explained.may_be_replaced_by.len();
        self.budget
            .keep(size_of::<Explained>() + name.len() + entries * size_of::<Definition>())?;

        let is_as_written = !explained
            .value
            .as_ref()
            .is_none_or(|value| value.test(holds_template))
            && !matches!(world.variable(Scope::Play, name)?, Binding::Unknown(_) if !depends_on_the_run(name));
        if is_as_written {
            return Ok(explained);
        }
        let resolution = match &path.keys[..] {
            [] => self.evaluator.variable(Scope::Play, name)?,
            keys => self.evaluator.part(Scope::Play, name, keys)?,
        };
        if self.lists_inputs && !explained.value.as_ref().is_some_and(MaybeSecret::is_secret) {
            let reads = match &explained.value {
                Some(MaybeSecret::Plain(value)) if !path.keys.is_empty() => self
                    .evaluator
                    .value(Scope::Play, value)?
                    .reads
                    .secret_if(resolution.is_secret()),
                _ => resolution.reads.clone(),
            };
            let mut seen = HashSet::from_iter([(Scope::Play, Read::Variable(name.into()))]);
            self.add_inputs(
                Scope::Play,
                &reads_to_show(&reads),
                0,
                &mut seen,
                &mut explained.inputs,
            )?;
        }
        explained.resolved = Some(Resolved::new(resolution, self.budget)?);
        Ok(explained)
    }

    fn why(&self, name: &str, definitions: &[Definition]) -> Result<Option<String>> {
        let [winner, loser, ..] = definitions else {
            return Ok(None);
        };
        if winner.layer.is_of_inventory() && loser.layer.is_of_inventory() {
            let variable = self.world.inventory_world.explain(self.host, name)?;
            return Ok(variable
                .and_then(|variable| variable.reason)
                .map(|reason| reason.to_string()));
        }
        Ok(Some(match winner.layer == loser.layer {
            true => format!("of two in {}, the later wins", winner.layer),
            false => format!("a value in {} beats one in {}", winner.layer, loser.layer),
        }))
    }

    fn setters_of(&self, name: &str, winner: Option<&Definition>) -> Result<Vec<Definition>> {
        let earlier = self.world.earlier.setters(
            self.world
                .inventory_world
                .view()
                .graph
                .name(Target::Host(self.host)),
            name,
            self.budget,
        )?;
        let all = earlier
            .into_iter()
            .chain(self.world.setters.of(name, self.budget)?);
        let mut places = HashSet::default();
        let mut setters = Vec::new();
        for (setter, is_specific) in all {
            let Definition {
                layer,
                source,
                line,
                ..
            } = &setter.definition;
            if setter.may_change(winner, self.world.combiner.behaviour)
                && (is_specific || winner.is_some())
                && places.insert((*layer, source, *line))
            {
                setters.push(setter.definition.clone());
            }
        }
        Ok(setters)
    }

    fn add_inputs(
        &mut self,
        reader: Scope,
        reads: &[Read],
        depth: usize,
        seen: &mut HashSet<(Scope, Read)>,
        inputs: &mut Vec<Input>,
    ) -> Result<()> {
        let graph = self.world.inventory_world.view().graph;
        let shown = |target: Option<Target>, name: &str| {
            target
                .map_or(name, |target| graph.shown_name(target))
                .to_owned()
        };
        for read in reads {
            if inputs.len() >= Self::MOST_INPUTS || !seen.insert((reader, read.clone())) {
                continue;
            }
            let (label, scope, name) = match read {
                Read::Variable(name) if name == "groups" || name == "hostvars" => continue,
                Read::Variable(name) => (name.to_string(), Some(reader), name),
                Read::HostVariable { host, name } => (
                    format!(
                        "hostvars.{}.{name}",
                        shown(graph.host_names.find(host).map(Target::Host), host)
                    ),
                    self.world.host(host)?,
                    name,
                ),
                Read::Group(group) => (
                    format!(
                        "groups.{}",
                        shown(graph.group_names.find(group).map(Target::Group), group)
                    ),
                    None,
                    group,
                ),
            };
            let mut input = Input {
                name: label,
                depth,
                resolved: None,
                winner: None,
            };
            let Some(scope) = scope else {
                self.budget.push(inputs, input)?;
                continue;
            };
            let resolution = self.evaluator.variable(scope, name)?;
            // What a secret leads a template to read would give that secret away.
            let further_reads = resolution.reads.plain().cloned().unwrap_or_default();
            input.winner = self.world.definitions(scope, name)?.into_iter().next();
            input.resolved = Some(Resolved::new(resolution, self.budget)?);
            self.budget.push(inputs, input)?;
            self.add_inputs(scope, &further_reads, depth + 1, seen, inputs)?;
        }
        Ok(())
    }
}

/// Those of a template that is itself no secret. It names its variables for all to read, but which host or group it
/// reads may follow from a secret.
fn reads_to_show(reads: &MaybeSecret<Vec<Read>>) -> Vec<Read> {
    let is_shown = |read: &&Read| !reads.is_secret() || matches!(read, Read::Variable(_));
    reads.expose().iter().filter(is_shown).cloned().collect()
}
