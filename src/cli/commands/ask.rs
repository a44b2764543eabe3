//! `hostorder ask`, through which the collection's plugins reach the jobs.

use std::path::Path;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use crate::api::Job;
use crate::cli::flags::LimitFlags;
use crate::cli::input::{self, STDIN};
use crate::cli::output;
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Args)]
pub struct Flags {
    /// The route that the request is for
    job: Job,
    #[command(flatten)]
    limits: LimitFlags,
}

impl ValueEnum for Job {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let name = match self {
            Self::DistSort => "dist-sort",
            Self::DistSortBatch => "dist-sort-batch",
            Self::MergeVars => "merge-vars",
            Self::Inventory => "inventory",
            Self::Hosts => "hosts",
            Self::Rollout => "rollout",
            Self::Plays => "plays",
            Self::Diff => "diff",
        };
        Some(PossibleValue::new(name).help(self.summary()))
    }
}

pub fn run(flags: &Flags) -> Result<()> {
    let limits = flags.limits.for_command();
    let request = input::read(Path::new(STDIN), &Budget::new(limits))?;
    output::print_line(&flags.job.run(&request, limits)?)
}
