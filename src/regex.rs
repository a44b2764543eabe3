//! The regexes of patterns and templates: Python's dialect, with the work that they do paid for.

use std::cell::OnceCell;
use std::ops::Range;

use fancy_regex::{Expr, Regex, RegexBuilder};

use crate::diagnostics::{Code, Error, Result};

/// A Python regex, anchored at the start.
///
/// The engine bounds the backtracking of one match but does not report it. So each name is tried with a small
/// allowance first, and pays for a large one only if it needs it.
pub struct MeteredRegex {
    source: String,
    quick: Regex,
    thorough: OnceCell<Regex>,
    /// What one name costs before its length is counted.
    steps_per_name: usize,
}

impl MeteredRegex {
    const QUICK_BACKTRACKS: usize = 64;
    const THOROUGH_BACKTRACKS: usize = 20_000;
    const STEPS_PER_BACKTRACK: usize = 2;

    /// Here and below, `pay` is given the steps that are about to be taken.
    pub fn new(python: &str, pay: impl Fn(usize) -> Result<()>) -> Result<Self> {
        Self::after("^", python, pay)
    }

    /// One that may match anywhere in a name.
    pub fn anywhere(python: &str, pay: impl Fn(usize) -> Result<()>) -> Result<Self> {
        Self::after("", python, pay)
    }

    fn after(anchor: &str, python: &str, pay: impl Fn(usize) -> Result<()>) -> Result<Self> {
        pay(200_000 + 200 * python.len())?;
        // Parsed alone first, so that a stray `)` cannot close the anchoring group.
        let bare = from_python(python)?;
        let tree = Expr::parse_tree(&bare).map_err(invalid)?;
        let backtracks = tree.expr.has_descendant_or_self(|part| {
            use Expr::{Alt, Any, Concat, Delegate, Empty, Group, Literal, Repeat};
            !matches!(
                part,
                Empty
                    | Any { .. }
                    | Literal { .. }
                    | Concat(_)
                    | Alt(_)
                    | Group(_)
                    | Repeat { .. }
                    | Delegate { .. }
            )
        });
        let backtracking = Self::QUICK_BACKTRACKS * Self::STEPS_PER_BACKTRACK;
        let steps_per_name = if backtracks {
            forced_steps(&tree.expr).saturating_add(backtracking)
        } else {
            4
        };
        let source = format!("{anchor}(?:{bare})");
        Ok(Self {
            quick: build(&source, Self::QUICK_BACKTRACKS)?,
            thorough: OnceCell::new(),
            source,
            steps_per_name,
        })
    }

    pub fn matches(&self, name: &str, pay: impl Fn(usize) -> Result<()>) -> Result<bool> {
        self.run(name.len(), pay, |regex| regex.is_match(name).ok())
    }

    /// Where each group is in the first match from `start` on. Group 0 is the whole match.
    pub fn groups(
        &self,
        text: &str,
        start: usize,
        pay: impl Fn(usize) -> Result<()>,
    ) -> Result<Option<Vec<Option<Range<usize>>>>> {
        // Finding groups takes a slower engine than finding a match.
        let length = (text.len() - start + 16).saturating_mul(8 * self.quick.captures_len());
        self.run(length, pay, |regex| {
            let found = regex.captures_from_pos(text, start).ok()?;
            Some(found.map(|groups| groups.iter().map(|group| Some(group?.range())).collect()))
        })
    }

    /// The name of each group, if it has one.
    pub fn group_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.quick.capture_names()
    }

    /// `search` gives nothing if it runs out of backtracks.
    fn run<T>(
        &self,
        length: usize,
        pay: impl Fn(usize) -> Result<()>,
        search: impl Fn(&Regex) -> Option<T>,
    ) -> Result<T> {
        let scanning = length.saturating_mul(1 + self.source.len() / 64) / 4;
        pay(self.steps_per_name.saturating_add(scanning))?;
        if let Some(found) = search(&self.quick) {
            return Ok(found);
        }
        pay(Self::THOROUGH_BACKTRACKS * Self::STEPS_PER_BACKTRACK)?;
        let thorough = match self.thorough.get() {
            Some(regex) => regex,
            None => {
                let regex = build(&self.source, Self::THOROUGH_BACKTRACKS)?;
                self.thorough.get_or_init(|| regex)
            }
        };
        search(thorough).ok_or_else(|| {
            let most = Self::THOROUGH_BACKTRACKS;
            Error::new(
                Code::LimitExceeded,
                format!("the regex backtracks more than {most} times on one name, which is a fixed limit"),
            )
        })
    }
}

/// The work of counted repeats, which the engine does without backtracking and so without any bound.
fn forced_steps(part: &Expr) -> usize {
    let inside = part
        .children_iter()
        .map(forced_steps)
        .fold(1, usize::saturating_add);
    if let Expr::Repeat { lo, .. } = part {
        inside.saturating_mul(*lo.max(&1))
    } else {
        inside
    }
}

fn build(source: &str, backtracks: usize) -> Result<Regex> {
    RegexBuilder::new(source)
        .backtrack_limit(backtracks)
        .delegate_size_limit(1 << 20)
        .build()
        .map_err(invalid)
}

fn invalid(error: impl std::fmt::Display) -> Error {
    Error::new(
        Code::InvalidPattern,
        format!("the regex is not valid: {error}"),
    )
}

/// Rewrites what Python reads differently: in a class, `[`, `&` and `~` are plain, and so are `\<` and `\>`.
/// Refuses the engine's own extensions, of which subroutine calls can take it minutes to compile.
fn from_python(python: &str) -> Result<String> {
    let not_python = |what| invalid(format_args!("Python has no such {what}"));
    let mut regex = String::with_capacity(python.len());
    let mut letters = python.chars().peekable();
    let mut in_class = false;
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(plain @ ('<' | '>')) => regex.push(plain),
                Some(name)
                    if name.is_ascii_alphabetic() && !"AbBdDsSwWZafnrtvxuU".contains(name) =>
                {
                    return Err(not_python("escape"));
                }
                escaped => regex.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' | '&' | '~' if in_class => regex.extend(['\\', letter]),
            '(' if !in_class && !opens_python_group(letters.clone()) => {
                return Err(not_python("kind of group"));
            }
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
    Ok(regex)
}

fn opens_python_group(mut after: impl Iterator<Item = char>) -> bool {
    match [after.next(), after.next(), after.next()].map(Option::unwrap_or_default) {
        ['?', '<', kind] => "=!".contains(kind),
        ['?', 'P', kind] => "<=".contains(kind),
        ['?', '-', flag] => flag.is_ascii_alphabetic(),
        ['?', kind, _] => ":=!#(>imsux".contains(kind),
        [first, ..] => first != '*',
    }
}
