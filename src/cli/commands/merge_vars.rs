//! `hostorder merge-vars`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::api::merge_vars::{self, Inputs};
use crate::cli::flags::MergeFlags;
use crate::cli::input;
use crate::cli::output::{self, Format};
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Args)]
pub struct Flags {
    /// States, plans or /merge-vars request bodies; `-` is standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Also list every definition of each variable, winner first
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    merge: MergeFlags,
}

pub fn run(flags: Flags, _: Format, budget: &Budget) -> Result<()> {
    let options = flags.merge.options(flags.explain)?;
    let mut inputs = Inputs::new(budget)?;
    for path in &flags.files {
        let bytes = input::read(path, budget)?;
        let _bytes = budget.reserve(bytes.len())?;
        inputs.add_file(&bytes, &input::label(path))?;
    }
    inputs.set_options(options);
    let query = output::until_exit(inputs.finish()?);
    let answer = merge_vars::run(&query, budget)?;
    output::warn(&answer.merging.warnings);
    output::print_json(&answer.response(), budget)
}
