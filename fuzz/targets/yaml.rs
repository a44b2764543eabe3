#![no_main]

use hostorder_fuzz::check_file;

libfuzzer_sys::fuzz_target!(|text: &str| {
    check_file("hosts.yml", text);
    check_file(
        "hosts.yml",
        &format!("all:\n hosts: h\n vars:\n  k: {text}"),
    );
});
