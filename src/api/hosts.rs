//! `/hosts`.

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::endpoint::{About, Example, MountedEndpoint, PostEndpoint};
use super::mounted::Mounted;
use super::sources::{InputFields, example_sources, with_project};
use super::views::HostNames;
use super::wire::lenient::{
    Lenient, Name, NameList, StrictField, lenient_field, read_each, read_flag,
};
use super::wire::{FieldFault, Fields, Found, IN_QUERY, Raw, encode};
use crate::diagnostics::{Code, Error, Result, Strict, Warning};
use crate::inventory::{Inventory, Order, Pattern, Play, PlaySpec, Serial};
use crate::limits::Budget;
use crate::project::Project;
use crate::value::Integer;

/// What the error for an unknown field calls this job.
const MODULE: &str = "hosts";

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "HostsRequest", deny_unknown_fields)]
struct Request<'a> {
    #[serde(rename = "..input")]
    #[schemars(flatten)]
    _input: InputFields<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "HostsOptions")]
pub struct Options<'a> {
    /// An Ansible host pattern, as in a play's `hosts`; `all` by default
    pub pattern: Option<NameList<'a>>,
    /// A host pattern; only hosts that it also matches are kept. An empty one is refused: if no host is left, skip the call
    pub limit: Option<NameList<'a>>,
    /// As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
    pub order: Option<OrderName>,
    /// Any integer or string; the same seed always gives the same shuffle
    pub seed: Option<Name<'a>>,
    pub serial: Option<SerialList>,
    pub strict: Option<StrictField>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Order")]
pub enum OrderName {
    Inventory,
    ReverseInventory,
    Sorted,
    ReverseSorted,
    Natural,
    Shuffle,
}

pub struct SerialList(Vec<SerialItem>);

enum SerialItem {
    Whole(Serial),
    /// Less than one host. Refused only once it has been read, since a hint cannot pass through serde.
    Fraction,
}

impl Lenient<'_> for SerialList {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let wanted = "an integer, a whole percentage such as 25%, or a list of them";
        read_each(raw, read_serial_item, |found, item| {
            FieldFault::wrong_value(wanted, found, item)
        })
        .map(Self)
    }
}

impl SerialList {
    /// A play rounds 0.5 down to 0, which is every host at once. Whoever sends it means half.
    fn check(self) -> Result<Vec<Serial>> {
        let check = |item| match item {
            SerialItem::Whole(serial) => Ok(serial),
            SerialItem::Fraction => Err(Error::new(
                Code::InvalidField,
                "serial must count whole hosts",
            )
            .in_field("serial")
            .with_hint("for a part of the hosts, write a percentage such as 50%")),
        };
        self.0.into_iter().map(check).collect()
    }
}

/// As in a play, 2.9 is 2 and true is 1.
fn read_serial_item(raw: Raw) -> Result<SerialItem, Found> {
    let number: Option<f64> = raw.spelling().and_then(|text| text.trim().parse().ok());
    if number.is_some_and(|number| number > 0.0 && number < 1.0) {
        return Ok(SerialItem::Fraction);
    }
    let item = match &raw {
        Raw::Text(text) => Serial::parse(text),
        _ => read_flag(&raw)
            .map(i64::from)
            .or(number.map(|count| count as i64))
            .map(Serial::Count),
    };
    item.map(SerialItem::Whole).ok_or(raw.found())
}

lenient_field!(SerialList, deserialize_seq, "Serial", |_| {
    "description": "The size of each batch, as in a play: a count, a percentage such as `50%`, or a list of them whose last item repeats. \
        A count of 0 or less and an empty list set no limit: they take all hosts that are left",
    "anyOf": [
        {"type": "integer"},
        {"type": "string"},
        {"type": "array", "items": {"anyOf": [{"type": "integer"}, {"type": "string"}]}},
    ],
    IN_QUERY: {"type": "string"},
});

/// The options, checked.
pub struct Query {
    pub spec: PlaySpec,
    pub strict: Strict,
}

impl Query {
    /// Reads as much of `project` as this needs.
    pub fn load(&self, project: &Project, budget: &Budget) -> Result<Inventory> {
        project.load_to_select(&self.spec.pattern, budget)
    }
}

impl Options<'_> {
    /// These options, with those of `earlier` where these give none.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            pattern: self.pattern.or(earlier.pattern),
            limit: self.limit.or(earlier.limit),
            order: self.order.or(earlier.order),
            seed: self.seed.or(earlier.seed),
            serial: self.serial.or(earlier.serial),
            strict: self.strict.or(earlier.strict),
        }
    }

    pub fn check(self) -> Result<Query> {
        let spec = PlaySpec {
            pattern: match &self.pattern {
                Some(pattern) => Pattern::of_field("pattern", pattern.texts())?,
                None => Pattern::default(),
            },
            limit: parse_limit(self.limit)?,
            order: check_order(self.order.unwrap_or(OrderName::Inventory), self.seed)?,
            serial: self.serial.map_or(Ok(Vec::new()), SerialList::check)?,
        };
        Ok(Query {
            spec,
            strict: StrictField::or_default(self.strict),
        })
    }
}

pub fn parse_limit(field: Option<NameList>) -> Result<Option<Pattern>> {
    let Some(texts) = field else { return Ok(None) };
    let limit = Pattern::of_field("limit", texts.texts())?;
    if limit.terms().any(|term| term.starts_with('@')) {
        let error = Error::new(
            Code::InvalidField,
            "limit names an @file, which works on the command line only",
        );
        return Err(error
            .in_field("limit")
            .with_hint("send its lines as a list"));
    }
    Ok(Some(limit))
}

fn check_order(order: OrderName, seed: Option<Name>) -> Result<Order> {
    match (order, seed) {
        (OrderName::Inventory, None) => Ok(Order::Inventory),
        (OrderName::ReverseInventory, None) => Ok(Order::ReverseInventory),
        (OrderName::Sorted, None) => Ok(Order::Sorted),
        (OrderName::ReverseSorted, None) => Ok(Order::ReverseSorted),
        (OrderName::Natural, None) => Ok(Order::Natural),
        (OrderName::Shuffle, Some(Name(seed))) => Ok(Order::Shuffle {
            // A template may spell one integer in several ways.
            seed: Integer::parse(&seed)
                .map_or_else(|| seed.into_owned(), |integer| integer.to_string()),
        }),
        (OrderName::Shuffle, None) => Err(Error::new(
            Code::MissingField,
            "missing required arguments: seed",
        )
        .in_field("seed")
        .with_hint("`shuffle` needs a seed, so that the same request always gets the same order")),
        (_, Some(_)) => Err(Error::new(
            Code::InvalidField,
            "seed works only with the shuffle order",
        )
        .in_field("seed")
        .with_hint("set order to shuffle, or leave seed out")),
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "HostsResponse")]
pub struct Response<'a> {
    hosts: HostNames<'a>,
    /// The same hosts, cut as `serial` cuts them
    batches: Vec<HostNames<'a>>,
    warnings: &'a [Warning],
}

pub struct Answer<'a> {
    pub play: Play<'a>,
    pub warnings: Vec<Warning>,
}

impl Answer<'_> {
    pub fn response(&self) -> Response<'_> {
        Response {
            hosts: HostNames(&self.play.hosts),
            batches: self.play.batches().map(HostNames).collect(),
            warnings: &self.warnings,
        }
    }
}

pub fn run<'a>(inventory: &'a Inventory, query: &Query, budget: &Budget) -> Result<Answer<'a>> {
    let play = inventory.play(&query.spec, budget)?;
    let mut warnings = inventory.warnings().clone();
    warnings.absorb(play.warnings.clone());
    Ok(Answer {
        warnings: query.strict.check(&warnings)?,
        play,
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_project::<Request, _>(body, budget, |project, fields| {
        let query = fields.decode(MODULE, |request: Request| request.options.check())?;
        let inventory = query.load(project, budget)?;
        encode(&run(&inventory, &query, budget)?.response(), 0, budget)
    })
}

fn reply_mounted(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let query = fields.decode(MODULE, Options::check)?;
    encode(
        &run(&mounted.inventory, &query, budget)?.response(),
        0,
        budget,
    )
}

fn example_reply() -> Value {
    json!({"hosts": ["web2", "web1"], "batches": [["web2"], ["web1"]], "warnings": []})
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "hosts",
        summary: "The hosts that a play would run on, in order and in batches",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"sources": example_sources(), "pattern": "web", "serial": "50%"}),
            reply: example_reply(),
        },
        shows_variables: false,
    },
    reply,
};

pub const MOUNTED: MountedEndpoint = MountedEndpoint {
    about: About {
        id: "mounted_hosts",
        summary: "As /hosts",
        request: SchemaGenerator::subschema_for::<Options>,
        example: || Example {
            request: json!({"pattern": "web", "serial": "1"}),
            reply: example_reply(),
        },
        ..POST.about
    },
    reply: reply_mounted,
};
