//! `hostorder inventory`.

use clap::Args;

use crate::api::inventory::{self, Options};
use crate::api::wire::lenient::Flag;
use crate::cli::flags::{MergeFlags, VarsSourceFlags};
use crate::cli::lists;
use crate::cli::output::{self, Format};
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    sources: VarsSourceFlags,
    /// A host pattern; only hosts that it also matches are kept
    #[arg(short, long)]
    limit: Option<String>,
    /// Also list every definition of each variable, winner first
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    merge: MergeFlags,
}

pub fn run(flags: Flags, _: Format, budget: &Budget) -> Result<()> {
    let options = Options {
        limit: lists::limit(flags.limit, budget)?,
        skip_encrypted: Some(Flag(flags.sources.skip_encrypted)),
        merge: flags.merge.options(flags.explain)?,
    };
    let query = options.check()?;
    let inventory = output::until_exit(flags.sources.load(budget)?);
    let answer = inventory::run(&inventory, &query, budget)?;
    output::warn(&answer.merging.warnings);
    output::print_json(&answer.response(), budget)
}
