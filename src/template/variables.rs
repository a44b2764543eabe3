//! Looks variables up, and evaluates each template once in each scope.

use std::mem;
use std::rc::Rc;

use smol_str::SmolStr;

use super::machine::{Active, Compiled, Finished, Listing, Machine, Run, Trace};
use super::object::{List, Object, ScopeId};
use super::stop::{Eval, Gap, GapKind, Stop};
use super::syntax::{Template, parse_template};
use super::world::{Binding, Read, is_template};
use crate::value::MaybeSecret;

const FUNCTIONS: [&str; 11] = [
    "range",
    "dict",
    "namespace",
    "undef",
    "lookup",
    "query",
    "q",
    "now",
    "lipsum",
    "cycler",
    "joiner",
];

/// Ansible runs out of Python's stack somewhere past 30, depending on the filters at each link.
const MOST_CHAINED_TEMPLATES: usize = 24;

/// An entry of a hash table, with its slack.
const BYTES_PER_RECORD: usize = 256;

impl Machine<'_> {
    /// A variable of the current scope.
    pub fn variable(&mut self, name: &SmolStr) -> Eval<Object> {
        let object = self.bound(self.run.scope, name)?;
        if object.is_undefined() {
            if name == "omit" {
                return Ok(Object::Omit);
            }
            if let Some(function) = FUNCTIONS.iter().find(|function| *function == name) {
                return Ok(Object::Function(function));
            }
        }
        self.note(Read::Variable(name.clone()))?;
        self.force_variable(object, Some(name))
    }

    /// The variable's value may be pending.
    pub fn host_variable(
        &mut self,
        scope: ScopeId,
        host: &SmolStr,
        name: &SmolStr,
    ) -> Eval<Object> {
        self.note(Read::HostVariable {
            host: host.clone(),
            name: name.clone(),
        })?;
        self.bound(scope, name)
    }

    pub fn group(&mut self, name: &SmolStr) -> Eval<Object> {
        self.note(Read::Group(name.clone()))?;
        self.listing(Listing::Group(name.clone()))
    }

    /// Each is asked for once, so that a long one keeps its index.
    pub fn listing(&mut self, listing: Listing) -> Eval<Object> {
        let names = match self.listings.get(&listing) {
            Some(known) => known.clone(),
            None => {
                let (binding, bytes) = match &listing {
                    Listing::Group(name) => (self.world.group(name)?, name.len()),
                    Listing::Groups => (self.world.group_names()?, 0),
                    Listing::Hosts => (self.world.host_names()?, 0),
                };
                self.listed.add(BYTES_PER_RECORD + bytes)?;
                let found = object_of(binding, None, "a group");
                self.listings.insert(listing, found.clone());
                found
            }
        };
        Ok(self.take_in(&names))
    }

    /// All that a template reads comes in here. The trace then makes a secret of whatever comes out.
    fn take_in(&mut self, object: &MaybeSecret<Object>) -> Object {
        self.run.trace.has_read_secret |= object.is_secret();
        object.expose().clone()
    }

    fn note(&mut self, read: Read) -> Eval<()> {
        if self.run.trace.reads.insert(read) {
            self.run.memory.add(BYTES_PER_RECORD)?;
        }
        Ok(())
    }

    /// What a name is bound to, which may be pending.
    pub fn bound(&mut self, scope: ScopeId, name: &SmolStr) -> Eval<Object> {
        self.scan(name)?;
        let object = match self.memo(scope)?.variables.get(name) {
            Some(known) => known.clone(),
            None => {
                self.work(20)?;
                let found = object_of(self.world.variable(scope, name)?, Some(scope), name);
                let memo = self.memo(scope)?;
                memo.memory.add(BYTES_PER_RECORD + 2 * name.len())?;
                memo.variables.insert(name.clone(), found.clone());
                found
            }
        };
        Ok(self.take_in(&object))
    }

    /// Evaluates it if it is pending. The result may be a gap.
    pub fn force(&mut self, object: Object) -> Eval<Object> {
        self.force_variable(object, None)
    }

    pub fn force_variable(&mut self, object: Object, name: Option<&SmolStr>) -> Eval<Object> {
        let Object::Pending(scope, source) = object else {
            return Ok(object);
        };
        self.work(10 + source.len() / 16)?;
        if !is_template(&source) {
            return Ok(Object::Text(source));
        }
        let compiled = self.compiled(&source)?;
        let template = match compiled.template {
            Ok(template) => template,
            Err(gap) => return Ok(Object::Gap(gap)),
        };
        let reader = self.run.scope;
        let memo = self.memo(scope)?;
        if reader != scope && memo.readers.insert(reader) {
            memo.memory.add(64)?;
        }
        if let Some(finished) = memo.results.get(&compiled.id)
            && let Some(object) = finished.object.clone()
        {
            let (has_read_secret, height) = (finished.trace.has_read_secret, finished.trace.height);
            self.run.trace.has_read_secret |= has_read_secret;
            self.reach(height)?;
            return Ok(object);
        }
        let active = Active {
            scope,
            template: compiled.id,
            variable: name.cloned(),
        };
        if let Some(cycle) = self.cycle_through(&active) {
            self.run.trace.met_cycle = true;
            return Ok(Object::Gap(cycle));
        }
        self.deeper(|machine| machine.run_template(&template, active))
    }

    /// Notes that the current template needs a chain of `height` others.
    fn reach(&mut self, height: usize) -> Eval<()> {
        self.run.trace.height = self.run.trace.height.max(height + 1);
        if self.active.len() + height >= MOST_CHAINED_TEMPLATES {
            return Err(Stop::Halt("needs too long a chain of variables"));
        }
        Ok(())
    }

    fn cycle_through(&self, next: &Active) -> Option<Rc<Gap>> {
        let start = self
            .active
            .iter()
            .position(|active| active.scope == next.scope && active.template == next.template)?;
        let named = self.active[start..].iter().chain([next]);
        let mut names: Vec<&str> = named
            .filter_map(|active| active.variable.as_deref())
            .collect();
        if names.len() == 1 || names.first() != names.last() {
            names.extend(names.first().copied());
        }
        let reason = if names.is_empty() {
            "needs a value that needs itself".to_owned()
        } else {
            format!("needs the cycle {}", names.join(" -> "))
        };
        Some(Gap::new(GapKind::Cycle, reason))
    }

    fn run_template(&mut self, template: &Template, active: Active) -> Eval<Object> {
        self.reach(0)?;
        self.work(30)?;
        let (scope, id) = (active.scope, active.template);
        let outer = mem::replace(&mut self.run, Run::new(scope, self.budget));
        self.active.push(active);
        let mut result = self.render(template);
        self.active.pop();
        let Run { trace, memory, .. } = mem::replace(&mut self.run, outer);

        self.run.trace.has_read_secret |= trace.has_read_secret;
        self.run.trace.met_cycle |= trace.met_cycle;
        self.run.trace.height = self.run.trace.height.max(trace.height + 1);
        // Ansible goes round a cycle until its stack ends. What it gives if that error is then dropped is anyone's guess.
        if trace.met_cycle
            && let Ok(object) = &result
            && !matches!(object, Object::Gap(gap) if gap.kind == GapKind::Cycle)
        {
            result = Err(Stop::Halt("needs a value that may need itself"));
        }

        let bytes = |own: usize| own + BYTES_PER_RECORD * (1 + trace.reads.len());
        let memory = match &result {
            Ok(Object::Text(text)) => self.budget.reserve(bytes(text.len()))?,
            Ok(Object::Bool(_) | Object::Int(_)) => self.budget.reserve(bytes(0))?,
            _ => memory,
        };
        let finished = Finished {
            object: result.as_ref().ok().filter(|_| !trace.met_cycle).cloned(),
            trace,
            _memory: memory,
        };
        let memo = self.memo(scope)?;
        if memo.results.insert(id, finished).is_none() {
            memo.memory.add(BYTES_PER_RECORD)?;
        }
        result
    }

    fn compiled(&mut self, source: &SmolStr) -> Eval<Compiled> {
        if let Some(compiled) = self.prepared.templates.get(source) {
            return Ok(compiled.clone());
        }
        let compiled = Compiled {
            id: self.prepared.templates.len(),
            template: kept(parse_template(source, self.budget))?,
        };
        self.prepared
            .templates
            .insert(source.clone(), compiled.clone());
        Ok(compiled)
    }

    /// What a template met when it was last evaluated in a scope.
    pub fn trace_of(&self, scope: ScopeId, source: &str) -> Option<&Trace> {
        let results = &self.memos.get(scope.0)?.as_ref()?.results;
        Some(&results.get(&self.prepared.templates.get(source)?.id)?.trace)
    }
}

/// The outcome of parsing as a cache holds it, with a failure as a gap.
pub fn kept(parsed: Eval<Template>) -> Eval<Result<Rc<Template>, Rc<Gap>>> {
    Ok(match parsed {
        Ok(template) => Ok(Rc::new(template)),
        Err(stop) => Err(stop.into_gap()?),
    })
}

fn object_of(binding: Binding, scope: Option<ScopeId>, name: &str) -> MaybeSecret<Object> {
    let object = match binding {
        Binding::Value(value) => return value.derive(|value| Object::written(value, scope)),
        Binding::Unordered(items) => Object::unordered(List::Written(items, None)),
        Binding::Groups => Object::Groups,
        Binding::Hostvars => Object::Hostvars,
        Binding::Undefined => Object::undefined(name),
        Binding::Unknown(reason) => Object::unknown(reason),
    };
    MaybeSecret::Plain(object)
}
