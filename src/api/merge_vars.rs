//! `/merge-vars`.

use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::endpoint::{About, Example, PostEndpoint};
use super::merging::{Definitions, MergeOptions, Merging};
use super::resources::{AnyResource, read_resource};
use super::views::{ForPlay, Groups, ShownValue, VariablesByName};
use super::wire::lenient::{Document, Streamed};
use super::wire::{Fields, each_item, encode, schema_like, with_body};
use crate::diagnostics::{Code, Error, Result, Warning, Warnings};
use crate::formats::json::{Reader, Shape};
use crate::formats::terraform;
use crate::formats::text::Text;
use crate::inventory::{
    Assignment, GroupLists, Inventory, InventoryBuilder, Resource, VarsView, pay_for_own_variables,
};
use crate::limits::Budget;
use crate::vars::{Contests, HashBehaviour, Losers, Merger, Target};

/// Has `resources`, `states` or both
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "MergeVarsRequest", deny_unknown_fields)]
struct Request {
    /// Resources of the four Ansible types. The higher priority wins, and on a tie the later one
    #[serde(rename = "resources")]
    _resources: Option<Streamed<AnyResource>>,
    /// Terraform or OpenTofu states, `show -json` outputs or plans, applied in order and before `resources`
    #[serde(rename = "states")]
    _states: Option<Streamed<Document<'static>>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: MergeOptions,
}

/// The inputs so far. States go in as they are read, and the requests' own resources after them all.
pub struct Inputs<'b> {
    inventory: InventoryBuilder<'b>,
    resources: Vec<Resource<'static>>,
    states: usize,
    options: MergeOptions,
}

/// The inputs, all read.
pub struct Query {
    inventory: Inventory,
    /// Two states may well use the same address, so then each definition names its own.
    has_several_states: bool,
    options: MergeOptions,
}

impl<'b> Inputs<'b> {
    pub fn new(budget: &'b Budget) -> Result<Self> {
        Ok(Self {
            inventory: InventoryBuilder::new(budget)?,
            resources: Vec::new(),
            states: 0,
            options: MergeOptions::default(),
        })
    }

    /// Adds a file that holds a state or a request.
    pub fn add_file(&mut self, bytes: &[u8], name: &str) -> Result<()> {
        let (text, budget) = (Text::decode(bytes), self.inventory.budget);
        if text.as_str().trim_start().starts_with('{')
            && !terraform::looks_like_state(text.as_str(), budget)
        {
            return with_body(bytes, budget, |json| self.add_request(json))
                .map_err(|error| error.in_file(name));
        }
        self.states += 1;
        terraform::read_text(&text, name, &mut self.inventory)
    }

    fn add_request(&mut self, json: &mut Reader) -> Result<()> {
        let fields =
            Fields::from_streamed_body(
                json,
                &["resources", "states"],
                |field, json| match field {
                    "states" => {
                        each_item(field, &[Shape::Text, Shape::Object], json, |json, path| {
                            self.add_state(json, path)
                        })
                    }
                    _ => each_item(field, &[Shape::Object], json, |json, path| {
                        let resource = read_resource(json, path)?;
                        json.budget.push(&mut self.resources, resource)
                    }),
                },
            )?;
        fields.require_either::<Request>(["resources", "states"])?;
        let request: Request = fields.decode("merge_vars", Ok)?;
        self.set_options(request.options);
        Ok(())
    }

    fn add_state(&mut self, json: &mut Reader, path: &str) -> Result<()> {
        self.states += 1;
        if json.shape()? == Shape::Object {
            return terraform::read(json, path, &mut self.inventory);
        }
        json.with_string(|text| {
            terraform::read_text(&Text::decode(text.as_bytes()), path, &mut self.inventory)
        })
    }

    /// Those that are given override earlier ones.
    pub fn set_options(&mut self, options: MergeOptions) {
        self.options = options.or(self.options.clone());
    }

    pub fn finish(mut self) -> Result<Query> {
        for resource in self.resources {
            self.inventory.add_resource(resource, None)?;
        }
        Ok(Query {
            inventory: self.inventory.finish()?,
            has_several_states: self.states > 1,
            options: self.options,
        })
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MergeVarsResponse")]
pub struct Response<'a> {
    /// For every host
    hostvars: OwnVars<'a>,
    /// For every group that has any
    groupvars: OwnVars<'a>,
    groups: Groups<'a>,
    warnings: &'a [Warning],
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Explanation")]
    explain: Option<Explanation<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MergeVarsExplanation")]
struct Explanation<'a> {
    hostvars: OwnDefinitions<'a>,
    groupvars: OwnDefinitions<'a>,
}

/// One resource that sets a variable
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MergeVarsDefinition")]
struct Definition<'a> {
    /// Its address
    source: &'a str,
    /// Its state, if there are several
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    state: Option<&'a str>,
    priority: i64,
    #[serde(flatten)]
    value: ShownValue<'a>,
}

struct OwnVars<'a> {
    view: VarsView<'a>,
    targets: &'a [Target],
}

impl Serialize for OwnVars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let VarsView {
            graph,
            variables,
            behaviour,
        } = self.view;
        let mut merger = Merger::new(variables, Losers::Keep);
        let mut targets = serializer.serialize_map(None)?;
        for &target in self.targets {
            targets.serialize_entry(
                graph.name(target),
                &WinningValues {
                    contests: merger.own(target),
                    behaviour,
                },
            )?;
        }
        targets.end()
    }
}

schema_like!(
    OwnVars<'_>,
    "OwnVars",
    VariablesByName,
    "The variables that are set on each host or group itself"
);

struct WinningValues<'m, 'a> {
    contests: Contests<'m, 'a>,
    behaviour: HashBehaviour,
}

impl Serialize for WinningValues<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.contests
                .iter()
                .filter_map(|contest| Some((contest.key, ForPlay(contest.value(self.behaviour)?)))),
        )
    }
}

struct OwnDefinitions<'a> {
    view: VarsView<'a>,
    targets: &'a [Target],
    names_states: bool,
}

impl<'a> Serialize for OwnDefinitions<'a> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let view = self.view;
        let describe = |assignment: Assignment<'a>| {
            let resource = assignment.provenance.resource()?;
            Some(Definition {
                source: &resource.address,
                state: resource.state.as_deref().filter(|_| self.names_states),
                priority: resource.priority,
                value: assignment.value.into(),
            })
        };
        let mut merger = Merger::new(view.variables, Losers::Keep);
        let mut targets = serializer.serialize_map(None)?;
        for &target in self.targets {
            targets.serialize_entry(
                view.graph.name(target),
                &Definitions {
                    contests: merger.own(target),
                    view,
                    describe,
                },
            )?;
        }
        targets.end()
    }
}

schema_like!(
    OwnDefinitions<'_>,
    "MergeVarsDefinitions",
    BTreeMap<String, BTreeMap<String, Vec<Definition>>>,
    "For each host or group and each of its variables, every definition, the winner first"
);

/// All has been paid for, so writing its response cannot fail.
pub struct Answer<'a> {
    query: &'a Query,
    pub merging: Merging<'a>,
    hosts: Vec<Target>,
    /// Those that have variables, in the order in which they first got one.
    groups_with_variables: Vec<Target>,
    groups: GroupLists,
}

impl Answer<'_> {
    pub fn response(&self) -> Response<'_> {
        let view = self.merging.view();
        let definitions = |targets| OwnDefinitions {
            view,
            targets,
            names_states: self.query.has_several_states,
        };
        Response {
            hostvars: OwnVars {
                view,
                targets: &self.hosts,
            },
            groupvars: OwnVars {
                view,
                targets: &self.groups_with_variables,
            },
            groups: Groups {
                graph: view.graph,
                lists: &self.groups,
            },
            warnings: &self.merging.warnings,
            explain: self.query.options.explains().then(|| Explanation {
                hostvars: definitions(&self.hosts),
                groupvars: definitions(&self.groups_with_variables),
            }),
        }
    }
}

pub fn run<'a>(query: &'a Query, budget: &Budget) -> Result<Answer<'a>> {
    let merging = query
        .options
        .apply(&query.inventory, Warnings::default(), budget)?;
    let VarsView {
        graph, variables, ..
    } = merging.view();
    pay_for_own_variables(merging.view(), budget)?;
    let first_origin = |&group: &Target| variables.of(group).first().map(|first| first.origin);
    let mut groups_with_variables: Vec<_> = graph
        .group_targets()
        .filter(|group| first_origin(group).is_some())
        .collect();
    groups_with_variables.sort_by_key(first_origin);
    let (hosts, groups) = (
        graph.host_targets().collect(),
        GroupLists::new(graph, budget)?,
    );
    Ok(Answer {
        query,
        merging,
        hosts,
        groups_with_variables,
        groups,
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let mut inputs = Inputs::new(budget)?;
    with_body(body, budget, |json| inputs.add_request(json))
        .map_err(|error| hint_at_bare_state(error, body, budget))?;
    encode(&run(&inputs.finish()?, budget)?.response(), 0, budget)
}

fn hint_at_bare_state(error: Error, body: &[u8], budget: &Budget) -> Error {
    let is_state =
        || str::from_utf8(body).is_ok_and(|text| terraform::looks_like_state(text, budget));
    if !matches!(error.code(), Code::MissingField | Code::InvalidField) || !is_state() {
        return error;
    }
    Error::new(Code::MissingField, "missing required arguments: states")
        .in_field("states")
        .with_hint(r#"this body is a state; wrap it as {"states": [...]}"#)
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "merge_vars",
        summary: "The winning value of each variable, by Terraform's variable_priority",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"resources": [
                {"type": "ansible_host", "name": "www", "inventory_hostname": "www", "vars": {"foo": "aaa", "bar": "bbb"}},
                {"type": "ansible_host_var", "name": "override", "inventory_hostname": "www", "key": "foo", "value": "ccc"},
            ]}),
            reply: json!({
                "hostvars": {"www": {"foo": "ccc", "bar": "bbb"}},
                "groupvars": {},
                "groups": {"all": ["www"], "ungrouped": ["www"]},
                "warnings": [],
            }),
        },
        shows_variables: true,
    },
    reply,
};
