#![no_main]

use hostorder::Job;
use hostorder_fuzz::{check, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let request =
        json!({"states": [text], "explain": true, "decode_json": true, "hash_behaviour": "merge"});
    check(Job::MergeVars, request.to_string().as_bytes());
});
