#![no_main]

use hostorder_fuzz::check_file;

libfuzzer_sys::fuzz_target!(|text: &str| {
    check_file("hosts.toml", text);
    check_file("hosts.toml", &format!("[all.hosts.h]\nk = {text}"));
});
