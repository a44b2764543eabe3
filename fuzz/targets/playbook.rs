#![no_main]

use hostorder::Job;
use hostorder_fuzz::{check, json};

// The parts of the text, which `@@` separates, are the files of one project and then its extra vars.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split("@@");
    let mut part = || parts.next().unwrap_or_default();
    let files = json!({
        "site.yml": part(),
        "roles/a/tasks/main.yml": part(),
        "roles/a/meta/main.yml": part(),
        "roles/b/defaults/main.yml": part(),
        "more.yml": part(),
        "ansible.cfg": "[defaults]\ninventory = inv\nhash_behaviour = merge",
        "inv/1": "[web]\nh k=1\ng",
        "inv/2.yml": format!("plugin: constructed\n{}", part()),
    });
    let extra_vars = part();
    for role in [None, Some("b")] {
        let request = json!({"project": {"files": files}, "playbook": "site.yml", "extra_vars": extra_vars, "host": "h", "role": role});
        check(Job::Plays, request.to_string().as_bytes());
    }
});
