//! The jobs of an inventory that was read once and is asked many times.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::dist_sort::{
    self, Answer, DELIMITER, Fleet, Params, Plan, REF_LIST, Rules, SORT_MODIFIER, SRC_LIST, STRATEGY, Servers,
    VALUE_TO_LOOKUP, WEIGHTS, ZONES,
};
use super::wire::{Field, Form, Given, Kind, Listed, Reply, Request, with_body};
use super::{hosts, inventory};
use crate::base::{Budget, Code, Error, Names, Result, WarningCode};
use crate::formats::sources::{self, File, Source};
use crate::inventory::{Inventory, Selector};

const REF_PATTERN: Field =
    Field { name: "ref_pattern", kind: Kind::Names, help: "A host pattern for all hosts that ask" };
const SRC_PATTERN: Field = Field { name: "src_pattern", kind: Kind::Names, help: "A host pattern for the servers" };
const DIST_SORT: Form = Form {
    name: "dist_sort",
    required: &[&VALUE_TO_LOOKUP, &REF_PATTERN, &SRC_PATTERN],
    optional: &[&SORT_MODIFIER, &STRATEGY],
};
const DIST_SORT_BATCH: Form = Form {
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
    ],
};

const NO_QUERY: Form = Form { name: "dist_sort", required: &[], optional: &[] };

/// One of the routes below `/inventories/{name}`.
#[derive(Clone, Copy, PartialEq)]
pub enum MountedJob {
    Inventory,
    Hosts,
    DistSort,
    DistSortBatch,
}

impl MountedJob {
    pub fn form(self) -> &'static Form {
        match self {
            Self::Inventory => &inventory::OPTIONS,
            Self::Hosts => &hosts::OPTIONS,
            Self::DistSort => &DIST_SORT,
            Self::DistSortBatch => &DIST_SORT_BATCH,
        }
    }
}

/// One version of a mounted inventory.
pub struct Mounted {
    inventory: Inventory,
    exposes_vars: bool,
    /// The hosts of recent patterns and their balanced plans, so that a request scans no fleet.
    rosters: Recent<Vec<String>, Names>,
    plans: Recent<(Vec<String>, Vec<String>, String), Plan>,
}

impl Mounted {
    /// Unless variables are exposed, no vars file is opened and no warning may name a variable.
    pub fn read<F: File>(source: &Source<F>, exposes_vars: bool, budget: &Budget) -> Result<Self> {
        let read = if exposes_vars { sources::read_with_vars_files } else { sources::read };
        let mut inventory = read(std::slice::from_ref(source), budget)?;
        // A file is empty for a moment while an editor or a failed command rewrites it.
        if inventory.warnings.has(WarningCode::EmptySource) {
            return Err(Error::new(Code::InvalidSource, "this source is empty").in_source(&source.name));
        }
        if !exposes_vars {
            inventory.warnings.hide_variables();
            inventory.variables = Default::default();
        }
        let room = (8 * inventory.graph.host_names.len()).clamp(100_000, 2_000_000);
        Ok(Self { inventory, exposes_vars, rosters: Recent::new(room), plans: Recent::new(room) })
    }

    pub fn host_count(&self) -> usize {
        self.inventory.graph.host_names.len()
    }

    /// The batch job reads `body`, and the others `query`.
    pub fn run<'a>(
        &self,
        job: MountedJob,
        query: impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>,
        body: &[u8],
        budget: &'a Budget,
    ) -> Result<Vec<u8>> {
        let request = |form| Request::from_pairs(query, form);
        Reply::object_of(budget, |reply| match job {
            MountedJob::Inventory => self.inventory(request(job.form())?, budget, reply),
            MountedJob::Hosts => hosts::Query::new(request(job.form())?)?.answer(&self.inventory, budget)?.write(reply),
            MountedJob::DistSort => self.dist_sort(request(job.form())?, budget, reply),
            MountedJob::DistSortBatch => {
                // An option in the query would otherwise be ignored in silence.
                request(&NO_QUERY)?
                    .finish()
                    .map_err(|error| error.with_hint("this route takes its fields in the body"))?;
                with_body(body, budget, |json| {
                    self.dist_sort_batch(Request::from_body(json, job.form())?, json.budget, reply)
                })
            }
        })
    }

    fn inventory(&self, request: Request, budget: &Budget, reply: &mut Reply) -> Result<()> {
        let query = inventory::Query::new(request)?;
        if self.exposes_vars {
            return query.answer(&self.inventory, budget)?.write(reply);
        }
        if query.explains() {
            let error = Error::new(Code::VarsNotExposed, "this inventory's variables are not exposed");
            return Err(error.in_field(inventory::EXPLAIN.name).with_hint("name it in the server's --expose-vars"));
        }
        query.write_groups_only(&self.inventory, budget, reply)
    }

    fn dist_sort<'a>(&self, mut request: Request<'a>, budget: &'a Budget, reply: &mut Reply) -> Result<()> {
        let host = request.name(&VALUE_TO_LOOKUP)?.unwrap_or_default();
        let [askers, asked] = take_patterns(&mut request)?.map(Option::unwrap_or_default);
        let rules = Rules::take(&mut request, budget)?;
        request.finish()?;
        let modifier = rules.modifier()?;
        let (hosts, servers) =
            (self.roster(&askers, &REF_PATTERN, budget)?, self.roster(&asked, &SRC_PATTERN, budget)?);
        let position = hosts.find(&host).ok_or_else(|| dist_sort::not_in_list(&host, hosts.iter(), None))?;

        budget.hold(64 * servers.len())?;
        let servers = Servers { names: servers.iter().collect(), delimiter: None };
        let plan = || rules.plan(&hosts, &servers, budget);
        let plan = match rules.is_balanced {
            true => {
                self.plans.get((askers, asked, modifier.to_string()), plan, |_| hosts.len() + servers.names.len())?
            }
            false => Arc::new(plan()?),
        };
        let mut order = Vec::new();
        plan.order(position, position, &mut order);
        Answer { servers: &servers, order: &order }.write(reply)
    }

    fn dist_sort_batch<'a>(&self, mut request: Request<'a>, budget: &'a Budget, reply: &mut Reply) -> Result<()> {
        request.expect_one_of([&REF_LIST, &REF_PATTERN])?;
        request.expect_one_of([&SRC_LIST, &SRC_PATTERN])?;
        let [askers, asked] = take_patterns(&mut request)?;
        let params = Params::take(&mut request, budget)?;
        request.finish()?;
        let hosts = askers.map(|terms| self.roster(&terms, &REF_PATTERN, budget)).transpose()?;
        let servers = asked.map(|terms| self.roster(&terms, &SRC_PATTERN, budget)).transpose()?;
        let mut params: Params = params;
        for (listed, roster) in [(&mut params.hosts, &hosts), (&mut params.servers, &servers)] {
            if let Some(roster) = roster {
                budget.hold_items::<Cow<str>>(roster.len())?;
                *listed = Listed::Items(roster.iter().map(Cow::Borrowed).collect());
            }
        }
        Fleet::new(&params, budget)?.write(reply)
    }

    fn roster(&self, texts: &[String], field: &Field, budget: &Budget) -> Result<Arc<Names>> {
        let select = || {
            let pattern = hosts::parse_pattern(&texts.iter().map(Cow::from).collect::<Vec<_>>(), field)?;
            let mut selector = Selector::new(&self.inventory.graph, budget)?;
            let mut names = Names::default();
            for host in selector.select(&pattern)? {
                names.intern(selector.name(host), budget)?;
            }
            if names.len() == 0 {
                return Err(Error::new(Code::NoHosts, format!("{} matches no hosts", field.name))
                    .or_hint(selector.suggest(&pattern)));
            }
            Ok(names)
        };
        let size = |names: &Names| names.len() + texts.iter().map(String::len).sum::<usize>();
        self.rosters.get(texts.to_vec(), select, size).map_err(|error| error.in_field(field.name))
    }
}

/// `ref_pattern` and `src_pattern`, as written.
fn take_patterns(request: &mut Request) -> Result<[Option<Vec<String>>; 2]> {
    let mut take = |field| request.get(field, |given| given.each(|text| Given::name(text).map(Cow::into_owned)));
    Ok([take(&REF_PATTERN)?, take(&SRC_PATTERN)?])
}

/// Remembers what it has made until `room` is used up, and then starts afresh.
struct Recent<K, V> {
    room: usize,
    /// The entries, and the sum of their sizes.
    kept: RwLock<(HashMap<K, Arc<V>>, usize)>,
}

impl<K: Hash + Eq, V> Recent<K, V> {
    /// What an entry counts for besides its size, so that tiny ones are bounded too.
    const OVERHEAD: usize = 1000;

    fn new(room: usize) -> Self {
        Self { room, kept: RwLock::default() }
    }

    fn get(&self, key: K, make: impl FnOnce() -> Result<V>, size: impl FnOnce(&V) -> usize) -> Result<Arc<V>> {
        if let Some(known) = self.kept.read().unwrap_or_else(PoisonError::into_inner).0.get(&key) {
            return Ok(known.clone());
        }
        let made = Arc::new(make()?);
        let size = size(&made) + Self::OVERHEAD;
        let (entries, used) = &mut *self.kept.write().unwrap_or_else(PoisonError::into_inner);
        if *used + size > self.room {
            (*entries, *used) = Default::default();
        }
        if entries.insert(key, made.clone()).is_none() {
            *used += size;
        }
        Ok(made)
    }
}
