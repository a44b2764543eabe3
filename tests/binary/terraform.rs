//! States and plans that hold less than they seem to.

use serde_json::{Value, json};

use crate::{Folder, Server};

fn shown_host(name: &str, port: u32) -> Value {
    let values = json!({"name": name, "variables": {"port": port}});
    json!({"address": format!("ansible_host.{name}"), "mode": "managed", "type": "ansible_host", "name": name, "values": values})
}

fn change(name: &str, actions: &[&str]) -> Value {
    let mut change = shown_host(name, 0);
    change["change"] = json!({"actions": actions});
    change
}

/// A plan whose prior state has the hosts a, b and c, on port 80.
fn plan(planned: &[Value], changes: &[Value]) -> Value {
    let prior = ["a", "b", "c"].map(|name| shown_host(name, 80));
    json!({
        "format_version": "1.2",
        "planned_values": {"root_module": {"resources": planned}},
        "resource_changes": changes,
        "prior_state": {"values": {"root_module": {"resources": prior}}},
        "complete": true,
    })
}

fn state(resources: Value) -> Value {
    json!({"version": 4, "serial": 3, "lineage": "0a", "resources": resources})
}

fn resource(kind: &str, attributes: Value) -> Value {
    json!({"mode": "managed", "type": kind, "name": "r", "instances": [{"attributes": attributes}]})
}

fn folder_with(document: &Value) -> Folder {
    Folder::with(&[("state.json", &document.to_string())])
}

#[test]
fn a_plan_is_completed_from_its_prior_state() {
    let mut forgotten = shown_host("b", 0);
    forgotten.as_object_mut().unwrap().remove("values");
    let mut old_object = change("a", &["delete"]);
    old_object["deposed"] = json!("00000001");
    for (plan, want) in [
        (
            plan(&[shown_host("b", 81)], &[change("b", &["update"])]),
            "a:80 b:81 c:80",
        ),
        (plan(&[], &[]), "a:80 b:80 c:80"),
        (plan(&[forgotten], &[change("b", &["forget"])]), "a:80 c:80"),
        (
            plan(&[], &[change("c", &["delete"]), old_object]),
            "a:80 b:80",
        ),
        (
            plan(
                &[shown_host("a", 81)],
                &[change("a", &["delete", "create"])],
            ),
            "a:81 b:80 c:80",
        ),
        (
            plan(&[shown_host("aa", 81)], &[change("aa", &["create"])]),
            "a:80 aa:81 b:80 c:80",
        ),
    ] {
        let reply = folder_with(&plan).json("hostorder inventory -i state.json --strict --json");
        let hosts = reply["hostvars"].as_object().unwrap().iter();
        let ports: Vec<_> = hosts
            .map(|(host, vars)| format!("{host}:{}", vars["port"]))
            .collect();
        assert_eq!(ports.join(" "), want);
    }
}

#[test]
fn a_plan_that_cannot_be_completed_is_an_error() {
    for (key, value, complaint) in [
        ("errored", json!(true), "this plan failed"),
        (
            "format_version",
            json!("2.0"),
            "format_version is not one that hostorder knows",
        ),
        (
            "deferred_changes",
            json!([{"resource_change": change("d", &["create"])}]),
            "ansible_host.d is deferred",
        ),
    ] {
        let mut plan = plan(&[], &[]);
        plan[key] = value;
        folder_with(&plan).assert_fails("hostorder hosts -i state.json", 1, complaint);
    }
    let binary = Folder::with(&[("saved.tfplan", "PK\u{3}\u{4}\0\0")]);
    binary.assert_fails(
        "hostorder inventory -i saved.tfplan",
        1,
        "terraform show -json PLAN",
    );
}

#[test]
fn a_backends_stand_in_for_no_state_is_an_error() {
    let folder = folder_with(
        &json!({"version": 4, "serial": 0, "lineage": "", "outputs": {}, "resources": []}),
    );
    folder.assert_fails("hostorder hosts -i - < state.json", 1, "there is no state");
    folder.assert_fails("hostorder merge-vars state.json", 1, "there is no state");
    folder.write("terraform", b"#!/bin/sh\ncat state.json");
    let script = "chmod +x terraform && ANSIBLE_TF_BIN=./terraform hostorder --list";
    folder.assert_fails(script, 1, "there is no state in /");
}

#[test]
fn a_state_without_hosts_succeeds_and_says_why_it_has_none() {
    let inventory_data =
        json!({"mode": "data", "type": "ansible_inventory", "name": "i", "instances": []});
    let destroy = plan(&[], &["a", "b", "c"].map(|name| change(name, &["delete"])));
    for (document, warning) in [
        (
            state(json!([])),
            "this state has no resources [empty_source]",
        ),
        (json!({"format_version": "1.0"}), "[empty_source]"),
        (destroy, "[empty_source]"),
        (
            state(json!([resource("cloud_server", json!({}))])),
            "[no_ansible_resources]",
        ),
        (
            json!({"version": 3, "modules": [{"resources": {"cloud_server.a": {}}}]}),
            "[no_ansible_resources]",
        ),
        (state(json!([inventory_data])), "send its `json` attribute"),
    ] {
        let folder = folder_with(&document);
        let ran = folder.run("hostorder hosts -i state.json");
        assert!(
            ran.code == 0 && ran.stdout.is_empty() && ran.stderr.contains(warning),
            "{ran:?}"
        );
        folder.assert_fails(
            "hostorder merge-vars state.json --strict",
            1,
            "[strict_warning]",
        );
    }
}

#[test]
fn a_state_that_a_destroy_has_emptied_can_be_mounted() {
    let folder = folder_with(&state(json!([])));
    let server = Server::mounting(&folder, "state.json");
    assert!(
        server
            .call("/inventories/p/hosts", "")
            .contains(r#"{"hosts":[],"batches":[],"warnings":[{"code":"empty_source""#)
    );
}

#[test]
fn a_later_state_that_beats_a_higher_priority_draws_a_warning() {
    let sets = |value: &str, priority: u32| {
        let attributes = json!({"inventory_hostname": "www", "vars": {"tls": value}, "variable_priority": priority});
        state(json!([resource("ansible_host", attributes)])).to_string()
    };
    let folder = Folder::with(&[
        ("high", &sets("on", 100)),
        ("low", &sets("off", 50)),
        ("same", &sets("on", 50)),
    ]);
    let reply = folder.json("hostorder inventory -i high -i low --json");
    assert_eq!(reply["hostvars"]["www"]["tls"], "off");
    assert_eq!(reply["warnings"][0]["code"], "priority_overruled");
    folder.output("hostorder inventory -i low -i high --strict && hostorder inventory -i high -i same --strict");
}
