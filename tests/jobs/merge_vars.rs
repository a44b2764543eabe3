use hostorder::{Job, Limits};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ask, keys, seeded, warning_codes, with};

fn host(vars: Value) -> Value {
    json!({"type": "ansible_host", "name": "h", "inventory_hostname": "h", "vars": vars})
}

fn variable(key: &str, value: Value, priority: i64) -> Value {
    json!({"type": "ansible_host_var", "inventory_hostname": "h", "key": key, "value": value, "variable_priority": priority})
}

fn merge(resources: Value, options: Value) -> Value {
    ask(
        Job::MergeVars,
        &with(json!({"resources": resources}), options),
    )
}

#[test]
fn the_higher_priority_wins_and_keys_keep_their_first_place() {
    let resources = json!([
        host(json!({"foo": "aaa", "bar": "bbb"})),
        variable("baz", json!(null), 40),
        variable("bar", json!("ddd"), 40),
        variable("foo", json!("ccc"), 60)
    ]);
    let reply = merge(resources, json!({"explain": "Yes"}));
    assert_eq!(
        reply["hostvars"].to_string(),
        r#"{"h":{"foo":"ccc","bar":"bbb","baz":null}}"#
    );
    let definitions = json!([{"source": "resources[3]", "priority": 60, "value": "ccc"}, {"source": "ansible_host.h", "priority": 50, "value": "aaa"}]);
    assert_eq!(reply["explain"]["hostvars"]["h"]["foo"], definitions);
    assert_eq!(reply["warnings"], json!([]));
}

#[test]
fn only_a_tie_that_decides_something_warns() {
    let tie = |a, b, top| {
        merge(
            json!([
                host(json!({})),
                variable("k", a, 1),
                variable("k", b, 1),
                variable(top, json!(0), 2)
            ]),
            json!({}),
        )
    };
    let decided = tie(json!("a"), json!("b"), "other");
    assert_eq!(decided["hostvars"]["h"]["k"], "b");
    let msg = "resources[1] and resources[2] give 'k' of host 'h' different values at priority 1; the later, resources[2], wins";
    assert_eq!(
        decided["warnings"],
        json!([{"code": "priority_tie", "msg": msg}])
    );
    assert_eq!(
        tie(json!({"x": 1, "y": 2}), json!({"y": 2, "x": 1}), "other")["warnings"],
        json!([])
    );
    assert_eq!(tie(json!("a"), json!("b"), "k")["warnings"], json!([]));
}

#[test]
fn strict_fails_on_all_warnings_or_on_the_listed_ones() {
    let orphan = |strict| {
        merge(
            json!([variable("k", json!(1), 1)]),
            json!({"strict": strict}),
        )
    };
    assert_eq!(
        warning_codes(&orphan(json!(["priority_tie"]))),
        ["undeclared_target"]
    );
    assert_eq!(orphan(json!("no"))["hostvars"], json!({"h": {"k": 1}}));
    assert_eq!(
        orphan(json!(["undeclared_target"]))["code"],
        "strict_warning"
    );
    assert_eq!(orphan(json!(true))["code"], "strict_warning");
    assert_eq!(
        orphan(json!(["priority_ties"]))["hint"],
        "did you mean 'priority_tie'?"
    );
}

#[test]
fn groups_have_their_own_variables_in_first_mention_order() {
    let resources = json!([
        {"type": "ansible_host", "inventory_hostname": 7, "groups": "web, db"},
        {"type": "ansible_group_var", "inventory_group_name": "db", "key": "k", "value": 1},
        {"type": "ansible_group", "inventory_group_name": "all", "children": ["db"], "vars": {"k": 2}},
    ]);
    let reply = merge(resources, json!({}));
    assert_eq!(reply["hostvars"], json!({"7": {}}));
    assert_eq!(
        reply["groupvars"].to_string(),
        r#"{"db":{"k":1},"all":{"k":2}}"#
    );
    assert_eq!(keys(&reply["groups"]), ["all", "ungrouped", "web", "db"]);
    assert_eq!(reply["warnings"], json!([]));
}

#[test]
fn numbers_come_back_unchanged() {
    let numbers = "[1.10,1E400,-0,123456789012345678901234567890,9007199254740993]";
    let request = format!(
        r#"{{"resources": [{{"value": {numbers}, "key": "k", "inventory_hostname": "h", "type": "ansible_host_var"}}]}}"#
    );
    let reply = String::from_utf8(
        Job::MergeVars
            .run(request.as_bytes(), Limits::DEFAULT)
            .unwrap(),
    )
    .unwrap();
    assert!(reply.contains(numbers), "{reply}");
}

#[test]
fn decoded_mappings_merge_and_other_strings_stay() {
    let vars = json!({"conf": r#"{"a": {"x": 1}, "list": [1]}"#, "zip": "01234", "broken": "[1,", "jinja": "{{ x }}"});
    let resources = json!([
        host(vars),
        variable("conf", json!({"a": {"y": 2}, "list": [2]}), 60)
    ]);
    let want = json!({"conf": {"a": {"x": 1, "y": 2}, "list": [2]}, "zip": "01234", "broken": "[1,", "jinja": "{{ x }}"});
    assert_eq!(
        merge(
            resources,
            json!({"decode_json": true, "hash_behaviour": "merge"})
        )["hostvars"]["h"],
        want
    );
}

#[test]
fn a_bad_resource_is_named_by_its_path() {
    for (resource, code, field) in [
        (
            json!({"type": "ansible_host_var", "inventory_hostname": "h", "key": "k"}),
            "missing_field",
            "resources[1].value",
        ),
        (
            json!({"type": "ansible_hots"}),
            "invalid_field",
            "resources[1].type",
        ),
        (
            with(host(json!({})), json!({"variable_priority": 1.5})),
            "invalid_field",
            "resources[1].variable_priority",
        ),
        (
            with(host(json!({})), json!({"children": []})),
            "unknown_field",
            "resources[1].children",
        ),
        (
            with(host(json!({})), json!({"groups": "['a', 'b']"})),
            "list_as_string",
            "resources[1].groups",
        ),
        (
            with(host(json!({})), json!({"inventory_hostname": ""})),
            "invalid_field",
            "resources[1].inventory_hostname",
        ),
        (
            variable("k ", json!(1), 1),
            "invalid_field",
            "resources[1].key",
        ),
        (host(json!("secret")), "invalid_field", "resources[1].vars"),
        (json!("secret"), "invalid_field", "resources[1]"),
    ] {
        let reply = merge(json!([host(json!({})), resource]), json!({}));
        assert_eq!(
            (&reply["code"], &reply["field"]),
            (&json!(code), &json!(field))
        );
        assert!(!reply.to_string().contains("secret"));
    }
    assert_eq!(
        merge(
            json!([with(host(json!({})), json!({"priority": 1}))]),
            json!({})
        )["hint"],
        "did you mean 'variable_priority'?"
    );
    assert_eq!(
        ask(Job::MergeVars, &json!({}))["msg"],
        "missing required arguments: resources or states"
    );
}

fn resources_in_two_orders() -> impl Strategy<Value = (Vec<Value>, Vec<Value>)> {
    let value = prop_oneof![
        (0..3).prop_map(Value::from),
        ("[a-c]", 0..3).prop_map(|(key, value)| json!({key: value}))
    ];
    prop::collection::vec(("[hi]", "[klm]", value, any::<bool>()), 0..12).prop_flat_map(|parts| {
        let resource =
            |(priority, (name, key, value, is_single)): (i64, (String, String, Value, bool))| {
                let base = if is_single {
                    variable(&key, value, 0)
                } else {
                    host(json!({key: value}))
                };
                with(
                    base,
                    json!({"inventory_hostname": name, "variable_priority": priority}),
                )
            };
        let resources: Vec<_> = (-5..).zip(parts).map(resource).collect();
        (
            Just(resources.clone()).prop_shuffle(),
            Just(resources).prop_shuffle(),
        )
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn with_distinct_priorities_order_changes_no_value((a, b) in resources_in_two_orders(), behaviour in "replace|merge") {
        let [a, b] = [a, b].map(|resources| merge(resources.into(), json!({"hash_behaviour": behaviour})));
        prop_assert!(a["hostvars"].is_object());
        prop_assert_eq!(&a["hostvars"], &b["hostvars"]);
    }
}
