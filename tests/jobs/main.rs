//! The jobs, from the JSON of a request to the JSON of its reply.

mod balanced;
mod diff;
mod diff_properties;
mod dist_sort;
mod hosts;
mod inventory;
mod limits;
mod merge_vars;
mod plays;
mod previous;
mod projects;
mod resolve;
mod rollout;
mod saved_files;
mod terraform;
mod warnings;

use hostorder::{Job, Limits};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// The reply, or the error body.
fn ask(job: Job, request: &Value) -> Value {
    ask_bytes(job, request.to_string().as_bytes(), Limits::DEFAULT)
}

fn ask_bytes(job: Job, request: &[u8], limits: Limits) -> Value {
    serde_json::from_slice(
        &job.run(request, limits)
            .unwrap_or_else(|error| error.to_json()),
    )
    .unwrap()
}

/// `base` with the keys of `more` added or replaced.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    base
}

fn file(name: &str, content: &str) -> Value {
    json!({"sources": [{"name": name, "content": content}]})
}

fn directory(files: Value) -> Value {
    json!({"sources": [{"name": "prod", "files": files}]})
}

fn warning_codes(reply: &Value) -> Vec<&str> {
    let warnings = reply["warnings"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"));
    warnings
        .iter()
        .map(|warning| warning["code"].as_str().unwrap())
        .collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object
        .as_object()
        .unwrap_or_else(|| panic!("{object}"))
        .keys()
        .map(String::as_str)
        .collect()
}

fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
