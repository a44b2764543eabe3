//! Finds the names that one term of a pattern matches.

use std::cell::OnceCell;

use fancy_regex::{Regex, RegexBuilder};

use super::glob::Glob;
use crate::base::{Budget, Code, Error, Names, Result};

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
        let Some(wildcard) = term.find(['*', '?', '[']) else { return Ok(Self::Exact(term)) };
        budget.hold(64 * term.len())?;
        Ok(Self::Glob { prefix: &term[..wildcard], glob: Glob::new(term) })
    }

    /// The positions of the matching names, in order. With the positions `sorted` by name, a glob
    /// looks only at the names that start as it does.
    pub fn find(&self, names: &Names, sorted: Option<&[usize]>, budget: &Budget) -> Result<Vec<usize>> {
        match (self, sorted) {
            (Self::Exact(name), _) => Ok(Vec::from_iter(names.find(name))),
            (Self::Regex(regex), _) => keep(0..names.len(), |id| regex.matches(&names[id], budget)),
            (Self::Glob { prefix, glob }, Some(sorted)) if !prefix.is_empty() => {
                let from_prefix = &sorted[sorted.partition_point(|&id| &names[id] < *prefix)..];
                let with_prefix = from_prefix.iter().copied().take_while(|&id| names[id].starts_with(prefix));
                let mut found = keep(with_prefix, |id| glob.matches(&names[id], budget))?;
                found.sort_unstable();
                Ok(found)
            }
            (Self::Glob { glob, .. }, _) => keep(0..names.len(), |id| glob.matches(&names[id], budget)),
        }
    }
}

fn keep(ids: impl Iterator<Item = usize>, test: impl Fn(usize) -> Result<bool>) -> Result<Vec<usize>> {
    ids.filter_map(|id| test(id).map(|matches| matches.then_some(id)).transpose()).collect()
}

/// A Python regex, anchored at the start.
///
/// The engine bounds the backtracking of one match but does not report it. So each name is tried with a small
/// allowance first, and pays for a large one only if it needs it.
pub struct MeteredRegex {
    source: String,
    quick: Regex,
    thorough: OnceCell<Regex>,
    backtracks: bool,
}

impl MeteredRegex {
    const QUICK_BACKTRACKS: usize = 64;
    const THOROUGH_BACKTRACKS: usize = 20_000;
    const STEPS_PER_BACKTRACK: usize = 2;

    fn new(python: &str, budget: &Budget) -> Result<Self> {
        budget.work(200_000 + 200 * python.len(), TASK)?;
        // Parsed alone first, so that a stray `)` cannot close the anchoring group.
        let bare = from_python(python);
        let tree = fancy_regex::Expr::parse_tree(&bare).map_err(invalid)?;
        let backtracks = tree.expr.has_descendant_or_self(|part| {
            use fancy_regex::Expr::{Alt, Any, Concat, Delegate, Empty, Group, Literal, Repeat};
            !matches!(
                part,
                Empty | Any { .. } | Literal { .. } | Concat(_) | Alt(_) | Group(_) | Repeat { .. } | Delegate { .. }
            )
        });
        let source = format!("^(?:{bare})");
        Ok(Self { quick: build(&source, Self::QUICK_BACKTRACKS)?, thorough: OnceCell::new(), source, backtracks })
    }

    fn matches(&self, name: &str, budget: &Budget) -> Result<bool> {
        let allowance = if self.backtracks { Self::QUICK_BACKTRACKS * Self::STEPS_PER_BACKTRACK } else { 0 };
        budget.work(4 + allowance + name.len() * (1 + self.source.len() / 64) / 4, TASK)?;
        if let Ok(matches) = self.quick.is_match(name) {
            return Ok(matches);
        }
        budget.work(Self::THOROUGH_BACKTRACKS * Self::STEPS_PER_BACKTRACK, TASK)?;
        let thorough = match self.thorough.get() {
            Some(regex) => regex,
            None => build(&self.source, Self::THOROUGH_BACKTRACKS).map(|regex| self.thorough.get_or_init(|| regex))?,
        };
        thorough.is_match(name).map_err(|_| {
            let most = Self::THOROUGH_BACKTRACKS;
            Error::new(
                Code::LimitExceeded,
                format!("the regex backtracks more than {most} times on one name, which is a fixed limit"),
            )
        })
    }
}

fn build(source: &str, backtracks: usize) -> Result<Regex> {
    RegexBuilder::new(source).backtrack_limit(backtracks).delegate_size_limit(1 << 20).build().map_err(invalid)
}

fn invalid(error: fancy_regex::Error) -> Error {
    Error::new(Code::InvalidPattern, format!("the regex is not valid: {error}"))
        .with_hint("a pattern is cut at each comma, or at each colon if it has no comma, even inside a regex")
}

/// Rewrites what Python reads differently: in a class, `[`, `&` and `~` are plain, and so are `\<` and `\>`.
fn from_python(python: &str) -> String {
    let mut regex = String::with_capacity(python.len());
    let mut letters = python.chars().peekable();
    let mut in_class = false;
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(plain @ ('<' | '>')) => regex.push(plain),
                escaped => regex.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' | '&' | '~' if in_class => regex.extend(['\\', letter]),
            '[' => {
                in_class = true;
                regex.extend(['['].into_iter().chain(letters.next_if_eq(&'^')));
                regex.extend(letters.next_if_eq(&']').map(|_| "\\]"));
            }
            _ => {
                in_class &= letter != ']';
                regex.push(letter);
            }
        }
    }
    regex
}
