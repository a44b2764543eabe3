//! The binary as Ansible's `dist_sort` module. It changes nothing, so check mode needs no code.

use std::path::Path;
use std::process::ExitCode;

use super::flags::LimitFlags;
use super::{input, output};
use crate::api::dist_sort;
use crate::limits::Budget;

/// `parameters` is the file of JSON that Ansible wrote. Ansible reads a failure from standard output too.
pub fn run(parameters: &Path) -> ExitCode {
    let budget = &Budget::new(LimitFlags::from_environment().for_command());
    let outcome =
        input::read(parameters, budget).and_then(|body| dist_sort::reply_as_module(&body, budget));
    let (json, exit_code) = match outcome {
        Ok(reply) => (reply, ExitCode::SUCCESS),
        Err(error) => (error.to_json(), ExitCode::FAILURE),
    };
    match output::print_line(&json) {
        Ok(()) => exit_code,
        Err(_) => ExitCode::FAILURE,
    }
}
