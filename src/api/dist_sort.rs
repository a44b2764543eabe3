//! `/dist-sort`, which is also the `dist_sort` module.

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::endpoint::{About, Example, PostEndpoint};
use super::python_repr::repr;
use super::server_lists::{MODULE, Modifier, Options, ServerList, Servers};
use super::server_traits::Traits;
use super::wire::lenient::{Name, NameList};
use super::wire::{Fields, Raw, encode, with_body};
use crate::address::is_plain_address;
use crate::diagnostics::{Code, Error, Fault, ModuleEcho, Result, Warning, did_you_mean};
use crate::limits::Budget;
use crate::placement::{Change, Client, Fleet, ServerId, order_for_one};

#[derive(Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
#[schemars(rename = "DistSortRequest", deny_unknown_fields)]
pub struct Request<'a> {
    /// The host that asks
    pub value_to_lookup: Name<'a>,
    /// All hosts that ask, as a list or separated by commas
    pub ref_list: NameList<'a>,
    /// The servers, as a list or a delimited string; the answer has the same form
    pub src_list: NameList<'a>,
    #[serde(rename = "..")]
    #[schemars(flatten)]
    pub options: Options<'a>,
    #[serde(rename = "..traits")]
    #[schemars(flatten)]
    pub traits: Traits<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DistSortResponse")]
pub struct Response<'a> {
    /// Whether the answer differs from the list given, or with `previous` whether it is new or different
    pub changed: bool,
    pub sorted_list: ServerList<'a>,
    /// With `previous`: this host if it had another list, and otherwise nobody
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>", default)]
    restart: Option<Vec<&'a str>>,
}

pub struct Answer<'a> {
    pub host: &'a str,
    pub servers: Servers<'a>,
    pub order: Vec<ServerId>,
    pub change: Option<Change>,
    /// The reply has no place for them.
    pub warnings: Vec<Warning>,
}

impl Answer<'_> {
    pub fn response(&self) -> Response<'_> {
        let sorted_list = ServerList {
            servers: &self.servers,
            order: &self.order,
        };
        let restart = |change| Vec::from_iter((change == Change::Different).then_some(self.host));
        Response {
            changed: self
                .change
                .map_or_else(|| sorted_list.is_changed(), |change| change != Change::Same),
            sorted_list,
            restart: self.change.map(restart),
        }
    }
}

pub fn run<'a>(request: &'a Request, budget: &Budget) -> Result<Answer<'a>> {
    let hosts = request.ref_list.split(",", budget)?;
    sort(request, &hosts, budget).map_err(|error| match error.code().fault() {
        Fault::Job => error.with_echo(echo(request, &hosts)),
        Fault::Request | Fault::Service => error,
    })
}

/// The checks come in the order in which the module would fail.
fn sort<'a>(request: &'a Request, hosts: &[&str], budget: &Budget) -> Result<Answer<'a>> {
    budget.limits.check_hosts(hosts.len())?;
    let rules = request.traits.add_to(request.options.rules()?);
    let host = &request.value_to_lookup.0;
    let Some(position) = hosts.iter().position(|other| other == host) else {
        let hint = request
            .ref_list
            .spelling_hint()
            .or_else(|| group_hint(hosts));
        return Err(not_in_list(host, hosts.iter().copied(), hint));
    };
    request.ref_list.check_not_spelt("ref_list")?;
    let servers = Servers::parse(&request.src_list, request.options.delimiter(), budget)?;
    let previous = request.options.previous(budget)?;
    let (order, warnings) = order_for_one(
        position,
        hosts,
        &servers.names,
        &rules,
        previous.as_ref(),
        budget,
    )?;
    let list = ServerList {
        servers: &servers,
        order: &order,
    };
    Ok(Answer {
        host,
        change: previous.map(|previous| previous.change(host, list.names())),
        warnings: request.options.check_warnings(&warnings)?,
        servers,
        order,
    })
}

/// A list of one is most likely a group's name, which would be suggested as a near miss of its own hosts.
fn group_hint(hosts: &[&str]) -> Option<String> {
    let hint = "ref_list takes the hosts themselves, such as `groups.web`, and not a group's name";
    (hosts.len() == 1).then(|| hint.into())
}

pub fn find_client(fleet: &Fleet, host: &str) -> Result<Client> {
    fleet
        .find(host)
        .ok_or_else(|| not_in_list(host, fleet.names.iter(), None))
}

fn not_in_list<'h>(
    host: &str,
    hosts: impl Iterator<Item = &'h str>,
    hint: Option<String>,
) -> Error {
    let hint = hint.or_else(|| did_you_mean(host, hosts.filter(|host| is_plain_address(host))));
    Error::new(
        Code::ValueNotFound,
        format!("{} is not in list", repr(host)),
    )
    .in_field("value_to_lookup")
    .or_hint(hint)
}

/// A password can stand anywhere in a URL, so only lists that cannot hold one are repeated.
fn echo(request: &Request, hosts: &[&str]) -> ModuleEcho {
    let delimiter = request.options.delimiter();
    let separator = if delimiter.is_empty() { "," } else { delimiter };
    let has_plain_servers = match &request.src_list {
        NameList::Text(text) => text
            .split(separator)
            .all(|server| is_plain_address(server.trim())),
        NameList::Items(servers) => servers.iter().all(|server| is_plain_address(server)),
    };
    ModuleEcho::new(
        &request.value_to_lookup.0,
        hosts
            .iter()
            .all(|host| is_plain_address(host))
            .then_some(hosts),
        has_plain_servers.then_some(&request.src_list),
        delimiter,
        request
            .options
            .sort_modifier
            .as_ref()
            .unwrap_or(&Modifier(Raw::Json("0"))),
    )
}

/// Answers the parameters of the module, among which Ansible puts settings of its own.
pub fn reply_as_module(parameters: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    with_body(parameters, budget, |json| {
        let mut fields = Fields::from_body(json)?;
        fields.ignore(|name, _| name.starts_with("_ansible_"));
        reply_fields(fields, budget)
    })
}

fn reply(body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let reply = with_body(body, budget, |json| {
        reply_fields(Fields::from_body(json)?, budget)
    });
    reply.map_err(|error| match (error.code(), error.field()) {
        (Code::MissingField, Some("value_to_lookup")) => {
            error.with_hint("name the host that asks, or use /dist-sort/batch for all")
        }
        _ => error,
    })
}

fn reply_fields(fields: Fields, budget: &Budget) -> Result<Vec<u8>> {
    let request: Request = fields.decode(MODULE, Ok)?;
    encode(&run(&request, budget)?.response(), 0, budget)
}

pub const POST: PostEndpoint = PostEndpoint {
    about: About {
        id: "dist_sort",
        summary: "The order in which one host should try the servers",
        request: SchemaGenerator::subschema_for::<Request>,
        response: SchemaGenerator::subschema_for::<Response>,
        example: || Example {
            request: json!({"value_to_lookup": "web2", "ref_list": ["web1", "web2", "web3"], "src_list": "db1,db2,db3"}),
            reply: json!({"changed": true, "sorted_list": "db2,db3,db1"}),
        },
        shows_variables: false,
    },
    reply,
};
