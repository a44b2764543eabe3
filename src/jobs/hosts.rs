//! `/hosts`.

use super::sources::{SOURCES, read_request};
use super::strict::{STRICT, Strict};
use super::wire::{Field, Form, Given, Kind, Mismatch, Reply, Request};
use crate::base::{Budget, Code, Error, Integer, Result, Warning};
use crate::formats::json::Reader;
use crate::inventory::{Inventory, Order, Pattern, Selector, Serial, batch_sizes};
use crate::project;

pub const PATTERN: Field = Field {
    name: "pattern",
    kind: Kind::Names,
    help: "An Ansible host pattern, as in a play's `hosts`; `all` by default",
};
pub const LIMIT: Field = Field {
    name: "limit",
    kind: Kind::Names,
    help: "A host pattern; only hosts that it also matches are kept",
};
pub const ORDER: Field = Field {
    name: "order",
    kind: Kind::Choice(&[
        "inventory",
        "reverse_inventory",
        "sorted",
        "reverse_sorted",
        "natural",
        "shuffle",
    ]),
    help: "As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed",
};
pub const SEED: Field = Field {
    name: "seed",
    kind: Kind::Name,
    help: "Any integer or string; the same seed always gives the same shuffle",
};
pub const SERIAL: Field = Field {
    name: "serial",
    kind: Kind::Serial,
    help: "The size of each batch, as in a play: a count, a percentage, or a list of them whose last item repeats",
};
pub const OPTIONS: Form = Form {
    name: "hosts",
    required: &[],
    optional: &[&PATTERN, &LIMIT, &ORDER, &SEED, &SERIAL, &STRICT],
};
pub const FORM: Form = Form {
    required: &[&SOURCES],
    ..OPTIONS
};

pub fn run(json: &mut Reader, is_mended: bool, reply: &mut Reply) -> Result<()> {
    let (sources, request) = read_request(json, &FORM, is_mended)?;
    let query = Query::new(request)?;
    query
        .answer(
            &project::load_without_vars_files(&sources, json.budget)?,
            json.budget,
        )?
        .write(reply)
}

/// A play's choice of hosts.
pub struct Query {
    pattern: Pattern,
    limit: Option<Pattern>,
    order: Order,
    serial: Vec<Serial>,
    strict: Strict,
}

impl Query {
    pub fn new(mut request: Request) -> Result<Self> {
        let query = Self {
            pattern: take_pattern(&mut request, &PATTERN)?.unwrap_or_default(),
            limit: take_pattern(&mut request, &LIMIT)?,
            order: take_order(&mut request)?,
            serial: request
                .get(&SERIAL, |given| given.each(serial_item))?
                .unwrap_or_default(),
            strict: Strict::take(&mut request)?.unwrap_or_default(),
        };
        request.finish().map(|()| query)
    }

    pub fn answer<'a>(&self, inventory: &'a Inventory, budget: &'a Budget) -> Result<Play<'a>> {
        let mut selector = Selector::new(&inventory.graph, budget)?;
        let mut hosts = selector
            .select(&self.pattern)
            .map_err(|error| error.in_field(PATTERN.name))?;
        if let Some(limit) = &self.limit {
            selector
                .limit(&mut hosts, limit)
                .map_err(|error| error.in_field(LIMIT.name))?;
        }
        budget.hold_items::<&str>(2 * hosts.len())?;
        let mut hosts: Vec<_> = hosts.into_iter().map(|host| selector.name(host)).collect();
        self.order.apply(&mut hosts);
        let mut warnings = inventory.warnings.clone();
        warnings.absorb(selector.warnings);
        let sizes = batch_sizes(&self.serial, hosts.len()).collect();
        Ok(Play {
            hosts,
            sizes,
            warnings: self.strict.check(warnings)?,
        })
    }
}

pub struct Play<'a> {
    hosts: Vec<&'a str>,
    sizes: Vec<usize>,
    pub warnings: Vec<Warning>,
}

impl<'a> Play<'a> {
    pub fn batches(&self) -> impl Iterator<Item = &[&'a str]> {
        let mut rest = &self.hosts[..];
        self.sizes
            .iter()
            .filter_map(move |&size| rest.split_off(..size))
    }

    pub fn write(&self, reply: &mut Reply) -> Result<()> {
        reply.key("hosts")?.strings(self.hosts.iter().copied())?;
        reply.key("batches")?.list(|reply| {
            self.batches()
                .try_for_each(|batch| reply.strings(batch.iter().copied()))
        })?;
        reply.key("warnings")?.json(&self.warnings)
    }
}

pub(super) fn take_pattern(request: &mut Request, field: &Field) -> Result<Option<Pattern>> {
    let Some(texts) = request.get(field, Given::names)? else {
        return Ok(None);
    };
    parse_pattern(&texts, field).map(Some)
}

pub(super) fn parse_pattern(texts: &[impl AsRef<str>], field: &Field) -> Result<Pattern> {
    const MOST_BYTES: usize = 8 << 20;
    let invalid =
        |code, fault| Error::new(code, format!("{} {fault}", field.name)).in_field(field.name);
    if texts
        .iter()
        .map(|text| text.as_ref().len() + 1)
        .sum::<usize>()
        > MOST_BYTES
    {
        return Err(invalid(
            Code::LimitExceeded,
            "is longer than 8 MiB, which is a fixed limit",
        ));
    }
    if texts
        .iter()
        .any(|text| text.as_ref().contains("{{") || text.as_ref().contains("{%"))
    {
        return Err(invalid(
            Code::InvalidPattern,
            "holds a template, which only a play can fill in",
        )
        .with_hint("send the pattern that it stands for"));
    }
    let mut pattern = Pattern::default();
    texts.iter().for_each(|text| pattern.extend(text.as_ref()));
    if pattern.terms.is_empty() {
        return Err(invalid(Code::InvalidField, "is empty")
            .with_hint("is a variable unset? To select every host, write `all`"));
    }
    if field.name == LIMIT.name && pattern.terms.iter().any(|term| term.starts_with('@')) {
        return Err(invalid(
            Code::InvalidField,
            "names an @file, which works on the command line only",
        )
        .with_hint("send its lines as a list"));
    }
    Ok(pattern)
}

fn take_order(request: &mut Request) -> Result<Order> {
    let plain = [
        Order::Inventory,
        Order::ReverseInventory,
        Order::Sorted,
        Order::ReverseSorted,
        Order::Natural,
    ];
    let order = plain.into_iter().nth(request.choice(&ORDER)?.unwrap_or(0));
    match (order, request.name(&SEED)?) {
        (Some(order), None) => Ok(order),
        (Some(_), Some(_)) => {
            let error = Error::new(Code::InvalidField, "seed works only with the shuffle order")
                .in_field(SEED.name);
            Err(error.with_hint("set order to shuffle, or leave seed out"))
        }
        (None, Some(seed)) => Ok(Order::Shuffle {
            seed: Integer::parse(&seed).map_or(seed.into(), |integer| integer.to_string()),
        }),
        (None, None) => {
            let error = Error::new(Code::MissingField, "missing required arguments: seed")
                .in_field(SEED.name);
            Err(error.with_hint(
                "`shuffle` needs a seed, so that the same request always gets the same order",
            ))
        }
    }
}

/// As in a play, 2.9 is 2 and true is 1.
fn serial_item(given: Given) -> Result<Serial, Mismatch> {
    let item = match &given {
        Given::Text(text) => match text.trim().strip_suffix('%') {
            Some(percent) => Integer::parse_as(percent).map(Serial::Percent),
            None => Integer::parse_as(text).map(Serial::Count),
        },
        Given::Raw(raw) => given
            .flag()
            .map(i64::from)
            .ok()
            .or(raw.parse().ok().map(|count: f64| count as i64))
            .map(Serial::Count),
        _ => None,
    };
    item.ok_or_else(|| given.found())
}
