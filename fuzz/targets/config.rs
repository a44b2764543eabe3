#![no_main]

use hostorder::Job;
use hostorder_fuzz::{check, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files =
        json!({"ansible.cfg": text, "inv/hosts": "[a-b]\nh k=1", "group_vars/all.yml": "k: 2"});
    check(
        Job::Inventory,
        json!({"project": {"files": files}}).to_string().as_bytes(),
    );
});
