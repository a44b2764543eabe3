//! `hostorder inventory`.

use clap::Args;

use crate::api::inventory::{self, KeyOrder, Options};
use crate::api::wire::lenient::Flag;
use crate::cli::flags::MergeFlags;
use crate::cli::lists;
use crate::cli::output::{self, Format};
use crate::cli::project_flags::{SkipFlag, VarsFlags};
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    vars: VarsFlags,
    #[command(flatten)]
    skip: SkipFlag,
    /// A host pattern; only hosts that it also matches are kept
    #[arg(short, long)]
    limit: Option<String>,
    /// Also list every definition of each variable, winner first
    #[arg(long)]
    explain: bool,
    /// Also give what each value that holds a template comes to, or why that is unknown
    #[arg(long)]
    resolve: bool,
    #[command(flatten)]
    merge: MergeFlags,
}

pub fn run(flags: Flags, format: Format, budget: &Budget) -> Result<()> {
    let options = Options {
        limit: lists::limit(flags.limit, budget)?,
        skip_encrypted: flags.skip.field(),
        resolve: Some(Flag(flags.resolve)),
        merge: flags.merge.options(flags.explain)?,
    };
    let query = options.check()?;
    let inventory = output::until_exit(query.load(&flags.vars.open(budget)?, budget)?);
    let answer = inventory::run(&inventory, &query, budget)?;
    output::warn(&answer.merging.warnings);
    match format {
        Format::Json => output::print_json(&answer.response(KeyOrder::FirstMention), budget),
        Format::Text => output::print_indented_json(&answer.response(KeyOrder::ByName), budget),
    }
}
