//! The Python objects that a template works on. Cloning one is cheap.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::stop::{Eval, Gap, GapKind, OrUnchecked, Stop};
use super::world::is_template;
use crate::value::{Entry, Value};

/// Looking through a text of up to this many bytes need not be paid for.
const SHORT_TEXT: usize = 256;

/// A scope of the world, numbered in the order of first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

#[derive(Clone, Debug)]
pub enum Object {
    None,
    Bool(bool),
    Int(i64),
    /// Always finite.
    Float(f64),
    Text(SmolStr),
    List(List),
    Tuple(List),
    /// A list of two or more items, in an order that Ansible leaves to chance.
    Unordered(List),
    /// What `range()` gives, which cannot be a result.
    Range(List),
    Dict(Dict),
    Groups,
    Hostvars,
    /// `hostvars[name]`.
    Host(ScopeId, SmolStr),
    /// A date, a huge integer or the like, which can only be passed along.
    Opaque(Value),
    /// One of the functions that every template has.
    Function(&'static str),
    Omit,
    /// What `a if b` gives when `b` is false: empty in text, and no value on its own.
    Blank,
    Gap(Rc<Gap>),
    /// A template that nothing has needed yet, or a long text that may be one. No expression gives one.
    Pending(ScopeId, SmolStr),
}

/// A written list or mapping is shared with its source. Its text is evaluated in the scope, if it has one.
#[derive(Clone, Debug)]
pub enum List {
    Written(Arc<[Value]>, Option<ScopeId>),
    Built(Rc<Built<Vec<Object>>>),
}

#[derive(Clone, Debug)]
pub enum Dict {
    Written(Arc<[Entry]>, Option<ScopeId>),
    Built(Rc<Built<Entries>>),
}

pub type Entries = IndexMap<Key, Object, foldhash::fast::RandomState>;

#[derive(Debug)]
pub struct Built<T> {
    pub contents: T,
    /// How deep built things nest in it. Dropping it recurses that far.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Text(SmolStr),
    Int(i64),
}

impl Object {
    pub fn written(value: &Value, scope: Option<ScopeId>) -> Self {
        let float = |float: f64| Self::float(float).unwrap_or_else(|_| Self::Opaque(value.clone()));
        match value {
            Value::Null => Self::None,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(int) => Self::Int(*int),
            Value::Float(number) => float(*number),
            Value::Number(raw) if raw.get().len() > SHORT_TEXT => Self::Opaque(value.clone()),
            Value::Number(_) if let Some(number) = value.as_float() => float(number),
            Value::Number(raw) if raw.get() == "-0" => Self::Int(0),
            Value::Number(_) | Value::Printed(_) => Self::Opaque(value.clone()),
            Value::Text(text) => match scope {
                Some(scope) if text.len() > SHORT_TEXT || is_template(text) => {
                    Self::Pending(scope, text.clone())
                }
                _ => Self::Text(text.clone()),
            },
            Value::Unsafe(text) => Self::Text(text.clone().into()),
            Value::Vault(_) => Self::unknown("needs an encrypted value"),
            Value::List(items) => Self::List(List::Written(items.clone(), scope)),
            Value::Map(entries) => Self::Dict(Dict::Written(entries.clone(), scope)),
        }
    }

    pub fn float(float: f64) -> Eval<Self> {
        float
            .is_finite()
            .then_some(Self::Float(float))
            .or_unchecked()
    }

    pub fn count(count: usize) -> Eval<Self> {
        i64::try_from(count).map(Self::Int).or_unchecked()
    }

    pub fn unordered(list: List) -> Self {
        if list.len() < 2 {
            Self::List(list)
        } else {
            Self::Unordered(list)
        }
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Gap(Gap::new(GapKind::Unknown, reason))
    }

    /// `what` is a name, or a phrase such as "the key port".
    pub fn undefined(what: impl std::fmt::Display) -> Self {
        let reason = format!("needs {what}, which is undefined");
        Self::Gap(Gap::new(GapKind::Undefined, reason))
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Gap(gap) if gap.kind == GapKind::Undefined)
    }

    /// Stops at a gap, as any use of one does.
    pub fn present(self) -> Eval<Self> {
        match self {
            Self::Gap(gap) => Err(Stop::Gap(gap)),
            other => Ok(other),
        }
    }

    /// Stops at a gap that Ansible may or may not reach.
    pub fn doubting(self) -> Eval<Self> {
        match self {
            Self::Gap(gap) => Err(gap.doubted()),
            other => Ok(other),
        }
    }

    /// Why an operation that does not take this object has no result.
    pub fn refusal(&self) -> Stop {
        match self {
            Self::Gap(gap) => gap.doubted(),
            Self::Unordered(_) => Stop::unordered(),
            _ => Stop::Unchecked,
        }
    }

    pub fn as_text(&self) -> Eval<&SmolStr> {
        match self {
            Self::Text(text) => Ok(text),
            other => Err(other.refusal()),
        }
    }

    /// To Python, a boolean is an integer.
    pub fn as_int(&self) -> Eval<i64> {
        match self {
            Self::Int(int) => Ok(*int),
            Self::Bool(flag) => Ok(i64::from(*flag)),
            other => Err(other.refusal()),
        }
    }

    /// Refuses an integer that a float cannot hold exactly.
    pub fn as_float(&self) -> Eval<f64> {
        if let Self::Float(float) = self {
            return Ok(*float);
        }
        let int = self.as_int()?;
        let is_exact = int.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS;
        is_exact.then_some(int as f64).or_unchecked()
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Int(_) | Self::Float(_))
    }

    pub fn is_true(&self) -> Eval<bool> {
        Ok(match self {
            Self::None | Self::Blank => false,
            Self::Bool(flag) => *flag,
            Self::Int(int) => *int != 0,
            Self::Float(float) => *float != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(list) | Self::Tuple(list) | Self::Range(list) => list.len() > 0,
            Self::Dict(dict) => dict.len() > 0,
            Self::Unordered(_) | Self::Groups | Self::Host(..) | Self::Omit => true,
            Self::Gap(gap) => return Err(Stop::Gap(gap.clone())),
            Self::Hostvars | Self::Opaque(_) | Self::Function(_) | Self::Pending(..) => {
                return Err(Stop::Unchecked);
            }
        })
    }

    /// Any kind of list, for what does not depend on the order.
    pub fn as_collection(&self) -> Option<&List> {
        match self {
            Self::List(list) | Self::Tuple(list) | Self::Unordered(list) | Self::Range(list) => {
                Some(list)
            }
            _ => None,
        }
    }

    pub fn is_mapping(&self) -> bool {
        matches!(
            self,
            Self::Dict(_) | Self::Groups | Self::Hostvars | Self::Host(..)
        )
    }

    pub fn depth(&self) -> usize {
        match (self, self.as_collection()) {
            (Self::Dict(Dict::Built(built)), _) => built.depth,
            (_, Some(List::Built(built))) => built.depth,
            _ => 0,
        }
    }
}

impl List {
    pub fn len(&self) -> usize {
        match self {
            Self::Written(items, _) => items.len(),
            Self::Built(built) => built.contents.len(),
        }
    }

    /// The item may be pending.
    pub fn get(&self, index: usize) -> Option<Object> {
        match self {
            Self::Written(items, scope) => Some(Object::written(items.get(index)?, *scope)),
            Self::Built(built) => built.contents.get(index).cloned(),
        }
    }

    /// The items may be pending.
    pub fn iter(&self) -> impl Iterator<Item = Object> {
        (0..self.len()).filter_map(|index| self.get(index))
    }
}

impl Dict {
    pub fn len(&self) -> usize {
        match self {
            Self::Written(entries, _) => entries.len(),
            Self::Built(built) => built.contents.len(),
        }
    }
}

impl Key {
    pub fn of(object: &Object) -> Eval<Self> {
        match object {
            Object::Text(text) => Ok(Self::Text(text.clone())),
            Object::Int(int) => Ok(Self::Int(*int)),
            other => Err(other.refusal()),
        }
    }

    pub fn of_entry(entry: &Entry) -> Eval<Self> {
        if !entry.key_is_text {
            return entry.key.parse().map(Self::Int).or_unchecked();
        }
        // Ansible leaves a key as it is, but evaluates it once it has become an item of some list.
        if is_template(&entry.key) {
            return Err(Stop::unknown("needs a key that holds a template"));
        }
        Ok(Self::Text(entry.key.clone()))
    }
}

impl From<Key> for Object {
    fn from(key: Key) -> Self {
        match key {
            Key::Text(text) => Self::Text(text),
            Key::Int(int) => Self::Int(int),
        }
    }
}
