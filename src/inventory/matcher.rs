//! Finds the names that one term of a pattern matches.

use super::glob::Glob;
use super::regex::MeteredRegex;
use crate::base::{Budget, Names, Result};

pub(super) const TASK: &str = "matching the pattern";

pub enum Matcher<'a> {
    Exact(&'a str),
    Glob { prefix: &'a str, glob: Glob },
    Regex(Box<MeteredRegex>),
}

impl<'a> Matcher<'a> {
    pub fn new(term: &'a str, budget: &Budget) -> Result<Self> {
        if let Some(regex) = term.strip_prefix('~') {
            return MeteredRegex::new(regex, budget).map(|regex| Self::Regex(regex.into()));
        }
        let Some(wildcard) = term.find(['*', '?', '[']) else {
            return Ok(Self::Exact(term));
        };
        budget.hold(64 * term.len())?;
        Ok(Self::Glob {
            prefix: &term[..wildcard],
            glob: Glob::new(term),
        })
    }

    /// The positions of the matching names, in order. With the positions `sorted` by name, a glob
    /// looks only at the names that start as it does.
    pub fn find(
        &self,
        names: &Names,
        sorted: Option<&[usize]>,
        budget: &Budget,
    ) -> Result<Vec<usize>> {
        match (self, sorted) {
            (Self::Exact(name), _) => Ok(Vec::from_iter(names.find(name))),
            (Self::Regex(regex), _) => keep(0..names.len(), |id| regex.matches(&names[id], budget)),
            (Self::Glob { prefix, glob }, Some(sorted)) if !prefix.is_empty() => {
                let from_prefix = &sorted[sorted.partition_point(|&id| &names[id] < *prefix)..];
                let with_prefix = from_prefix
                    .iter()
                    .copied()
                    .take_while(|&id| names[id].starts_with(prefix));
                let mut found = keep(with_prefix, |id| glob.matches(&names[id], budget))?;
                found.sort_unstable();
                Ok(found)
            }
            (Self::Glob { glob, .. }, _) => {
                keep(0..names.len(), |id| glob.matches(&names[id], budget))
            }
        }
    }
}

fn keep(
    ids: impl Iterator<Item = usize>,
    test: impl Fn(usize) -> Result<bool>,
) -> Result<Vec<usize>> {
    ids.filter_map(|id| test(id).map(|matches| matches.then_some(id)).transpose())
        .collect()
}
