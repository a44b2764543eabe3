//! `/dist-sort` and its batch on a mount, with patterns for the lists.

use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::json;

use super::dist_sort_batch::Question;
use super::endpoint::{About, Example, MountedEndpoint};
use super::labels::LabelField;
use super::mounted::{Mounted, Selected};
use super::server_lists::{Count, MODULE, Modifier, Options, Servers};
use super::server_traits::{LabelledTraits, WeightLabel, WeightsOrLabel, ZonesOrLabel};
use super::wire::lenient::{Flag, Name, NameList, StrictField};
use super::wire::{Fields, encode};
use super::{dist_sort, dist_sort_batch};
use crate::diagnostics::{Result, Warnings};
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
    count: Option<Count>,
    weights: Option<WeightLabel>,
    /// For `balanced`: a label that gives hosts and servers their zones
    zones: Option<LabelField>,
    /// For a `var:` label, leave out a vars file that cannot be decrypted instead of failing
    skip_encrypted: Option<Flag>,
    strict: Option<StrictField>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "MountedDistSortBatchRequest", deny_unknown_fields)]
pub struct BatchRequest<'a> {
    /// A host pattern for all hosts that ask; or else `ref_list`
    pub ref_pattern: Option<NameList<'a>>,
    /// A host pattern for the servers; or else `src_list`
    pub src_pattern: Option<NameList<'a>>,
    /// All hosts that ask, as a list or separated by commas
    pub ref_list: Option<NameList<'a>>,
    /// The servers, as a list or a delimited string; the answers have the same form
    pub src_list: Option<NameList<'a>>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub options: Options<'a>,
    #[serde(rename = "..traits")]
    #[schemars(flatten)]
    pub traits: LabelledTraits<'a>,
}

fn reply(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let request: Request = fields.decode(MODULE, Ok)?;
    let options = Options {
        sort_modifier: request.sort_modifier,
        strategy: request.strategy,
        count: request.count,
        ..Options::default()
    };
    let traits = LabelledTraits {
        weights: request.weights.map(WeightsOrLabel::Label),
        zones: request.zones.map(ZonesOrLabel::Label),
        skip_encrypted: request.skip_encrypted,
    };
    let rules = traits.add_to(options.rules()?);
    mounted.check_allows(rules.variables())?;
    let hosts = mounted.select("ref_pattern", &request.ref_pattern, budget)?;
    let servers = mounted.select("src_pattern", &request.src_pattern, budget)?;
    let placement = mounted.place(&hosts, &servers, rules, budget)?;
    // This reply has no place for warnings, so only `strict` brings them to light.
    if let Some(StrictField(strict)) = request.strict {
        let mut warnings = warnings_of(mounted, [&hosts, &servers]);
        warnings.absorb(placement.warnings().clone());
        strict.check(&warnings)?;
    }
    let host = &request.value_to_lookup.0;
    let answer = dist_sort::Answer {
        host,
        order: placement.order(dist_sort::find_client(&hosts.fleet, host)?),
        servers: as_servers(&servers, budget)?,
        change: None,
        warnings: Vec::new(),
    };
    encode(&answer.response(), 0, budget)
}

/// Calls `write` with the answer, which borrows from the hosts that the patterns select.
pub fn run_batch<T>(
    mounted: &Mounted,
    request: &BatchRequest,
    budget: &Budget,
    write: impl FnOnce(dist_sort_batch::Answer) -> Result<T>,
) -> Result<T> {
    let select = |field, pattern: &Option<NameList>| {
        pattern
            .as_ref()
            .map(|pattern| mounted.select(field, pattern, budget))
            .transpose()
    };
    let selected_hosts = select("ref_pattern", &request.ref_pattern)?;
    let selected_servers = select("src_pattern", &request.src_pattern)?;
    let rules = request.traits.add_to(request.options.rules()?);
    mounted.check_allows(rules.variables())?;

    let no_names = NameList::Items(Vec::new());
    let ref_list = request.ref_list.as_ref().unwrap_or(&no_names);
    let src_list = request.src_list.as_ref().unwrap_or(&no_names);
    ref_list.check_not_spelt("ref_list")?;
    // With a pattern there is no list, but this still refuses an empty delimiter, which `previous` needs.
    let mut servers = Servers::parse(src_list, request.options.delimiter(), budget)?;
    if let Some(selected) = &selected_servers {
        servers = as_servers(selected, budget)?;
    }
    let fleet = match &selected_hosts {
        Some(selected) => selected.fleet.clone(),
        None => Arc::new(Fleet::new(ref_list.split(",", budget)?, budget)?),
    };
    let question = Question {
        fleet,
        servers,
        rules,
        inventory: Some(&mounted.inventory),
        warnings: warnings_of(mounted, selected_hosts.iter().chain(&selected_servers)),
    };
    write(question.answer(&request.options, budget)?)
}

fn reply_batch(mounted: &Mounted, fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    fields.require_one_of::<BatchRequest>(["ref_list", "ref_pattern"])?;
    fields.require_one_of::<BatchRequest>(["src_list", "src_pattern"])?;
    let request: BatchRequest = fields.decode(MODULE, Ok)?;
    run_batch(mounted, &request, budget, |answer| answer.encode(budget))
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

fn warnings_of<'s>(
    mounted: &Mounted,
    selections: impl IntoIterator<Item = &'s Arc<Selected>>,
) -> Warnings {
    let mut warnings = mounted.inventory.warnings().clone();
    for selected in selections {
        warnings.absorb(selected.warnings.clone());
    }
    warnings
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
