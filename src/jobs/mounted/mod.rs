//! The jobs of an inventory that was read once and is asked many times.

mod by_pattern;
mod recent;

use std::borrow::Cow;

use self::by_pattern::{ByPattern, Memory};
use super::strict::{STRICT, Strict};
use super::wire::{Form, Reply, Request, with_body};
use super::{hosts, inventory};
use crate::base::{Budget, Code, Error, Result, WarningCode, Warnings};
use crate::inventory::Inventory;
use crate::project::{self, Source};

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
            Self::DistSort => &by_pattern::ONE,
            Self::DistSortBatch => &by_pattern::BATCH,
        }
    }
}

/// One version of a mounted inventory.
pub struct Mounted {
    inventory: Inventory,
    exposes_vars: bool,
    memory: Memory,
}

/// What is asked of a mount. The batch job reads `body`, and the others `query`.
pub struct Question<'a, Q> {
    pub job: MountedJob,
    pub query: Q,
    pub body: &'a [u8],
    /// Whether the files have changed since, and could not be read.
    pub is_stale: bool,
}

impl Mounted {
    /// Unless variables are exposed, no vars file is opened and no warning may name a variable.
    pub fn read(source: Source, exposes_vars: bool, budget: &Budget) -> Result<Self> {
        let load = if exposes_vars {
            project::load
        } else {
            project::load_without_vars_files
        };
        let mut inventory = load(&[source], budget)?;
        if !exposes_vars {
            // As a host's name, the variable would be there for all to read.
            inventory.warnings.refuse(WarningCode::VariableAsHost)?;
            inventory.warnings.hide_variables();
            inventory.variables = Default::default();
        }
        Ok(Self {
            memory: Memory::for_fleet_of(inventory.graph.host_names.len()),
            inventory,
            exposes_vars,
        })
    }

    pub fn host_count(&self) -> usize {
        self.inventory.graph.host_names.len()
    }

    pub fn run<'a>(
        &'a self,
        Question {
            job,
            query,
            body,
            is_stale,
        }: Question<'a, impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>>,
        budget: &'a Budget,
    ) -> Result<Vec<u8>> {
        let answer = |request: Request| {
            if is_stale {
                refuse_if_strict(&request)?;
            }
            let by_pattern = ByPattern {
                inventory: &self.inventory,
                memory: &self.memory,
                budget,
            };
            Reply::object_of(budget, |reply| match job {
                MountedJob::Inventory => self.inventory(request, budget, reply),
                MountedJob::Hosts => hosts::Query::new(request)?
                    .answer(&self.inventory, budget)?
                    .write(reply),
                MountedJob::DistSort => by_pattern.one(request, reply),
                MountedJob::DistSortBatch => by_pattern.batch(request, reply),
            })
        };
        match job {
            MountedJob::DistSortBatch => with_body(body, budget, |json| {
                answer(Request::from_body(json, job.form())?)
            }),
            _ => answer(Request::from_pairs(query, job.form())?),
        }
    }

    fn inventory(&self, request: Request, budget: &Budget, reply: &mut Reply) -> Result<()> {
        let query = inventory::Query::new(request)?;
        if self.exposes_vars {
            return query.answer(&self.inventory, budget)?.write(reply);
        }
        if query.explains() {
            let error = Error::new(
                Code::VarsNotExposed,
                "this inventory's variables are not exposed",
            );
            return Err(error
                .in_field(inventory::EXPLAIN.name)
                .with_hint("name it in the server's --expose-vars"));
        }
        query.write_groups_only(&self.inventory, budget, reply)
    }
}

/// Other callers get the last good version's reply unchanged, as do those of a replica that has not yet noticed.
fn refuse_if_strict(request: &Request) -> Result<()> {
    let mut warnings = Warnings::default();
    let msg = format_args!(
        "the files have changed and could not be read, so this is an older version; GET /inventories says why"
    );
    warnings.add(WarningCode::StaleInventory, "", 0, msg);
    request
        .peek(&STRICT)
        .map(Strict::read)
        .transpose()?
        .unwrap_or_default()
        .check(warnings)
        .map(drop)
}
