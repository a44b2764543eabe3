//! Evaluates patterns against one inventory.

use std::mem::replace;

use foldhash::HashMap;

use super::chance::{shuffled_hosts, warn_of_chance};
use super::graph::{Graph, LOCALHOST_NAMES};
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::subscript::Subscript;
use super::walk::HostWalker;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings, did_you_mean};
use crate::ids::{GroupId, HostId, IdVec};
use crate::limits::{Budget, Reservation};

/// The hosts of a pattern.
#[derive(Debug)]
pub struct Selection<'a> {
    /// In Ansible's order, each once.
    pub hosts: Vec<Host<'a>>,
    /// About the pattern, such as a term that matches nothing.
    pub warnings: Warnings,
}

/// A selected host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host<'a> {
    /// Its `inventory_hostname`.
    pub name: &'a str,
    /// `None` for the localhost that Ansible makes up when a pattern names it and the inventory does not.
    pub id: Option<HostId>,
}

/// What a term can match.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    Listed(HostId),
    ImplicitLocalhost,
}

/// One `T` for everything that a term can match.
struct PerMatch<T> {
    listed: IdVec<HostId, T>,
    implicit_localhost: T,
}

impl<T: Clone + Default> PerMatch<T> {
    fn new(graph: &Graph) -> Self {
        Self {
            listed: IdVec::filled(T::default(), graph.host_names.len()),
            implicit_localhost: T::default(),
        }
    }

    #[inline]
    fn of(&mut self, host: Match) -> &mut T {
        match host {
            Match::Listed(host) => &mut self.listed[host],
            Match::ImplicitLocalhost => &mut self.implicit_localhost,
        }
    }
}

/// What stands before a subscript.
struct Subscripted {
    matches: Vec<Match>,
    /// The hosts whose places Ansible leaves to chance, each with the group in whose list it does.
    shuffled: HashMap<HostId, GroupId>,
}

pub struct Selector<'a, 'b> {
    graph: &'a Graph,
    budget: &'b Budget,
    memory: Reservation<'b>,
    walker: HostWalker<'a>,
    /// The name that the made-up localhost was first asked for by.
    implicit_localhost: Option<&'static str>,
    /// The matches of subscripted terms, so that `web[0],web[1],...` lists `web` once.
    subscripted: HashMap<String, Subscripted>,
    wildcard_terms: usize,
    unmatched_terms: usize,
    pub warnings: Warnings,
    /// Whether to warn of a subscript that Ansible would apply to another order.
    pub checks_order: bool,
    /// If so, the groups whose order has decided that of the selected hosts.
    pub ordering_groups: Vec<GroupId>,
}

impl<'a, 'b> Selector<'a, 'b> {
    /// After this many scans of all names, sorting them pays.
    const SCANS_BEFORE_SORTING: usize = 8;
    /// Each looks at all names.
    const MOST_SUGGESTIONS: usize = 3;

    pub fn new(graph: &'a Graph, budget: &'b Budget) -> Result<Self> {
        Ok(Self {
            graph,
            budget,
            memory: budget.reserve(graph.scratch_bytes())?,
            walker: HostWalker::new(graph),
            implicit_localhost: None,
            subscripted: HashMap::default(),
            wildcard_terms: 0,
            unmatched_terms: 0,
            warnings: Warnings::default(),
            checks_order: false,
            ordering_groups: Vec::new(),
        })
    }

    /// Gives the hosts their names.
    pub fn finish(self, hosts: &[Match]) -> Selection<'a> {
        let named = |&host: &Match| match host {
            Match::Listed(id) => Host {
                name: &self.graph.host_names[id],
                id: Some(id),
            },
            Match::ImplicitLocalhost => Host {
                name: self.implicit_localhost.unwrap_or_default(),
                id: None,
            },
        };
        Selection {
            hosts: hosts.iter().map(named).collect(),
            warnings: self.warnings,
        }
    }

    /// The hosts of `pattern`. Position does not count: all unions come first, then every `&`, then every `!`.
    pub fn select(&mut self, pattern: &Pattern) -> Result<Vec<Match>> {
        let mut unions: Vec<_> = pattern
            .terms()
            .filter(|term| !term.starts_with(['&', '!']))
            .collect();
        if unions.is_empty() {
            unions.push("all");
        }
        let mut hosts = Vec::new();
        let mut is_chosen = PerMatch::<bool>::new(self.graph);
        for term in unions {
            for host in self.union_term(term)? {
                if !replace(is_chosen.of(host), true) {
                    hosts.push(host);
                }
            }
        }

        let groups_of_unions = self.ordering_groups.len();
        let mut intersections = 0;
        let mut intersections_passed = PerMatch::<u32>::new(self.graph);
        for term in pattern.terms().filter_map(|term| term.strip_prefix('&')) {
            for host in self.term(term)? {
                let passed = intersections_passed.of(host);
                if *passed == intersections {
                    *passed += 1;
                }
            }
            intersections += 1;
        }
        for term in pattern.terms().filter_map(|term| term.strip_prefix('!')) {
            for host in self.term(term)? {
                *is_chosen.of(host) = false;
            }
        }
        self.ordering_groups.truncate(groups_of_unions);
        hosts
            .retain(|&host| *is_chosen.of(host) && *intersections_passed.of(host) == intersections);
        Ok(hosts)
    }

    /// Keeps those of `hosts` that `limit` selects from the whole inventory, in their own order.
    pub fn keep_within<T: Copy + Into<Match>>(
        &mut self,
        hosts: &mut Vec<T>,
        limit: &Pattern,
    ) -> Result<()> {
        let mut is_allowed = PerMatch::<bool>::new(self.graph);
        for host in self
            .select(limit)
            .map_err(|error| error.in_field("limit"))?
        {
            *is_allowed.of(host) = true;
        }
        hosts.retain(|&host| *is_allowed.of(host.into()));
        Ok(())
    }

    /// The same, where it is an error if none is left.
    pub fn limit<T: Copy + Into<Match>>(
        &mut self,
        hosts: &mut Vec<T>,
        limit: &Pattern,
    ) -> Result<()> {
        self.keep_within(hosts, limit)?;
        if hosts.is_empty() {
            return Err(self.leaves_no_hosts(limit));
        }
        Ok(())
    }

    pub fn leaves_no_hosts(&self, limit: &Pattern) -> Error {
        Error::new(Code::NoHosts, "the limit leaves no hosts")
            .in_field("limit")
            .or_hint(self.suggest(limit))
    }

    /// A hint for a pattern that selects nothing.
    pub fn suggest(&self, pattern: &Pattern) -> Option<String> {
        let Graph {
            group_names,
            host_names,
            ..
        } = self.graph;
        let mut terms = pattern
            .terms()
            .map(|term| term.trim_start_matches(['&', '!']));
        let unknown = terms
            .find(|term| group_names.find(term).is_none() && host_names.find(term).is_none())?;
        self.nearest(unknown)
    }

    fn nearest(&self, term: &str) -> Option<String> {
        let targets = self.graph.group_targets().chain(self.graph.host_targets());
        // `web7` is a host that is missing, and to take `web` for it would select them all.
        let stem = term.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let names = self.graph.public_names(targets);
        did_you_mean(
            term,
            names.filter(|&name| name != stem || self.graph.group_names.find(name).is_none()),
        )
    }

    /// An Ansible quirk: a term without a sign is the host of that name, even if a group has it too.
    fn union_term(&mut self, term: &str) -> Result<Vec<Match>> {
        let Some(host) = self.graph.host_names.find(term) else {
            return self.term(term);
        };
        let namesake = self
            .graph
            .group_names
            .find(term)
            .map(|group| &self.graph.groups[group]);
        if namesake.is_some_and(|group| group.hosts != [host] || !group.children.is_empty()) {
            let msg = format_args!(
                "'{term}' is both a host and a group; the pattern selects only the host"
            );
            self.warnings
                .add(WarningCode::NameClash, Place::NOWHERE, msg);
        }
        Ok(vec![Match::Listed(host)])
    }

    /// The hosts of one term without its sign. There may be repeats, and a subscript counts them.
    fn term(&mut self, term: &str) -> Result<Vec<Match>> {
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
            let subscripted = self.subscripted(expression)?;
            self.subscripted.insert(expression.to_owned(), subscripted);
        }
        let Subscripted { matches, shuffled } = &self.subscripted[expression];
        let Some(picked) = subscript.pick(matches) else {
            let cause = format!(
                "the subscript of '{term}' is out of range: '{expression}' has {} hosts",
                matches.len()
            );
            return Err(Error::new(Code::InvalidPattern, cause));
        };
        self.budget.work(1 + picked.len(), Matcher::TASK)?;
        let mut by_chance = picked.iter().filter_map(|host| match host {
            Match::Listed(host) => shuffled.get(host),
            Match::ImplicitLocalhost => None,
        });
        if picked.len() < matches.len()
            && let Some(&group) = by_chance.next()
        {
            warn_of_chance(
                &mut self.warnings,
                &format!("the subscript of '{term}' rests"),
                self.graph,
                group,
            );
        }
        Ok(picked.to_vec())
    }

    fn subscripted(&mut self, expression: &str) -> Result<Subscripted> {
        let groups_before = self.ordering_groups.len();
        let matches = self.matches(expression)?;
        let mut shuffled = HashMap::default();
        for &group in &self.ordering_groups[groups_before..] {
            let hosts = shuffled_hosts(self.graph, group, self.budget)?
                .into_iter()
                .flatten();
            shuffled.extend(hosts.map(|host| (host, group)));
        }
        self.memory
            .add(size_of_val(&matches[..]) + 2 * shuffled.len() * size_of::<(HostId, GroupId)>())?;
        Ok(Subscripted { matches, shuffled })
    }

    fn matches(&mut self, expression: &str) -> Result<Vec<Match>> {
        let (graph, budget) = (self.graph, self.budget);
        let matcher = Matcher::new(expression, budget)?;
        if matches!(matcher, Matcher::Glob { .. }) {
            self.wildcard_terms += 1;
        }
        let uses_sorted_names = self.wildcard_terms > Self::SCANS_BEFORE_SORTING;

        let sorted_groups = uses_sorted_names.then(|| graph.groups_by_name());
        let groups = matcher.find(&graph.group_names, sorted_groups, budget)?;
        let mut hosts = Vec::new();
        if self.checks_order {
            let is_nested = |&&group: &&GroupId| !graph.groups[group].children.is_empty();
            for &group in groups.iter().filter(is_nested) {
                self.memory.push(&mut self.ordering_groups, group)?;
            }
        }
        let mut repeats = budget.empty_reservation();
        for &group in &groups {
            let members = self.walker.hosts_of(group, budget)?;
            // A wildcard can match many groups that have the same hosts.
            if hosts.len() > graph.host_names.len() {
                repeats.add(2 * size_of::<Match>() * members.len())?;
            }
            hosts.extend(members.iter().copied().map(Match::Listed));
        }
        if groups.is_empty()
            || expression.starts_with('~')
            || expression.contains(['.', '?', '*', '['])
        {
            let sorted_hosts = uses_sorted_names.then(|| graph.hosts_by_name());
            hosts.extend(
                matcher
                    .find(&graph.host_names, sorted_hosts, budget)?
                    .into_iter()
                    .map(Match::Listed),
            );
        }
        if hosts.is_empty() {
            hosts.extend(self.localhost(expression));
        }
        if hosts.is_empty() && groups.is_empty() {
            self.report_no_match(expression)?;
        }
        Ok(hosts)
    }

    fn report_no_match(&mut self, expression: &str) -> Result<()> {
        self.unmatched_terms += 1;
        let mut msg = format!("'{expression}' matches no host or group");
        if self.unmatched_terms <= Self::MOST_SUGGESTIONS
            && let Some(hint) = self.nearest(expression)
        {
            msg = format!("{msg}; {hint}");
        }
        if self.graph.rules.refuses_unmatched_terms {
            return Err(Error::new(Code::InvalidPattern, msg)
                .with_hint("this is an error because host_pattern_mismatch says so"));
        }
        self.warnings
            .add(WarningCode::NoMatch, Place::NOWHERE, format_args!("{msg}"));
        Ok(())
    }

    /// The inventory's first host with any name of localhost, or else a made-up one.
    fn localhost(&mut self, expression: &str) -> Option<Match> {
        let name = LOCALHOST_NAMES
            .into_iter()
            .find(|&name| name == expression)?;
        self.implicit_localhost.get_or_insert(name);
        Some(
            self.graph
                .localhost()
                .map_or(Match::ImplicitLocalhost, Match::Listed),
        )
    }
}

impl From<HostId> for Match {
    fn from(host: HostId) -> Self {
        Self::Listed(host)
    }
}
