//! The evaluated arguments of a filter, a test or a call.

use smol_str::SmolStr;

use super::object::Object;
use super::stop::{Eval, OrUnchecked, require};

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Object>,
    pub named: Vec<(SmolStr, Object)>,
}

/// An argument that may have been left out.
pub struct Argument(pub Option<Object>);

impl Arguments {
    /// Matches them to parameters as Python does. A parameter named "" can only be given by position.
    pub fn bind<const N: usize>(self, names: [&str; N]) -> Eval<[Argument; N]> {
        require(self.positional.len() <= N)?;
        let mut positional = self.positional.into_iter();
        let mut bound = names.map(|_| Argument(positional.next()));
        for (name, value) in self.named {
            let at = names
                .iter()
                .position(|known| *known == name)
                .or_unchecked()?;
            require(bound[at].0.replace(value).is_none())?;
        }
        Ok(bound)
    }

    pub fn exactly<const N: usize>(self) -> Eval<[Object; N]> {
        require(self.named.is_empty())?;
        self.positional.try_into().or_unchecked()
    }

    pub fn none(self) -> Eval<()> {
        self.exactly().map(|[]| ())
    }

    /// Takes out one that can only be given by name.
    pub fn take(&mut self, name: &str) -> Argument {
        let at = self.named.iter().position(|(given, _)| given == name);
        Argument(at.map(|at| self.named.remove(at).1))
    }

    /// Takes out the first positional one.
    pub fn shift(&mut self) -> Argument {
        Argument((!self.positional.is_empty()).then(|| self.positional.remove(0)))
    }

    /// Most filters, tests and calls are not run if they are given a gap: the first one is their result.
    pub fn first_gap(&self) -> Option<&Object> {
        let named = self.named.iter().map(|(_, value)| value);
        let mut all = self.positional.iter().chain(named);
        all.find(|value| matches!(value, Object::Gap(_)))
    }
}

impl Argument {
    pub fn required(self) -> Eval<Object> {
        self.0.or_unchecked()
    }

    /// For a parameter whose default is `None`.
    pub fn given(self) -> Option<Object> {
        self.0.filter(|value| !matches!(value, Object::None))
    }

    pub fn text(self) -> Eval<SmolStr> {
        self.required()?.as_text().cloned()
    }

    pub fn text_or(self, default: &str) -> Eval<SmolStr> {
        self.0
            .map_or_else(|| Ok(default.into()), |value| value.as_text().cloned())
    }

    pub fn optional_text(self) -> Eval<Option<SmolStr>> {
        self.given()
            .map(|value| value.as_text().cloned())
            .transpose()
    }

    pub fn int_or(self, default: i64) -> Eval<i64> {
        self.0.map_or(Ok(default), |value| value.as_int())
    }

    pub fn flag_or(self, default: bool) -> Eval<bool> {
        self.0.map_or(Ok(default), |value| value.is_true())
    }
}
