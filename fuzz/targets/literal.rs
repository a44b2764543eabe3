#![no_main]

use hostorder_fuzz::check_file;

libfuzzer_sys::fuzz_target!(|text: &str| check_file(
    "hosts.ini",
    &format!("h\n[all:vars]\nk={text}")
));
