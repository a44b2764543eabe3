//! What people may not see.
//!
//! A secret has no `Display` and no `Serialize`, and its `Debug` hides it. What is computed from one is a secret again.
//! The only way out is `expose`, so a search for that word finds every place that could leak.

use std::fmt;

use crate::diagnostics::{Result, SENSITIVE};

/// Something that came out of a vault, that a state marks, or that was computed from either.
// The box keeps a `MaybeSecret<Value>` as small as a `Value`, and an inventory holds millions.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret<T>(Box<T>);

impl<T> Secret<T> {
    /// Makes a secret of `value`.
    pub fn new(value: T) -> Self {
        Self(Box::new(value))
    }

    /// The secret itself. The caller answers for where it goes.
    pub fn expose(&self) -> &T {
        &self.0
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Something that may or may not be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MaybeSecret<T> {
    /// Anyone may see it.
    Plain(T),
    /// People may not.
    Secret(Secret<T>),
}

impl<T: Default> Default for MaybeSecret<T> {
    fn default() -> Self {
        Self::Plain(T::default())
    }
}

impl<T> From<T> for MaybeSecret<T> {
    fn from(value: T) -> Self {
        Self::Plain(value)
    }
}

impl<T> MaybeSecret<T> {
    /// A secret if `is_secret`.
    #[inline]
    pub fn new(value: T, is_secret: bool) -> Self {
        if is_secret {
            Self::Secret(Secret::new(value))
        } else {
            Self::Plain(value)
        }
    }

    /// What may be shown.
    #[inline]
    pub fn plain(&self) -> Option<&T> {
        match self {
            Self::Plain(value) => Some(value),
            Self::Secret(_) => None,
        }
    }

    /// Whether it may not be shown.
    #[inline]
    pub fn is_secret(&self) -> bool {
        matches!(self, Self::Secret(_))
    }

    /// What it holds, secret or not. The caller answers for where that goes.
    #[inline]
    pub fn expose(&self) -> &T {
        self.inner()
    }

    #[inline]
    fn inner(&self) -> &T {
        match self {
            Self::Plain(value) => value,
            Self::Secret(Secret(value)) => value,
        }
    }

    #[inline]
    fn into_inner(self) -> T {
        match self {
            Self::Plain(value) => value,
            Self::Secret(Secret(value)) => *value,
        }
    }

    /// The same, but a secret if `is_secret`. Nothing makes a secret plain again.
    #[inline]
    pub(crate) fn secret_if(self, is_secret: bool) -> Self {
        match self {
            Self::Plain(value) => Self::new(value, is_secret),
            secret => secret,
        }
    }

    /// The same, in place.
    pub(crate) fn conceal_if(&mut self, is_secret: bool)
    where
        T: Clone,
    {
        if let (Self::Plain(value), true) = (&*self, is_secret) {
            *self = Self::Secret(Secret::new(value.clone()));
        }
    }

    /// Turns it into something that is just as secret.
    #[inline]
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> MaybeSecret<U> {
        let is_secret = self.is_secret();
        MaybeSecret::new(change(self.into_inner()), is_secret)
    }

    /// Computes something that is just as secret.
    #[inline]
    pub(crate) fn derive<'a, U>(&'a self, compute: impl FnOnce(&'a T) -> U) -> MaybeSecret<U> {
        MaybeSecret::new(compute(self.inner()), self.is_secret())
    }

    /// Computes something from several, which is a secret if any of them is.
    pub(crate) fn derive_from_all<'a, U>(
        all: impl Iterator<Item = &'a Self> + Clone,
        compute: impl FnOnce(Vec<&'a T>) -> U,
    ) -> MaybeSecret<U>
    where
        T: 'a,
    {
        let is_secret = all.clone().any(Self::is_secret);
        MaybeSecret::new(compute(all.map(Self::inner).collect()), is_secret)
    }

    /// Answers a question that steers the work, such as whether it holds a template.
    #[inline]
    pub(crate) fn test(&self, question: impl Fn(&T) -> bool) -> bool {
        question(self.inner())
    }

    /// The same for a question about two, such as whether they are equal.
    #[inline]
    pub(crate) fn test_with(&self, other: &Self, question: impl Fn(&T, &T) -> bool) -> bool {
        question(self.inner(), other.inner())
    }

    /// Its size, for the budget.
    #[inline]
    pub(crate) fn measure(&self, size_of: impl Fn(&T) -> usize) -> usize {
        size_of(self.inner())
    }
}

impl<T> MaybeSecret<Option<T>> {
    /// That there is nothing is no secret.
    pub(crate) fn into_option(self) -> Option<MaybeSecret<T>> {
        let is_secret = self.is_secret();
        Some(MaybeSecret::new(self.into_inner()?, is_secret))
    }
}

impl<T> MaybeSecret<Vec<T>> {
    /// The items, each as secret as the whole.
    pub(crate) fn into_each(self) -> impl Iterator<Item = MaybeSecret<T>> {
        let is_secret = self.is_secret();
        self.into_inner()
            .into_iter()
            .map(move |item| MaybeSecret::new(item, is_secret))
    }
}

impl<T> MaybeSecret<Result<T>> {
    /// No error holds a value, so one is no secret.
    #[inline]
    pub(crate) fn into_result(self) -> Result<MaybeSecret<T>> {
        let is_secret = self.is_secret();
        Ok(MaybeSecret::new(self.into_inner()?, is_secret))
    }
}

impl<T: AsRef<str>> MaybeSecret<T> {
    /// The text for a message or a report, with `(sensitive)` in place of a secret.
    pub fn shown(&self) -> &str {
        self.plain().map_or(SENSITIVE, T::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::MaybeSecret;
    use crate::value::Value;

    #[test]
    fn what_is_computed_from_a_secret_is_one() {
        let [plain, secret] = [false, true].map(|is_secret| MaybeSecret::new("word", is_secret));
        let joined = |all: [&MaybeSecret<&str>; 2]| {
            MaybeSecret::derive_from_all(all.into_iter(), |words| format!("{words:?}"))
        };
        assert_eq!(joined([&plain, &plain]).shown(), r#"["word", "word"]"#);
        assert_eq!(joined([&plain, &secret]).shown(), "(sensitive)");
        assert_eq!(secret.derive(|word| word.len()).plain(), None);
        assert_eq!(
            format!("{:?}", secret.secret_if(false)),
            "Secret(Secret(..))"
        );
    }

    #[test]
    fn secrecy_takes_no_room() {
        assert_eq!(size_of::<MaybeSecret<Value>>(), size_of::<Value>());
    }
}
