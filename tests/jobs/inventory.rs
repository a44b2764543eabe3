use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, directory, file, keys, warning_codes, with};

fn read(name: &str, content: &str) -> Value {
    ask(Job::Inventory, &file(name, content))
}

#[test]
fn hosts_keep_their_written_order_in_every_format() {
    for (name, content) in [
        ("host.ini", "[mysql]\n192.168.11.2\n192.168.11.1\n"),
        (
            "host.yaml",
            "mysql:\n    hosts:\n        192.168.11.2:\n        192.168.11.1:\n",
        ),
        (
            "hosts",
            r#"{"mysql": {"hosts": {"192.168.11.2": null, "192.168.11.1": {}}}}"#,
        ),
        (
            "listing.txt",
            r#"{"mysql": ["192.168.11.2", "192.168.11.1"]}"#,
        ),
    ] {
        assert_eq!(
            read(name, content)["groups"]["mysql"],
            json!(["192.168.11.2", "192.168.11.1"]),
            "{name}"
        );
    }
}

#[test]
fn nested_groups_are_walked_level_by_level_in_declared_order() {
    let yaml = "top:\n  children:\n    b: {children: {b1: {hosts: b1}, b2: {hosts: b2}}}\n    a: {children: {a1: {hosts: a1}}, hosts: ah}\n  hosts: own\n";
    let groups = &read("hosts.yml", yaml)["groups"];
    assert_eq!(groups["top"], json!(["own", "ah", "b1", "b2", "a1"]));
    assert_eq!(
        keys(groups),
        ["all", "ungrouped", "top", "b", "b1", "b2", "a", "a1"]
    );
}

#[test]
fn a_hundred_levels_of_groups_fit_in_yaml_and_json() {
    let nested = (0..100).fold(r#"{"hosts": {"h": null}}"#.to_owned(), |inner, level| {
        format!(r#"{{"children": {{"g{level}": {inner}}}}}"#)
    });
    let document = format!(r#"{{"top": {nested}}}"#);
    let as_object = format!(r#"{{"sources": [{{"content": {document}}}]}}"#);
    assert_eq!(
        read("hosts.yml", &format!("# YAML\n{document}"))["groups"]["top"],
        json!(["h"])
    );
    assert_eq!(
        crate::ask_bytes(
            Job::Inventory,
            as_object.as_bytes(),
            hostorder::Limits::DEFAULT
        )["groups"]["top"],
        json!(["h"])
    );
}

#[test]
fn explain_lists_every_tier_winner_first() {
    let files = json!({
        "hosts": "[b]\nh v=host\n[a]\nh\n[a:vars]\nv=a\nansible_group_priority=2\n[b:vars]\nv=b\n[all:vars]\nv=all\n",
        "group_vars/all": "v: all file\ngroups: magic",
        "group_vars/b/1.yml": "\nv: b file",
        "host_vars/h.json": {"v": "host file"},
        "host_vars/unknown.yml": "never: [opened",
    });
    let reply = ask(
        Job::Inventory,
        &with(directory(files), json!({"explain": true})),
    );
    assert_eq!(reply["hostvars"], json!({"h": {"v": "host file"}}));
    let rows = reply["explain"]["hostvars"]["h"]["v"]
        .as_array()
        .unwrap()
        .iter();
    let rows: Vec<_> = rows
        .map(|row| json!([row["source"], row["line"], row["group"], row["value"]]))
        .collect();
    let want = json!([
        ["prod/host_vars/h.json", 1, null, "host file"],
        ["prod/hosts", 2, null, "host"],
        ["prod/group_vars/b/1.yml", 2, "b", "b file"],
        ["prod/group_vars/all", 1, "all", "all file"],
        ["prod/hosts", 6, "a", "a"],
        ["prod/hosts", 9, "b", "b"],
        ["prod/hosts", 11, "all", "all"],
    ]);
    assert_eq!(json!(rows), want);
}

#[test]
fn ini_values_pass_through_a_shell_only_on_host_lines() {
    let reply = read(
        "hosts",
        "h:22 a=\"1\" b='\"1\"' c=\"x y\" # d=1\n[all:vars]\ne = \"1\"\nf=[1, 'x']\ng={{ x }}\n",
    );
    let want = json!({"e": "1", "f": [1, "x"], "g": "{{ x }}", "ansible_port": 22, "a": 1, "b": "1", "c": "x y"});
    assert_eq!(reply["hostvars"]["h"], want);
}

#[test]
fn yaml_has_anchors_merges_and_ansibles_tags() {
    let yaml = "all:\n  vars:\n    a: &a {x: 1, y: 1}\n    b: &b {y: 2, z: 2}\n    &k key: 'v'#c\n  hosts:\n    h:\n      m: {w: 0, <<: [*a, *b]}\n      \
        u: !unsafe ['{{ x }}', 5]\n      s: !vault |\n        abc\n      o: {*k: on,#c\n        1: ~, true: ~, 'x': 1}\n";
    let variables = &read("hosts.yml", yaml)["hostvars"]["h"];
    assert_eq!(variables["m"].to_string(), r#"{"y":1,"z":2,"x":1,"w":0}"#);
    assert_eq!(variables["u"], json!([{"__ansible_unsafe": "{{ x }}"}, 5]));
    assert_eq!(variables["s"], json!({"__ansible_vault": "abc\n"}));
    assert_eq!(
        (&variables["key"], &variables["o"]),
        (&json!("v"), &json!({"key": true, "1": null, "x": 1}))
    );
}

#[test]
fn a_listing_reads_back() {
    let listing = json!({
        "_meta": {"hostvars": {"w[1:2]": {"s": {"__ansible_vault": "x"}}, "stranger": {"k": 1}}},
        "all": {"children": ["ungrouped", "web", "empty"]},
        "web": {"hosts": ["w[1:2]"], "vars": {"k": 2}},
    });
    let reply = ask(
        Job::Inventory,
        &json!({"sources": [{"name": "listing", "content": listing}]}),
    );
    assert_eq!(
        reply["groups"],
        json!({"all": ["w[1:2]"], "ungrouped": [], "web": ["w[1:2]"], "empty": []})
    );
    assert_eq!(
        reply["hostvars"],
        json!({"w[1:2]": {"k": 2, "s": {"__ansible_vault": "x"}}})
    );
}

#[test]
fn a_directory_is_read_in_byte_order_without_its_clutter() {
    let files = json!({"a": "a", "9": "nine", "10/x.ini": "ten", "10.ini": "ten-ini", ".hidden": "no", "notes.md": "no no", "a~": "no"});
    assert_eq!(
        ask(Job::Inventory, &directory(files))["groups"]["all"],
        json!(["ten", "ten-ini", "nine", "a"])
    );
    for path in ["../hosts", "a\\b", ""] {
        assert_eq!(
            ask(Job::Inventory, &directory(json!({path: "h"})))["field"],
            "sources[0].files"
        );
    }
}

#[test]
fn a_directory_may_hold_only_vars_files_if_another_source_has_hosts() {
    let vars = json!({"name": "vars", "files": {"group_vars/all.yml": "k: 1"}});
    assert_eq!(
        ask(
            Job::Inventory,
            &json!({"sources": [{"content": "h"}, vars]})
        )["hostvars"],
        json!({"h": {"k": 1}})
    );
    assert_eq!(
        ask(Job::Inventory, &json!({"sources": [vars]}))["stderr"],
        "this directory holds no inventory file"
    );
}

#[test]
fn a_port_stays_on_a_host_that_is_named_like_its_group() {
    assert_eq!(
        read("hosts", "[web]\nweb:2222\nweb2")["hostvars"],
        json!({"web": {"ansible_port": 2222}, "web2": {}})
    );
}

#[test]
fn stray_keys_do_not_turn_a_json_inventory_into_another_format() {
    let reply = read(
        "hosts.json",
        r#"{"version": 1, "notes": [1], "all": {"hosts": {"h": null}}}"#,
    );
    assert_eq!(
        (&reply["groups"]["all"], warning_codes(&reply)),
        (&json!(["h"]), vec!["ignored_key"; 2])
    );
}

#[test]
fn limit_narrows_hostvars_and_not_groups() {
    let reply = ask(
        Job::Inventory,
        &with(file("hosts", "a\nb\nc"), json!({"limit": "c,a"})),
    );
    assert_eq!(
        (keys(&reply["hostvars"]), &reply["groups"]["all"]),
        (vec!["a", "c"], &json!(["a", "b", "c"]))
    );
}

#[test]
fn an_encrypted_vars_file_is_refused_or_skipped_on_request() {
    let request = directory(
        json!({"hosts": "h", "group_vars/all/vault.yml": "$ANSIBLE_VAULT;1.1;AES256\n00"}),
    );
    assert_eq!(
        ask(Job::Inventory, &request)["source"],
        "prod/group_vars/all/vault.yml"
    );
    assert_eq!(
        warning_codes(&ask(
            Job::Inventory,
            &with(request.clone(), json!({"skip_encrypted": true}))
        )),
        ["encrypted_skipped"]
    );
    assert_eq!(ask(Job::Hosts, &request)["hosts"], json!(["h"]));
}

#[test]
fn a_broken_source_is_blamed_in_the_format_that_was_meant() {
    for (name, content, line, cause) in [
        (
            "hosts",
            "[web]\nh secret\n",
            2,
            "word 2 of this host line is not key=value",
        ),
        (
            "hosts",
            "[web]\nh k='secret\n",
            2,
            "quote on this host line is not closed",
        ),
        (
            "hosts",
            "[web]\nh\n[web:vars]\nsecret\n",
            4,
            "must be key=value",
        ),
        ("hosts", "h\n[web servers]\n", 2, "section header"),
        (
            "hosts",
            "[a:children]\nb\n[b:children]\na\n",
            4,
            "groups contain each other: 'a' > 'b' > 'a'",
        ),
        ("hosts", "[a:children]\nall\n", 2, "'all' holds every group"),
        (
            "hosts",
            "[web:children]\npassword=secret\n",
            2,
            "lists 'password...'",
        ),
        ("hosts", "a\n<<<<<<< HEAD\nb\n", 2, "merge conflict"),
        ("hosts", "a\n[web\n", 2, "header is not closed"),
        (
            "hosts",
            "[web]\n[wbe:vars]\nk=1\n",
            2,
            "no section declares",
        ),
        ("hosts", "\nsecret[1-3]\n", 2, "host range"),
        (
            "hosts",
            "all:\n  hosts:\n    h:\n   k: secret\n",
            4,
            "not valid YAML",
        ),
        ("hosts.yml", "all:\n  hosts:\n\th:\n", 3, "not valid YAML"),
        (
            "hosts.yml",
            "all:\n  vars:\n    k: {{ secret }}\n",
            3,
            "used as a key",
        ),
        (
            "hosts.yml",
            "all:\n  vars:\n    k: @secret\n",
            3,
            "cannot start with this character",
        ),
        (
            "hosts.yml",
            "all:\n  vars:\n    k: !secret x\n",
            3,
            "tag is unknown",
        ),
        (
            "hosts.yml",
            "all:\n  hosts:\n    - h\n",
            2,
            "'hosts' must be a mapping, not a list",
        ),
        (
            "hosts.yml",
            "all:\n  vars:\n    listen: [::1]\n",
            3,
            "inside brackets",
        ),
        (
            "hosts.yml",
            "all:\n  hosts:\n    101:\n",
            3,
            "read as a number",
        ),
        ("hosts.yml", "all: &a\n  vars: *a\n", 2, "inside the value"),
        ("hosts.yml", "a: &a\nb: &a\n", 2, "already in use"),
        ("hosts.yml", "a:\n---\nb:\n", 2, "second document"),
        ("hosts.yml", "plugin: aws_ec2\n", 1, "inventory plugin"),
        ("hosts.yml", "- a\n- b\n", 1, "mapping of groups"),
        ("hosts.yml", "- a\n- @never read\n", 1, "mapping of groups"),
        ("hosts.ini", "all:\n  hosts:\n", 1, "read as INI"),
        (
            "hosts.yml",
            "all:\n  vars:\n    k: &secret$1\n",
            3,
            "anchor's name",
        ),
        (
            "hosts.yml",
            "all:\n  vars:\n    : secret\n",
            3,
            "has no key",
        ),
        (
            "hosts.yml",
            "all:\n  hosts: h\n\t\n  vars:\n",
            3,
            "starts with a tab",
        ),
        ("hosts.json", "// hosts\n{\"all\": {}}", 1, "not valid JSON"),
        (
            "hosts.json",
            "{\"all\":{\"hosts\":{\"secret\":null}}",
            1,
            "not valid JSON",
        ),
    ] {
        let reply = read(name, content);
        assert!(
            reply["stderr"]
                .as_str()
                .is_some_and(|stderr| stderr.contains(cause)),
            "{content}: {reply}"
        );
        assert_eq!(
            (&reply["source"], &reply["line"]),
            (&json!(name), &json!(line)),
            "{content}"
        );
        assert!(!reply.to_string().contains("secret"), "{reply}");
    }
    assert_eq!(
        read("terraform.tfstate", "")["stderr"],
        "the state is empty"
    );
    assert_eq!(
        ask(
            Job::Inventory,
            &directory(json!({"hosts": "h", "group_vars/all": "k=1"}))
        )["source"],
        "prod/group_vars/all"
    );
}
