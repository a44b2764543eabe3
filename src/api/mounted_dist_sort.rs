//! `/dist-sort` and its batch on a mount, with patterns for the lists.

use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::json;

use super::endpoint::{About, Example, MountedEndpoint};
use super::mounted::{Mounted, Selected};
use super::server_lists::{MODULE, Modifier, Options, Servers};
use super::wire::lenient::{Name, NameList, StrictField};
use super::wire::{Fields, encode};
use super::{dist_sort, dist_sort_batch};
use crate::diagnostics::Result;
use crate::limits::Budget;
use crate::placement::{Fleet, Strategy};

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "MountedDistSortRequest")]
struct Request<'a> {
    /// The host that asks
    value_to_lookup: Name<'a>,
    /// A host pattern for all hosts that ask
    ref_pattern: NameList<'a>,
    /// A host pattern for the servers
    src_pattern: NameList<'a>,
    sort_modifier: Option<Modifier<'a>>,
    /// `rotate` by default
    strategy: Option<Strategy>,
    strict: Option<StrictField>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "MountedDistSortBatchRequest", deny_unknown_fields)]
struct BatchRequest<'a> {
    /// A host pattern for all hosts that ask; or else `ref_list`
    ref_pattern: Option<NameList<'a>>,
    /// A host pattern for the servers; or else `src_list`
    src_pattern: Option<NameList<'a>>,
    /// All hosts that ask, as a list or separated by commas
    ref_list: Option<NameList<'a>>,
    /// The servers, as a list or a delimited string; the answers have the same form
    src_list: Option<NameList<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    options: Options<'a>,
    strict: Option<StrictField>,
}

fn reply(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let request: Request = fields.decode(MODULE, Ok)?;
    let options = Options {
        sort_modifier: request.sort_modifier,
        strategy: request.strategy,
        ..Options::default()
    };
    let rules = options.rules()?;
    let hosts = mounted.select("ref_pattern", &request.ref_pattern, budget)?;
    let servers = mounted.select("src_pattern", &request.src_pattern, budget)?;
    check_strict(request.strict, mounted, [&hosts, &servers])?;
    let host = &request.value_to_lookup.0;
    let Some(client) = hosts.fleet.find(host) else {
        return Err(dist_sort::not_in_list(host, hosts.fleet.names.iter(), None));
    };
    let server_list = as_servers(&servers, budget)?;
    let order = mounted
        .place(&hosts, &servers, rules, budget)?
        .order(client);
    encode(
        &dist_sort::Answer {
            servers: server_list,
            order,
        }
        .response(),
        0,
        budget,
    )
}

fn reply_batch(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    fields.require_one_of::<BatchRequest>(["ref_list", "ref_pattern"])?;
    fields.require_one_of::<BatchRequest>(["src_list", "src_pattern"])?;
    let request: BatchRequest = fields.decode(MODULE, Ok)?;
    let select = |field, pattern: Option<NameList>| {
        pattern
            .map(|pattern| mounted.select(field, &pattern, budget))
            .transpose()
    };
    let selected_hosts = select("ref_pattern", request.ref_pattern)?;
    let selected_servers = select("src_pattern", request.src_pattern)?;
    check_strict(
        request.strict,
        mounted,
        selected_hosts.iter().chain(&selected_servers),
    )?;

    let rules = request.options.rules()?;
    let ref_list = request.ref_list.unwrap_or(NameList::Items(Vec::new()));
    let src_list = request.src_list.unwrap_or(NameList::Items(Vec::new()));
    ref_list.check_not_spelt("ref_list")?;
    let mut servers = Servers::parse(&src_list, request.options.delimiter(), budget)?;
    if let Some(selected) = &selected_servers {
        servers = as_servers(selected, budget)?;
    }
    let fleet = match &selected_hosts {
        Some(selected) => selected.fleet.clone(),
        None => Arc::new(Fleet::new(ref_list.split(",", budget)?, budget)?),
    };
    dist_sort_batch::Answer::new(fleet, servers, &rules, budget)?.encode(budget)
}

fn as_servers<'a>(selected: &'a Selected, budget: &Budget) -> Result<Servers<'a>> {
    let mut names = Vec::new();
    budget.make_room(&mut names, selected.fleet.names.len())?;
    names.extend(selected.fleet.names.iter());
    Ok(Servers {
        names,
        delimiter: None,
    })
}

/// These replies have no place for warnings, so only `strict` brings them to light.
fn check_strict<'s>(
    strict: Option<StrictField>,
    mounted: &Mounted,
    selections: impl IntoIterator<Item = &'s Arc<Selected>>,
) -> Result<()> {
    let Some(StrictField(strict)) = strict else {
        return Ok(());
    };
    let mut warnings = mounted.inventory.warnings().clone();
    for selected in selections {
        warnings.absorb(selected.warnings.clone());
    }
    strict.check(&warnings)?;
    Ok(())
}

pub const ONE: MountedEndpoint = MountedEndpoint {
    about: About {
        id: "mounted_dist_sort",
        summary: "As /dist-sort, with patterns for the lists",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<dist_sort::Response>,
        example: || Example {
            request: json!({"value_to_lookup": "web1", "ref_pattern": "web", "src_pattern": "db"}),
            reply: json!({"changed": true, "sorted_list": ["db2", "db1"]}),
        },
        shows_variables: false,
    },
    reply,
};

pub const BATCH: MountedEndpoint = MountedEndpoint {
    about: About {
        id: "mounted_dist_sort_batch",
        summary: "As /dist-sort/batch, where a pattern may stand for either list",
        request: SchemaGenerator::subschema_for::<BatchRequest>,
        response: SchemaGenerator::subschema_for::<dist_sort_batch::Response>,
        example: || Example {
            request: json!({"ref_pattern": "web", "src_pattern": "db"}),
            reply: json!({
                "changed": true,
                "sorted_lists": {"web2": ["db1", "db2"], "web1": ["db2", "db1"]},
                "first_choices": {"db1": 1, "db2": 1},
            }),
        },
        shows_variables: false,
    },
    reply: reply_batch,
};
