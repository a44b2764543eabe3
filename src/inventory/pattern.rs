//! Ansible's host patterns, such as `web:&prod:!web[0]`.

use foldhash::HashMap;

use super::address::{is_address, is_digits};
use super::matcher::{Matcher, TASK};
use super::{Graph, Walker};
use crate::base::{Budget, Code, Error, Result, WarningCode, Warnings, did_you_mean};
use crate::merge::Target;

const LOCALHOST_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// The terms of a pattern, as written.
#[derive(Debug, Default)]
pub struct Pattern {
    pub terms: Vec<String>,
}

impl Pattern {
    /// Adds the terms of `text`. Commas part them; only without a comma do colons and spaces.
    pub fn extend(&mut self, text: &str) {
        let terms: Vec<_> = if text.contains(',') || is_address(text) {
            text.split(',').collect()
        } else {
            words(text)
        };
        self.terms.extend(
            terms
                .into_iter()
                .map(str::trim)
                .filter(|term| !term.is_empty())
                .map(str::to_owned),
        );
    }
}

/// Splits at colons, spaces and unpaired brackets, but never inside `[...]`.
fn words(text: &str) -> Vec<&str> {
    let last_close = text.rfind(']').unwrap_or(0);
    let (mut words, mut start, mut in_brackets) = (Vec::new(), 0, false);
    for (at, letter) in text.char_indices() {
        if in_brackets || (letter == '[' && at < last_close) {
            in_brackets = letter != ']';
        } else if letter.is_whitespace() || matches!(letter, ':' | '[' | ']') {
            words.extend((start < at).then(|| &text[start..at]));
            start = at + letter.len_utf8();
        }
    }
    words.push(&text[start..]);
    words
}

/// Evaluates patterns against one inventory.
pub struct Selector<'a> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    walker: Walker<'a>,
    /// The name that the made-up localhost was first asked for by. Its position follows the real hosts'.
    implicit_localhost: Option<&'static str>,
    /// The matches of subscripted terms, so that `web[0],web[1],...` lists `web` once.
    subscripted: HashMap<String, Vec<usize>>,
    wildcard_terms: usize,
    unmatched_terms: usize,
    pub warnings: Warnings,
}

impl<'a> Selector<'a> {
    /// After this many scans of all names, sorting them pays.
    const SCANS_BEFORE_SORTING: usize = 8;
    /// Each looks at all names.
    const MOST_SUGGESTIONS: usize = 3;

    pub fn new(graph: &'a Graph, budget: &'a Budget) -> Result<Self> {
        let (walker, subscripted, warnings) = (
            Walker::new(graph, budget)?,
            HashMap::default(),
            Warnings::default(),
        );
        Ok(Self {
            graph,
            budget,
            walker,
            implicit_localhost: None,
            subscripted,
            wildcard_terms: 0,
            unmatched_terms: 0,
            warnings,
        })
    }

    /// The name of a selected host.
    pub fn name(&self, host: usize) -> &'a str {
        let names = &self.graph.host_names;
        if host < names.len() {
            &names[host]
        } else {
            self.implicit_localhost.unwrap_or_default()
        }
    }

    /// The hosts of `pattern`. Position does not count: all unions come first, then every `&`, then every `!`.
    pub fn select(&mut self, pattern: &Pattern) -> Result<Vec<usize>> {
        let slots = self.graph.host_names.len() + 1;
        self.budget.hold(40 * slots + 80 * pattern.terms.len())?;
        let terms_with = |sign| {
            pattern
                .terms
                .iter()
                .filter(move |term| term.starts_with(sign))
        };
        let mut unions: Vec<_> = pattern
            .terms
            .iter()
            .map(String::as_str)
            .filter(|t| !t.starts_with(['&', '!']))
            .collect();
        unions.extend(unions.is_empty().then_some("all"));

        let (mut hosts, mut chosen) = (Vec::new(), vec![false; slots]);
        for term in unions {
            let matches = match self.graph.host_names.find(term) {
                Some(host) => self.namesake(term, host),
                None => self.term(term)?,
            };
            hosts.extend(
                matches
                    .into_iter()
                    .filter(|&host| !std::mem::replace(&mut chosen[host], true)),
            );
        }
        let (mut intersections, mut passed) = (0, vec![0; slots]);
        for term in terms_with('&') {
            for host in self.term(&term[1..])? {
                passed[host] += usize::from(passed[host] == intersections);
            }
            intersections += 1;
        }
        for term in terms_with('!') {
            self.term(&term[1..])?
                .into_iter()
                .for_each(|host| chosen[host] = false);
        }
        hosts.retain(|&host| chosen[host] && passed[host] == intersections);
        Ok(hosts)
    }

    /// Keeps those of `hosts` that `limit` selects from the whole inventory, in their own order.
    pub fn limit(&mut self, hosts: &mut Vec<usize>, limit: &Pattern) -> Result<()> {
        let mut allowed = vec![false; self.graph.host_names.len() + 1];
        self.select(limit)?
            .into_iter()
            .for_each(|host| allowed[host] = true);
        hosts.retain(|&host| allowed[host]);
        if hosts.is_empty() {
            return Err(
                Error::new(Code::NoHosts, "the limit leaves no hosts").or_hint(self.suggest(limit))
            );
        }
        Ok(())
    }

    /// A hint for a pattern that selects nothing.
    pub fn suggest(&self, pattern: &Pattern) -> Option<String> {
        let Graph {
            group_names,
            host_names,
            ..
        } = self.graph;
        let mut terms = pattern
            .terms
            .iter()
            .map(|term| term.trim_start_matches(['&', '!']));
        let unknown =
            terms.find(|term| group_names.find(term).or(host_names.find(term)).is_none())?;
        self.nearest(unknown)
    }

    fn nearest(&self, term: &str) -> Option<String> {
        let groups = (0..self.graph.groups.len()).map(Target::Group);
        let hosts = (0..self.graph.host_names.len()).map(Target::Host);
        did_you_mean(term, self.graph.public_names(groups.chain(hosts)))
    }

    /// An Ansible quirk: a plain term is the host of that name, even if a group has it too.
    fn namesake(&mut self, term: &str, host: usize) -> Vec<usize> {
        let group = self
            .graph
            .group_names
            .find(term)
            .map(|group| &self.graph.groups[group]);
        if group.is_some_and(|group| group.hosts != [host] || !group.children.is_empty()) {
            let msg = format_args!(
                "'{term}' is both a host and a group; the pattern selects only the host"
            );
            self.warnings.add(WarningCode::NameClash, "", 0, msg);
        }
        vec![host]
    }

    /// The hosts of one term without its sign. There may be repeats, and a subscript counts them.
    fn term(&mut self, term: &str) -> Result<Vec<usize>> {
        if term.is_empty() {
            return Err(Error::new(
                Code::InvalidPattern,
                "a '!' or '&' has nothing after it",
            ));
        }
        let Some((expression, subscript)) = Subscript::split(term) else {
            return self.matches(term);
        };
        if !self.subscripted.contains_key(expression) {
            let matches = self.matches(expression)?;
            self.budget.hold_items::<usize>(matches.len())?;
            self.subscripted.insert(expression.to_owned(), matches);
        }
        let matches = &self.subscripted[expression];
        let picked = subscript.pick(matches).ok_or_else(|| {
            let cause = format!(
                "the subscript of '{term}' is out of range: '{expression}' has {} hosts",
                matches.len()
            );
            Error::new(Code::InvalidPattern, cause)
        })?;
        self.budget.work(1 + picked.len(), TASK)?;
        Ok(picked.to_vec())
    }

    fn matches(&mut self, expression: &str) -> Result<Vec<usize>> {
        let (graph, budget) = (self.graph, self.budget);
        let matcher = Matcher::new(expression, budget)?;
        self.wildcard_terms += usize::from(matches!(matcher, Matcher::Glob { .. }));
        let indexed = self.wildcard_terms > Self::SCANS_BEFORE_SORTING;

        let groups = matcher.find(
            &graph.group_names,
            indexed.then(|| graph.groups_by_name()),
            budget,
        )?;
        let mut hosts = Vec::new();
        for &group in &groups {
            let members = self.walker.hosts_of(group)?;
            if hosts.len() > graph.host_names.len() {
                budget.hold_items::<usize>(members.len())?;
            }
            hosts.extend(members);
        }
        if groups.is_empty()
            || expression.starts_with('~')
            || expression.contains(['.', '?', '*', '['])
        {
            hosts.extend(matcher.find(
                &graph.host_names,
                indexed.then(|| graph.hosts_by_name()),
                budget,
            )?);
        }
        if hosts.is_empty() {
            hosts.extend(self.localhost(expression));
        }
        if hosts.is_empty() && groups.is_empty() {
            self.unmatched_terms += 1;
            let hint = (self.unmatched_terms <= Self::MOST_SUGGESTIONS)
                .then(|| self.nearest(expression))
                .flatten();
            let hint = hint.map_or(String::new(), |hint| format!("; {hint}"));
            self.warnings.add(
                WarningCode::NoMatch,
                "",
                0,
                format_args!("'{expression}' matches no host or group{hint}"),
            );
        }
        Ok(hosts)
    }

    /// The inventory's first host with any name of localhost, or else a made-up one.
    fn localhost(&mut self, expression: &str) -> Option<usize> {
        let name = LOCALHOST_NAMES
            .into_iter()
            .find(|&name| name == expression)?;
        self.implicit_localhost.get_or_insert(name);
        let listed = LOCALHOST_NAMES
            .into_iter()
            .filter_map(|name| self.graph.host_names.find(name))
            .min();
        Some(listed.unwrap_or(self.graph.host_names.len()))
    }
}

enum Subscript {
    Item(i64),
    /// Inclusive, unlike a Python slice.
    Slice(usize, usize),
}

impl Subscript {
    fn split(term: &str) -> Option<(&str, Self)> {
        let (expression, inside) = term.strip_suffix(']')?.rsplit_once('[')?;
        if expression.is_empty() || expression.starts_with('~') {
            return None;
        }
        let number = |digits: &str| is_digits(digits).then(|| digits.parse().unwrap_or(i64::MAX));
        let subscript = match inside.split_once([':', '-']) {
            None => Self::Item(number(inside)?),
            Some(("", from_end)) if inside.starts_with('-') => Self::Item(-number(from_end)?),
            Some((from, "")) => Self::Slice(number(from)? as usize, usize::MAX),
            // An Ansible quirk: an end of 0 counts as no end at all.
            Some((from, to)) if number(to)? == 0 => Self::Item(number(from)?),
            Some((from, to)) => Self::Slice(number(from)? as usize, number(to)? as usize),
        };
        Some((expression, subscript))
    }

    fn pick<'h>(&self, hosts: &'h [usize]) -> Option<&'h [usize]> {
        let Some(last) = hosts.len().checked_sub(1) else {
            return Some(hosts);
        };
        match *self {
            Self::Slice(from, to) => Some(hosts.get(from..=to.min(last)).unwrap_or_default()),
            Self::Item(index) => {
                let index = usize::try_from(if index < 0 {
                    index + hosts.len() as i64
                } else {
                    index
                })
                .ok()?;
                hosts.get(index..=index)
            }
        }
    }
}
