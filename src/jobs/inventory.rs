//! `/inventory`.

use super::hosts::{LIMIT, take_pattern};
pub use super::merging::{DECODE_JSON, EXPLAIN, HASH_BEHAVIOUR};
use super::merging::{Merging, Options, write_explanation, write_groups, write_values};
use super::sources::{SOURCES, read_request};
pub use super::strict::STRICT;
use super::wire::{Field, Form, Kind, Reply, Request};
use crate::base::{Budget, Code, Error, Result, WarningCode, Warnings, did_you_mean};
use crate::formats::json::Reader;
use crate::inventory::{Inventory, Pattern, Resolver, Selector, Walker};
use crate::merge::{Candidate, Contest, HashBehaviour, Merger, Target};
use crate::project;

pub const SKIP_ENCRYPTED: Field = Field {
    name: "skip_encrypted",
    kind: Kind::Flag,
    help: "Leave out a vars file that is wholly vault-encrypted, with a warning, instead of failing",
};
pub const OPTIONS: Form = Form {
    name: "inventory",
    required: &[],
    optional: &[
        &LIMIT,
        &EXPLAIN,
        &HASH_BEHAVIOUR,
        &DECODE_JSON,
        &SKIP_ENCRYPTED,
        &STRICT,
    ],
};
pub const FORM: Form = Form {
    required: &[&SOURCES],
    ..OPTIONS
};

pub fn run(json: &mut Reader, is_mended: bool, reply: &mut Reply) -> Result<()> {
    let (sources, request) = read_request(json, &FORM, is_mended)?;
    let query = Query::new(request)?;
    let inventory = project::load(&sources, json.budget)?;
    query.answer(&inventory, json.budget)?.write(reply)
}

/// What is asked of an inventory.
pub struct Query {
    limit: Option<Pattern>,
    skip_encrypted: bool,
    options: Options,
}

impl Query {
    pub fn new(mut request: Request) -> Result<Self> {
        let (limit, skip_encrypted) = (
            take_pattern(&mut request, &LIMIT)?,
            request.flag(&SKIP_ENCRYPTED)?.unwrap_or(false),
        );
        let mut options = Options::default();
        options.update(&mut request)?;
        request.finish().map(|()| Self {
            limit,
            skip_encrypted,
            options,
        })
    }

    pub fn explains(&self) -> bool {
        self.options.explain
    }

    pub fn answer<'a>(&self, inventory: &'a Inventory, budget: &'a Budget) -> Result<Answer<'a>> {
        let (hosts, mut warnings) = self.select(inventory, budget)?;
        for file in &inventory.encrypted_files {
            if !self.skip_encrypted {
                let error = Error::new(
                    Code::EncryptedFile,
                    "this vars file is encrypted, and hostorder decrypts nothing",
                );
                return Err(error
                    .in_source(file)
                    .with_hint("skip_encrypted (--skip-encrypted) answers without its variables"));
            }
            warnings.add(
                WarningCode::EncryptedSkipped,
                file,
                0,
                format_args!("this file is encrypted, so its variables are left out"),
            );
        }
        Ok(Answer {
            merging: self.options.apply(inventory, warnings, budget)?,
            hosts,
            explain: self.options.explain,
            focus: None,
        })
    }

    /// Writes `groups` alone, for a caller who may see no variable.
    pub fn write_groups_only(
        &self,
        inventory: &Inventory,
        budget: &Budget,
        reply: &mut Reply,
    ) -> Result<()> {
        let mut warnings = inventory.warnings.clone();
        warnings.absorb(self.select(inventory, budget)?.1);
        self.options.strict.check(warnings)?;
        write_groups(&inventory.graph, budget, reply)
    }

    fn select(&self, inventory: &Inventory, budget: &Budget) -> Result<(Vec<usize>, Warnings)> {
        budget.hold_items::<usize>(inventory.graph.host_names.len())?;
        let mut hosts = inventory.graph.listed_hosts().collect();
        let Some(limit) = &self.limit else {
            return Ok((hosts, Warnings::default()));
        };
        let mut selector = Selector::new(&inventory.graph, budget)?;
        selector
            .limit(&mut hosts, limit)
            .map_err(|error| error.in_field(LIMIT.name))?;
        Ok((hosts, selector.warnings))
    }
}

pub struct Answer<'a> {
    pub merging: Merging<'a>,
    hosts: Vec<usize>,
    explain: bool,
    /// Set for the `explain` command, which is for showing to people.
    focus: Option<Focus>,
}

struct Focus {
    key: Option<String>,
}

impl Answer<'_> {
    /// Narrows the answer to the host of exactly this name, and perhaps to one variable, and leaves sensitive
    /// values out of `hostvars` too. Returns the host.
    pub fn narrow(&mut self, name: &str, key: Option<&str>) -> Result<usize> {
        let names = &self.merging.graph.host_names;
        let host = names.find(name).ok_or_else(|| {
            let is_group = self
                .merging
                .graph
                .group_names
                .find(name)
                .map(|_| "that is a group; name one of its hosts".to_owned());
            let error = Error::new(
                Code::ValueNotFound,
                format!("the inventory has no host '{name}'"),
            );
            error.or_hint(is_group.or_else(|| {
                did_you_mean(
                    name,
                    self.merging
                        .graph
                        .public_names((0..names.len()).map(Target::Host)),
                )
            }))
        })?;
        if let Some(key) = key {
            let mut resolver = self.resolver()?;
            let keys: Vec<_> = resolver
                .effective(host)?
                .contests()
                .map(|contest| contest.key)
                .collect();
            if !keys.contains(&key) {
                let error = Error::new(
                    Code::ValueNotFound,
                    format!("no source gives '{name}' a variable '{key}'"),
                );
                return Err(error.or_hint(did_you_mean(key, keys)));
            }
        }
        (self.hosts, self.focus) = (
            vec![host],
            Some(Focus {
                key: key.map(str::to_owned),
            }),
        );
        Ok(host)
    }

    pub fn shows(&self, key: &str) -> bool {
        self.focus
            .as_ref()
            .and_then(|focus| focus.key.as_ref())
            .is_none_or(|only| only == key)
    }

    pub fn resolver(&self) -> Result<Resolver<'_>> {
        Resolver::new(
            self.merging.graph,
            &self.merging.variables,
            self.merging.budget,
        )
    }

    pub fn write(&self, reply: &mut Reply) -> Result<()> {
        let Merging {
            graph,
            behaviour,
            budget,
            ..
        } = self.merging;
        // Enough for most fleets. Growing into it would leave as much again behind in the allocator.
        const USUAL_BYTES_PER_HOST: usize = 320;
        reply.prepare_for(self.hosts.len() * USUAL_BYTES_PER_HOST)?;
        if self.focus.is_some() {
            self.write_shown_groups(reply)?
        } else {
            write_groups(graph, budget, reply)?
        };
        let resolver = self
            .resolver()?
            .winners_only(behaviour == HashBehaviour::Replace);
        self.write_hostvars(resolver, reply, |merger, reply| {
            let is_hidden =
                |contest: &Contest| !self.shows(contest.key) || contest.is_sensitive(behaviour);
            write_values(
                merger
                    .contests()
                    .filter(|contest| self.focus.is_none() || !is_hidden(contest)),
                behaviour,
                budget,
                reply,
            )
        })?;
        reply.key("warnings")?.json(&self.merging.warnings)?;
        if !self.explain {
            return Ok(());
        }
        reply.key("explain")?.object(|reply| {
            self.write_hostvars(self.resolver()?, reply, |merger, reply| {
                write_explanation(
                    merger.contests().filter(|contest| self.shows(contest.key)),
                    reply,
                    |candidate, reply| self.write_origin(candidate, reply),
                )
            })
        })
    }

    fn write_shown_groups(&self, reply: &mut Reply) -> Result<()> {
        let graph = self.merging.graph;
        let mut walker = Walker::new(graph, self.merging.budget)?;
        let name = |host| {
            if self.hosts == [host] {
                &graph.host_names[host]
            } else {
                graph.shown_name(Target::Host(host))
            }
        };
        reply.key("groups")?.object(|reply| {
            for group in (0..graph.groups.len())
                .filter(|&group| !graph.sensitive_names.contains(&Target::Group(group)))
            {
                reply
                    .key(&graph.group_names[group])?
                    .strings(walker.hosts_of(group)?.iter().map(|&host| name(host)))?;
            }
            Ok(())
        })
    }

    fn write_hostvars(
        &self,
        mut resolver: Resolver,
        reply: &mut Reply,
        write: impl Fn(&mut Merger, &mut Reply) -> Result<()>,
    ) -> Result<()> {
        reply.key("hostvars")?.object(|reply| {
            self.hosts.iter().try_for_each(|&host| {
                let merger = resolver.effective(host)?;
                reply
                    .key(&self.merging.graph.host_names[host])?
                    .object(|reply| write(merger, reply))
            })
        })
    }

    fn write_origin(&self, candidate: &Candidate, reply: &mut Reply) -> Result<()> {
        let origin = candidate.definition.origin;
        let source = self.merging.variables.source(origin);
        reply.key("source")?.string(&source.file)?;
        reply
            .key("line")?
            .json(&Some(origin.line).filter(|&line| line > 0))?;
        reply.key("group")?.json(
            &candidate
                .group
                .map(|group| self.merging.graph.shown_name(Target::Group(group))),
        )?;
        if !source.address.is_empty() {
            reply.key("resource")?.string(&source.address)?;
            reply.key("priority")?.json(&source.priority)?;
        }
        Ok(())
    }
}
