//! `hostorder rollout`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::hosts::PlayFlags;
use crate::api::rollout::{self, MODULE, Options, Rule, patterns};
use crate::api::wire::lenient::{Lenient, NameList};
use crate::api::wire::{Fields, Raw};
use crate::cli::flags::single;
use crate::cli::output::{self, BOLD, FAINT, Format, Plain, column_width, counted};
use crate::cli::project_flags::{SkipFlag, VarsFlags};
use crate::cli::{input, lists};
use crate::diagnostics::{Code, Error, Result, WarningCode};
use crate::formats::Level;
use crate::formats::document::Document;
use crate::formats::json::Reader;
use crate::formats::text::Text;
use crate::inventory::Pattern;
use crate::limits::Budget;
use crate::rollout::{MaxDown, Rollout};

pub const AFTER_HELP: &str = "\
MAX is a count, a percentage or `minority`. A LABEL is var:NAME, group:WILDCARD or children:GROUP.
--serial is the most hosts in each batch. Rules are numbered from 0: those of --rules, --max-down, then --max-down-per.";

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    vars: VarsFlags,
    #[command(flatten)]
    skip: SkipFlag,
    #[command(flatten)]
    play: PlayFlags,
    /// Of these hosts, at most so many are down at once. May be repeated
    #[arg(long, value_name = "PATTERN=MAX")]
    max_down: Vec<String>,
    /// The same for each value of a label. May be repeated
    #[arg(long, value_name = "LABEL=MAX")]
    max_down_per: Vec<String>,
    /// Each batch has one value of this label, and a value is finished before the next begins
    #[arg(long, value_name = "LABEL")]
    by: Option<String>,
    /// A stage before the other hosts. May be repeated
    #[arg(long, value_name = "PATTERN")]
    first: Vec<String>,
    /// A stage after the other hosts. May be repeated
    #[arg(long, value_name = "PATTERN")]
    last: Vec<String>,
    /// Hosts that are out already: they count against every rule, and are in no batch
    #[arg(long, value_name = "PATTERN")]
    down: Vec<String>,
    /// The fields of a request, as YAML. Flags add to its lists, and override the rest
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    rules: Option<PathBuf>,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let file_name = flags.rules.as_deref().map(input::label);
    let in_file = |error: Error| match &file_name {
        Some(name) => error.in_file(name),
        None => error,
    };
    let json = flags
        .rules
        .as_deref()
        .map(|path| read_as_json(path, budget))
        .transpose()
        .map_err(in_file)?;
    let from_file = match &json {
        Some(json) => Fields::from_body(&mut Reader::new(json, budget))
            .and_then(|fields| fields.decode(MODULE, Ok))
            .map_err(in_file)?,
        None => Options::default(),
    };
    let own = flags.play.options(budget)?;
    let fields_of_flags = [
        own.pattern.is_some().then_some("pattern"),
        own.limit.is_some().then_some("limit"),
        (own.order.is_some() || own.seed.is_some()).then_some("seed"),
    ];
    let options = Options {
        hosts: own.or(from_file.hosts),
        by: single("by", flags.by.as_deref())?.or(from_file.by),
        skip_encrypted: flags.skip.field().or(from_file.skip_encrypted),
        ..from_file
    };
    let mut query = options.check(budget).map_err(|error| match error.field() {
        Some(field) if fields_of_flags.contains(&Some(field)) => error,
        _ => in_file(error),
    })?;
    for text in &flags.max_down {
        query.spec.max_down.push(max_down(text)?);
    }
    for text in &flags.max_down_per {
        query.spec.max_down.push(max_down_per(text)?);
    }
    query.spec.first.extend(patterns("first", &flags.first)?);
    query.spec.last.extend(patterns("last", &flags.last)?);
    for down in flags.down {
        let down = lists::limit(Some(down), budget)?;
        query.spec.down.extend(
            down.map(|down| Pattern::of_field("down", down.texts()))
                .transpose()?,
        );
    }

    let inventory = output::until_exit(query.load(&flags.vars.open(budget)?, budget)?);
    let answer = rollout::run(&inventory, &query, budget)?;
    output::warn(&answer.warnings);
    match format {
        Format::Json => output::print_json(&answer.response(), budget),
        Format::Text => output::print(|out| write_rollout(&answer.rollout, out)),
    }
}

/// A file that is empty or repeats a key has lost a rule, so that is an error.
fn read_as_json(path: &Path, budget: &Budget) -> Result<String> {
    let bytes = input::read(path, budget)?;
    let text = Text::decode(&bytes);
    let document = Document::read_file(&text, &input::label(path), Level::InsideValue, budget)?;
    if let Some(repeat) = document.warnings.first(WarningCode::DuplicateKey) {
        let error = Error::new(
            Code::InvalidSource,
            "this key is repeated, so all that it held before is lost",
        );
        return Err(error.at(repeat.place()));
    }
    if document.value.as_map().is_none_or(<[_]>::is_empty) {
        return Err(Error::new(
            Code::InvalidSource,
            "this must be a mapping with fields such as max_down",
        ));
    }
    serde_json::to_string(&document.value).map_err(|_| Error::internal())
}

/// Without a pattern it is about all hosts.
fn max_down(text: &str) -> Result<MaxDown> {
    let (hosts, max) = text.rsplit_once('=').unwrap_or(("all", text));
    let max = Lenient::read_field("the MAX of --max-down PATTERN=MAX", Raw::text(max))?;
    Rule {
        hosts: Some(NameList::Text(hosts.into())),
        per: None,
        max,
    }
    .check()
}

fn max_down_per(text: &str) -> Result<MaxDown> {
    let (label, max) = text.rsplit_once('=').unwrap_or((text, ""));
    let per = Lenient::read_field("the LABEL of --max-down-per LABEL=MAX", Raw::text(label))?;
    let max = Lenient::read_field("the MAX of --max-down-per LABEL=MAX", Raw::text(max))?;
    Rule {
        hosts: None,
        per: Some(per),
        max,
    }
    .check()
}

fn write_rollout(rollout: &Rollout, out: &mut impl Write) -> io::Result<()> {
    let (faint, bold) = (
        output::if_colour_is_wanted(FAINT),
        output::if_colour_is_wanted(BOLD),
    );
    let count = rollout.batches.len();
    let number_width = count.to_string().len();
    let about_width = column_width(rollout.batches.iter().map(|batch| batch.about.as_str()));
    for (batch, number) in rollout.batches.iter().zip(1..) {
        write!(out, "{faint}{number:>number_width$} ")?;
        if about_width > 0 {
            write!(out, " {:about_width$} ", Plain(&batch.about))?;
        }
        write!(out, "{faint:#}")?;
        for host in &batch.hosts {
            write!(out, " {}", Plain(host.name))?;
        }
        writeln!(out)?;
    }
    let hosts: usize = rollout.batches.iter().map(|batch| batch.hosts.len()).sum();
    let (hosts, batches) = (
        counted(hosts, "host", "hosts"),
        counted(count, "batch", "batches"),
    );
    let verdict = match rollout.at_least {
        at_least if at_least == count => "which is the fewest possible".to_owned(),
        at_least => format!("and no rollout has fewer than {at_least}"),
    };
    writeln!(out, "\n{bold}{hosts} in {batches}{bold:#}, {verdict}")?;
    writeln!(out, "limited by {}", Plain(&rollout.limited_by))?;
    if rollout.under_no_rule.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = rollout.under_no_rule.iter().map(|host| host.name).collect();
    writeln!(out, "under no rule: {}", Plain(&output::some_of(&names)))
}
