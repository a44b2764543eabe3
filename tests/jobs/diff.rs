//! `/diff`.

use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, warning_codes, with};

const HOSTS: &str = "[web]\nweb1\nweb2\n[db]\ndb1";
const VAULT: &str = include_str!("../binary/vaults/vars.yml");
const OTHER_VAULT: &str = include_str!("../binary/vaults/braces.yml");

/// The project of `files`, against the same with `edits`.
fn diff(files: Value, edits: Value, options: Value) -> Value {
    let before = with(json!({"hosts": HOSTS}), files);
    let after = with(before.clone(), edits);
    let [before, after] =
        [before, after].map(|files| json!({"project": {"files": files, "inventory": "hosts"}}));
    ask(
        Job::Diff,
        &with(json!({"before": before, "after": after}), options),
    )
}

/// The name, hosts and `via` of each entry.
fn outline(reply: &Value) -> Value {
    let entries = reply["vars"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"));
    entries
        .iter()
        .map(|entry| json!([entry["name"], entry["hosts"], entry["via"]]))
        .collect()
}

#[test]
fn a_template_changes_with_what_it_is_made_from() {
    let files = json!({"group_vars/all.yml": "port: 80\nurl: 'http://x:{{ port }}'"});
    let edits = json!({"group_vars/web.yml": "# new\nport: 8080", "hosts": format!("{HOSTS}\n[web]\nweb9")});
    let reply = diff(files, edits, json!({}));
    assert_eq!(reply["affected"], json!(["web1", "web2", "web9"]));
    assert_eq!(
        reply["groups"],
        json!({"web": {"added": ["web9"], "removed": [], "reordered": false}})
    );
    assert_eq!(
        outline(&reply),
        json!([
            ["port", ["web1", "web2"], null],
            ["url", ["web1", "web2"], ["port"]]
        ])
    );
    let sides = ["before", "after"]
        .map(|side| ["value", "source", "line"].map(|key| &reply["vars"][0][side][key]));
    assert_eq!(
        json!(sides),
        json!([
            [80, "group_vars/all.yml", 1],
            [8080, "group_vars/web.yml", 2]
        ])
    );
}

#[test]
fn another_order_affects_only_the_hosts_whose_values_follow_it() {
    let files = json!({"host_vars/db1.yml": "leader: '{{ groups.web[0] }}'"});
    let reply = diff(
        files,
        json!({"hosts": "[web]\nweb2\nweb1\n[db]\ndb1"}),
        json!({}),
    );
    assert_eq!(reply["groups"]["web"]["reordered"], true);
    assert_eq!(
        outline(&reply),
        json!([["leader", ["db1"], ["groups.web"]]])
    );
    assert_eq!(reply["affected"], json!(["db1"]));
}

#[test]
fn an_unknown_template_is_listed_if_its_text_or_what_it_refers_to_changed() {
    let files = json!({
        "group_vars/db.yml": "refers: '{{ ansible_fqdn }}:{{ port }}'\nstays: '{{ ansible_fqdn }}'",
        "host_vars/db1.yml": "port: 1\nedited: '{{ ansible_fqdn }}'",
    });
    let edits = json!({"host_vars/db1.yml": "port: 2\nedited: '{{ ansible_hostname }}'"});
    let reply = diff(files, edits, json!({}));
    assert_eq!(
        outline(&reply),
        json!([
            ["edited", ["db1"], null],
            ["port", ["db1"], null],
            ["refers", ["db1"], ["port"]]
        ])
    );
    assert_eq!(reply["vars"][2]["after"]["unknown"], true);
}

#[test]
fn a_playbook_shows_what_the_inventory_cannot() {
    let files = json!({"site.yml": "- {name: Serve, hosts: web, roles: [app]}", "roles/app/defaults/main.yml": "workers: 2"});
    let edits = json!({"roles/app/defaults/main.yml": "workers: 4"});
    let ask = |options| diff(files.clone(), edits.clone(), options);
    assert_eq!(ask(json!({}))["changed"], false);
    let reply = ask(json!({"playbook": "site.yml"}));
    assert_eq!(
        outline(&reply),
        json!([["workers", ["web1", "web2"], null]])
    );
    assert_eq!(reply["vars"][0]["play"], "Serve");
    assert_eq!(
        ask(json!({"playbook": "site.yml", "extra_vars": {"workers": 1}}))["changed"],
        false
    );
}

#[test]
fn an_encrypted_file_that_differs_is_a_change_for_its_hosts() {
    let files = json!({"group_vars/db.yml": VAULT});
    assert_eq!(diff(files.clone(), json!({}), json!({}))["changed"], false);
    let reply = diff(files, json!({"group_vars/db.yml": OTHER_VAULT}), json!({}));
    assert_eq!(reply["affected"], json!(["db1"]));
    assert!(warning_codes(&reply).contains(&"encrypted_changed"));
}

#[test]
fn a_change_past_a_guard_fails_with_the_figures() {
    let edits = json!({"hosts": "[web]\nweb1 x=1\nweb2 x=1"});
    for (options, complaint) in [
        (json!({"max_removed": 1, "max_affected": "67%"}), None),
        (json!({"max_removed": 0}), Some("max_removed")),
        (json!({"max_removed": "33%"}), Some("max_removed")),
        (json!({"max_affected": 1}), Some("max_affected")),
    ] {
        let reply = diff(json!({}), edits.clone(), options);
        match complaint {
            None => assert_eq!(reply["hosts"]["removed"], json!(["db1"])),
            Some(guard) => {
                assert_eq!(reply["code"], "change_too_large");
                let message = reply["stderr"].as_str().unwrap();
                assert!(
                    message.contains(guard) && message.contains("of 3"),
                    "{message}"
                );
            }
        }
    }
}

#[test]
fn a_broken_side_is_named_with_its_file_and_line() {
    let [good, broken] = ["a: 1", "a: 1\nb: c: d"].map(|text| json!({"group_vars/db.yml": text}));
    for (side, before, after) in [("before", &broken, &good), ("after", &good, &broken)] {
        let error = diff(before.clone(), after.clone(), json!({}));
        assert_eq!(
            json!([error["source"], error["line"]]),
            json!(["group_vars/db.yml", 2])
        );
        assert!(error["stderr"].as_str().unwrap().contains(side), "{error}");
    }
}

#[test]
fn a_variable_that_only_some_tasks_see_is_compared_unless_it_is_overridden() {
    let playbook = |value: u8| {
        let tasks = format!(
            "[{{include_role: {{name: late}}, vars: {{passed: {value}}}}}, include_vars: more.yml]"
        );
        format!(
            "- {{hosts: web, roles: [{{role: app, parameter: {value}}}, other], tasks: {tasks}}}"
        )
    };
    let files = |value: u8| {
        json!({
            "site.yml": playbook(value), "more.yml": format!("included: {value}"), "host_vars/web2.yml": "shadowed: 0",
            "roles/app/defaults/main.yml": format!("shadowed: {value}"), "roles/other/defaults/main.yml": "shadowed: 9",
            "roles/late/defaults/main.yml": format!("late: {value}"),
        })
    };
    let options = json!({"playbook": "site.yml"});
    assert_eq!(diff(files(1), files(1), options.clone())["changed"], false);
    let reply = diff(files(1), files(2), options);
    let both = ["web1", "web2"];
    assert_eq!(
        outline(&reply),
        json!([
            ["included", both, null],
            ["late", both, null],
            ["parameter", both, null],
            ["passed", both, null],
            ["shadowed", ["web1"], null]
        ])
    );
    assert_eq!(reply["vars"][4]["after"]["value"], 2);
}

#[test]
fn an_encrypted_file_that_moves_or_is_read_through_hostvars_counts() {
    let [before, after] = ["a", "z"].map(|name| {
        crate::directory(json!({"hosts": HOSTS, format!("group_vars/db/{name}.yml"): VAULT}))
    });
    assert_eq!(
        ask(Job::Diff, &json!({"before": before, "after": after}))["affected"],
        json!(["db1"])
    );

    let files = json!({"group_vars/db.yml": VAULT, "host_vars/web2.yml": "x: '{{ hostvars.db1.password }}'"});
    let reply = diff(files, json!({"group_vars/db.yml": OTHER_VAULT}), json!({}));
    assert_eq!(reply["affected"], json!(["web2", "db1"]));
}

#[test]
fn a_secret_that_goes_into_a_vault_or_comes_out_is_not_shown() {
    let readers = json!({"host_vars/web2.yml": "far: '{{ hostvars.db1.password }}'", "host_vars/db1.yml": "dsn: '{{ password }}'"});
    for others in [
        json!({}),
        json!({"group_vars/all.yml": "password: default"}),
    ] {
        let base = with(readers.clone(), others);
        let [clear, locked] = ["password: MARKER", VAULT]
            .map(|text| with(base.clone(), json!({"group_vars/db.yml": text})));
        for (before, after) in [(&clear, &locked), (&locked, &clear)] {
            let reply = diff(before.clone(), after.clone(), json!({"explain": true}));
            assert_eq!(reply["affected"], json!(["web2", "db1"]));
            assert!(!reply.to_string().contains("MARKER"), "{reply}");
        }
    }
}

#[test]
fn a_lookup_of_hosts_follows_the_groups() {
    let files =
        json!({"host_vars/db1.yml": "clients: \"{{ query('inventory_hostnames', 'web') }}\""});
    let reply = diff(
        files,
        json!({"hosts": format!("{HOSTS}\n[web]\nweb3")}),
        json!({}),
    );
    assert_eq!(outline(&reply), json!([["clients", ["db1"], ["groups"]]]));
}
