//! Runs statements, and joins what they put out.

use std::mem;
use std::rc::Rc;

use smol_str::SmolStr;

use super::machine::{Local, Machine};
use super::object::{Key, Object};
use super::printing::Style;
use super::stop::{Eval, Stop, require};
use super::syntax::{Expr, Loop, Statement, Target, Template};

impl Machine<'_> {
    /// The result may be a gap.
    pub fn render(&mut self, template: &Template) -> Eval<Object> {
        let mut pieces = Vec::new();
        let ran = self
            .check_plugins(&template.required)
            .and_then(|()| self.statements(&template.body, &mut pieces));
        if let Err(stop) = ran {
            pieces.push(Object::Gap(stop.into_gap()?));
        }
        match self.joined(pieces) {
            Ok(Object::Text(text)) => self.ending_in_newlines(text, template.final_newlines),
            Ok(object) => Ok(object),
            Err(stop) => stop.into_gap().map(Object::Gap),
        }
    }

    /// A single piece keeps its type.
    fn joined(&mut self, mut pieces: Vec<Object>) -> Eval<Object> {
        if pieces.len() < 2 {
            return Ok(pieces.pop().unwrap_or(Object::None));
        }
        let mut text = String::new();
        for piece in &pieces {
            self.print(&mut text, piece, Style::Output)?;
        }
        Ok(Object::Text(text.into()))
    }

    fn ending_in_newlines(&mut self, text: SmolStr, count: usize) -> Eval<Object> {
        let present = text
            .bytes()
            .rev()
            .take(count)
            .take_while(|byte| *byte == b'\n')
            .count();
        if present == count {
            return Ok(Object::Text(text));
        }
        let mut longer = String::new();
        self.write(&mut longer, &text)?;
        self.write_repeated(&mut longer, "\n", count - present)?;
        Ok(Object::Text(longer.into()))
    }

    fn statements(&mut self, body: &[Statement], pieces: &mut Vec<Object>) -> Eval<()> {
        for statement in body {
            self.deeper(|machine| machine.statement(statement, pieces))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, pieces: &mut Vec<Object>) -> Eval<()> {
        match statement {
            Statement::Output(expr) => match self.evaluate(expr)? {
                Object::None => Ok(()),
                piece => self.push(pieces, piece),
            },
            Statement::If(branches) => {
                for (condition, body) in branches {
                    if self.holds(condition)? {
                        return self.statements(body, pieces);
                    }
                }
                Ok(())
            }
            Statement::For(for_loop) => self.for_loop(for_loop, pieces),
            Statement::Set(target, value) => self.set(target, value),
            Statement::SetBlock(target, body) => self.set_block(target, body),
        }
    }

    fn set(&mut self, target: &Target, value: &Expr) -> Eval<()> {
        if let Target::Name(name) = target
            && let Some(namespace) = self.new_namespace(value)?
        {
            self.bind(name, Local::Namespace(namespace));
            return Ok(());
        }
        self.check_target(target)?;
        let value = self.evaluate(value)?;
        self.assign(target, value)
    }

    fn set_block(&mut self, target: &Target, body: &[Statement]) -> Eval<()> {
        self.check_target(target)?;
        let mut pieces = Vec::new();
        self.in_frame(|machine| machine.statements(body, &mut pieces))?;
        let value = match self.joined(pieces) {
            Ok(value) => value,
            Err(stop) => Object::Gap(stop.into_gap()?),
        };
        self.assign(target, value)
    }

    fn check_target(&mut self, target: &Target) -> Eval<()> {
        match target {
            Target::Attribute(name, _) => {
                require(matches!(self.run.local(name), Some(Local::Namespace(_))))
            }
            _ => Ok(()),
        }
    }

    fn for_loop(&mut self, for_loop: &Loop, pieces: &mut Vec<Object>) -> Eval<()> {
        // Held to the end, so that the body cannot change it in place.
        let source = self.evaluate(&for_loop.items)?.present()?;
        if let Object::Unordered(_) = source {
            return Err(Stop::unordered());
        }
        let items = self.members(&source)?;
        let has_run = if for_loop.reads_loop {
            self.counted_rounds(for_loop, items, pieces)?
        } else {
            self.plain_rounds(for_loop, items, pieces)?
        };
        if has_run {
            return Ok(());
        }
        self.in_frame(|machine| machine.statements(&for_loop.otherwise, pieces))
    }

    /// Each item is tested only when its turn comes, so the condition sees what the body has done so far.
    fn plain_rounds(
        &mut self,
        for_loop: &Loop,
        items: Vec<Object>,
        pieces: &mut Vec<Object>,
    ) -> Eval<bool> {
        let mut has_run = false;
        for item in items {
            if self.takes(for_loop, &item)? {
                has_run = true;
                self.round(for_loop, item, None, pieces)?;
            }
        }
        Ok(has_run)
    }

    /// `loop.last` makes Jinja test items ahead of their turn. We test all first, which is the same if nothing changes.
    fn counted_rounds(
        &mut self,
        for_loop: &Loop,
        items: Vec<Object>,
        pieces: &mut Vec<Object>,
    ) -> Eval<bool> {
        let changes_before = self.run.changes;
        let mut taken = Vec::new();
        for item in items {
            match self.takes(for_loop, &item) {
                Ok(is_taken) => taken.extend(is_taken.then_some(item)),
                Err(Stop::Gap(gap)) => return Err(gap.doubted()),
                Err(other) => return Err(other),
            }
        }
        let taken: Rc<[Object]> = taken.into();
        for (at, item) in taken.iter().enumerate() {
            let ran = self.round(
                for_loop,
                item.clone(),
                Some(Local::Loop(taken.clone(), at)),
                pieces,
            );
            let has_changed = for_loop.condition.is_some() && self.run.changes != changes_before;
            if has_changed && !matches!(ran, Err(Stop::Error(_))) {
                return Err(Stop::Halt(
                    "changes a value inside a loop that has a condition",
                ));
            }
            ran?;
        }
        Ok(!taken.is_empty())
    }

    fn takes(&mut self, for_loop: &Loop, item: &Object) -> Eval<bool> {
        let Some(condition) = &for_loop.condition else {
            return Ok(true);
        };
        self.in_frame(|machine| {
            machine.assign(&for_loop.target, item.clone())?;
            machine.holds(condition)
        })
    }

    fn round(
        &mut self,
        for_loop: &Loop,
        item: Object,
        position: Option<Local>,
        pieces: &mut Vec<Object>,
    ) -> Eval<()> {
        self.in_frame(|machine| {
            machine.assign(&for_loop.target, item)?;
            if let Some(position) = position {
                machine.bind(&SmolStr::new_static("loop"), position);
            }
            machine.statements(&for_loop.body, pieces)
        })
    }

    /// What `run` sets is gone afterwards.
    fn in_frame<T>(&mut self, run: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer_start = mem::replace(&mut self.run.frame_start, self.run.locals.len());
        let result = self.deeper(run);
        self.run.locals.truncate(self.run.frame_start);
        self.run.frame_start = outer_start;
        result
    }

    fn assign(&mut self, target: &Target, value: Object) -> Eval<()> {
        match target {
            Target::Name(name) => self.bind(name, Local::Object(value)),
            Target::Unpacked(names) => {
                let items = self.items(&value)?;
                require(items.len() == names.len())?;
                for (name, item) in names.iter().zip(items) {
                    self.work(self.run.locals.len())?;
                    self.bind(name, Local::Object(item));
                }
            }
            Target::Attribute(name, attribute) => match self.run.local(name) {
                Some(Local::Namespace(entries)) => {
                    entries.insert(Key::Text(attribute.clone()), value);
                    self.run.changes += 1;
                }
                _ => return Err(Stop::Unchecked),
            },
        }
        Ok(())
    }

    fn bind(&mut self, name: &SmolStr, local: Local) {
        let frame = &mut self.run.locals[self.run.frame_start..];
        match frame.iter_mut().find(|(bound, _)| bound == name) {
            Some((_, slot)) => *slot = local,
            None => self.run.locals.push((name.clone(), local)),
        }
    }
}
