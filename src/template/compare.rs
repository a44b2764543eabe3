//! `==`, `<` and `in`.

use std::cmp::Ordering;

use super::machine::Machine;
use super::object::Object;
use super::stop::{Eval, OrUnchecked, Stop};
use super::syntax::Comparison;

impl Machine<'_> {
    pub fn compare(&mut self, left: &Object, comparison: Comparison, right: &Object) -> Eval<bool> {
        match comparison {
            Comparison::Equal => self.equal(left, right),
            Comparison::NotEqual => Ok(!self.equal(left, right)?),
            Comparison::In => self.contains(right, left),
            Comparison::NotIn => Ok(!self.contains(right, left)?),
            _ => holds(comparison, self.order(left, right)?),
        }
    }

    pub fn equal(&mut self, left: &Object, right: &Object) -> Eval<bool> {
        self.work(4)?;
        match (left, right) {
            (Object::Text(left), Object::Text(right)) => {
                self.work(left.len().min(right.len()) / 32)?;
                Ok(left == right)
            }
            (Object::None, Object::None) | (Object::Omit, Object::Omit) => Ok(true),
            _ if left.is_number() && right.is_number() => Ok(self.order(left, right)?.is_eq()),
            (Object::List(_), Object::List(_)) | (Object::Tuple(_), Object::Tuple(_)) => {
                self.deeper(|machine| machine.equal_lists(left, right))
            }
            (Object::Dict(_), Object::Dict(_)) => {
                self.deeper(|machine| machine.equal_dicts(left, right))
            }
            (Object::Unordered(unordered), Object::List(list))
            | (Object::List(list), Object::Unordered(unordered))
                if list.len() != unordered.len() =>
            {
                self.items_in_any_order(left)?;
                self.items_in_any_order(right).map(|_| false)
            }
            _ => {
                self.check_comparable(left)?;
                self.check_comparable(right).map(|()| false)
            }
        }
    }

    /// Ansible evaluates the items of a list or a mapping before it compares it, even with something of another type.
    fn check_comparable(&mut self, object: &Object) -> Eval<()> {
        match object {
            Object::None | Object::Text(_) | Object::Omit | Object::Tuple(_) => Ok(()),
            Object::List(_) => self.items(object).map(drop),
            Object::Dict(_) => self.evaluated_entries(object).map(drop),
            _ if object.is_number() => Ok(()),
            other => Err(other.refusal()),
        }
    }

    fn equal_lists(&mut self, left: &Object, right: &Object) -> Eval<bool> {
        let (left, right) = (self.items(left)?, self.items(right)?);
        Ok(left.len() == right.len() && self.first_difference(&left, &right)?.is_none())
    }

    fn first_difference(&mut self, left: &[Object], right: &[Object]) -> Eval<Option<usize>> {
        for (at, (left, right)) in left.iter().zip(right).enumerate() {
            if !self.equal(left, right)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    fn equal_dicts(&mut self, left: &Object, right: &Object) -> Eval<bool> {
        let (left, right) = (
            self.evaluated_entries(left)?,
            self.evaluated_entries(right)?,
        );
        if left.len() != right.len() {
            return Ok(false);
        }
        for (key, value) in &left {
            match right.get(key) {
                Some(other) if self.equal(value, other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    pub fn order(&mut self, left: &Object, right: &Object) -> Eval<Ordering> {
        self.work(4)?;
        match (left, right) {
            (Object::Int(left), Object::Int(right)) => Ok(left.cmp(right)),
            (Object::Text(left), Object::Text(right)) => {
                self.work(left.len().min(right.len()) / 32)?;
                Ok(left.cmp(right))
            }
            (Object::List(_), Object::List(_)) | (Object::Tuple(_), Object::Tuple(_)) => {
                let (left, right) = (self.items(left)?, self.items(right)?);
                self.deeper(|machine| machine.order_items(&left, &right))
            }
            _ => left
                .as_float()?
                .partial_cmp(&right.as_float()?)
                .or_unchecked(),
        }
    }

    fn order_items(&mut self, left: &[Object], right: &[Object]) -> Eval<Ordering> {
        match self.first_difference(left, right)? {
            Some(at) => self.order(&left[at], &right[at]),
            None => Ok(left.len().cmp(&right.len())),
        }
    }

    pub fn contains(&mut self, container: &Object, item: &Object) -> Eval<bool> {
        if let Object::Text(text) = container {
            self.scan(text)?;
            return Ok(text.contains(item.as_text()?.as_str()));
        }
        let Some(list) = container.as_collection() else {
            return match (container, self.find(container, item)?) {
                // The world cannot tell whether there is such a variable or group.
                (Object::Host(..) | Object::Groups, Some(Object::Gap(gap))) => Err(Stop::Gap(gap)),
                (_, found) => Ok(found.is_some()),
            };
        };
        Ok(self.position(list, item)?.is_some())
    }

    pub fn position_among(&mut self, item: &Object, members: &[Object]) -> Eval<Option<usize>> {
        for (at, member) in members.iter().enumerate() {
            if self.equal(member, item)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}

/// Whether a comparison holds between two things that are in this order.
pub fn holds(comparison: Comparison, ordering: Ordering) -> Eval<bool> {
    Ok(match comparison {
        Comparison::Equal => ordering.is_eq(),
        Comparison::NotEqual => ordering.is_ne(),
        Comparison::Less => ordering.is_lt(),
        Comparison::LessOrEqual => ordering.is_le(),
        Comparison::Greater => ordering.is_gt(),
        Comparison::GreaterOrEqual => ordering.is_ge(),
        Comparison::In | Comparison::NotIn => return Err(Stop::Unchecked),
    })
}
