//! The commands and their arguments. The options of a job come from its form; see [`super::options`].

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use super::options;
use crate::base::{Limits, size};
use crate::http::{Address, Settings};
use crate::jobs::wire::Form;
use crate::jobs::{dist_sort, hosts, inventory, merge_vars};

const DROP_INS: &str = "\
Linked as library/dist_sort, this program is the Ansible module.
Given to ansible -i, it is an inventory script: terraform.py, or the sources in HOSTORDER_SOURCES.";

/// Deterministic server order, variable priority and host order for Ansible inventories
#[derive(Parser)]
#[command(name = "hostorder", version, after_help = DROP_INS, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// The order in which one host, or each host, should try the servers
    #[command(
        after_help = "Either list may be `-` for standard input or @FILE, with one name per line."
    )]
    DistSort {
        #[command(flatten)]
        job: JobFlags,
    },
    /// The winning value of each variable, by Terraform's variable_priority
    MergeVars {
        /// States, plans or /merge-vars request bodies; `-` is standard input
        #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        job: JobFlags,
    },
    /// An inventory's groups in declared order, and each host's effective variables
    Inventory {
        #[command(flatten)]
        sources: SourcesWithVars,
        #[command(flatten)]
        job: JobFlags,
    },
    /// The hosts that a play would run on: one per line, with a blank line between batches
    Hosts {
        #[command(flatten)]
        sources: Sources,
        #[arg(id = "PATTERN", help = hosts::PATTERN.help, conflicts_with = hosts::PATTERN.name)]
        pattern: Option<String>,
        #[command(flatten)]
        job: JobFlags,
    },
    /// Which definition of a host's variables won, and why
    Explain {
        #[command(flatten)]
        sources: SourcesWithVars,
        /// The host's name
        host: String,
        /// One variable; all of them by default
        variable: Option<String>,
        #[command(flatten)]
        job: JobFlags,
    },
    /// Run the HTTP service
    Serve {
        #[command(flatten)]
        settings: Box<Settings>,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Exit with 0 if a running server is alive
    Health {
        #[command(flatten)]
        address: Address,
    },
    /// Print a completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// Takes `/dist-sort`'s fields, and without `value_to_lookup` is the batch job.
const DIST_SORT: Form = Form {
    optional: &[
        &dist_sort::VALUE_TO_LOOKUP,
        &dist_sort::DELIMITER,
        &dist_sort::SORT_MODIFIER,
        &dist_sort::STRATEGY,
        &dist_sort::WEIGHTS,
        &dist_sort::ZONES,
    ],
    ..dist_sort::BATCH
};
const EXPLAIN: Form = Form {
    optional: &[
        &inventory::HASH_BEHAVIOUR,
        &inventory::DECODE_JSON,
        &inventory::SKIP_ENCRYPTED,
        &inventory::STRICT,
    ],
    ..inventory::OPTIONS
};
pub const FORMS: [(&str, &Form); 5] = [
    ("dist-sort", &DIST_SORT),
    ("merge-vars", &merge_vars::OPTIONS),
    ("inventory", &inventory::OPTIONS),
    ("hosts", &hosts::OPTIONS),
    ("explain", &EXPLAIN),
];

pub fn command() -> clap::Command {
    FORMS
        .into_iter()
        .fold(Cli::command(), |command, (name, form)| {
            command.mut_subcommand(name, |subcommand| {
                subcommand
                    .next_help_heading(None)
                    .args(options::arguments(form))
            })
        })
}

#[derive(Args)]
pub struct Sources {
    /// A file, a directory or a Terraform state; `-` is standard input. Repeat it to read several in order
    #[arg(short = 'i', long = "inventory", required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct SourcesWithVars {
    #[command(flatten)]
    pub sources: Sources,
    /// Also read the group_vars and host_vars in this directory, as if they lay beside the last source
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub vars_dir: Option<PathBuf>,
}

#[derive(Args)]
pub struct JobFlags {
    /// Print the reply, or the error, as the HTTP service would
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Hosts in an inventory or a list, after range expansion
    #[arg(long, env = "HOSTORDER_MAX_HOSTS", value_name = "N", default_value_t = Limits::DEFAULT.hosts)]
    max_hosts: usize,
    /// Hosts times servers
    #[arg(long, env = "HOSTORDER_MAX_PAIRS", value_name = "N", default_value_t = Limits::DEFAULT.pairs)]
    max_pairs: usize,
    /// What the aliases of one YAML file may expand to
    #[arg(long, env = "HOSTORDER_MAX_ALIAS_BYTES", value_name = "SIZE", default_value_t = size(Limits::DEFAULT.alias_bytes))]
    max_alias_bytes: ByteSize,
    /// Work in one job, regex steps included; the default is about a second's worth
    #[arg(long, env = "HOSTORDER_MAX_STEPS", value_name = "N", default_value_t = Limits::DEFAULT.steps)]
    max_steps: usize,
    /// The largest reply
    #[arg(long, env = "HOSTORDER_MAX_REPLY", value_name = "SIZE", default_value_t = size(Limits::DEFAULT.reply_bytes))]
    max_reply: ByteSize,
    /// Memory for one job; in the server, for all running jobs and unsent replies together
    #[arg(long, env = "HOSTORDER_MAX_JOB_MEMORY", value_name = "SIZE", default_value_t = size(Limits::DEFAULT.memory))]
    max_job_memory: ByteSize,
}

impl LimitFlags {
    /// For the drop-in uses, whose arguments are Ansible's.
    pub fn from_environment() -> Limits {
        let matches =
            Self::augment_args(clap::Command::new("hostorder")).get_matches_from(["hostorder"]);
        Self::from_arg_matches(&matches)
            .unwrap_or_else(|error| error.exit())
            .limits()
    }

    pub fn limits(&self) -> Limits {
        Limits {
            hosts: self.max_hosts,
            pairs: self.max_pairs,
            alias_bytes: self.max_alias_bytes.0 as usize,
            steps: self.max_steps,
            reply_bytes: self.max_reply.0 as usize,
            memory: self.max_job_memory.0 as usize,
        }
    }
}
