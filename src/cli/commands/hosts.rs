//! `hostorder hosts`.

use std::io::Write;

use clap::Args;

use crate::api::hosts::{self, Options, OrderName};
use crate::api::wire::lenient::{Name, NameList};
use crate::cli::flags::{StrictFlag, choice, repeated};
use crate::cli::lists;
use crate::cli::output::{self, Format, Plain};
use crate::cli::project_flags::ProjectFlags;
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    play: PlayFlags,
}

#[derive(Args)]
pub struct PlayFlags {
    /// An Ansible host pattern, as in a play's `hosts`; `all` by default
    pattern: Option<String>,
    // Every field of a request is also an option.
    #[arg(
        long = "pattern",
        value_name = "PATTERN",
        hide = true,
        conflicts_with = "pattern"
    )]
    pattern_option: Option<String>,
    /// A host pattern; only hosts that it also matches are kept
    #[arg(short, long)]
    limit: Option<String>,
    /// As in a play; `inventory` by default. `natural` puts web2 before web10, and `shuffle` needs a seed
    #[arg(long, value_parser = choice::<OrderName>())]
    order: Option<OrderName>,
    /// Any integer or string; the same seed always gives the same shuffle
    #[arg(long)]
    seed: Option<String>,
    /// The size of each batch, as in a play: a count, a percentage, or a list of them whose last item repeats
    #[arg(long, value_name = "N,...", allow_negative_numbers = true)]
    serial: Vec<String>,
    #[command(flatten)]
    strict: StrictFlag,
}

impl PlayFlags {
    pub fn options(self, budget: &Budget) -> Result<Options<'static>> {
        Ok(Options {
            pattern: self
                .pattern
                .or(self.pattern_option)
                .map(|text| NameList::Text(text.into())),
            limit: lists::limit(self.limit, budget)?,
            order: self.order,
            seed: self.seed.map(|seed| Name(seed.into())),
            serial: repeated("serial", &self.serial)?,
            strict: self.strict.field()?,
        })
    }
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let query = flags.play.options(budget)?.check()?;
    let inventory = output::until_exit(query.load(&flags.project.open(budget)?, budget)?);
    let answer = hosts::run(&inventory, &query, budget)?;
    output::warn(&answer.warnings);
    if format == Format::Json {
        return output::print_json(&answer.response(), budget);
    }
    output::print(|out| {
        for (position, batch) in answer.play.batches().enumerate() {
            if position > 0 {
                writeln!(out)?;
            }
            for host in batch {
                writeln!(out, "{}", Plain(host.name))?;
            }
        }
        Ok(())
    })
}
