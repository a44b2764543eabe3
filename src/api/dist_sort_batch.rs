//! `/dist-sort/batch`: one placement, and every host's list from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::dist_sort;
use super::endpoint::{About, Example, PostEndpoint};
use super::server_lists::{MODULE, Options, ServerList, Servers};
use super::server_traits::Traits;
use super::wire::lenient::NameList;
use super::wire::{Fields, Pairs, encode, schema_like, with_body};
use crate::diagnostics::{Code, Result, Warning, Warnings};
use crate::ids::{IdVec, ServerId};
use crate::inventory::Inventory;
use crate::limits::Budget;
use crate::names::Names;
use crate::placement::{Change, Client, Fleet, Placement, PlacementSpec, Rules};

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
    #[serde(rename = "..traits")]
    #[schemars(flatten)]
    pub traits: Traits<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DistSortBatchResponse")]
pub struct Response<'a> {
    /// Whether any answer differs from the list given, or with `previous` whether any is new or different
    changed: bool,
    sorted_lists: SortedLists<'a>,
    first_choices: &'a FirstChoices<'a>,
    /// With `previous`: the hosts that had another list, in the order of `ref_list`
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>", default)]
    restart: Option<Vec<&'a str>>,
    /// Only where there are any
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct FirstChoices<'a>(Pairs<&'a str, usize>);

schema_like!(FirstChoices<'_>, "FirstChoices", BTreeMap<String, usize>, "For each server, how many hosts try it first");

struct SortedLists<'a>(&'a Answer<'a>);

impl Serialize for SortedLists<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut lists = serializer.serialize_map(None)?;
        self.0
            .for_each(|host, list, _| lists.serialize_entry(host, &list))?;
        lists.end()
    }
}

schema_like!(SortedLists<'_>, "SortedLists", BTreeMap<String, ServerList>, "For each host, its order of the servers");

/// What is to be placed, however it was named.
pub struct Question<'a> {
    pub fleet: Arc<Fleet>,
    pub servers: Servers<'a>,
    pub rules: Rules<'a>,
    pub inventory: Option<&'a Inventory>,
    /// Those of the inventory and the patterns.
    pub warnings: Warnings,
}

pub struct Answer<'a> {
    pub fleet: Arc<Fleet>,
    pub warnings: Vec<Warning>,
    servers: Servers<'a>,
    placement: Placement,
    first_choices: FirstChoices<'a>,
    has_previous: bool,
    /// About how long the JSON of one list is.
    list_bytes: usize,
}

impl<'a> Question<'a> {
    pub fn answer(self, options: &Options, budget: &Budget) -> Result<Answer<'a>> {
        let Self {
            fleet,
            servers,
            rules,
            inventory,
            mut warnings,
        } = self;
        let (host_count, server_count) = (fleet.names.len(), servers.names.len());
        let list_bytes = servers.list_bytes(rules.list_length(server_count));
        budget.limits.check_pairs(host_count, server_count)?;
        budget
            .limits
            .check_reply_bytes(host_count.saturating_mul(list_bytes))?;
        let previous = options.previous(budget)?;
        let spec = PlacementSpec {
            previous: previous.as_ref(),
            inventory,
            ..PlacementSpec::new(&fleet, &servers.names, &rules)
        };
        let placement = Placement::new(&spec, budget)?;
        budget.work(host_count * server_count, "ordering the servers")?;
        warnings.absorb(placement.warnings().clone());
        Ok(Answer {
            warnings: options.check_warnings(&warnings)?,
            first_choices: count_first_choices(&fleet, &servers.names, &placement, budget)?,
            has_previous: previous.is_some(),
            fleet,
            servers,
            placement,
            list_bytes,
        })
    }
}

impl<'a> Answer<'a> {
    /// Calls `visit` with each host, its list, and with `previous` what has become of that.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&str, ServerList, Option<Change>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut order = Vec::new();
        for (host, client) in self.fleet.iter() {
            self.placement.order_into(client, &mut order);
            let list = ServerList {
                servers: &self.servers,
                order: &order,
            };
            visit(host, list, self.change(client))?;
        }
        Ok(())
    }

    /// The part of it that is about one host.
    pub fn for_one(self, host: &'a str) -> Result<dist_sort::Answer<'a>> {
        let client = dist_sort::find_client(&self.fleet, host)?;
        Ok(dist_sort::Answer {
            host,
            order: self.placement.order(client),
            change: self.change(client),
            servers: self.servers,
            warnings: self.warnings,
        })
    }

    fn change(&self, client: Client) -> Option<Change> {
        self.has_previous.then(|| self.placement.change(client))
    }

    /// `None` without `previous`.
    pub fn restart(&self) -> Option<Vec<&str>> {
        let is_different = |&(_, client): &_| self.placement.change(client) == Change::Different;
        let hosts = self.fleet.iter().filter(is_different).map(|(host, _)| host);
        self.has_previous.then(|| hosts.collect())
    }

    pub fn response(&self) -> Response<'_> {
        let is_changed = |(_, client)| match self.change(client) {
            Some(change) => change != Change::Same,
            None => ServerList {
                servers: &self.servers,
                order: &self.placement.order(client),
            }
            .is_changed(),
        };
        Response {
            changed: self.fleet.iter().any(is_changed),
            sorted_lists: SortedLists(self),
            first_choices: &self.first_choices,
            restart: self.restart(),
            warnings: &self.warnings,
        }
    }

    pub fn encode(&self, budget: &Budget) -> Result<Vec<u8>> {
        const PUNCTUATION_BYTES: usize = 6;
        let response = self.response();
        let lists_bytes = self.fleet.names.bytes()
            + self.fleet.names.len() * (self.list_bytes + PUNCTUATION_BYTES);
        let servers = self.servers.names.iter();
        let names = servers.chain(response.restart.iter().flatten());
        let other_bytes: usize = names.map(|name| name.len() + 2 * PUNCTUATION_BYTES).sum();
        encode(&response, lists_bytes + other_bytes + 64, budget)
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
    let rules = request.traits.add_to(request.options.rules()?);
    request.ref_list.check_not_spelt("ref_list")?;
    let question = Question {
        servers: Servers::parse(&request.src_list, request.options.delimiter(), budget)?,
        fleet: Arc::new(Fleet::new(request.ref_list.split(",", budget)?, budget)?),
        rules,
        inventory: None,
        warnings: Warnings::default(),
    };
    question.answer(&request.options, budget)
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
