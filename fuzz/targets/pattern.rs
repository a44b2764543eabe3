#![no_main]

use hostorder::Job;
use hostorder_fuzz::{check, json};

const INVENTORY: &str = "::1\n[web]\nw[1:12]\né\n[db]\nd.1\nweb\n[eu:children]\nweb\ndb\n[empty]";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let request = json!({"sources": [{"name": "hosts.ini", "content": INVENTORY}], "pattern": text, "order": "natural"});
    check(Job::Hosts, request.to_string().as_bytes());
});
