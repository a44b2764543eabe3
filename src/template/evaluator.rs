//! Resolves whole values, and turns objects back into plain data.

use std::mem;
use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr};

use super::machine::{Machine, Prepared, Run};
use super::numbering::Numbering;
use super::object::{Dict, Key, Object, ScopeId};
use super::stop::{Eval, Gap, Stop, require};
use super::syntax::{Template, parse_expression};
use super::variables::kept;
use super::world::{Outcome, Resolution, World};
use crate::diagnostics::{Code, Result, quoted};
use crate::limits::{Budget, MAX_DEPTH};
use crate::value::{Entry, MaybeSecret, Value};

/// Evaluates templates lazily, and each once in each scope.
///
/// Its methods fail only on the job's limits, or when the world does. What they return is paid for until its scope
/// is forgotten.
pub struct Evaluator<'a, W: World> {
    numbering: Rc<Numbering<'a, W>>,
    machine: Machine<'a>,
    expressions: foldhash::HashMap<SmolStr, Result<Rc<Template>, Rc<Gap>>>,
}

impl<'a, W: World> Evaluator<'a, W> {
    /// One that has worked nothing out yet.
    pub fn new(world: &'a W, budget: &'a Budget) -> Self {
        Self::resume(world, Prepared::default(), budget)
    }

    /// One that takes over the parsed templates of another, which had the same budget.
    pub fn resume(world: &'a W, prepared: Prepared, budget: &'a Budget) -> Self {
        let numbering = Rc::new(Numbering::new(world, budget));
        Self {
            machine: Machine::new(numbering.clone(), prepared, budget),
            numbering,
            expressions: foldhash::HashMap::default(),
        }
    }

    /// For [`Self::resume`].
    pub fn into_prepared(self) -> Prepared {
        self.machine.prepared
    }

    /// A variable, with every template in it evaluated.
    pub fn variable(&mut self, scope: W::Scope, name: &str) -> Result<Resolution> {
        let scope = self.numbering.number(scope)?;
        let name = SmolStr::from(name);
        let resolution = self.machine.resolve(scope, |machine| {
            let written = machine.bound(scope, &name)?;
            machine.resolve_written(written, Some(&name))
        });
        resolution.map_err(|error| match error.code() {
            Code::LimitExceeded => error.with_hint(format!(
                "it happened while resolving the variable {}",
                quoted(&name)
            )),
            _ => error,
        })
    }

    /// What a variable holds under `keys`, one inside the other. No more of it is evaluated than that takes.
    pub fn part(&mut self, scope: W::Scope, name: &str, keys: &[&str]) -> Result<Resolution> {
        let scope = self.numbering.number(scope)?;
        self.machine.resolve(scope, |machine| {
            let mut part = machine.variable(&name.into())?;
            for &key in keys {
                let text = Object::Text(key.into());
                let has_text = part.is_mapping() && machine.find(&part, &text)?.is_some();
                let key = match key.parse() {
                    Ok(number) if !has_text => Object::Int(number),
                    _ => text,
                };
                part = machine.item(&part, &key, true)?;
            }
            machine.data(part, MAX_DEPTH)
        })
    }

    /// A value that is no variable, such as a play's `hosts`.
    pub fn value(&mut self, scope: W::Scope, value: &Value) -> Result<Resolution> {
        let scope = self.numbering.number(scope)?;
        let written = Object::written(value, Some(scope));
        self.machine
            .resolve(scope, |machine| machine.resolve_written(written, None))
    }

    /// An expression without `{{ }}` around it. Backslashes in its strings are escapes, as they are in `{% %}`.
    pub fn expression(&mut self, scope: W::Scope, text: &str) -> Result<Resolution> {
        let scope = self.numbering.number(scope)?;
        let expressions = &mut self.expressions;
        self.machine.resolve(scope, |machine| {
            machine.scan(text)?;
            if !expressions.contains_key(text) {
                let parsed = kept(parse_expression(text, machine.budget))?;
                expressions.insert(text.into(), parsed);
            }
            let template = expressions[text].clone().map_err(Stop::Gap)?;
            let result = machine.render(&template)?;
            let reads = mem::take(&mut machine.run.trace.reads);
            let value = machine.data(result, MAX_DEPTH);
            machine.run.trace.reads = reads;
            value
        })
    }

    /// Drops what was worked out in a scope, and gives its memory back to the budget.
    pub fn forget(&mut self, scope: W::Scope) {
        for scope in self.numbering.numbers_of(scope) {
            self.machine.forget(scope);
        }
    }
}

impl Machine<'_> {
    fn resolve(
        &mut self,
        scope: ScopeId,
        evaluate: impl FnOnce(&mut Self) -> Eval<Value>,
    ) -> Result<Resolution> {
        self.run = Run::new(scope, self.budget);
        let result = evaluate(self);
        let Run { trace, .. } = mem::replace(&mut self.run, Run::new(scope, self.budget));
        let known = |value| Outcome::Known(MaybeSecret::Plain(value));
        let resolution = Resolution {
            outcome: result.map(known).or_else(Stop::into_outcome)?,
            reads: MaybeSecret::Plain(trace.reads.into_iter().collect()),
        };
        Ok(resolution.secret_if(trace.has_read_secret))
    }

    fn resolve_written(&mut self, written: Object, name: Option<&SmolStr>) -> Eval<Value> {
        let forced = self.force_variable(written.clone(), name);
        let value = forced.and_then(|object| self.data(object, MAX_DEPTH));
        if !matches!(value, Err(Stop::Error(_))) {
            self.run.trace.reads.clear();
            self.gather_reads(&written, value.is_err())?;
        }
        value
    }

    /// Notes what each of a written value's own templates reads. After a failure, some have not been evaluated yet.
    fn gather_reads(&mut self, written: &Object, is_incomplete: bool) -> Eval<()> {
        self.work(4)?;
        match written {
            Object::Pending(scope, source) => {
                self.work(source.len() / 16)?;
                if is_incomplete
                    && self.trace_of(*scope, source).is_none()
                    && let Err(Stop::Error(error)) = self.force(written.clone())
                {
                    return Err(Stop::Error(error));
                }
                let mut reads = mem::take(&mut self.run.trace.reads);
                if let Some(trace) = self.trace_of(*scope, source) {
                    self.work(5 * trace.reads.len())?;
                    reads.extend(trace.reads.iter().cloned());
                }
                self.run.trace.reads = reads;
            }
            Object::List(list) => {
                for item in list.iter() {
                    self.gather_reads(&item, is_incomplete)?;
                }
            }
            Object::Dict(Dict::Written(entries, scope)) => {
                for entry in entries.iter() {
                    self.gather_reads(&Object::written(&entry.value, *scope), is_incomplete)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Plain data that nests at most `depth` deep.
    fn data(&mut self, object: Object, depth: usize) -> Eval<Value> {
        self.work(4)?;
        let object = self.force(object)?.present()?;
        Ok(match object {
            Object::None => Value::Null,
            Object::Bool(flag) => Value::Bool(flag),
            Object::Int(int) => Value::Int(int),
            Object::Float(float) => Value::Float(float),
            Object::Text(text) => Value::Text(text),
            Object::Opaque(value) => value,
            Object::Omit => return Err(Stop::unknown("is omitted")),
            Object::List(_) | Object::Tuple(_) | Object::Dict(_) | Object::Groups => {
                let Some(inside) = depth.checked_sub(1) else {
                    return Err(Stop::unknown("is nested too deeply"));
                };
                self.deeper(|machine| machine.container_data(&object, inside))?
            }
            other => return Err(other.refusal()),
        })
    }

    fn container_data(&mut self, container: &Object, depth: usize) -> Eval<Value> {
        if let Some(list) = container.as_collection() {
            self.keep_for_caller(32 + 2 * list.len() * size_of::<Value>())?;
            let mut values = Vec::with_capacity(list.len());
            for item in list.iter() {
                values.extend(self.data_unless_omitted(item, depth)?);
            }
            return Ok(Value::List(values.into()));
        }
        let mut entries = Vec::new();
        for (mut entry, item) in self.entries_to_fill(container)? {
            if let Some(value) = self.data_unless_omitted(item, depth)? {
                entry.value = value;
                entries.push(entry);
            }
        }
        Ok(Value::Map(entries.into()))
    }

    /// Each key of a mapping, and the object whose data goes under it.
    fn entries_to_fill(&mut self, mapping: &Object) -> Eval<Vec<(Entry, Object)>> {
        let bytes = |count: usize| 32 + 2 * count * size_of::<(Entry, Object)>();
        if let Object::Dict(Dict::Written(entries, scope)) = mapping {
            self.keep_for_caller(bytes(entries.len()))?;
            let pair = |entry: &Entry| (entry.clone(), Object::written(&entry.value, *scope));
            return Ok(entries.iter().map(pair).collect());
        }
        let built = self.entries(mapping)?;
        self.keep_for_caller(bytes(built.len()))?;
        let mut pairs = Vec::with_capacity(built.len());
        for (key, item) in &built {
            let (key, key_is_text) = match key {
                Key::Text(text) => (text.clone(), true),
                Key::Int(int) => (int.to_smolstr(), false),
            };
            // JSON cannot hold both 1 and "1".
            require(key_is_text || !built.contains_key(&Key::Text(key.clone())))?;
            let entry = Entry {
                key,
                key_is_text,
                line: 0,
                value: Value::Null,
            };
            pairs.push((entry, item.clone()));
        }
        Ok(pairs)
    }

    fn data_unless_omitted(&mut self, item: Object, depth: usize) -> Eval<Option<Value>> {
        match self.force(item)? {
            Object::Omit => Ok(None),
            item => self.data(item, depth).map(Some),
        }
    }

    fn keep_for_caller(&mut self, bytes: usize) -> Eval<()> {
        self.work(bytes / 16)?;
        Ok(self.memo(self.run.scope)?.memory.add(bytes)?)
    }
}
