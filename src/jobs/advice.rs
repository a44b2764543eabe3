//! Hints for a request that was meant for another job.

use super::Job;
use crate::base::{Budget, Code, Error};
use crate::formats::terraform::looks_like_state;

pub fn advise(error: Error, job: Job, body: &[u8], budget: &Budget) -> Error {
    let is_state = || str::from_utf8(body).is_ok_and(|text| looks_like_state(text, budget));
    let hint = match (job, error.code(), error.field().unwrap_or_default()) {
        (Job::DistSort, Code::MissingField, "value_to_lookup") => {
            "name the host that asks, or use /dist-sort/batch for all"
        }
        (Job::DistSortBatch, Code::UnknownField, "value_to_lookup") => {
            "the batch answers for every host; for one, use /dist-sort"
        }
        (Job::Inventory | Job::Hosts, Code::MissingField, "sources") => {
            r#"send each file or state as {"sources": [{"name": "hosts.ini", "content": "..."}]}"#
        }
        (Job::MergeVars, Code::MissingField | Code::InvalidField, _) if is_state() => {
            let error = Error::new(Code::MissingField, "missing required arguments: states")
                .in_field("states");
            return error.with_hint(r#"this body is a state; wrap it as {"states": [...]}"#);
        }
        _ => return error,
    };
    error.with_hint(hint)
}
