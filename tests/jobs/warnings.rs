use hostorder::Job;
use serde_json::json;

use crate::{ask, directory, file, warning_codes, with};

#[test]
fn each_surprise_draws_one_warning_with_its_place() {
    for (name, content, code, line) in [
        ("hosts", "\nh version=3.10", "lossy_number", 2),
        (
            "h.yml",
            "all:\n  vars:\n    version: [3.10]",
            "lossy_number",
            3,
        ),
        ("h.yml", "all:\n  vars:\n    id: 010", "lossy_number", 3),
        (
            "h.yml",
            "all:\n  vars:\n    ports: 22:22",
            "lossy_number",
            3,
        ),
        ("h.yml", "all:\n  vars:\n    most: .inf", "not_finite", 3),
        ("hosts", "h ports=80,443", "comma_list", 1),
        ("hosts", "h password=a#b", "value_cut", 1),
        (
            "hosts",
            "[all:vars]\nuser=app # for now",
            "comment_in_value",
            2,
        ),
        ("hosts", "h path=C:\\temp", "backslash_dropped", 1),
        ("hosts", "h:22\nh:22\nh:23", "port_ignored", 3),
        (
            "hosts",
            "[all:vars]\nansible_group_priority=high",
            "priority_ignored",
            2,
        ),
        ("hosts", "h ansible_group_priority=2", "priority_ignored", 1),
        (
            "h.yml",
            "web: {hosts: a}\nweb: {hosts: b}",
            "duplicate_key",
            2,
        ),
        ("h.json", "{\"web\": {},\n\"web\": {}}", "duplicate_key", 2),
        ("hosts", "[db]\ndb k=1", "name_clash", 2),
        ("hosts", "h\n  password=secret", "variable_as_host", 2),
        (
            "h.yml",
            "all:\n  vars:\n    tokens: {secret: a, secret: b}",
            "duplicate_key",
            3,
        ),
        (
            "h.yml",
            "all:\n  hosts:\n    h: {tokens: {secret: 1.10}}",
            "lossy_number",
            3,
        ),
        ("h.yml", "all:\n  password:secret:", "ignored_key", 2),
        ("hosts", "h[3:1]", "empty_range", 1),
        (
            "hosts",
            "[top:children]\na\nb\n[b]\nb1\n[a]\na1",
            "children_order",
            2,
        ),
        ("h.yml", "web:\n  host:\n    a:", "ignored_key", 2),
        ("h.yml", "web:\n  hosts:\n    a\n    b", "folded_hosts", 2),
        (
            "hosts",
            "h\n[top:children]\nungrouped",
            "ungrouped_nested",
            3,
        ),
        ("hosts", "h password=secret note='a: b'", "ignored_key", 1),
        ("h.yml", "[web]\nh", "read_as_ini", 0),
        ("hosts", "\n", "empty_source", 0),
    ] {
        let reply = ask(Job::Inventory, &file(name, content));
        assert_eq!(warning_codes(&reply), [code], "{content}");
        let warning = &reply["warnings"][0];
        assert!(!warning.to_string().contains("secret"), "{warning}");
        assert_eq!(
            (&warning["source"], warning["line"].as_u64().unwrap_or(0)),
            (&json!(name), line),
            "{content}"
        );
    }
}

#[test]
fn vars_files_that_ansible_never_reads_are_named() {
    let files = json!({"hosts": "h", "group_vars/all.yml": "k: 1", "group_vars/all.yaml": "k: 2", "eu/hosts": "i", "eu/host_vars/i": "k: 3"});
    let reply = ask(Job::Inventory, &directory(files));
    assert_eq!(warning_codes(&reply), ["unread_vars"; 2]);
    assert_eq!(
        [
            &reply["warnings"][0]["source"],
            &reply["warnings"][1]["source"]
        ],
        ["prod/group_vars/all.yaml", "prod/eu/host_vars"]
    );
}

#[test]
fn a_backup_that_ansible_reads_is_named() {
    let reply = ask(
        Job::Inventory,
        &directory(json!({"hosts": "a", "hosts.old": "a\nb"})),
    );
    assert_eq!(
        (&reply["groups"]["all"], warning_codes(&reply)),
        (&json!(["a", "b"]), vec!["stray_file"])
    );
}

#[test]
fn ordinary_files_draw_none() {
    let files = json!({
        "hosts": "[top:children]\nempty\na\n[a]\nh ratio=0.50 v=2.0 pw='a#b' l=[1,2] # note\n[empty]\n[a:vars]\nn=1 # one\ncolour=#fff\nk=1",
        "more.yml": "a:\n  vars:\n    base: &base {k: 1}\n    mine: {<<: *base, k: 2}\n    mode: 0644\n",
        "group_vars/all.yml": "---\nk: 2",
        "group_vars/a.yml": "# nothing yet",
    });
    assert_eq!(
        ask(Job::Inventory, &directory(files))["warnings"],
        json!([])
    );
}

#[test]
fn strict_takes_all_and_exceptions_and_spares_advice_unless_it_is_named() {
    let files =
        json!({"hosts": "h v=1.10 w=a#b", "group_vars/all": "$ANSIBLE_VAULT;1.1;AES256\n00"});
    let fatal = |strict| {
        let reply = ask(
            Job::Inventory,
            &with(
                directory(files.clone()),
                json!({"skip_encrypted": true, "strict": strict}),
            ),
        );
        if reply["failed"] == true {
            warning_codes(&reply).join(" ")
        } else {
            String::new()
        }
    };
    assert_eq!(fatal(json!(true)), "lossy_number value_cut");
    assert_eq!(fatal(json!("all,!lossy_number")), "value_cut");
    assert_eq!(fatal(json!(["!value_cut"])), "lossy_number");
    assert_eq!(fatal(json!(["!value_cut", "all", "!lossy_number"])), "");
    assert_eq!(
        fatal(json!("all,encrypted_skipped")),
        "lossy_number value_cut encrypted_skipped"
    );
    assert_eq!(fatal(json!([])), "");
}

#[test]
fn a_list_that_was_joined_into_one_name_is_named() {
    for attributes in [
        json!({"name": "a.example.test,b.example.test"}),
        json!({"name": "a", "groups": ["web,db"]}),
    ] {
        let resource = json!({"type": "ansible_host", "name": "all", "instances": [{"attributes": attributes}]});
        let state = file(
            "terraform.tfstate",
            &json!({"version": 4, "resources": [resource]}).to_string(),
        );
        let reply = ask(Job::Hosts, &state);
        assert_eq!(warning_codes(&reply), ["comma_in_name"]);
        assert!(
            reply["warnings"][0]["msg"]
                .as_str()
                .unwrap()
                .starts_with("ansible_host.all names a")
        );
        assert_eq!(
            ask(Job::Hosts, &with(state, json!({"strict": true})))["code"],
            "strict_warning"
        );
    }
    assert_eq!(
        warning_codes(&ask(Job::Hosts, &file("hosts", "web1,web2"))),
        ["comma_in_name"]
    );
}
