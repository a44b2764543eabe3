//! The binary as Ansible's `dist_sort` module. It changes nothing, so check mode needs no code.

use std::path::Path;
use std::process::ExitCode;

use super::arguments::LimitFlags;
use super::input;
use super::output;
use crate::base::Budget;
use crate::jobs::dist_sort;
use crate::jobs::wire::{Request, with_body};

/// `parameters` is the file of JSON that Ansible wrote. Ansible reads a failure from standard output too.
pub fn run(parameters: &Path) -> ExitCode {
    let budget = &Budget::new(LimitFlags::from_environment());
    let outcome = input::read(parameters, budget).and_then(|body| {
        with_body(&body, budget, |json| {
            let request = Request::from_module_arguments(json, &dist_sort::ONE)?;
            output::print_reply(budget, |reply| dist_sort::one(request, json.budget, reply))
        })
    });
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    _ = output::print(&[&error.to_json(), b"\n"]);
    ExitCode::FAILURE
}
