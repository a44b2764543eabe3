//! A source that has failed must not pass for a fleet without hosts.

use serde_json::json;

use super::{becomes_current, becomes_stale, hosts, replace};
use crate::{Folder, Server};

const DUMP: &str = r#"{"_meta": {"hostvars": {}}, "all": {"children": ["ungrouped", "web"]}, "web": {"hosts": ["w1"]}}"#;
const EMPTY_DUMP: &str = r#"{"_meta": {"hostvars": {}}, "all": {"children": ["ungrouped"]}}"#;
const YAML: &str = "web: {hosts: {w1: }}";
const TOML: &str = "[web.hosts.w1]";

/// A file, what it holds, and what `ansible-inventory --list` writes in its place when the source fails.
const FAILURES: [(&str, &str, &str); 7] = [
    ("2.16.json", DUMP, EMPTY_DUMP),
    (
        "2.22.json",
        DUMP,
        r#"{"_meta": {"hostvars": {}, "profile": "inventory_legacy"}, "all": {"children": ["ungrouped"]}}"#,
    ),
    (
        "export.json",
        DUMP,
        r#"{"_meta": {"hostvars": {}}, "all": {"children": ["ungrouped"], "vars": {"k": 1}}}"#,
    ),
    ("list.yml", YAML, "{}\n"),
    ("export.yml", YAML, "all:\n  vars:\n    k: 1\n"),
    ("list.toml", TOML, ""),
    ("export.toml", TOML, "[all.vars]\nk = 1\n"),
];

fn state(hosts: &[&str]) -> String {
    let resource = |name| {
        json!({
            "mode": "managed", "type": "ansible_host", "name": name,
            "provider": "provider[\"registry.terraform.io/ansible/ansible\"]",
            "instances": [{"attributes": {"name": name}}],
        })
    };
    let resources: Vec<_> = hosts.iter().map(resource).collect();
    json!({"version": 4, "terraform_version": "1.9.0", "resources": resources}).to_string()
}

fn assert_does_not_start(folder: &Folder, flags: &str, complaint: &str) {
    let serve = "HOSTORDER_TOKEN=token timeout 20 hostorder serve --listen 127.0.0.1:0";
    folder.assert_fails(&format!("{serve} {flags}"), 1, complaint);
}

#[test]
fn every_form_of_an_empty_dump_makes_the_mount_stale() {
    for (name, good, failed) in FAILURES {
        let folder = Folder::with(&[(name, good)]);
        let server = Server::mounting(&folder, name);
        replace(&folder, name, failed);
        becomes_stale(&server, name, "");
        assert_eq!(hosts(&server), "w1", "{name}");
        assert_does_not_start(&folder, &format!("-i p={name}"), name);
    }
}

#[test]
fn so_does_one_beside_files_that_have_the_same_hosts() {
    let folder = Folder::with(&[("inv/0-static", "w1")]);
    for (name, good, _) in FAILURES {
        folder.write(&format!("inv/{name}"), good.as_bytes());
    }
    let server = Server::mounting(&folder, "inv");
    for (name, good, failed) in FAILURES {
        replace(&folder, &format!("inv/{name}"), failed);
        becomes_stale(&server, &format!("p/{name}"), "");
        assert_eq!(hosts(&server), "w1", "{name}");
        replace(&folder, &format!("inv/{name}"), good);
    }
    becomes_current(&server, "w1");
    replace(&folder, "inv/new.json", EMPTY_DUMP);
    becomes_stale(&server, "p/new.json", "names no host");
}

#[test]
fn a_state_that_has_lost_all_its_hosts_makes_the_mount_stale() {
    let (one, other) = ("a/x/terraform.tfstate", "b/x/terraform.tfstate");
    let folder = Folder::with(&[(one, &state(&["h1", "h2"])), (other, &state(&[]))]);
    let server = Server::mounting(&folder, &format!("{one} -i p={other}"));
    replace(&folder, other, &state(&["h3"]));
    replace(&folder, one, &state(&["h1"]));
    becomes_current(&server, "h1 h3");
    replace(&folder, one, &state(&[]));
    becomes_stale(&server, "x/terraform.tfstate", "names no host");
    assert_eq!(hosts(&server), "h1 h3");
    let restarted = Server::mounting(&folder, one);
    let strict = restarted.call("/inventories/p/hosts?strict", "");
    assert!(strict.contains("strict_warning") && strict.contains("empty_source"));
}

#[test]
fn a_replica_that_starts_on_an_empty_dump_treats_it_as_an_empty_file() {
    let folder = Folder::with(&[("inv/static", "w1"), ("inv/live.json", EMPTY_DUMP)]);
    assert_does_not_start(&folder, "-i p=inv/static -i p=inv/live.json", "live.json");
    let server = Server::mounting(&folder, "inv");
    let strict = server.call("/inventories/p/hosts?strict", "");
    assert!(strict.contains("empty_source") && strict.contains("p/live.json"));
    replace(&folder, "inv/static", "w2");
    becomes_current(&server, "w2");
}

#[test]
fn a_file_can_say_that_it_is_meant_to_name_no_host() {
    for (name, good, meant) in [
        ("live.json", DUMP, "# nobody"),
        ("hosts", "[web]\nw1", "[web]\n# No hosts\n"),
    ] {
        let folder = Folder::with(&[(name, good)]);
        let server = Server::mounting(&folder, name);
        replace(&folder, name, meant);
        becomes_current(&server, "");
        becomes_current(&Server::mounting(&folder, name), "");
    }
}

#[test]
fn a_file_that_never_named_a_host_may_change_and_any_file_may_go() {
    let folder = Folder::with(&[
        ("inv/a", "w1"),
        ("inv/b", "w2"),
        ("inv/c", "[all:vars]\nk=1"),
    ]);
    let server = Server::mounting(&folder, "inv");
    replace(&folder, "inv/c", "[all:vars]\nk=2");
    folder.output("rm inv/b");
    becomes_current(&server, "w1");
    folder.output("rm inv/a");
    becomes_stale(&server, "p/c", "names no host");
}

#[test]
fn a_mount_can_be_allowed_to_be_empty() {
    let folder = Folder::with(&[
        ("inv/live.json", EMPTY_DUMP),
        ("inv/s.tfstate", &state(&[])),
    ]);
    let server = Server::mounting(&folder, "inv --allow-empty p");
    replace(&folder, "inv/live.json", DUMP);
    becomes_current(&server, "w1");
    replace(&folder, "inv/live.json", EMPTY_DUMP);
    becomes_current(&server, "");
    replace(&folder, "inv/live.json", "{}");
    becomes_stale(&server, "p/live.json", "empty document");
    assert_does_not_start(&folder, "-i p=inv --allow-empty q", "which is not mounted");
}
