//! `/diff`.

use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::json;

use super::diff_reply::Response;
use super::endpoint::{About, Example, PostEndpoint};
use super::extra_vars::ExtraVarsField;
use super::hosts::parse_limit;
use super::merging::MergeOptions;
use super::sources::{InputFields, Spelling, with_mending, with_spelt_project};
use super::wire::lenient::{
    Document, Flag, Lenient, Name, NameList, Object, StrictField, lenient_field,
};
use super::wire::{FieldFault, Fields, Raw, encode, with_body};
use crate::diagnostics::{Code, Error, Result, Strict, Warning};
use crate::diff::{Diff, DiffSpec, Most, SIDES};
use crate::inventory::PlanSide;
use crate::limits::Budget;
use crate::project::{Project, Source};
use crate::value::Integer;
use crate::vars::HashBehaviour;

const MODULE: &str = "diff";

/// Without `playbook`, the variables of playbooks, roles and `vars_files` are not compared. Tasks never are.
/// A change to what is not compared affects no host
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "DiffRequest", deny_unknown_fields)]
struct Request<'a> {
    #[schemars(with = "Option<Side>")]
    before: Option<Object<'a>>,
    #[schemars(with = "Option<Side>")]
    after: Option<Object<'a>>,
    /// In place of both: the output of `terraform show -json PLAN`
    plan: Option<Document<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
}

/// One side of the change
#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "DiffSide", deny_unknown_fields)]
struct Side<'a> {
    #[serde(rename = "..input")]
    #[schemars(flatten)]
    _input: InputFields<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Options<'a> {
    /// A host pattern; only the hosts that it matches on either side are compared. An empty one is refused
    pub limit: Option<NameList<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub merge: MergeOptions,
    /// A path in both projects: compare what each of its plays sees. Without it, only the inventory and its `group_vars` and `host_vars` are compared
    pub playbook: Option<Name<'a>>,
    pub extra_vars: Option<ExtraVarsField<'a>>,
    /// Fail if more hosts are removed
    pub max_removed: Option<MostField>,
    /// Fail if more hosts are affected
    pub max_affected: Option<MostField>,
}

pub struct MostField(Most);

impl Lenient<'_> for MostField {
    fn read(raw: Raw) -> Result<Self, FieldFault> {
        let text = raw.spelling().unwrap_or_default().trim();
        let most = match text.strip_suffix('%') {
            Some(percent) => Integer::parse_as(percent).map(Most::Percent),
            None => Integer::parse_as(text).map(Most::Count),
        };
        most.map(Self).ok_or_else(|| {
            FieldFault::wrong_value(
                "a count from 0 up, or a whole percentage",
                raw.found(),
                None,
            )
        })
    }
}

lenient_field!(MostField, deserialize_any, "Most", |_| {
    "description": "A count, or a percentage of the hosts before the change",
    "anyOf": [{"type": "integer", "minimum": 0}, {"type": "string"}],
});

/// The options, checked.
pub struct Query {
    spec: DiffSpec,
    hash_behaviour: Option<HashBehaviour>,
    strict: Strict,
}

impl Options<'_> {
    pub fn check(self, budget: &Budget) -> Result<Query> {
        let merge = self.merge;
        let spec = DiffSpec {
            limit: parse_limit(self.limit)?,
            playbook: self.playbook.map(|path| path.0.into_owned()),
            extra_vars: ExtraVarsField::check(self.extra_vars, budget)?,

            decodes_json: Flag::is_set(merge.decode_json),
            explains: merge.explains(),
            max_removed: self.max_removed.map(|most| most.0),
            max_affected: self.max_affected.map(|most| most.0),
        };
        let refuse = |field: &str, complaint| {
            Err(Error::new(Code::InvalidField, format!("{field} {complaint}")).in_field(field))
        };
        match spec.playbook {
            None if !spec.extra_vars.is_empty() => {
                refuse("extra_vars", "works only with a playbook")
            }
            Some(_) if spec.decodes_json => refuse("decode_json", "does not work with a playbook"),
            _ => Ok(Query {
                spec,
                hash_behaviour: merge.hash_behaviour,
                strict: StrictField::or_default(merge.strict),
            }),
        }
    }
}

pub struct Answer {
    pub diff: Diff,
    pub warnings: Vec<Warning>,
    has_playbook: bool,
    explains: bool,
}

impl Answer {
    /// Fails on a warning that `strict` names.
    pub fn new(diff: Diff, Query { spec, strict, .. }: &Query) -> Result<Self> {
        Ok(Self {
            warnings: strict.check(&diff.warnings)?,
            diff,
            has_playbook: spec.playbook.is_some(),
            explains: spec.explains,
        })
    }

    pub fn response(&self) -> Response<'_> {
        Response::new(&self.diff, &self.warnings, self.has_playbook, self.explains)
    }
}

pub fn compare(
    before: &mut Project,
    after: &mut Project,
    query: &Query,
    budget: &Budget,
) -> Result<Diff> {
    if let Some(behaviour) = query.hash_behaviour {
        before.set_hash_behaviour(behaviour);
        after.set_hash_behaviour(behaviour);
    }
    Diff::new([before, after], &query.spec, budget)
}

fn run(
    before: &mut Project,
    after: &mut Project,
    query: &Query,
    budget: &Budget,
) -> Result<Answer> {
    Answer::new(compare(before, after, query, budget)?, query)
}

/// The same for two projects whose source is one plan.
pub fn run_on_plan(
    before: &mut Project,
    after: &mut Project,
    query: &Query,
    budget: &Budget,
) -> Result<Answer> {
    before.set_plan_side(PlanSide::Before);
    after.set_plan_side(PlanSide::After);
    run(before, after, query, budget)
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_mending(body, budget, |body, spelling| {
        reply_to_spelling(body, spelling, budget)
    })
}

fn reply_to_spelling(body: &[u8], spelling: Spelling, budget: &Budget) -> Result<Vec<u8>> {
    with_body(body, budget, |json| {
        let fields = Fields::from_body(json)?;
        for side in SIDES {
            fields.require_one_of::<Request>([side, "plan"])?;
        }
        let (query, sides, plan) = fields.decode(MODULE, |request: Request| {
            Ok((
                request.options.check(budget)?,
                request.before.zip(request.after),
                request.plan,
            ))
        })?;
        let answer = match (sides, plan) {
            (Some((before, after)), _) => {
                with_side(&before, SIDES[0], spelling, budget, |before| {
                    with_side(&after, SIDES[1], spelling, budget, |after| {
                        run(before, after, &query, budget)
                    })
                })?
            }
            (None, plan) => {
                let bytes = spelling.bytes_of(plan.map(|Document(text)| text).unwrap_or_default());
                let project = || Project::of_sources(vec![Source::file("plan", &bytes[..])]);
                run_on_plan(&mut project(), &mut project(), &query, budget)?
            }
        };
        encode(&answer.response(), 0, budget)
    })
}

/// An error in reading the side says which it is, and one from `answer` is left as it is.
fn with_side(
    Object(json): &Object,
    side: &str,
    spelling: Spelling,
    budget: &Budget,
    answer: impl FnOnce(&mut Project) -> Result<Answer>,
) -> Result<Answer> {
    let outcome =
        with_spelt_project::<Side, _>(json.as_bytes(), spelling, budget, |project, fields| {
            fields.decode(side, |_: Side| Ok(()))?;
            Ok(answer(project))
        });
    outcome.map_err(|error| error.on_side(side))?
}

fn example() -> Example {
    let side = |text: &str| json!({"sources": [{"name": "hosts.ini", "content": text}]});
    Example {
        request: json!({"before": side("[web]\nweb1\n[web:vars]\nport=80"), "after": side("[web]\nweb1 port=8080\nweb2")}),
        reply: json!({
            "changed": true,
            "affected": ["web1", "web2"],
            "hosts": {"added": ["web2"], "removed": []},
            "groups": {"web": {"added": ["web2"], "removed": [], "reordered": false}},
            "vars": [{
                "name": "port",
                "hosts": ["web1"],
                "before": {"value": 80, "source": "hosts.ini", "line": 4},
                "after": {"value": 8080, "source": "hosts.ini", "line": 2},
            }],
            "warnings": [],
        }),
    }
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "diff",
        summary: "What a change will do to the hosts, their groups and their variables",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example,
        shows_variables: true,
    },
    reply,
};
