use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, warning_codes, with};

fn merge(states: &[Value]) -> Value {
    ask(Job::MergeVars, &json!({"states": states, "explain": true}))
}

fn v4(resources: &[Value]) -> Value {
    json!({"version": 4, "resources": resources})
}

fn resource(kind: &str, name: &str, instances: Value) -> Value {
    json!({"mode": "managed", "type": kind, "name": name, "instances": instances})
}

fn shown(address: &str, values: Value) -> Value {
    let mut parts = address
        .trim_end_matches(|c: char| "[]".contains(c) || c.is_ascii_digit())
        .rsplit('.');
    let (name, kind) = (parts.next(), parts.next());
    let index = address
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit('[').next()?.parse::<u32>().ok());
    json!({"address": address, "mode": "managed", "type": kind, "name": name, "index": index, "values": values})
}

fn plan(resources: &[(Value, Value)]) -> Value {
    let changes = resources
        .iter()
        .map(|(shown, unknown)| with(shown.clone(), json!({"change": {"after_unknown": unknown}})));
    let planned: Vec<_> = resources.iter().map(|(shown, _)| shown).collect();
    json!({"format_version": "1.2", "planned_values": {"root_module": {"resources": planned}}, "resource_changes": changes.collect::<Vec<_>>()})
}

fn sets_k(value: &str) -> Value {
    json!({"inventory_hostname": "h", "key": "k", "value": value})
}

#[test]
fn one_configuration_has_one_answer_in_every_format() {
    let host = json!({"inventory_hostname": "h", "groups": ["b", "a"], "vars": {"k": "host", "x.y": "1"}, "variable_priority": 50});
    let flat = json!({"groups.#": "2", "groups.1": "a", "groups.0": "b", "inventory_hostname": "h", "variable_priority": "50", "vars.%": "2", "vars.k": "host", "vars.x.y": "1"});
    let counted = json!([{"index_key": 2, "attributes": sets_k("two")}, {"index_key": 10, "attributes": sets_k("ten")}]);
    let variables = with(
        json!({"module": "module.m"}),
        resource("ansible_host_var", "v", counted),
    );
    let primary = |attributes| json!({"primary": {"attributes": attributes}, "deposed": [{"attributes": sets_k("old")}]});
    let module = json!({"resources": [shown("module.m.ansible_host_var.v[10]", sets_k("ten")), shown("module.m.ansible_host_var.v[2]", sets_k("two"))], "address": "module.m"});

    let state = v4(&[
        resource("ansible_host", "h", json!([{"attributes": host}])),
        variables.clone(),
    ]);
    let want = merge(std::slice::from_ref(&state));
    assert_eq!(want["hostvars"], json!({"h": {"k": "ten", "x.y": "1"}}));
    assert_eq!(
        want["explain"]["hostvars"]["h"]["k"][0]["source"],
        "module.m.ansible_host_var.v[10]"
    );

    let mut with_sorted_keys = state.clone();
    with_sorted_keys.sort_all_objects();
    for other in [
        with_sorted_keys,
        Value::from(format!("\u{feff}{state:#}")),
        v4(&[
            resource("ansible_host", "h", json!([{"attributes_flat": flat}])),
            variables,
        ]),
        json!({"version": 3, "modules": [
            {"path": ["root"], "resources": {"ansible_host.h": primary(flat), "data.ansible_host.no": primary(json!({}))}},
            {"path": ["root", "m"], "resources": {"ansible_host_var.v.2": primary(sets_k("two")), "ansible_host_var.v.10": primary(sets_k("ten"))}},
        ]}),
        json!({"format_version": "1.0", "values": {"root_module": {"child_modules": [module], "resources": [shown("ansible_host.h", host)]}}}),
    ] {
        assert_eq!(
            merge(std::slice::from_ref(&other)).to_string(),
            want.to_string(),
            "{other}"
        );
    }
}

#[test]
fn providers_mix_and_the_rest_is_skipped() {
    let official = json!([{"attributes": {"name": "h", "variables": {"k": "new"}}}, {"deposed": "0a", "attributes": {"name": "h", "variables": {"k": "old"}}}]);
    let reply = merge(&[v4(&[
        resource("ansible_host", "h", official),
        resource(
            "ansible_host_var",
            "v",
            json!([{"status": "tainted", "attributes": with(sets_k("1"), json!({"key": "j"}))}]),
        ),
        resource(
            "ansible_playbook",
            "p",
            json!([{"attributes": {"name": "no", "groups": 5}}]),
        ),
    ])]);
    assert_eq!(reply["hostvars"], json!({"h": {"k": "new", "j": "1"}}));
}

#[test]
fn states_apply_in_order_and_before_resources() {
    let state = |value| {
        v4(&[resource(
            "ansible_host_var",
            "v",
            json!([{"attributes": sets_k(value)}]),
        )])
    };
    let own = with(sets_k("own"), json!({"type": "ansible_host_var"}));
    let reply = ask(
        Job::MergeVars,
        &json!({"resources": [own], "states": [state("a"), state("b")], "explain": true}),
    );
    let definitions = reply["explain"]["hostvars"]["h"]["k"].as_array().unwrap();
    let order: Vec<_> = definitions
        .iter()
        .map(|definition| json!([definition["value"], definition["state"]]))
        .collect();
    assert_eq!(
        json!(order),
        json!([["own", null], ["b", "states[1]"], ["a", "states[0]"]])
    );
}

#[test]
fn sensitive_values_reach_hostvars_and_nothing_else() {
    let path = json!([[{"type": "get_attr", "value": "vars"}, {"type": "index", "value": {"value": "pw", "type": "string"}}]]);
    let attributes = json!({"inventory_hostname": "h", "vars": {"pw": "secret", "user": "app"}});
    let marked = with(
        shown("ansible_host.h", attributes.clone()),
        json!({"sensitive_values": {"vars": {"pw": true}}}),
    );
    for state in [
        v4(&[resource(
            "ansible_host",
            "h",
            json!([{"attributes": attributes, "sensitive_attributes": path}]),
        )]),
        json!({"format_version": "1.0", "values": {"root_module": {"resources": [marked]}}}),
    ] {
        let as_source = ask(
            Job::Inventory,
            &json!({"sources": [{"name": "any.ini", "content": state}], "explain": true}),
        );
        for reply in [merge(std::slice::from_ref(&state)), as_source] {
            assert_eq!(reply["hostvars"]["h"]["pw"], "secret");
            assert_eq!(
                reply["explain"]["hostvars"]["h"]["pw"][0]["sensitive"],
                true
            );
            assert_eq!(reply["explain"]["hostvars"]["h"]["user"][0]["value"], "app");
            assert_eq!(reply.to_string().matches("secret").count(), 1);
        }
    }
}

#[test]
fn an_unknown_winner_is_left_out_and_nothing_takes_its_place() {
    let host = (
        shown(
            "ansible_host.h",
            json!({"inventory_hostname": "h", "vars": {"k": "low", "j": "known"}}),
        ),
        json!({"id": true}),
    );
    let later = |priority| {
        (
            shown(
                "ansible_host_var.v",
                json!({"inventory_hostname": "h", "key": "k", "variable_priority": priority}),
            ),
            json!({"value": true}),
        )
    };
    let wins = merge(&[plan(&[host.clone(), later(60)])]);
    assert_eq!(
        (&wins["hostvars"], warning_codes(&wins)),
        (&json!({"h": {"j": "known"}}), vec!["unknown_value"])
    );
    assert_eq!(
        wins["explain"]["hostvars"]["h"]["k"][0],
        json!({"source": "ansible_host_var.v", "priority": 60, "unknown": true})
    );
    let loses = merge(&[plan(&[host, later(40)])]);
    assert_eq!(
        (&loses["hostvars"]["h"]["k"], warning_codes(&loses)),
        (&json!("low"), vec![])
    );
}

#[test]
fn an_unknown_map_hides_all_that_it_could_override() {
    let variable = |key, priority| {
        (
            shown(
                &format!("ansible_host_var.{key}"),
                with(
                    sets_k("v"),
                    json!({"key": key, "variable_priority": priority}),
                ),
            ),
            json!({}),
        )
    };
    let host = (
        shown("ansible_host.h", json!({"inventory_hostname": "h"})),
        json!({"vars": true}),
    );
    let reply = merge(&[plan(&[host, variable("below", 40), variable("above", 60)])]);
    assert_eq!(
        (&reply["hostvars"], warning_codes(&reply)),
        (&json!({"h": {"above": "v"}}), vec!["unknown_value"; 2])
    );
}

#[test]
fn an_unknown_map_could_add_to_any_merged_mapping() {
    let known = shown(
        "ansible_host_var.v",
        with(sets_k(""), json!({"value": {"x": 1}})),
    );
    let host = (
        shown("ansible_host.h", json!({"inventory_hostname": "h"})),
        json!({"vars": true}),
    );
    let request = json!({"states": [plan(&[host, (known, json!({}))])]});
    assert_eq!(
        ask(Job::MergeVars, &request)["hostvars"]["h"],
        json!({"k": {"x": 1}})
    );
    assert_eq!(
        ask(
            Job::MergeVars,
            &with(request, json!({"hash_behaviour": "merge"}))
        )["hostvars"]["h"],
        json!({})
    );
}

#[test]
fn a_state_sent_bare_is_told_how_to_be_sent() {
    let state = v4(&[resource("ansible_host", "h", json!([]))]);
    assert!(
        ask(Job::MergeVars, &state)["hint"]
            .as_str()
            .unwrap()
            .contains("wrap it")
    );
    assert!(
        ask(Job::Inventory, &state)["hint"]
            .as_str()
            .unwrap()
            .contains("sources")
    );
}

#[test]
fn a_backup_beside_a_state_is_not_read() {
    let state = |value| {
        v4(&[resource(
            "ansible_host_var",
            "v",
            json!([{"attributes": sets_k(value)}]),
        )])
    };
    let files =
        json!({"terraform.tfstate": state("live"), "terraform.tfstate.backup": state("old")});
    assert_eq!(
        ask(Job::Inventory, &crate::directory(files))["hostvars"]["h"]["k"],
        "live"
    );
}

#[test]
fn what_is_not_usable_state_says_why() {
    let host = |attributes| {
        v4(&[resource(
            "ansible_host",
            "h",
            json!([{"attributes": attributes}]),
        )])
    };
    for (state, cause) in [
        (json!(" \n"), "the state is empty"),
        (json!("{\"version\": 4, \"resources\": ["), "not valid JSON"),
        (json!("PK\u{3}\u{4}"), "binary plan"),
        (json!({"serial": 1, "encrypted_data": "x"}), "encrypted"),
        (
            json!({"version": 3, "modules": [], "backend": {}}),
            "backend settings",
        ),
        (json!({"version": 5, "resources": []}), "version"),
        (json!({"all": {}}), "not Terraform state"),
        (
            json!({"resources": [{"type": "ansible_host", "inventory_hostname": "h"}]}),
            "no `instances`",
        ),
        (host(json!({"vars": {}})), "ansible_host.h has no host name"),
        (
            host(json!({"name": "h", "variable_priority": "high"})),
            "not an integer",
        ),
        (
            plan(&[(
                shown("ansible_host.h", json!({})),
                json!({"inventory_hostname": true}),
            )]),
            "not known until apply",
        ),
        (
            plan(&[(
                shown("ansible_host.h", json!({"name": "h", "groups": [null]})),
                json!({"groups": [true]}),
            )]),
            "not known until apply",
        ),
    ] {
        let reply = merge(&[state]);
        assert!(
            reply["stderr"]
                .as_str()
                .is_some_and(|stderr| stderr.contains(cause)),
            "{cause}: {reply}"
        );
        assert_eq!(
            (&reply["msg"], &reply["source"]),
            (&json!("Failed Process"), &json!("states[0]"))
        );
    }
}
