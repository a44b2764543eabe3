//! `/inventory`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::endpoint::{About, Example, MountedEndpoint, PostEndpoint};
use super::hosts::parse_limit;
use super::merging::{Definitions, MergeOptions, Merging};
use super::mounted::{Exposure, Mounted};
use super::resolved::{ResolvedByHost, TemplatesByHost, UnknownByHost};
use super::sources::{InputFields, example_sources, with_project};
use super::views::{Definition, ForPlay, Groups, VariablesByName};
use super::wire::lenient::{Flag, NameList};
use super::wire::{Fields, encode, schema_like};
use crate::diagnostics::{Code, Error, Result, Warning, Warnings};
use crate::ids::HostId;
use crate::inventory::{
    FleetValues, GroupLists, HostContests, HostTemplates, Inventory, Pattern, Selector, VarsView,
    refuse_or_skip, resolve_hosts,
};
use crate::limits::Budget;

use crate::project::Project;

const MODULE: &str = "inventory";

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "InventoryRequest", deny_unknown_fields)]
struct Request<'a> {
    #[serde(rename = "..input")]
    #[schemars(flatten)]
    _input: InputFields<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "InventoryOptions")]
pub struct Options<'a> {
    /// A host pattern; only these hosts appear in `hostvars` and `explain`. An empty one is refused
    pub limit: Option<NameList<'a>>,
    /// Leave out a vars file that cannot be decrypted, with a warning, instead of failing
    pub skip_encrypted: Option<Flag>,
    /// Also give what each value that holds a template comes to, or why that is unknown
    pub resolve: Option<Flag>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub merge: MergeOptions,
}

/// The options, checked.
pub struct Query {
    limit: Option<Pattern>,
    pub skips_encrypted: bool,
    resolves: bool,
    merge: MergeOptions,
}

impl Options<'_> {
    pub fn check(self) -> Result<Query> {
        let limit = parse_limit(self.limit)?;
        Ok(Query {
            limit,
            skips_encrypted: Flag::is_set(self.skip_encrypted),
            resolves: Flag::is_set(self.resolve),
            merge: self.merge,
        })
    }
}

impl Query {
    /// Reads as much of `project` as this needs.
    pub fn load(&self, project: &Project, budget: &Budget) -> Result<Inventory> {
        // A template may ask about any host.
        project.load_within(self.limit.as_ref().filter(|_| !self.resolves), budget)
    }

    /// The hosts within the limit, and the warnings about it.
    fn select(&self, inventory: &Inventory, budget: &Budget) -> Result<(Vec<HostId>, Warnings)> {
        inventory.graph.check_names_may_be_listed()?;
        let mut selector = Selector::new(&inventory.graph, budget)?;
        let mut hosts = inventory.graph.listed_hosts().collect();
        if let Some(limit) = &self.limit {
            selector.limit(&mut hosts, limit)?;
        }
        Ok((hosts, selector.warnings))
    }

    /// The variables of `hosts` under these options. `warnings` are those of the request so far.
    pub fn apply<'a>(
        &self,
        inventory: &'a Inventory,
        hosts: &[HostId],
        mut warnings: Warnings,
        budget: &Budget,
    ) -> Result<Merging<'a>> {
        refuse_or_skip(
            inventory.locked_for(hosts),
            self.skips_encrypted,
            &mut warnings,
        )?;
        self.merge.apply(inventory, warnings, budget)
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InventoryResponse")]
pub struct Response<'a> {
    groups: Groups<'a>,
    #[serde(flatten)]
    variables: VariablesPart<'a>,
}

/// Only `groups`, unless --expose-vars names the mount
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MountedInventoryResponse")]
struct MountedResponse<'a> {
    groups: Groups<'a>,
    #[serde(flatten)]
    variables: Option<VariablesPart<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct VariablesPart<'a> {
    hostvars: HostVars<'a>,
    warnings: &'a [Warning],
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Explanation")]
    explain: Option<Explanation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "ResolvedByHost")]
    resolved: Option<ResolvedByHost<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "UnknownByHost")]
    unknown: Option<UnknownByHost<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "InventoryExplanation")]
struct Explanation<'a> {
    hostvars: HostDefinitions<'a>,
}

/// How to arrange the variables of a host.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyOrder {
    FirstMention,
    /// So that moving a variable to another file moves no line of the output.
    ByName,
}

struct HostVars<'a> {
    view: VarsView<'a>,
    hosts: &'a [HostId],
    order: KeyOrder,
}

impl Serialize for HostVars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = &RefCell::new(FleetValues::new(self.view));
        let entry = |&host: &HostId| {
            (
                &self.view.graph.host_names[host],
                OneHostsVars {
                    values,
                    host,
                    order: self.order,
                },
            )
        };
        serializer.collect_map(self.hosts.iter().map(entry))
    }
}

schema_like!(
    HostVars<'_>,
    "HostVars",
    VariablesByName,
    "Each host's effective variables"
);

struct OneHostsVars<'v, 'a> {
    values: &'v RefCell<FleetValues<'a>>,
    host: HostId,
    order: KeyOrder,
}

impl Serialize for OneHostsVars<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = self.values.borrow_mut();
        if self.order == KeyOrder::ByName {
            let values = values.by_name(self.host);
            return serializer
                .collect_map(values.iter().map(|(name, value)| (name, ForPlay(value))));
        }
        let mut variables = serializer.serialize_map(None)?;
        values.visit(self.host, |name, value| {
            variables.serialize_entry(name, &ForPlay(value))
        })?;
        variables.end()
    }
}

struct HostDefinitions<'a> {
    view: VarsView<'a>,
    hosts: &'a [HostId],
}

impl Serialize for HostDefinitions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let view = self.view;
        let mut host_contests = HostContests::new(view);
        let mut hosts = serializer.serialize_map(None)?;
        for &host in self.hosts {
            let definitions = Definitions {
                contests: host_contests.contests(host),
                view,
                describe: Definition::from,
            };
            hosts.serialize_entry(&view.graph.host_names[host], &definitions)?;
        }
        hosts.end()
    }
}

schema_like!(
    HostDefinitions<'_>,
    "InventoryDefinitions",
    BTreeMap<String, BTreeMap<String, Vec<Definition>>>,
    "For each host and each of its variables, every definition, the winner first"
);

/// All has been paid for, so writing its response cannot fail.
pub struct Answer<'a> {
    pub merging: Merging<'a>,
    hosts: Vec<HostId>,
    groups: GroupLists,
    explains: bool,
    /// For each of `hosts`.
    templates: Option<Vec<HostTemplates>>,
    expected_bytes: usize,
}

impl Answer<'_> {
    pub fn response(&self, order: KeyOrder) -> Response<'_> {
        let (view, hosts) = (self.merging.view(), &self.hosts[..]);
        let templates = self.templates.as_deref().map(|templates| TemplatesByHost {
            graph: view.graph,
            hosts,
            templates,
        });
        let variables = VariablesPart {
            hostvars: HostVars { view, hosts, order },
            warnings: &self.merging.warnings,
            explain: self.explains.then_some(Explanation {
                hostvars: HostDefinitions { view, hosts },
            }),
            resolved: templates.map(ResolvedByHost),
            unknown: templates.map(UnknownByHost),
        };
        Response {
            groups: Groups {
                graph: view.graph,
                lists: &self.groups,
            },
            variables,
        }
    }
}

pub fn run<'a>(inventory: &'a Inventory, query: &Query, budget: &Budget) -> Result<Answer<'a>> {
    // Enough for most fleets. Growing into it would leave as much again behind in the allocator.
    const USUAL_BYTES_PER_HOST: usize = 320;
    const USUAL_BYTES_PER_INHERITED_VALUE: usize = 16;
    let (hosts, warnings) = query.select(inventory, budget)?;
    let merging = query.apply(inventory, &hosts, warnings, budget)?;
    let groups = GroupLists::new(merging.graph, budget)?;
    let inherited_values = FleetValues::pay_for(merging.view(), &hosts, budget)?;
    let explains = query.merge.explains();
    if explains {
        HostContests::pay_for(merging.view(), &hosts, budget)?;
    }
    let resolve = || {
        resolve_hosts(
            inventory,
            merging.view(),
            &hosts,
            query.skips_encrypted,
            budget,
        )
    };
    let templates = query.resolves.then(resolve).transpose()?;
    let expected_bytes = (hosts.len() * USUAL_BYTES_PER_HOST)
        .max(inherited_values * USUAL_BYTES_PER_INHERITED_VALUE);
    Ok(Answer {
        merging,
        hosts,
        groups,
        explains,
        templates,
        expected_bytes,
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_project::<Request, _>(body, budget, |project, fields| {
        let query = fields.decode(MODULE, |request: Request| request.options.check())?;
        let inventory = query.load(project, budget)?;
        let answer = run(&inventory, &query, budget)?;
        encode(
            &answer.response(KeyOrder::FirstMention),
            answer.expected_bytes,
            budget,
        )
    })
}

fn reply_mounted(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let query = fields.decode(MODULE, Options::check)?;
    let inventory = &mounted.inventory;
    if mounted.exposure == Exposure::All {
        let answer = run(inventory, &query, budget)?;
        let Response { groups, variables } = answer.response(KeyOrder::FirstMention);
        return encode(
            &MountedResponse {
                groups,
                variables: Some(variables),
            },
            answer.expected_bytes,
            budget,
        );
    }
    if query.merge.explains() || query.resolves {
        let error = Error::new(
            Code::VarsNotExposed,
            "this inventory's variables are not exposed",
        );
        return Err(error
            .in_field(if query.resolves { "resolve" } else { "explain" })
            .with_hint("name it in the server's --expose-vars"));
    }
    let (_, limit_warnings) = query.select(inventory, budget)?;
    let mut warnings = inventory.warnings().clone();
    warnings.absorb(limit_warnings);
    query.merge.check_warnings(&warnings)?;
    let groups = Groups {
        graph: &inventory.graph,
        lists: &GroupLists::new(&inventory.graph, budget)?,
    };
    encode(
        &MountedResponse {
            groups,
            variables: None,
        },
        0,
        budget,
    )
}

fn example_groups() -> Value {
    json!({"all": ["web2", "web1", "db1", "db2"], "ungrouped": [], "web": ["web2", "web1"], "db": ["db1", "db2"]})
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "inventory",
        summary: "An inventory's groups in declared order, and each host's effective variables",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"sources": example_sources(), "limit": "web"}),
            reply: json!({
                "groups": example_groups(),
                "hostvars": {"web2": {"port": 80}, "web1": {"port": 8080}},
                "warnings": [],
            }),
        },
        shows_variables: true,
    },
    reply,
};

pub const MOUNTED: MountedEndpoint = MountedEndpoint {
    about: About {
        id: "mounted_inventory",
        summary: "As /inventory, but only `groups` unless --expose-vars names the mount",
        request: SchemaGenerator::subschema_for::<Options>,
        response: SchemaGenerator::subschema_for::<MountedResponse>,
        example: || Example {
            request: json!({}),
            reply: json!({"groups": example_groups()}),
        },
        shows_variables: true,
    },
    reply: reply_mounted,
};
