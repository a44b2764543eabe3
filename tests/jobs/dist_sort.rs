use hostorder::{Job, Limits};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ask, ask_bytes, seeded, with};

fn one(fields: Value) -> Value {
    ask(
        Job::DistSort,
        &with(
            json!({"value_to_lookup": "h2", "ref_list": ["h1", "h2", "h3"], "src_list": "a,b,c"}),
            fields,
        ),
    )
}

#[test]
fn rotates_by_position_plus_modifier() {
    for (fields, want) in [
        (json!({}), json!("b,c,a")),
        (json!({"sort_modifier": -2}), json!("c,a,b")),
        (
            json!({"sort_modifier": " +1_000 ", "delimiter": null}),
            json!("c,a,b"),
        ),
        (
            json!({"sort_modifier": "100000000000000000000000000000000000000000"}),
            json!("c,a,b"),
        ),
        (
            json!({"src_list": "a::b::c", "delimiter": "::"}),
            json!("b::c::a"),
        ),
        (
            json!({"src_list": " a, b,,c,\n", "ref_list": "h1, h2"}),
            json!("b,c,a"),
        ),
        (
            json!({"src_list": ["a", 2, "\"c\""]}),
            json!(["2", "\"c\"", "a"]),
        ),
        (
            json!({"src_list": "[fd00::1],[fd00::2]"}),
            json!("[fd00::2],[fd00::1]"),
        ),
        (
            json!({"src_list": "http://a,http://b"}),
            json!("http://b,http://a"),
        ),
        (
            json!({"value_to_lookup": 7, "ref_list": ["x", "x", 7, "7"]}),
            json!("c,a,b"),
        ),
    ] {
        assert_eq!(
            one(fields.clone()),
            json!({"changed": true, "sorted_list": want}),
            "{fields}"
        );
    }
}

#[test]
fn changed_compares_the_sequences() {
    assert_eq!(
        one(json!({"src_list": "a,b,a,b", "sort_modifier": 1})),
        json!({"changed": false, "sorted_list": "a,b,a,b"})
    );
    assert_eq!(
        one(json!({"src_list": ""})),
        json!({"changed": false, "sorted_list": ""})
    );
}

#[test]
fn faults_come_in_the_modules_order() {
    let mut faults = vec![
        ("delimiter", json!(""), "empty_delimiter"),
        ("value_to_lookup", json!("nobody"), "value_not_found"),
        ("sort_modifier", json!(1.5), "invalid_modifier"),
        ("extra", json!(1), "unknown_field"),
        ("ref_list", json!([true]), "invalid_field"),
        ("src_list", json!(null), "missing_field"),
    ];
    while let Some((field, _, code)) = faults.last().cloned() {
        let reply = one(faults
            .iter()
            .map(|(field, value, _)| (*field, value.clone()))
            .collect());
        assert_eq!(
            (&reply["code"], &reply["field"]),
            (&json!(code), &json!(field))
        );
        faults.pop();
    }
}

#[test]
fn a_failure_hides_servers_with_passwords() {
    for servers in [json!("u:secret@a,b"), json!(["b", "u:secret@a"])] {
        assert_eq!(
            one(json!({"value_to_lookup": "nobody", "src_list": servers}))["src_list"],
            "********"
        );
    }
}

#[test]
fn a_list_spelt_as_a_string_is_never_split() {
    for spelt in [
        "['h1', 'h2']",
        "[\"h2\"]",
        "[u'h1', u'h2']",
        "[h1, h2, h3]",
        "('h1', 'h2')",
        "[]",
    ] {
        for field in ["ref_list", "src_list"] {
            assert!(
                one(json!({field: spelt}))["hint"]
                    .as_str()
                    .unwrap()
                    .contains("spells a list"),
                "{field} {spelt}"
            );
            let batch = with(
                json!({"ref_list": "h", "src_list": "a"}),
                json!({field: spelt}),
            );
            assert_eq!(ask(Job::DistSortBatch, &batch)["code"], "list_as_string");
        }
    }
}

#[test]
fn a_group_for_ref_list_is_not_suggested_as_a_host() {
    let hint = |ref_list| {
        one(json!({"value_to_lookup": "web1", "ref_list": ref_list}))["hint"].to_string()
    };
    assert!(hint(json!("web")).contains("`groups.web`"));
    assert!(hint(json!(["web"])).contains("`groups.web`"));
    assert!(hint(json!("web01,db01")).contains("did you mean 'web01'?"));
}

#[test]
fn a_field_given_twice_is_refused() {
    let request = br#"{"ref_list": "h", "src_list": "a", "src_list": "b"}"#;
    assert_eq!(
        ask_bytes(Job::DistSortBatch, request, Limits::DEFAULT)["stderr"],
        "src_list is given twice"
    );
}

#[test]
fn a_batch_counts_each_host_and_server_once() {
    let reply = ask(
        Job::DistSortBatch,
        &json!({"ref_list": "x,x,y", "src_list": "a,b,a"}),
    );
    let want = json!({"changed": true, "sorted_lists": {"x": "a,b,a", "y": "a,a,b"}, "first_choices": {"a": 2, "b": 0}});
    assert_eq!(reply, want);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_answer_is_a_permutation_and_equals_the_batch(
        hosts in prop::collection::vec("[a-cé\"]{1,2}", 1..12),
        servers in prop::collection::btree_set("[x-z\\\\]{1,3}", 1..7),
        modifier in any::<i64>(),
        strategy in "rotate|balanced",
    ) {
        let request = json!({"ref_list": hosts, "src_list": servers, "sort_modifier": modifier, "strategy": strategy});
        let batch = ask(Job::DistSortBatch, &request);
        let mut any_changed = false;
        for host in &hosts {
            let single = ask(Job::DistSort, &with(request.clone(), json!({"value_to_lookup": host})));
            prop_assert_eq!(&single["sorted_list"], &batch["sorted_lists"][host]);
            let mut answer: Vec<String> = serde_json::from_value(single["sorted_list"].clone()).unwrap();
            prop_assert_eq!(&single["changed"], answer.iter().ne(&servers));
            any_changed |= single["changed"] == true;
            answer.sort();
            prop_assert!(answer.iter().eq(&servers));
        }
        prop_assert_eq!(&batch["changed"], any_changed);
    }
}
