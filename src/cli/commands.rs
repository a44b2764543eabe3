//! Runs one command.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, FromArgMatches};

use super::arguments::{Cli, Command, FORMS, SourcesWithVars, command};
use super::options::Options;
use super::output::{self, Plain};
use super::{explain, health, input};
use crate::base::{Budget, Result};
use crate::disk::Disk;
use crate::formats::text::Text;
use crate::http;
use crate::jobs::dist_sort::{self, Answer, Fleet, Params};
use crate::jobs::merge_vars::{self, MergeVars};
use crate::jobs::wire::Reply;
use crate::jobs::{hosts, inventory};
use crate::project::{self, Source};

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let matches = command().get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let json = matches
        .subcommand()
        .is_some_and(|(_, matches)| matches!(matches.try_get_one("json"), Ok(Some(true))));
    output::finish(dispatch(cli.command, &matches), json)
}

fn dispatch(chosen: Command, matches: &ArgMatches) -> Result<()> {
    let job = match chosen {
        Command::Serve { settings, limits } => return http::serve(*settings, limits.limits()),
        Command::Health { address } => return health::probe(&address.listen),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "hostorder", &mut script);
            return output::print(&[&script]);
        }
        Command::DistSort { ref job }
        | Command::MergeVars { ref job, .. }
        | Command::Inventory { ref job, .. }
        | Command::Hosts { ref job, .. }
        | Command::Explain { ref job, .. } => job,
    };
    let (budget, json) = (&Budget::new(job.limits.limits()), job.json);
    let Some((form, matches)) = FORMS
        .iter()
        .find_map(|(name, form)| Some((form, matches.subcommand_matches(name)?)))
    else {
        return Ok(());
    };
    let mut options = Options::new(form, matches, budget)?;
    match chosen {
        Command::MergeVars { files, .. } => merge_vars(&files, &options, budget),
        Command::Inventory { sources, .. } => {
            with_inventory(&sources, &options, budget, |answer| {
                output::print_reply(budget, |reply| answer.write(reply))
            })
        }
        Command::Hosts {
            sources, pattern, ..
        } => {
            pattern
                .iter()
                .for_each(|pattern| options.add(&hosts::PATTERN, pattern));
            list_hosts(&sources.paths, &options, json, budget)
        }
        Command::Explain {
            sources,
            host,
            variable,
            ..
        } => {
            options.add(&inventory::EXPLAIN, "true");
            with_inventory(&sources, &options, budget, |mut answer| {
                let host = answer.narrow(&host, variable.as_deref())?;
                if json {
                    output::print_reply(budget, |reply| answer.write(reply))
                } else {
                    explain::print(&answer, host)
                }
            })
        }
        _ => sort_servers(&options, json, budget),
    }
}

fn sort_servers(options: &Options, json: bool, budget: &Budget) -> Result<()> {
    let line = |answer: Answer, text: &mut String| {
        let separators = [""]
            .into_iter()
            .chain(std::iter::repeat(answer.servers.delimiter.unwrap_or(",")));
        separators
            .zip(answer.names())
            .for_each(|(before, name)| _ = write!(text, "{before}{}", Plain(name)));
        text.push('\n');
        Ok(())
    };
    let mut text = String::new();
    match (options.has(&dist_sort::VALUE_TO_LOOKUP), json) {
        (true, true) => {
            return output::print_reply(budget, |reply| {
                dist_sort::one(options.request(&dist_sort::ONE)?, budget, reply)
            });
        }
        (false, true) => {
            return output::print_reply(budget, |reply| {
                dist_sort::batch(options.request(&dist_sort::BATCH)?, budget, reply)
            });
        }
        (true, false) => {
            dist_sort::with_one(options.request(&dist_sort::ONE)?, budget, |answer| {
                line(answer, &mut text)
            })?
        }
        (false, false) => {
            let params = Params::take(&mut options.request(&dist_sort::BATCH)?, budget)?;
            let fleet = Fleet::new(&params, budget)?;
            let width = output::column_width(fleet.hosts().iter());
            fleet.each(|host, answer| {
                _ = write!(text, "{:width$}  ", Plain(host));
                line(answer, &mut text)
            })?;
        }
    }
    output::print(&[text.as_bytes()])
}

fn merge_vars(files: &[PathBuf], options: &Options, budget: &Budget) -> Result<()> {
    let mut job = MergeVars::new(budget)?;
    for path in files {
        job.add_file(
            &Text::decode(&input::read(path, budget)?),
            &input::label(path),
        )?;
    }
    job.set_options(options.request(&merge_vars::OPTIONS)?)?;
    output::print_reply(budget, |reply: &mut Reply| {
        job.write(reply).map(|warnings| output::warn(&warnings))
    })
}

fn with_inventory(
    given: &SourcesWithVars,
    options: &Options,
    budget: &Budget,
    print: impl FnOnce(inventory::Answer) -> Result<()>,
) -> Result<()> {
    let query = inventory::Query::new(options.request(&inventory::OPTIONS)?)?;
    let mut sources = input::sources(&given.sources.paths, budget)?;
    if let Some(directory) = &given.vars_dir {
        sources.push(Source::in_tree(Disk::default(), directory).vars_only());
    }
    let inventory = project::load(&sources, budget)?;
    let answer = query.answer(&inventory, budget)?;
    output::warn(&answer.merging.warnings);
    print(answer)?;
    // The process is about to end, and freeing a large inventory piece by piece takes longer than that.
    std::mem::forget(inventory);
    Ok(())
}

fn list_hosts(paths: &[PathBuf], options: &Options, json: bool, budget: &Budget) -> Result<()> {
    let query = hosts::Query::new(options.request(&hosts::OPTIONS)?)?;
    let inventory = project::load_without_vars_files(&input::sources(paths, budget)?, budget)?;
    let play = query.answer(&inventory, budget)?;
    output::warn(&play.warnings);
    if json {
        return output::print_reply(budget, |reply| play.write(reply));
    }
    let mut text = String::new();
    for batch in play.batches() {
        text.push_str(if text.is_empty() { "" } else { "\n" });
        batch
            .iter()
            .for_each(|host| _ = writeln!(text, "{}", Plain(host)));
    }
    output::print(&[text.as_bytes()])
}
