//! `/plays`.

use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::endpoint::{About, EXAMPLE_INVENTORY, Example, PostEndpoint};
use super::extra_vars::ExtraVarsField;
use super::hosts::parse_limit;
use super::resolved::{Concealed, KnownValues, UnknownReasons, templates_of};
use super::sources::{SentProject, with_only_a_project};
use super::views::{LayeredDefinition, NameArray};
use super::wire::lenient::{Name, NameList, Object, StrictField};
use super::wire::{Pairs, encode};
use crate::diagnostics::{Code, Error, Result, Strict, Warning};
use crate::limits::Budget;
use crate::playbook::{self, Explained, Playbook, PlaybookSpec};
use crate::project::Project;

const MODULE: &str = "plays";

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "PlaysRequest", deny_unknown_fields)]
struct Request<'a> {
    #[serde(rename = "project")]
    #[schemars(with = "SentProject")]
    _project: Object<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Options<'a> {
    /// Its path in the project
    pub playbook: Name<'a>,
    pub extra_vars: Option<ExtraVarsField<'a>>,
    /// A host pattern; each play keeps only the hosts that it also matches. An empty one is refused
    pub limit: Option<NameList<'a>>,
    /// Each play that runs on this host also gives its variables
    pub host: Option<Name<'a>>,
    /// With `host`: the variables are those that a task of this role sees
    pub role: Option<Name<'a>>,
    pub strict: Option<StrictField>,
}

/// The options, checked.
pub struct Query {
    pub spec: PlaybookSpec,
    strict: Strict,
}

impl Options<'_> {
    pub fn check(self, budget: &Budget) -> Result<Query> {
        if self.role.is_some() && self.host.is_none() {
            let error =
                Error::new(Code::MissingField, "missing required arguments: host").in_field("host");
            return Err(error.with_hint("what a role sees differs from host to host"));
        }
        let spec = PlaybookSpec {
            extra_vars: ExtraVarsField::check(self.extra_vars, budget)?,
            limit: parse_limit(self.limit)?,
            host: self.host.map(|host| host.0.into_owned()),
            role: self.role.map(|role| role.0.into_owned()),
            ..PlaybookSpec::new(&self.playbook.0)
        };
        Ok(Query {
            spec,
            strict: StrictField::or_default(self.strict),
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PlaysResponse")]
pub struct Response<'a> {
    /// In order, with those of each `import_playbook` in its place
    plays: Vec<Play<'a>>,
    warnings: &'a [Warning],
}

/// One play. It has its variables only with `host`, and if it runs on that host
#[derive(Serialize, JsonSchema)]
struct Play<'a> {
    name: &'a str,
    /// The file that it stands in
    source: &'a str,
    line: Option<u32>,
    /// Its `hosts`, with any template filled in where that is known
    pattern: &'a str,
    /// Null if they are not known
    hosts: Option<NameArray<'a>>,
    /// The same hosts, cut as `serial` cuts them; null if that is not known
    batches: Option<Vec<NameArray<'a>>>,
    /// Where either is null: what it depends on, and the place
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    why: Option<&'a str>,
    #[serde(flatten)]
    variables: Option<Variables<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Variables<'a> {
    /// What a task sees at the start of the play, as it is written; `{"sensitive": true}` stands for a secret
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    vars: Pairs<&'a str, Concealed<'a>>,
    resolved: KnownValues<'a>,
    unknown: UnknownReasons<'a>,
    /// For each variable its definitions with the winner first, and then the tasks that may replace it
    #[schemars(with = "BTreeMap<String, Vec<LayeredDefinition>>")]
    explain: Pairs<&'a str, Vec<LayeredDefinition<'a>>>,
}

impl<'a> Variables<'a> {
    fn new(variables: &'a [Explained]) -> Self {
        let written = |variable: &'a Explained| {
            Some((variable.name.as_str(), Concealed::of(variable.shown())?))
        };
        let definitions = |variable: &'a Explained| {
            let all = variable
                .definitions
                .iter()
                .chain(&variable.may_be_replaced_by);
            (
                variable.name.as_str(),
                all.map(LayeredDefinition::from).collect(),
            )
        };
        Self {
            vars: variables.iter().filter_map(written).collect(),
            resolved: KnownValues::of(templates_of(variables)),
            unknown: UnknownReasons::of(templates_of(variables)),
            explain: variables.iter().map(definitions).collect(),
        }
    }
}

pub struct Answer {
    pub plays: Vec<playbook::Play>,
    pub warnings: Vec<Warning>,
}

impl Answer {
    pub fn response(&self) -> Response<'_> {
        Response {
            plays: self.plays.iter().map(Play::from).collect(),
            warnings: &self.warnings,
        }
    }
}

impl<'a> From<&'a playbook::Play> for Play<'a> {
    fn from(play: &'a playbook::Play) -> Self {
        Self {
            name: &play.name,
            source: &play.source,
            line: play.line,
            pattern: &play.hosts.pattern,
            hosts: play.hosts.hosts.as_deref().map(NameArray),
            batches: play
                .hosts
                .batches()
                .map(|batches| batches.into_iter().map(NameArray).collect()),
            why: play.hosts.why.as_deref(),
            variables: play.variables.as_deref().map(Variables::new),
        }
    }
}

pub fn run(project: &Project, query: &Query, budget: &Budget) -> Result<Answer> {
    let Playbook { plays, warnings } = Playbook::read(project, &query.spec, budget)?;
    Ok(Answer {
        plays,
        warnings: query.strict.check(&warnings)?,
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_only_a_project(body, budget, |project, fields| {
        let query = fields.decode(MODULE, |request: Request| request.options.check(budget))?;
        encode(&run(project, &query, budget)?.response(), 0, budget)
    })
}

fn example() -> Example {
    let playbook = "- hosts: web\n  serial: 1\n  vars:\n    url: http://x:{{ port }}\n    pkg: '{{ ansible_pkg_mgr }}'\n";
    let (url, pkg) = ("http://x:{{ port }}", "{{ ansible_pkg_mgr }}");
    let definition = |layer, source, line, group: Option<&str>, value: serde_json::Value| json!([{"layer": layer, "source": source, "line": line, "group": group, "value": value}]);
    Example {
        request: json!({
            "project": {"files": {"hosts.ini": EXAMPLE_INVENTORY, "site.yml": playbook}, "inventory": ["hosts.ini"]},
            "playbook": "site.yml",
            "host": "web2",
        }),
        reply: json!({
            "plays": [{
                "name": "web",
                "source": "site.yml",
                "line": 1,
                "pattern": "web",
                "hosts": ["web2", "web1"],
                "batches": [["web2"], ["web1"]],
                "vars": {"port": 80, "url": url, "pkg": pkg},
                "resolved": {"url": "http://x:80"},
                "unknown": {"pkg": "needs the fact ansible_pkg_mgr"},
                "explain": {
                    "port": definition("inventory", "hosts.ini", 9, Some("web"), json!(80)),
                    "url": definition("play_vars", "site.yml", 4, None, json!(url)),
                    "pkg": definition("play_vars", "site.yml", 5, None, json!(pkg)),
                },
            }],
            "warnings": [],
        }),
    }
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "plays",
        summary: "The hosts of each play of a playbook, and the values that a host will see there",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example,
        shows_variables: true,
    },
    reply,
};
