//! A variable with its definitions, and the rule that decided between them.

use std::borrow::Cow;
use std::fmt;

use super::precedence::{GROUP_PRIORITY, VarsView};
use super::tier::Tier;
use crate::value::{MaybeSecret, Secret, Value};
use crate::vars::{Candidate, Contest, Provenance, Target};

/// One effective variable of a host.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    /// Its name.
    pub name: &'a str,
    /// What a play gets. `None` if that is a secret, or if a plan does not know it until apply.
    pub value: Option<Cow<'a, Value>>,
    /// What a play gets, if any part of that is sensitive.
    pub secret: Option<Secret<Value>>,
    /// Whether the value is merged from the mappings of several assignments.
    pub is_merged: bool,
    /// Every definition that reaches the host, the winner first.
    pub assignments: Vec<Assignment<'a>>,
    /// Why the first of those beats the second.
    pub reason: Option<Reason<'a>>,
}

impl<'a> Variable<'a> {
    pub(super) fn new(contest: &Contest<'_, 'a>, view: VarsView<'a>) -> Self {
        let mut best_first = contest.best_first();
        let best_two = best_first.next().zip(best_first.next());
        let (value, secret) = match contest.value(view.behaviour) {
            Some(Cow::Borrowed(MaybeSecret::Plain(value))) => (Some(Cow::Borrowed(value)), None),
            Some(other) => match other.into_owned() {
                MaybeSecret::Plain(value) => (Some(Cow::Owned(value)), None),
                MaybeSecret::Secret(secret) => (None, Some(secret)),
            },
            None => (None, None),
        };
        Self {
            name: contest.key,
            value,
            secret,
            is_merged: contest.merges(view.behaviour),
            assignments: contest
                .best_first()
                .map(|candidate| Assignment::new(candidate, view))
                .collect(),
            reason: best_two.map(|(winner, loser)| Reason::new(winner, loser, view)),
        }
    }

    /// The value, as far as it may be shown to people.
    pub fn shown(&self) -> Shown<'_> {
        match (&self.value, &self.secret) {
            (Some(value), _) => Shown::Value(value),
            (None, Some(_)) => Shown::Sensitive,
            (None, None) => Shown::Unknown,
        }
    }
}

/// One place that sets a variable.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    /// The file or the resource.
    pub provenance: &'a Provenance,
    /// The line in that file. A resource has none.
    pub line: Option<u32>,
    /// The group that it is set on, or `None` for the host itself.
    pub group: Option<&'a str>,
    /// Its kind, which is the first thing that ranks it.
    pub tier: Tier,
    /// What it sets the variable to.
    pub value: Shown<'a>,
}

impl<'a> Assignment<'a> {
    #[inline]
    pub(crate) fn new(candidate: &Candidate<'a>, view: VarsView<'a>) -> Self {
        let definition = candidate.definition;
        let provenance = view.variables.provenance(definition.origin);
        Self {
            provenance,
            tier: Tier::of(provenance, candidate.group),
            line: definition.origin.line(),
            group: candidate
                .group
                .map(|group| view.graph.shown_name(Target::Group(group))),
            value: Shown::new(definition.known_value()),
        }
    }
}

/// A value, or why there is none to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown<'a> {
    /// The value.
    Value(&'a Value),
    /// It is marked as sensitive.
    Sensitive,
    /// A plan does not know it until apply.
    Unknown,
}

impl<'a> Shown<'a> {
    pub(crate) fn new(value: Option<&'a MaybeSecret<Value>>) -> Self {
        match value {
            None => Self::Unknown,
            Some(MaybeSecret::Secret(_)) => Self::Sensitive,
            Some(MaybeSecret::Plain(value)) => Self::Value(value),
        }
    }
}

/// The rule by which one definition beats another. Each pair has the winner's part first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason<'a> {
    /// They are of different kinds.
    HigherTier([Tier; 2]),
    /// They are in the vars files of different sources.
    LaterSource,
    /// The groups, and how deep they are nested.
    DeeperGroup([(&'a str, usize); 2]),
    /// The groups, and their `ansible_group_priority`.
    HigherGroupPriority([(&'a str, i64); 2]),
    /// The groups, where the `ansible_group_priority` of either is sensitive.
    HigherSecretGroupPriority([&'a str; 2]),
    /// The groups, which differ in nothing but their names.
    LaterGroupName([&'a str; 2]),
    /// They are in different inventory files or states.
    LaterFile,
    /// The `variable_priority` of the resources.
    HigherPriority([i64; 2]),
    /// Nothing else tells them apart.
    LaterDefinition,
}

impl<'a> Reason<'a> {
    fn new(winner: &Candidate, loser: &Candidate, view: VarsView<'a>) -> Self {
        let [won, lost] =
            [winner, loser].map(|candidate| view.variables.provenance(candidate.definition.origin));
        let tiers = [Tier::of(won, winner.group), Tier::of(lost, loser.group)];
        if tiers[0] != tiers[1] {
            return Self::HigherTier(tiers);
        }
        let is_later_document = won.standing().document != lost.standing().document;
        if is_later_document && matches!(won, Provenance::VarsFile { .. }) {
            return Self::LaterSource;
        }
        if let (Some(won_group), Some(lost_group)) = (winner.group, loser.group)
            && won_group != lost_group
        {
            let [a, b] =
                [won_group, lost_group].map(|group| view.graph.shown_name(Target::Group(group)));
            let [won, lost] = [won_group, lost_group].map(|group| &view.graph.groups[group]);
            return if won.depth != lost.depth {
                Self::DeeperGroup([(a, won.depth), (b, lost.depth)])
            } else if won.priority.test_with(&lost.priority, i64::eq) {
                Self::LaterGroupName([a, b])
            } else if let (Some(&won), Some(&lost)) = (won.priority.plain(), lost.priority.plain())
            {
                Self::HigherGroupPriority([(a, won), (b, lost)])
            } else {
                Self::HigherSecretGroupPriority([a, b])
            };
        }
        let priorities = [won, lost].map(|provenance| provenance.standing().priority);
        if is_later_document {
            Self::LaterFile
        } else if priorities[0] != priorities[1] {
            Self::HigherPriority(priorities)
        } else {
            Self::LaterDefinition
        }
    }
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HigherTier([winner, loser]) => write!(f, "{winner} beats {loser}"),
            Self::LaterSource => {
                f.write_str("the files of a later source beat those of an earlier one")
            }
            Self::DeeperGroup([(winner, depth), (loser, lesser)]) => {
                write!(
                    f,
                    "{winner} is nested deeper than {loser} ({depth} against {lesser})"
                )
            }
            Self::HigherGroupPriority([(winner, priority), (loser, lesser)]) => {
                write!(
                    f,
                    "{winner} has a higher {GROUP_PRIORITY} than {loser} ({priority} against {lesser})"
                )
            }
            Self::HigherSecretGroupPriority([winner, loser]) => {
                write!(f, "{winner} has a higher {GROUP_PRIORITY} than {loser}")
            }
            Self::LaterGroupName([winner, loser]) => {
                write!(
                    f,
                    "{winner} sorts after {loser}, at equal depth and {GROUP_PRIORITY}"
                )
            }
            Self::LaterFile => f.write_str("a later inventory file beats an earlier one"),
            Self::HigherPriority([winner, loser]) => {
                write!(f, "variable_priority {winner} beats {loser}")
            }
            Self::LaterDefinition => f.write_str("the later definition wins"),
        }
    }
}
