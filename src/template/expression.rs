//! Evaluates expressions.

use smol_str::SmolStr;

use super::arguments::Arguments;
use super::arithmetic::negative;
use super::machine::{Local, Machine};
use super::object::{Entries, Key, Object};
use super::printing::Style;
use super::stop::{Eval, GapKind, Stop};
use super::syntax::{Call, Comparison, Expr, Operator, Step};

impl Machine<'_> {
    /// The result is never pending, but it may be a gap.
    pub fn evaluate(&mut self, expr: &Expr) -> Eval<Object> {
        self.deeper(|machine| match expr {
            Expr::Literal(object) => Ok(object.clone()),
            Expr::Name(name) => machine.name(name),
            Expr::Chain(base, steps) => machine.chain(base, steps),
            Expr::Conditional(parts) => {
                let [condition, result, otherwise] = &**parts;
                let holds = machine.holds(condition)?;
                machine.evaluate(if holds { result } else { otherwise })
            }
            Expr::And(operands) => machine.first_that_is(false, operands),
            Expr::Or(operands) => machine.first_that_is(true, operands),
            Expr::Not(operand) => machine.holds(operand).map(|holds| Object::Bool(!holds)),
            Expr::Negative(operand) => negative(&machine.evaluate(operand)?.present()?),
            Expr::Concat(operands) => machine.concatenation(operands),
            Expr::Arithmetic(first, links) => machine.calculation(first, links),
            Expr::Compare(first, links) => machine.comparisons(first, links),
            Expr::List(items) => machine.each(items).and_then(|items| machine.list(items)),
            Expr::Tuple(items) => machine.each(items).and_then(|items| machine.tuple(items)),
            Expr::Dict(pairs) => machine.dict_literal(pairs),
        })
    }

    pub fn holds(&mut self, condition: &Expr) -> Eval<bool> {
        self.evaluate(condition)?.is_true()
    }

    fn each(&mut self, exprs: &[Expr]) -> Eval<Vec<Object>> {
        self.gather(exprs, Self::evaluate)
    }

    fn name(&mut self, name: &SmolStr) -> Eval<Object> {
        match self.run.local(name) {
            Some(Local::Object(object)) => Ok(object.clone()),
            Some(_) => Err(Stop::Halt("needs a namespace or a loop as a value")),
            None => self.variable(name),
        }
    }

    /// The last operand is the result if no other is, and its truth is not asked for.
    fn first_that_is(&mut self, truth: bool, operands: &[Expr]) -> Eval<Object> {
        let mut result = Object::Bool(!truth);
        for operand in operands {
            if result.is_true()? == truth {
                break;
            }
            result = self.evaluate(operand)?;
        }
        Ok(result)
    }

    fn concatenation(&mut self, operands: &[Expr]) -> Eval<Object> {
        let mut text = String::new();
        for operand in self.each(operands)? {
            self.print(&mut text, &operand.present()?, Style::Python)?;
        }
        Ok(Object::Text(text.into()))
    }

    fn calculation(&mut self, first: &Expr, links: &[(Operator, Expr)]) -> Eval<Object> {
        let mut left = self.evaluate(first)?;
        for (operator, operand) in links {
            let right = self.evaluate(operand)?;
            left = left.present()?;
            // Anything else reacts to a gap in its own way, such as with a type error.
            let is_plain = left.is_number() || matches!(left, Object::Text(_));
            let right = match operator {
                Operator::Add if is_plain => right.present()?,
                _ if left.is_number() => right.present()?,
                _ => right,
            };
            left = self.arithmetic(&left, *operator, &right)?;
        }
        Ok(left)
    }

    fn comparisons(&mut self, first: &Expr, links: &[(Comparison, Expr)]) -> Eval<Object> {
        let mut left = self.evaluate(first)?;
        for (comparison, operand) in links {
            let right = self.evaluate(operand)?;
            if let Some(gap) = used_gap(&left, *comparison, &right) {
                return gap.clone().present();
            }
            if !self.compare(&left, *comparison, &right)? {
                return Ok(Object::Bool(false));
            }
            left = right;
        }
        Ok(Object::Bool(true))
    }

    fn dict_literal(&mut self, pairs: &[(Expr, Expr)]) -> Eval<Object> {
        let mut entries = Entries::default();
        for (key, value) in pairs {
            let key = Key::of(&self.evaluate(key)?)?;
            let value = self.evaluate(value)?;
            self.insert(&mut entries, key, value)?;
        }
        self.dict(entries)
    }

    fn chain(&mut self, base: &Expr, steps: &[Step]) -> Eval<Object> {
        let (mut object, steps) = match self.on_local(base, steps)? {
            Some(started) => started,
            None => (self.evaluate(base)?, steps),
        };
        for step in steps {
            object = self.deeper(|machine| machine.step(object, step))?;
        }
        Ok(object)
    }

    fn step(&mut self, object: Object, step: &Step) -> Eval<Object> {
        match step {
            Step::Attribute(name) => self.attribute(&object, name),
            Step::Item(key) => {
                let is_literal = matches!(key, Expr::Literal(_));
                let key = self.evaluate(key)?;
                self.item(&object, &key, is_literal)
            }
            Step::Slice(bounds) => {
                let [start, stop, stride] = &**bounds;
                let bounds = [
                    self.evaluate(start)?,
                    self.evaluate(stop)?,
                    self.evaluate(stride)?,
                ];
                self.slice(&object, bounds)
            }
            Step::Call(call) => self.call_function(object, call),
            Step::Method(name, call) => {
                let arguments = self.arguments(call)?;
                self.call_method(object, name, arguments)
            }
            Step::Plugin(plugin, name, call) => {
                let arguments = self.arguments(call)?;
                self.apply(*plugin, name, object, arguments)
            }
            Step::Not => Ok(Object::Bool(!object.is_true()?)),
        }
    }

    pub fn arguments(&mut self, call: &Call) -> Eval<Arguments> {
        let mut arguments = Arguments::default();
        for value in &call.positional {
            arguments.positional.push(self.evaluate(value)?);
        }
        for (name, value) in &call.named {
            arguments.named.push((name.clone(), self.evaluate(value)?));
        }
        Ok(arguments)
    }
}

/// The operand on which a comparison is sure to stop.
fn used_gap<'o>(left: &'o Object, comparison: Comparison, right: &'o Object) -> Option<&'o Object> {
    let is_unknown =
        |object: &Object| matches!(object, Object::Gap(gap) if gap.kind == GapKind::Unknown);
    let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
    match (left, right) {
        _ if is_unknown(left) => Some(left),
        (Object::Gap(_), _) if !is_search => Some(left),
        (Object::Gap(_), Object::List(list)) => {
            // It is used only if something is compared with it.
            matches!(list.get(0), Some(Object::Text(_) | Object::Int(_))).then_some(left)
        }
        (Object::Gap(_), _) => None,
        (_, Object::Gap(_)) if is_search || left.is_number() || left.as_text().is_ok() => {
            Some(right)
        }
        _ => None,
    }
}
