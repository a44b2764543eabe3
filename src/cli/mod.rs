//! The doors that need no server: the command line, the Ansible module and the inventory script.

mod commands;
mod diff_report;
mod diff_values;
mod excerpt;
mod explanation;
mod flags;
mod git;

mod input;
mod lists;
mod module;
mod output;
mod project_flags;
mod script;
mod sides;
mod terraform;

use std::env;
use std::path::Path;
use std::process::ExitCode;

/// Runs the binary, as whichever door its name and arguments ask for.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    let program = arguments.first().map_or(Path::new("hostorder"), Path::new);
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    match arguments.get(1..).unwrap_or_default() {
        // Ansible copies a module under a name of its own making.
        [file] if name == "dist_sort" || name.starts_with("AnsiballZ_") => {
            module::run(file.as_ref())
        }
        [list] if list == "--list" => script::run(program, None),
        [flag, host] if flag == "--host" => script::run(program, Some(&host.to_string_lossy())),
        [] if name == "terraform" => script::run(program, None),
        _ => commands::run(arguments),
    }
}
