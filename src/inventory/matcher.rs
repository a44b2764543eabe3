//! Finds the names that one term of a pattern matches.

use super::glob::Glob;
use crate::diagnostics::{Code, Result};
use crate::ids::Id;
use crate::limits::Budget;
use crate::names::Names;
use crate::regex::MeteredRegex;

pub enum Matcher<'a> {
    Exact(&'a str),
    Glob {
        /// The plain letters that it starts with.
        prefix: &'a str,
        glob: Glob,
    },
    Regex(Box<MeteredRegex>),
}

impl<'a> Matcher<'a> {
    pub const TASK: &'static str = "matching the pattern";

    pub fn new(term: &'a str, budget: &Budget) -> Result<Self> {
        let pay = |steps| budget.work(steps, Self::TASK);
        if let Some(regex) = term.strip_prefix('~') {
            let hint = "a pattern is cut at each comma, or at each colon if it has no comma, even inside a regex";
            let regex = MeteredRegex::new(regex, pay).map_err(|error| match error.code() {
                Code::InvalidPattern => error.with_hint(hint),
                _ => error,
            })?;
            return Ok(Self::Regex(Box::new(regex)));
        }
        let Some(wildcard) = term.find(['*', '?', '[']) else {
            return Ok(Self::Exact(term));
        };
        budget.check_room_for(Glob::BYTES_PER_LETTER * term.len())?;
        Ok(Self::Glob {
            prefix: &term[..wildcard],
            glob: Glob::new(term),
        })
    }

    /// The ids of the matching names, in order. Given the ids `sorted` by name, a wildcard looks only at the names
    /// that start as it does.
    pub fn find<I: Id>(
        &self,
        names: &Names<I>,
        sorted: Option<&[I]>,
        budget: &Budget,
    ) -> Result<Vec<I>> {
        match (self, sorted) {
            (Self::Exact(name), _) => Ok(Vec::from_iter(names.find(name))),
            (Self::Glob { prefix, .. }, Some(sorted)) if !prefix.is_empty() => {
                let from_prefix = &sorted[sorted.partition_point(|&id| &names[id] < *prefix)..];
                let with_prefix = from_prefix
                    .iter()
                    .copied()
                    .take_while(|&id| names[id].starts_with(prefix));
                let mut found = self.keep_matching(with_prefix, names, budget)?;
                found.sort_unstable();
                Ok(found)
            }
            _ => self.keep_matching(names.ids(), names, budget),
        }
    }

    fn keep_matching<I: Id>(
        &self,
        ids: impl Iterator<Item = I>,
        names: &Names<I>,
        budget: &Budget,
    ) -> Result<Vec<I>> {
        let mut found = Vec::new();
        for id in ids {
            if self.matches(&names[id], budget)? {
                found.push(id);
            }
        }
        Ok(found)
    }

    #[inline]
    fn matches(&self, name: &str, budget: &Budget) -> Result<bool> {
        match self {
            Self::Exact(exact) => Ok(*exact == name),
            Self::Regex(regex) => regex.matches(name, |steps| budget.work(steps, Self::TASK)),
            Self::Glob { glob, .. } => {
                let mut steps = 0;
                let matches = glob.matches(name, &mut steps, budget.limits.steps);
                budget.work(1 + steps / 2, Self::TASK)?;
                matches.ok_or_else(|| budget.limits.too_many_steps(Self::TASK))
            }
        }
    }
}
