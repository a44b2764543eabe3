//! `/rollout`.

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::endpoint::{About, Example, MountedEndpoint, PostEndpoint};
use super::hosts;
use super::labels::LabelField;
use super::mounted::Mounted;
use super::sources::{InputFields, example_sources, with_project};
use super::views::HostNames;
use super::wire::lenient::{Flag, Lenient, NameList, Object, lenient_field, read_each};
use super::wire::{FieldFault, Fields, Raw, encode};
use crate::diagnostics::{Result, Strict, Warning};
use crate::formats::json::{MAX_DOCUMENT_DEPTH, Reader};
use crate::inventory::{Inventory, Pattern, refuse_or_skip};
use crate::limits::Budget;
use crate::project::Project;
use crate::rollout::{Max, MaxDown, Rollout, RolloutSpec};
use crate::value::Integer;

/// What the error for an unknown field calls this job.
pub const MODULE: &str = "rollout";

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "RolloutRequest", deny_unknown_fields)]
struct Request<'a> {
    #[serde(rename = "..input")]
    #[schemars(flatten)]
    _input: InputFields<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
}

/// Here `serial` is the most hosts in each batch
#[derive(Default, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "RolloutOptions")]
pub struct Options<'a> {
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub hosts: hosts::Options<'a>,
    pub max_down: Option<Rules<'a>>,
    /// Each batch has one value of this label, and a value is finished before the next begins
    pub by: Option<LabelField>,
    /// Host patterns, each a stage that ends before the next begins, and all before the other hosts
    pub first: Option<NameList<'a>>,
    /// The same, after the other hosts
    pub last: Option<NameList<'a>>,
    /// A host pattern for those that are out already. They count against every rule, and are in no batch
    pub down: Option<NameList<'a>>,
    /// For a `var:` label, leave out a vars file that cannot be decrypted, with a warning, instead of failing
    pub skip_encrypted: Option<Flag>,
}

/// The JSON of each [`Rule`].
pub struct Rules<'a>(Vec<&'a str>);

impl<'a> Lenient<'a> for Rules<'a> {
    fn read(raw: Raw<'a>) -> Result<Self, FieldFault> {
        read_each(raw, Object::read_json, |found, item| {
            FieldFault::wrong_type("a list of objects", found, item)
        })
        .map(Self)
    }
}

lenient_field!(Rules<'a>, deserialize_any, "Rules", |generator| {
    "description": "Each holds in every batch",
    "type": "array",
    "items": generator.subschema_for::<Rule>(),
});

/// Of some hosts, only so many may be down at once
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(deny_unknown_fields)]
pub struct Rule<'a> {
    /// A host pattern; by default all, or with a label of groups those that have a value
    pub hosts: Option<NameList<'a>>,
    /// The rule then holds for each value of this label
    pub per: Option<LabelField>,
    pub max: MaxField,
}

impl Rule<'_> {
    pub fn check(self) -> Result<MaxDown> {
        let hosts = self
            .hosts
            .map(|hosts| Pattern::of_field("hosts", hosts.texts()))
            .transpose()?;
        Ok(MaxDown {
            hosts,
            per: self.per.map(|per| per.0),
            max: self.max.0,
        })
    }
}

pub struct MaxField(Max);

impl Lenient<'_> for MaxField {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let text = raw.spelling().unwrap_or_default().trim();
        let max = match text.strip_suffix('%') {
            Some(percent) => Integer::parse_as(percent)
                .filter(|&percent| percent <= 100)
                .map(Max::Percent),
            None if text == "minority" => Some(Max::Minority),
            None => Integer::parse_as(text).map(Max::Count),
        };
        let wanted = "a count from 0 up, a whole percentage up to 100%, or minority";
        max.map(Self)
            .ok_or_else(|| FieldFault::wrong_value(wanted, raw.found(), None))
    }
}

lenient_field!(MaxField, deserialize_any, "Max", |_| {
    "description": "A count, a percentage (rounded down, but at least 1) or `minority`, of all such hosts of the inventory",
    "anyOf": [{"type": "integer", "minimum": 0}, {"type": "string"}],
});

/// The options, checked.
pub struct Query {
    pub spec: RolloutSpec,
    strict: Strict,
    skips_encrypted: bool,
}

impl Options<'_> {
    pub fn check(self, budget: &Budget) -> Result<Query> {
        let hosts::Query { spec: play, strict } = self.hosts.check()?;
        let mut max_down = Vec::new();
        for (position, json) in self.max_down.iter().flat_map(|rules| &rules.0).enumerate() {
            let fields = Fields::from_object(&mut Reader::new(json, budget), MAX_DOCUMENT_DEPTH)?;
            let rule = fields.decode("max_down", Rule::check);
            budget.push(
                &mut max_down,
                rule.map_err(|error| error.under_field(&format!("max_down[{position}]")))?,
            )?;
        }
        let down = self.down.as_ref().map_or(&[][..], NameList::texts);
        let spec = RolloutSpec {
            play,
            max_down,
            by: self.by.map(|by| by.0),
            first: patterns("first", self.first.as_ref().map_or(&[], NameList::texts))?,
            last: patterns("last", self.last.as_ref().map_or(&[], NameList::texts))?,
            // An orchestrator sends an empty list while no host has failed.
            down: if down.is_empty() {
                Vec::new()
            } else {
                vec![Pattern::of_field("down", down)?]
            },
        };
        Ok(Query {
            spec,
            strict,
            skips_encrypted: Flag::is_set(self.skip_encrypted),
        })
    }
}

/// One pattern for each of `texts`.
pub fn patterns(field: &str, texts: &[impl AsRef<str>]) -> Result<Vec<Pattern>> {
    texts
        .iter()
        .map(|text| Pattern::of_field(field, &[text]))
        .collect()
}

impl Query {
    /// Reads as much of `project` as this needs.
    pub fn load(&self, project: &Project, budget: &Budget) -> Result<Inventory> {
        match self.spec.variables().next() {
            Some(_) => project.load(budget),
            None => project.load_to_select(&self.spec.play.pattern, budget),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RolloutResponse")]
pub struct Response<'a> {
    /// The hosts that may be down together, in order
    batches: Vec<HostNames<'a>>,
    /// The same hosts, end to end, for a play's `hosts`
    hosts: Vec<&'a str>,
    /// The size of each batch, for that play's `serial`
    serial: Vec<usize>,
    /// A proven lower bound on the number of batches
    at_least: usize,
    /// Where that bound mostly comes from, for people
    limited_by: &'a str,
    warnings: &'a [Warning],
}

pub struct Answer<'a> {
    pub rollout: Rollout<'a>,
    pub warnings: Vec<Warning>,
}

impl Answer<'_> {
    pub fn response(&self) -> Response<'_> {
        let batches = || self.rollout.batches.iter().map(|batch| &batch.hosts[..]);
        Response {
            batches: batches().map(HostNames).collect(),
            hosts: batches().flatten().map(|host| host.name).collect(),
            serial: batches().map(<[_]>::len).collect(),
            at_least: self.rollout.at_least,
            limited_by: &self.rollout.limited_by,
            warnings: &self.warnings,
        }
    }
}

pub fn run<'a>(inventory: &'a Inventory, query: &Query, budget: &Budget) -> Result<Answer<'a>> {
    let mut warnings = inventory.warnings().clone();
    if query.spec.variables().next().is_some() {
        refuse_or_skip(
            inventory.locked.iter().map(|locked| &locked.error),
            query.skips_encrypted,
            &mut warnings,
        )?;
    }
    let rollout = Rollout::without_what_is_locked(inventory, &query.spec, budget)?;
    warnings.absorb(rollout.warnings.clone());
    Ok(Answer {
        warnings: query.strict.check(&warnings)?,
        rollout,
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_project::<Request, _>(body, budget, |project, fields| {
        let query = fields.decode(MODULE, |request: Request| request.options.check(budget))?;
        let inventory = query.load(project, budget)?;
        encode(&run(&inventory, &query, budget)?.response(), 0, budget)
    })
}

fn reply_mounted(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let query = fields.decode(MODULE, |options: Options| options.check(budget))?;
    mounted.check_allows(query.spec.variables())?;
    encode(
        &run(&mounted.inventory, &query, budget)?.response(),
        0,
        budget,
    )
}

fn example_reply() -> Value {
    json!({
        "batches": [["web2", "db1"], ["web1", "db2"]],
        "hosts": ["web2", "db1", "web1", "db2"],
        "serial": [2, 2],
        "at_least": 2,
        "limited_by": "max_down[0]: 2 hosts of web, 1 at a time",
        "warnings": [],
    })
}

fn example_rules() -> Value {
    json!([{"hosts": "web", "max": "50%"}, {"hosts": "db", "max": 1}])
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "rollout",
        summary: "The fewest batches that never take down more hosts than the rules allow",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"sources": example_sources(), "max_down": example_rules()}),
            reply: example_reply(),
        },
        shows_variables: false,
    },
    reply,
};

pub const MOUNTED: MountedEndpoint = MountedEndpoint {
    about: About {
        id: "mounted_rollout",
        summary: "As /rollout",
        request: SchemaGenerator::subschema_for::<Options>,
        example: || Example {
            request: json!({"max_down": example_rules()}),
            reply: example_reply(),
        },
        ..POST.about
    },
    reply: reply_mounted,
};
