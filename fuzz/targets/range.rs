#![no_main]

use hostorder_fuzz::{check_file, json};

libfuzzer_sys::fuzz_target!(|text: &str| check_file(
    "hosts.json",
    &json!({"all": {"hosts": {text: null}}}).to_string()
));
