//! What must hold for any input: no panic, no runaway, and the same well-formed JSON every time.

use hostorder::{Code, Job, Limits};
use serde::de::IgnoredAny;
pub use serde_json::{Value, json};

/// Low, so that the time goes into new inputs and not into large results.
const LIMITS: Limits = Limits {
    hosts: 500,
    pairs: 5000,
    alias_bytes: 1 << 16,
    steps: 1_000_000,
    reply_bytes: 1 << 20,
    memory: 8 << 20,
};

pub fn check(job: Job, request: &[u8]) {
    let answer = || {
        job.run(request, LIMITS).unwrap_or_else(|error| {
            assert_ne!(error.code(), Code::Internal);
            error.to_json()
        })
    };
    let reply = answer();
    serde_json::from_slice::<IgnoredAny>(&reply).expect("the reply is JSON");
    assert_eq!(reply, answer());
}

pub fn check_file(name: &str, content: &str) {
    let request = json!({"sources": [{"name": name, "content": content}], "explain": true, "hash_behaviour": "merge"});
    check(Job::Inventory, request.to_string().as_bytes());
}
