//! `hostorder dist-sort`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueHint};

use crate::api::mounted::{Exposure, Mounted};
use crate::api::mounted_dist_sort::{self, BatchRequest};
use crate::api::previous::PreviousField;
use crate::api::server_lists::{Modifier, Options, ServerList};
use crate::api::server_traits::{LabelledTraits, Traits};
use crate::api::wire::Raw;
use crate::api::wire::lenient::{Lenient, Name, NameList};
use crate::api::{dist_sort, dist_sort_batch};
use crate::cli::flags::{StrictFlag, choice, single};
use crate::cli::output::{self, FAINT, Format, Plain, counted};
use crate::cli::project_flags::{SkipFlag, VarsFlags};
use crate::cli::{input, lists};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::text::Text;
use crate::inventory::Label;
use crate::limits::Budget;
use crate::placement::{Change, Rules, Strategy};

pub const AFTER_HELP: &str = "\
Either list may be `-` for standard input or @FILE, with one name per line.
The inventory is read only for a pattern or a LABEL, which is var:NAME, group:WILDCARD or children:GROUP.";

#[derive(Args)]
#[command(group = ArgGroup::new("hosts").required(true), group = ArgGroup::new("servers").required(true))]
pub struct Flags {
    /// All hosts that ask, separated by commas
    #[arg(long, value_name = "LIST", group = "hosts")]
    ref_list: Option<String>,
    /// The same, as a host pattern
    #[arg(long, value_name = "PATTERN", group = "hosts")]
    ref_pattern: Option<String>,
    /// The servers, separated by the delimiter
    #[arg(long, value_name = "LIST", group = "servers")]
    src_list: Option<String>,
    /// The same, as a host pattern
    #[arg(long, value_name = "PATTERN", group = "servers")]
    src_pattern: Option<String>,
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
    /// Keep only so many servers of each list
    #[arg(long, value_name = "N")]
    count: Option<String>,
    /// An earlier --json reply, with the lists in use. `balanced` changes as few of them as it can
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    previous: Option<PathBuf>,
    /// With --previous and `balanced`: how far a load may miss its share before a host is moved for it
    #[arg(long, value_name = "PERCENT")]
    slack: Option<String>,
    /// For `balanced`: each server's share of the hosts, 1 by default; 0 drains a server
    #[arg(long, value_name = "NAME=VALUE,...|var:NAME")]
    weights: Vec<String>,
    /// For `balanced`: the zones of hosts and servers; a host tries its own zone first
    #[arg(long, value_name = "NAME=VALUE,...|LABEL")]
    zones: Vec<String>,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    vars: VarsFlags,
    #[command(flatten)]
    skip: SkipFlag,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    answer(&flags, format, budget).map_err(|error| match &flags.previous {
        Some(path) if error.field() == Some("previous") => error.in_file(&input::label(path)),
        _ => error,
    })
}

fn answer(flags: &Flags, format: Format, budget: &Budget) -> Result<()> {
    let ref_list = flags
        .ref_list
        .as_deref()
        .map(|list| lists::names(list, ",", budget));
    let src_list = flags
        .src_list
        .as_deref()
        .map(|list| lists::names(list, &flags.delimiter, budget));
    let has_label = as_label(&flags.weights)
        .or(as_label(&flags.zones))
        .is_some();
    match (ref_list.transpose()?, src_list.transpose()?) {
        (Some(ref_list), Some(src_list)) if !has_label => {
            answer_for_lists(ref_list, src_list, flags, format, budget)
        }
        (ref_list, src_list) => answer_from_inventory(ref_list, src_list, flags, format, budget),
    }
}

fn answer_for_lists(
    ref_list: NameList,
    src_list: NameList,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    let options = flags.options(budget)?;
    let traits = Traits {
        weights: assigned("weights", &flags.weights, budget)?,
        zones: assigned("zones", &flags.zones, budget)?,
    };
    let Some(host) = &flags.value_to_lookup else {
        let request = dist_sort_batch::Request {
            ref_list,
            src_list,
            options,
            traits,
        };
        return print_batch(
            &dist_sort_batch::run(&request, budget)?,
            flags,
            format,
            budget,
        );
    };
    let value_to_lookup = Name(host.into());
    let request = dist_sort::Request {
        value_to_lookup,
        ref_list,
        src_list,
        options,
        traits,
    };
    print_one(&dist_sort::run(&request, budget)?, flags, format, budget)
}

fn answer_from_inventory(
    ref_list: Option<NameList>,
    src_list: Option<NameList>,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    let request = BatchRequest {
        ref_pattern: flags
            .ref_pattern
            .as_ref()
            .map(|text| NameList::Text(text.into())),
        src_pattern: flags
            .src_pattern
            .as_ref()
            .map(|text| NameList::Text(text.into())),
        ref_list,
        src_list,
        options: flags.options(budget)?,
        traits: LabelledTraits {
            weights: assigned("weights", &flags.weights, budget)?,
            zones: assigned("zones", &flags.zones, budget)?,
            skip_encrypted: flags.skip.field(),
        },
    };
    let project = flags.vars.open(budget)?;
    let inventory = match request.traits.add_to(Rules::default()).variables().next() {
        Some(_) => project.load(budget)?,
        None => project.load_without_vars_files(budget)?,
    };
    let mounted = output::until_exit(Mounted::new(inventory, Exposure::All));
    mounted_dist_sort::run_batch(&mounted, &request, budget, |answer| {
        match &flags.value_to_lookup {
            Some(host) => print_one(&answer.for_one(host)?, flags, format, budget),
            None => print_batch(&answer, flags, format, budget),
        }
    })
}

impl Flags {
    fn options(&self, budget: &Budget) -> Result<Options<'_>> {
        let previous = self
            .previous
            .as_deref()
            .map(|path| read_previous(path, budget));
        Ok(Options {
            delimiter: Some(Name(self.delimiter.as_str().into())),
            sort_modifier: self
                .sort_modifier
                .as_deref()
                .map(|text| Modifier(Raw::text(text))),
            strategy: self.strategy,
            count: single("count", self.count.as_deref())?,
            previous: previous.transpose()?,
            slack: single("slack", self.slack.as_deref())?,
            strict: self.strict.field()?,
        })
    }
}

fn read_previous(path: &Path, budget: &Budget) -> Result<PreviousField<'static>> {
    let bytes = input::read(path, budget)?;
    let text = Text::decode(&bytes);
    let json = text
        .whole(Code::InvalidSource)
        .map_err(|error| error.in_field("previous"))?;
    Ok(PreviousField(json.to_owned().into()))
}

fn print_one(
    answer: &dist_sort::Answer,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    output::warn(&answer.warnings);
    let response = answer.response();
    match format {
        Format::Json => output::print_json(&response, budget),
        Format::Text => output::print(|out| {
            write_list(response.sorted_list, &flags.delimiter, out)?;
            writeln!(out)
        }),
    }
}

fn print_batch(
    answer: &dist_sort_batch::Answer,
    flags: &Flags,
    format: Format,
    budget: &Budget,
) -> Result<()> {
    output::warn(&answer.warnings);
    if format == Format::Json {
        return output::print_json(&answer.response(), budget);
    }
    let width = output::column_width(answer.fleet.names.iter());
    let faint = output::if_colour_is_wanted(FAINT);
    output::print(|out| {
        answer.for_each(|host, list, change| {
            write!(out, "{:width$}  ", Plain(host))?;
            write_list(list, &flags.delimiter, out)?;
            match change {
                Some(Change::Different) => writeln!(out, "  restart"),
                Some(Change::New) => writeln!(out, "  {faint}new{faint:#}"),
                Some(Change::Same) | None => writeln!(out),
            }
        })
    })?;
    if let Some(restart) = answer.restart() {
        let hosts = counted(answer.fleet.names.len(), "host", "hosts");
        output::note(&format!("{} of {hosts} must restart", restart.len()));
    }
    Ok(())
}

fn write_list(list: ServerList, delimiter: &str, out: &mut impl Write) -> io::Result<()> {
    let mut separator = "";
    for name in list.names() {
        write!(out, "{separator}{}", Plain(name))?;
        separator = delimiter;
    }
    Ok(())
}

/// With `=` it is a server such as `group:5432` and its value.
fn as_label(values: &[String]) -> Option<&str> {
    match values {
        [text] if !text.contains('=') && Label::parse(text).is_some() => Some(text),
        _ => None,
    }
}

/// Reads `a=1,b=2`, a JSON object or a label.
fn assigned<'a, T: Lenient<'a>>(
    field: &str,
    values: &'a [String],
    budget: &'a Budget,
) -> Result<Option<T>> {
    if let Some(label) = as_label(values) {
        return single(field, Some(label));
    }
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
                    let cause = format!(
                        "--{field} takes NAME=VALUE pairs with commas between them, or a label"
                    );
                    return Err(Error::new(Code::InvalidField, cause));
                };
                entries.push((name.trim().into(), Raw::Text(value.trim().into())));
            }
            entries
        }
    };
    T::read_field(field, Raw::Object(entries)).map(Some)
}
