//! `/dist-sort` with patterns for its lists.

use std::borrow::Cow;
use std::sync::Arc;

use super::recent::Recent;
use crate::base::{Budget, Code, Error, Names, Result, Warnings};
use crate::inventory::{Inventory, Selector};
use crate::jobs::dist_sort::{
    Answer, DELIMITER, Fleet, Params, Plan, REF_LIST, Rules, SORT_MODIFIER, SRC_LIST, STRATEGY,
    Servers, VALUE_TO_LOOKUP, WEIGHTS, ZONES, not_in_list,
};
use crate::jobs::hosts::parse_pattern;
use crate::jobs::strict::{STRICT, Strict};
use crate::jobs::wire::{Field, Form, Given, Kind, Listed, Reply, Request};

const REF_PATTERN: Field = Field {
    name: "ref_pattern",
    kind: Kind::Names,
    help: "A host pattern for all hosts that ask",
};
const SRC_PATTERN: Field = Field {
    name: "src_pattern",
    kind: Kind::Names,
    help: "A host pattern for the servers",
};
pub const ONE: Form = Form {
    name: "dist_sort",
    required: &[&VALUE_TO_LOOKUP, &REF_PATTERN, &SRC_PATTERN],
    optional: &[&SORT_MODIFIER, &STRATEGY, &STRICT],
};
pub const BATCH: Form = Form {
    name: "dist_sort",
    required: &[],
    optional: &[
        &REF_PATTERN,
        &SRC_PATTERN,
        &REF_LIST,
        &SRC_LIST,
        &DELIMITER,
        &SORT_MODIFIER,
        &STRATEGY,
        &WEIGHTS,
        &ZONES,
        &STRICT,
    ],
};

/// A pattern as it was written.
type Texts = Vec<String>;

/// The hosts of recent patterns and their balanced plans, so that a request scans no fleet.
pub struct Memory {
    selections: Recent<Texts, Selection>,
    plans: Recent<(Texts, Texts, String), Plan>,
}

struct Selection {
    names: Names,
    warnings: Warnings,
}

impl Memory {
    pub fn for_fleet_of(hosts: usize) -> Self {
        let room = (8 * hosts).clamp(100_000, 2_000_000);
        Self {
            selections: Recent::new(room),
            plans: Recent::new(room),
        }
    }
}

/// One request's view of a mount.
pub struct ByPattern<'a> {
    pub inventory: &'a Inventory,
    pub memory: &'a Memory,
    pub budget: &'a Budget<'a>,
}

impl<'a> ByPattern<'a> {
    pub fn one(&self, mut request: Request<'a>, reply: &mut Reply) -> Result<()> {
        let host = request.name(&VALUE_TO_LOOKUP)?.unwrap_or_default();
        let [askers, asked] = take_patterns(&mut request)?.map(Option::unwrap_or_default);
        let (rules, strict) = (
            Rules::take(&mut request, self.budget)?,
            Strict::take(&mut request)?,
        );
        request.finish()?;
        let modifier = rules.modifier()?;
        let (hosts, servers) = (
            self.select(&askers, &REF_PATTERN)?,
            self.select(&asked, &SRC_PATTERN)?,
        );
        self.check(strict, [&hosts, &servers].into_iter())?;
        let hosts = &hosts.names;
        let position = hosts
            .find(&host)
            .ok_or_else(|| not_in_list(&host, hosts.iter(), None))?;

        self.budget.hold(64 * servers.names.len())?;
        let servers = Servers {
            names: servers.names.iter().collect(),
            delimiter: None,
        };
        let plan = || rules.plan(hosts, &servers, self.budget);
        let size = |_: &Plan| hosts.len() + servers.names.len();
        let plan = match rules.is_balanced {
            true => self
                .memory
                .plans
                .get((askers, asked, modifier.to_string()), plan, size)?,
            false => Arc::new(plan()?),
        };
        let mut order = Vec::new();
        plan.order(position, position, &mut order);
        Answer {
            servers: &servers,
            order: &order,
        }
        .write(reply)
    }

    pub fn batch(&self, mut request: Request<'a>, reply: &mut Reply) -> Result<()> {
        request.expect_one_of([&REF_LIST, &REF_PATTERN])?;
        request.expect_one_of([&SRC_LIST, &SRC_PATTERN])?;
        let [askers, asked] = take_patterns(&mut request)?;
        let (mut params, strict) = (
            Params::take(&mut request, self.budget)?,
            Strict::take(&mut request)?,
        );
        request.finish()?;
        let hosts = askers
            .map(|texts| self.select(&texts, &REF_PATTERN))
            .transpose()?;
        let servers = asked
            .map(|texts| self.select(&texts, &SRC_PATTERN))
            .transpose()?;
        self.check(strict, hosts.iter().chain(&servers))?;
        for (listed, selection) in [(&mut params.hosts, &hosts), (&mut params.servers, &servers)] {
            if let Some(Selection { names, .. }) = selection.as_deref() {
                self.budget.hold_items::<Cow<str>>(names.len())?;
                *listed = Listed::Items(names.iter().map(Cow::Borrowed).collect());
            }
        }
        Fleet::new(&params, self.budget)?.write(reply)
    }

    /// These replies have no place for warnings, so only `strict` brings them to light.
    fn check<'s>(
        &self,
        strict: Option<Strict>,
        selections: impl Iterator<Item = &'s Arc<Selection>>,
    ) -> Result<()> {
        let Some(strict) = strict else { return Ok(()) };
        let mut warnings = self.inventory.warnings.clone();
        selections.for_each(|selection| warnings.absorb(selection.warnings.clone()));
        strict.check(warnings).map(drop)
    }

    fn select(&self, texts: &Texts, field: &Field) -> Result<Arc<Selection>> {
        let select = || {
            let pattern = parse_pattern(texts, field)?;
            let mut selector = Selector::new(&self.inventory.graph, self.budget)?;
            let hosts = selector.select(&pattern)?;
            if hosts.is_empty() {
                let error = Error::new(Code::NoHosts, format!("{} matches no hosts", field.name));
                return Err(error.or_hint(selector.suggest(&pattern)));
            }
            let mut names = Names::default();
            hosts
                .into_iter()
                .try_for_each(|host| names.intern(selector.name(host), self.budget).map(drop))?;
            Ok(Selection {
                names,
                warnings: selector.warnings,
            })
        };
        let size = |selection: &Selection| {
            selection.names.len() + texts.iter().map(String::len).sum::<usize>()
        };
        self.memory
            .selections
            .get(texts.clone(), select, size)
            .map_err(|error| error.in_field(field.name))
    }
}

/// `ref_pattern` and `src_pattern`.
fn take_patterns(request: &mut Request) -> Result<[Option<Texts>; 2]> {
    let mut take = |field| {
        request.get(field, |given| {
            given.each(|text| Given::name(text).map(Cow::into_owned))
        })
    };
    Ok([take(&REF_PATTERN)?, take(&SRC_PATTERN)?])
}
