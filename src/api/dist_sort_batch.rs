//! `/dist-sort/batch`: one placement, and every host's list from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::endpoint::{About, Example, PostEndpoint};
use super::server_lists::{MODULE, Options, ServerList, Servers};
use super::wire::lenient::NameList;
use super::wire::{Fields, Pairs, encode, schema_like, with_body};
use crate::diagnostics::{Code, Result};
use crate::ids::{IdVec, ServerId};
use crate::limits::Budget;
use crate::names::Names;
use crate::placement::{Fleet, Placement, PlacementSpec, Rules};

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "DistSortBatchRequest", deny_unknown_fields)]
pub struct Request<'a> {
    /// All hosts that ask, as a list or separated by commas
    pub ref_list: NameList<'a>,
    /// The servers, as a list or a delimited string; the answers have the same form
    pub src_list: NameList<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub options: Options<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DistSortBatchResponse")]
pub struct Response<'a> {
    /// Whether any answer differs from the order given
    changed: bool,
    sorted_lists: SortedLists<'a>,
    first_choices: &'a FirstChoices<'a>,
}

#[derive(Serialize)]
struct FirstChoices<'a>(Pairs<&'a str, usize>);

schema_like!(FirstChoices<'_>, "FirstChoices", BTreeMap<String, usize>, "For each server, how many hosts try it first");

struct SortedLists<'a>(&'a Answer<'a>);

impl Serialize for SortedLists<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut lists = serializer.serialize_map(None)?;
        self.0
            .for_each(|host, list| lists.serialize_entry(host, &list))?;
        lists.end()
    }
}

schema_like!(SortedLists<'_>, "SortedLists", BTreeMap<String, ServerList>, "For each host, its order of the servers");

pub struct Answer<'a> {
    pub fleet: Arc<Fleet>,
    servers: Servers<'a>,
    placement: Placement,
    first_choices: FirstChoices<'a>,
}

impl<'a> Answer<'a> {
    pub fn new(
        fleet: Arc<Fleet>,
        servers: Servers<'a>,
        rules: &Rules,
        budget: &Budget,
    ) -> Result<Self> {
        let (host_count, server_count) = (fleet.names.len(), servers.names.len());
        budget.limits.check_pairs(host_count, server_count)?;
        budget
            .limits
            .check_reply_bytes(host_count.saturating_mul(servers.list_bytes()))?;
        let placement = Placement::new(
            &PlacementSpec {
                fleet: &fleet,
                servers: &servers.names,
                rules,
            },
            budget,
        )?;
        budget.work(host_count * server_count, "ordering the servers")?;
        let first_choices = count_first_choices(&fleet, &servers.names, &placement, budget)?;
        Ok(Self {
            fleet,
            servers,
            placement,
            first_choices,
        })
    }

    /// Calls `visit` with each host and its list.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&str, ServerList) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut order = Vec::new();
        for (host, client) in self.fleet.iter() {
            self.placement.order_into(client, &mut order);
            visit(
                host,
                ServerList {
                    servers: &self.servers,
                    order: &order,
                },
            )?;
        }
        Ok(())
    }

    pub fn response(&self) -> Response<'_> {
        let is_changed = |(_, client)| {
            ServerList {
                servers: &self.servers,
                order: &self.placement.order(client),
            }
            .is_changed()
        };
        Response {
            changed: self.fleet.iter().any(is_changed),
            sorted_lists: SortedLists(self),
            first_choices: &self.first_choices,
        }
    }

    pub fn encode(&self, budget: &Budget) -> Result<Vec<u8>> {
        const PUNCTUATION_BYTES: usize = 6;
        let list_bytes = self.servers.list_bytes() + PUNCTUATION_BYTES;
        let counts_bytes = list_bytes + 16 * self.servers.names.len() + 64;
        encode(
            &self.response(),
            self.fleet.names.bytes() + self.fleet.names.len() * list_bytes + counts_bytes,
            budget,
        )
    }
}

/// A server that `rotate` was given twice is counted once.
fn count_first_choices<'a>(
    fleet: &Fleet,
    servers: &[&'a str],
    placement: &Placement,
    budget: &Budget,
) -> Result<FirstChoices<'a>> {
    let mut distinct = Names::<ServerId>::default();
    let mut counts = IdVec::default();
    let mut counted_as = IdVec::<ServerId, ServerId>::default();
    for &name in servers {
        let (server, is_new) = distinct.insert(name, budget)?;
        if is_new {
            counts.push((name, 0), budget)?;
        }
        counted_as.push(server, budget)?;
    }
    for first in fleet
        .iter()
        .filter_map(|(_, client)| placement.first_choice(client))
    {
        counts[counted_as[first]].1 += 1;
    }
    Ok(FirstChoices(counts.iter().copied().collect()))
}

pub fn run<'a>(request: &'a Request, budget: &Budget) -> Result<Answer<'a>> {
    let rules = request.options.rules()?;
    request.ref_list.check_not_spelt("ref_list")?;
    let servers = Servers::parse(&request.src_list, request.options.delimiter(), budget)?;
    let fleet = Fleet::new(request.ref_list.split(",", budget)?, budget)?;
    Answer::new(Arc::new(fleet), servers, &rules, budget)
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let reply = with_body(body, budget, |json| {
        let request: Request = Fields::from_body(json)?.decode(MODULE, Ok)?;
        run(&request, budget)?.encode(budget)
    });
    reply.map_err(|error| match (error.code(), error.field()) {
        (Code::UnknownField, Some("value_to_lookup")) => {
            error.with_hint("the batch answers for every host; for one, use /dist-sort")
        }
        _ => error,
    })
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "dist_sort_batch",
        summary: "The same for every host, in one call",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"ref_list": ["web1", "web2"], "src_list": "db1,db2"}),
            reply: json!({
                "changed": true,
                "sorted_lists": {"web1": "db1,db2", "web2": "db2,db1"},
                "first_choices": {"db1": 1, "db2": 1},
            }),
        },
        shows_variables: false,
    },
    reply,
};
