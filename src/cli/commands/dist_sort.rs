//! `hostorder dist-sort`.

use std::io::{self, Write};

use clap::Args;

use crate::api::server_lists::{Modifier, Options, ServerList};
use crate::api::wire::Raw;
use crate::api::wire::lenient::{Lenient, Name};
use crate::api::{dist_sort, dist_sort_batch};
use crate::cli::flags::choice;
use crate::cli::lists;
use crate::cli::output::{self, Format, Plain};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;
use crate::placement::Strategy;

pub const AFTER_HELP: &str =
    "Either list may be `-` for standard input or @FILE, with one name per line.";

#[derive(Args)]
pub struct Flags {
    /// All hosts that ask, separated by commas
    #[arg(long, value_name = "LIST")]
    ref_list: String,
    /// The servers, separated by the delimiter
    #[arg(long, value_name = "LIST")]
    src_list: String,
    /// The host that asks; without it, every host is answered
    #[arg(long, value_name = "HOST")]
    value_to_lookup: Option<String>,
    /// What separates the servers
    #[arg(long, default_value = ",")]
    delimiter: String,
    /// An integer of any size: `rotate` adds it to the host's position, and for `balanced` it picks the arrangement
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    sort_modifier: Option<String>,
    /// `rotate` (default) is the dist_sort module's rule; `balanced` also evens out failover, and moves few hosts
    #[arg(long, value_parser = choice::<Strategy>())]
    strategy: Option<Strategy>,
    /// For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server
    #[arg(long, value_name = "NAME=VALUE,...")]
    weights: Vec<String>,
    /// For `balanced`: the zones of hosts and servers; a host tries its own zone first
    #[arg(long, value_name = "NAME=VALUE,...")]
    zones: Vec<String>,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let ref_list = lists::names(&flags.ref_list, ",", budget)?;
    let src_list = lists::names(&flags.src_list, &flags.delimiter, budget)?;
    let options = Options {
        delimiter: Some(Name(flags.delimiter.into())),
        sort_modifier: flags
            .sort_modifier
            .map(|text| Modifier(Raw::Text(text.into()))),
        strategy: flags.strategy,
        weights: entries("weights", &flags.weights, budget)?,
        zones: entries("zones", &flags.zones, budget)?,
    };
    match flags.value_to_lookup {
        Some(host) => {
            let value_to_lookup = Name(host.into());
            print_one(
                &dist_sort::Request {
                    value_to_lookup,
                    ref_list,
                    src_list,
                    options,
                },
                format,
                budget,
            )
        }
        None => print_batch(
            &dist_sort_batch::Request {
                ref_list,
                src_list,
                options,
            },
            format,
            budget,
        ),
    }
}

fn print_one(request: &dist_sort::Request, format: Format, budget: &Budget) -> Result<()> {
    let answer = dist_sort::run(request, budget)?;
    let response = answer.response();
    match format {
        Format::Json => output::print_json(&response, budget),
        Format::Text => output::print(|out| write_line(response.sorted_list, out)),
    }
}

fn print_batch(request: &dist_sort_batch::Request, format: Format, budget: &Budget) -> Result<()> {
    let answer = dist_sort_batch::run(request, budget)?;
    if format == Format::Json {
        return output::print_json(&answer.response(), budget);
    }
    let width = output::column_width(answer.fleet.names.iter());
    output::print(|out| {
        answer.for_each(|host, list| {
            write!(out, "{:width$}  ", Plain(host))?;
            write_line(list, out)
        })
    })
}

fn write_line(list: ServerList, out: &mut impl Write) -> io::Result<()> {
    let mut separator = "";
    for name in list.names() {
        write!(out, "{separator}{}", Plain(name))?;
        separator = list.servers.delimiter.unwrap_or(",");
    }
    writeln!(out)
}

/// Reads `a=1,b=2`, or a JSON object.
fn entries<'a, T: Lenient<'a>>(
    field: &str,
    values: &'a [String],
    budget: &'a Budget,
) -> Result<Option<T>> {
    let entries = match values {
        [] => return Ok(None),
        [json] if json.starts_with('{') => Raw::read_entries(json, budget)?,
        _ => {
            let mut entries = Vec::new();
            for item in values
                .iter()
                .flat_map(|value| value.split(','))
                .filter(|item| !item.trim().is_empty())
            {
                let Some((name, value)) = item.rsplit_once('=') else {
                    let cause =
                        format!("--{field} takes NAME=VALUE pairs with commas between them");
                    return Err(Error::new(Code::InvalidField, cause));
                };
                entries.push((name.trim().into(), Raw::Text(value.trim().into())));
            }
            entries
        }
    };
    T::read_field(field, Raw::Object(entries)).map(Some)
}
