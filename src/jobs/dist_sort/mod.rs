//! `/dist-sort` and `/dist-sort/batch`.

mod fleet;
mod plan;
mod python;
mod servers;

use std::borrow::Cow;

pub use self::fleet::Fleet;
use self::fleet::Roster;
pub use self::plan::{Plan, Rules};
pub use self::servers::Servers;
use super::wire::{Field, Form, Kind, Listed, Reply, Request};
use crate::base::{Budget, Code, Error, HIDDEN, Names, Result, did_you_mean};
use crate::inventory::is_plain_address;

pub const VALUE_TO_LOOKUP: Field = Field {
    name: "value_to_lookup",
    kind: Kind::Name,
    help: "The host that asks",
};
pub const REF_LIST: Field = Field {
    name: "ref_list",
    kind: Kind::Names,
    help: "All hosts that ask, as a list or separated by commas",
};
pub const SRC_LIST: Field = Field {
    name: "src_list",
    kind: Kind::Names,
    help: "The servers, as a list or a delimited string; the answer has the same form",
};
pub const DELIMITER: Field = Field {
    name: "delimiter",
    kind: Kind::Name,
    help: "What separates the servers in a string; a comma by default",
};
pub const SORT_MODIFIER: Field = Field {
    name: "sort_modifier",
    kind: Kind::Integer,
    help: "An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement",
};
pub const STRATEGY: Field = Field {
    name: "strategy",
    kind: Kind::Choice(&["rotate", "balanced"]),
    help: "`rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts",
};
pub const WEIGHTS: Field = Field {
    name: "weights",
    kind: Kind::MapOf(&Kind::Integer),
    help: "For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server",
};
pub const ZONES: Field = Field {
    name: "zones",
    kind: Kind::MapOf(&Kind::Name),
    help: "For `balanced`: the zones of hosts and servers; a host tries its own zone first",
};

const OPTIONS: &[&Field] = &[&DELIMITER, &SORT_MODIFIER, &STRATEGY, &WEIGHTS, &ZONES];
pub const ONE: Form = Form {
    name: "dist_sort",
    required: &[&VALUE_TO_LOOKUP, &REF_LIST, &SRC_LIST],
    optional: OPTIONS,
};
pub const BATCH: Form = Form {
    name: "dist_sort",
    required: &[&REF_LIST, &SRC_LIST],
    optional: OPTIONS,
};

/// A request whose types have been checked.
pub struct Params<'a> {
    pub hosts: Listed<'a>,
    pub servers: Listed<'a>,
    delimiter: Cow<'a, str>,
    pub rules: Rules<'a>,
}

impl<'a> Params<'a> {
    pub fn take(request: &mut Request<'a>, budget: &'a Budget) -> Result<Self> {
        Ok(Self {
            hosts: request.get(&REF_LIST, Listed::read)?.unwrap_or_default(),
            servers: request.get(&SRC_LIST, Listed::read)?.unwrap_or_default(),
            delimiter: request.name(&DELIMITER)?.unwrap_or(",".into()),
            rules: Rules::take(request, budget)?,
        })
    }

    fn servers(&self, budget: &Budget) -> Result<Servers<'_>> {
        self.hosts.check_not_spelt(&REF_LIST)?;
        Servers::parse(&self.servers, &self.delimiter, budget)
    }

    /// Adds the five parameters to a failure, as the module does.
    fn echo(&self, error: Error, host: &str, hosts: &[&str]) -> Error {
        let mut error = error.with_extra(VALUE_TO_LOOKUP.name, &host);
        // A password can stand anywhere in a URL, so only what cannot hold one is repeated.
        error = if hosts.iter().all(|host| is_plain_address(host)) {
            error.with_extra(REF_LIST.name, &hosts)
        } else {
            error.with_extra(REF_LIST.name, &HIDDEN)
        };
        let delimiter = if self.delimiter.is_empty() {
            ","
        } else {
            &self.delimiter
        };
        error = match &self.servers {
            Listed::Text(text)
                if text
                    .split(delimiter)
                    .all(|item| is_plain_address(item.trim())) =>
            {
                error.with_extra(SRC_LIST.name, text)
            }
            Listed::Items(items) if items.iter().all(|item| is_plain_address(item)) => {
                error.with_extra(SRC_LIST.name, items)
            }
            _ => error.with_extra(SRC_LIST.name, &HIDDEN),
        };
        error
            .with_extra(DELIMITER.name, &self.delimiter)
            .with_extra(SORT_MODIFIER.name, &self.rules.modifier_as_json())
    }
}

/// One host's order of the servers.
pub struct Answer<'a> {
    pub servers: &'a Servers<'a>,
    /// Positions in `servers`.
    pub order: &'a [usize],
}

impl Answer<'_> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(|&server| self.servers.names[server])
    }

    fn is_changed(&self) -> bool {
        self.names().ne(self.servers.names.iter().copied())
    }

    fn write_list(&self, reply: &mut Reply) -> Result<()> {
        match self.servers.delimiter {
            Some(delimiter) => reply.joined(self.names(), delimiter),
            None => reply.strings(self.names()),
        }
    }

    pub fn write(&self, reply: &mut Reply) -> Result<()> {
        reply.key("changed")?.json(&self.is_changed())?;
        self.write_list(reply.key("sorted_list")?)
    }
}

pub fn one<'a>(request: Request<'a>, budget: &'a Budget, reply: &mut Reply) -> Result<()> {
    with_one(request, budget, |answer| answer.write(reply))
}

/// Calls `deliver` with the answer for `value_to_lookup`.
pub fn with_one<'a>(
    mut request: Request<'a>,
    budget: &'a Budget,
    deliver: impl FnOnce(Answer) -> Result<()>,
) -> Result<()> {
    let host = request.name(&VALUE_TO_LOOKUP)?.unwrap_or_default();
    let params = Params::take(&mut request, budget)?;
    request.finish()?;
    let hosts = params.hosts.split(",", budget)?;
    let answer = || {
        budget.check_hosts(hosts.len())?;
        params.rules.modifier()?;
        let not_found = || not_in_list(&host, hosts.iter().copied(), params.hosts.spelling_hint());
        let position = hosts
            .iter()
            .position(|other| *other == host)
            .ok_or_else(not_found)?;
        let servers = params.servers(budget)?;
        let mut order = Vec::new();
        // Rotation needs nothing but the position, so the commonest request hashes no name.
        if params.rules.is_balanced {
            let roster = Roster::new(&hosts, budget)?;
            let id = roster.names.find(&host).unwrap_or_default();
            params
                .rules
                .plan(&roster.names, &servers, budget)?
                .order(id, position, &mut order);
        } else {
            params
                .rules
                .plan(&Names::default(), &servers, budget)?
                .order(0, position, &mut order);
        }
        deliver(Answer {
            servers: &servers,
            order: &order,
        })
    };
    answer().map_err(|error| {
        if error.code().status() == 422 {
            params.echo(error, &host, &hosts)
        } else {
            error
        }
    })
}

pub fn not_in_list<'a>(
    host: &str,
    hosts: impl Iterator<Item = &'a str>,
    hint: Option<String>,
) -> Error {
    const MOST_NAME_BYTES: usize = 1024;
    let name = python::repr(&host[..host.floor_char_boundary(MOST_NAME_BYTES)]);
    let error = Error::new(Code::ValueNotFound, format!("{name} is not in list"));
    error
        .in_field(VALUE_TO_LOOKUP.name)
        .or_hint(hint.or_else(|| did_you_mean(host, hosts.filter(|host| is_plain_address(host)))))
}

pub fn batch<'a>(mut request: Request<'a>, budget: &'a Budget, reply: &mut Reply) -> Result<()> {
    let params = Params::take(&mut request, budget)?;
    request.finish()?;
    Fleet::new(&params, budget)?.write(reply)
}
