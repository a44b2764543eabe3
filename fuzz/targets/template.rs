#![no_main]

use hostorder::Job;
use hostorder_fuzz::{check, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Two templates, so that they can need each other.
    let (first, second) = text.split_once('\0').unwrap_or((text, "{{ a }}"));
    let vars = json!({
        "a": first, "b": second, "s": "é.b c", "n": 7, "f": 0.5,
        "l": [1, "x", null, ["{{ b }}"]], "d": {"k": "{{ s }}", "m": {"x": [1]}},
    });
    let groups = json!({"web": {"hosts": {"h": null}}, "db": {"hosts": {"g": null}}});
    let inventory = json!({"all": {"vars": vars, "children": groups}});
    let source = json!({"name": "hosts.json", "content": inventory.to_string()});
    let request = json!({"sources": [source], "resolve": true});
    check(Job::Inventory, request.to_string().as_bytes());
});
