//! The commands. Each has one file with its flags, whose comments are their help.

mod ask;
mod diff;
mod dist_sort;
mod explain;
mod hosts;
mod inventory;
mod merge_vars;
mod plays;
mod rollout;

use std::ffi::OsString;
use std::io::Write;
use std::process::{ExitCode, Termination};

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::flags::LimitFlags;
use super::output::{self, Format};
use crate::diagnostics::Result;
use crate::limits::Budget;
#[cfg(feature = "server")]
use crate::server;

const DROP_INS: &str = "\
Linked as library/dist_sort, this program is the Ansible module.
Given to ansible -i, it is an inventory script: terraform.py, or the sources in HOSTORDER_SOURCES.";

/// Deterministic server order, variable priority and host order for Ansible inventories
#[derive(Parser)]
#[command(name = "hostorder", version, after_help = DROP_INS, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// The order in which one host, or each host, should try the servers
    #[command(after_help = dist_sort::AFTER_HELP)]
    DistSort(JobCommand<dist_sort::Flags>),
    /// The winning value of each variable, by Terraform's variable_priority
    MergeVars(JobCommand<merge_vars::Flags>),
    /// An inventory's groups in declared order, and each host's effective variables
    Inventory(JobCommand<inventory::Flags>),
    /// The hosts that a play would run on: one per line, with a blank line between batches
    Hosts(JobCommand<hosts::Flags>),
    /// The fewest batches that never take down more hosts than the rules allow
    #[command(after_help = rollout::AFTER_HELP)]
    Rollout(JobCommand<rollout::Flags>),
    /// The hosts of each play of a playbook, and the values that a host will see there
    Plays(JobCommand<plays::Flags>),
    /// Which definition of a host's variables won, and why
    Explain(JobCommand<explain::Flags>),
    /// What a change will do: a git revision, a directory or a Terraform plan
    #[command(after_help = diff::AFTER_HELP)]
    Diff(JobCommand<diff::Flags>),
    /// Answer a JSON request from standard input, as the HTTP service would
    Ask(ask::Flags),
    /// Run the HTTP service
    #[cfg(feature = "server")]
    Serve {
        #[command(flatten)]
        settings: Box<server::Settings>,
        #[command(flatten)]
        limits: LimitFlags,
    },
    /// Exit with 0 if a running server is alive
    #[cfg(feature = "server")]
    Health(server::Address),
    /// Print a completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    match Cli::parse_from(arguments).command {
        Command::DistSort(job) => job.run(dist_sort::run),
        Command::MergeVars(job) => job.run(merge_vars::run),
        Command::Inventory(job) => job.run(inventory::run),
        Command::Hosts(job) => job.run(hosts::run),
        Command::Rollout(job) => job.run(rollout::run),
        Command::Plays(job) => job.run(plays::run),
        Command::Diff(job) => job.run(diff::run),
        Command::Explain(job) => job.run(explain::run),
        Command::Ask(flags) => output::finish(ask::run(&flags), Format::Json),
        #[cfg(feature = "server")]
        Command::Serve { settings, limits } => {
            output::finish(server::serve(*settings, limits.for_server()), Format::Text)
        }
        #[cfg(feature = "server")]
        Command::Health(address) => {
            output::finish(server::probe_health(&address.listen), Format::Text)
        }
        Command::Completions { shell } => output::finish(print_completions(shell), Format::Text),
    }
}

// A job's own flags, with those that all jobs have.
#[derive(Args)]
struct JobCommand<Flags: Args> {
    #[command(flatten)]
    flags: Flags,
    /// Print the reply, or the error, as the HTTP service would
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

impl<Flags: Args> JobCommand<Flags> {
    fn run<Outcome: Termination>(
        self,
        run: fn(Flags, Format, &Budget) -> Result<Outcome>,
    ) -> ExitCode {
        let format = if self.json {
            Format::Json
        } else {
            Format::Text
        };
        let budget = Budget::new(self.limits.for_command());
        output::finish(run(self.flags, format, &budget), format)
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The library panics if it cannot write, so it is given a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hostorder", &mut script);
    output::print(|out| out.write_all(&script))
}
