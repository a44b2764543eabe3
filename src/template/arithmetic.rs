//! Python's arithmetic. An integer that outgrows 64 bits is unknown.

use super::machine::Machine;
use super::object::{List, Object};
use super::stop::{Eval, OrUnchecked, Stop, require};
use super::syntax::Operator;

impl Machine<'_> {
    pub fn arithmetic(
        &mut self,
        left: &Object,
        operator: Operator,
        right: &Object,
    ) -> Eval<Object> {
        use Object::{Float, Int, Text, Tuple, Unordered};
        match (left, operator, right) {
            (Text(left), Operator::Add, Text(right)) => {
                let mut joined = String::new();
                self.write(&mut joined, left)?;
                self.write(&mut joined, right)?;
                Ok(Text(joined.into()))
            }
            (Object::List(first), Operator::Add, Object::List(second)) => {
                self.chained(first, second).map(Object::List)
            }
            (Tuple(first), Operator::Add, Tuple(second)) => self.chained(first, second).map(Tuple),
            (
                Object::List(first) | Unordered(first),
                Operator::Add,
                Object::List(second) | Unordered(second),
            ) => self.chained(first, second).map(Unordered),
            (repeated @ (Text(_) | Object::List(_)), Operator::Multiply, Int(times))
            | (Int(times), Operator::Multiply, repeated @ (Text(_) | Object::List(_))) => {
                self.repeated(repeated, usize::try_from(*times).unwrap_or(0))
            }
            (Text(format), Operator::Remainder, _) => self.percent_format(format, right),
            (Float(_), ..) | (.., Float(_)) | (_, Operator::Divide, _) => {
                Object::float(on_floats(left.as_float()?, operator, right.as_float()?)?)
            }
            _ => on_integers(left.as_int()?, operator, right.as_int()?)
                .map(Int)
                .or_unchecked(),
        }
    }

    /// Adding lists may evaluate their items, and inside a filter a gap among those is an error.
    pub fn added_in_filter(&mut self, left: &Object, right: &Object) -> Eval<Object> {
        let sum = self.arithmetic(left, Operator::Add, right)?;
        if sum.as_collection().is_some() {
            self.items_in_any_order(&sum)?;
        }
        Ok(sum)
    }

    fn chained(&mut self, first: &List, second: &List) -> Eval<List> {
        self.spend_on_items(first.len() + second.len())?;
        self.built(first.iter().chain(second.iter()).collect())
    }

    fn repeated(&mut self, object: &Object, times: usize) -> Eval<Object> {
        let Some(list) = object.as_collection() else {
            let mut text = String::new();
            self.write_repeated(&mut text, object.as_text()?, times)?;
            return Ok(Object::Text(text.into()));
        };
        let length = list.len().saturating_mul(times);
        self.spend_on_items(length)?;
        self.list(
            (0..length)
                .filter_map(|at| list.get(at % list.len()))
                .collect(),
        )
    }
}

pub fn negative(number: &Object) -> Eval<Object> {
    match number {
        Object::Float(float) => Ok(Object::Float(-float)),
        other => other
            .as_int()?
            .checked_neg()
            .map(Object::Int)
            .or_unchecked(),
    }
}

fn on_integers(left: i64, operator: Operator, right: i64) -> Option<i64> {
    // Python rounds a quotient down, where Rust rounds it towards zero.
    let is_rounded_up = || Some(left.checked_rem(right)? != 0 && (left < 0) != (right < 0));
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::FloorDivide => Some(left.checked_div(right)? - i64::from(is_rounded_up()?)),
        Operator::Remainder => Some(left.checked_rem(right)? + i64::from(is_rounded_up()?) * right),
        Operator::Power => left.checked_pow(u32::try_from(right).ok()?),
        Operator::Divide => None,
    }
}

fn on_floats(left: f64, operator: Operator, right: f64) -> Eval<f64> {
    Ok(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::FloorDivide | Operator::Remainder => {
            require(left.is_sign_positive() && right > 0.0)?;
            let remainder = left % right;
            let quotient = (left - remainder) / right;
            require(quotient < 1e15)?;
            match operator {
                Operator::Remainder => remainder,
                _ => quotient.round(),
            }
        }
        // The last digit depends on the C library.
        Operator::Power => return Err(Stop::Unchecked),
    })
}
