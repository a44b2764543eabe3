use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, file, warning_codes, with};

fn play(options: Value) -> Value {
    let inventory = "[web]\nw2\nw10\nw1\n[db]\nd1\n2001:db8::7\n[eu]\nw1\nd1\n";
    ask(Job::Hosts, &with(file("hosts", inventory), options))
}

fn hosts(options: Value) -> String {
    let reply = play(options);
    serde_json::from_value::<Vec<String>>(reply["hosts"].clone())
        .unwrap_or_else(|_| panic!("{reply}"))
        .join(" ")
}

#[test]
fn patterns_select_as_in_ansible() {
    for (pattern, want) in [
        ("eu:web", "w1 d1 w2 w10"),
        ("!w10:&web:all", "w2 w1"),
        ("&eu, &web", "w1"),
        ("w?", "w2 w1"),
        ("e*", "w1 d1"),
        ("~(?!w1)[wd]\\d", "w2 d1"),
        ("web[-1],web[0:1]", "w1 w2 w10"),
        ("web[1:]", "w10 w1"),
        ("web[2:0]", "w1"),
        ("w*[4]", "w10"),
        ("2001:db8::7", "2001:db8::7"),
        ("localhost", "localhost"),
    ] {
        assert_eq!(hosts(json!({"pattern": pattern})), want, "{pattern}");
    }
    assert_eq!(
        hosts(json!({"pattern": ["db", "w1"], "limit": "eu"})),
        "d1 w1"
    );
}

#[test]
fn many_globs_select_what_each_does_alone() {
    let padding = "x*,".repeat(20);
    assert_eq!(
        hosts(json!({"pattern": format!("{padding}w1*,d?,e*")})),
        hosts(json!({"pattern": "w1*,d?,e*"}))
    );
}

#[test]
fn orders() {
    for (order, want) in [
        ("reverse_inventory", "w1 w10 w2"),
        ("sorted", "w1 w10 w2"),
        ("reverse_sorted", "w2 w10 w1"),
        ("natural", "w1 w2 w10"),
    ] {
        assert_eq!(hosts(json!({"pattern": "web", "order": order})), want);
    }
}

/// Users' rollouts depend on these. If this test fails, the change is wrong.
#[test]
fn a_shuffle_never_changes() {
    assert_eq!(
        hosts(json!({"order": "shuffle", "seed": 7})),
        "2001:db8::7 d1 w10 w1 w2"
    );
    assert_eq!(
        hosts(json!({"order": "shuffle", "seed": "+07", "pattern": "eu:db:web"})),
        "2001:db8::7 d1 w10 w1 w2"
    );
    assert_eq!(
        hosts(json!({"order": "shuffle", "seed": "release-1"})),
        "2001:db8::7 w2 w10 w1 d1"
    );
}

#[test]
fn serial_cuts_the_limited_and_ordered_list() {
    let reply = play(json!({"limit": "!2001*,", "order": "natural", "serial": ["1", "50%"]}));
    assert_eq!(reply["batches"], json!([["d1"], ["w1", "w2"], ["w10"]]));
}

#[test]
fn less_than_one_host_for_serial_is_refused_unless_a_playbook_has_it() {
    for job in [Job::Hosts, Job::Rollout] {
        let cut = |serial| {
            ask(
                job,
                &with(file("hosts", "w[1:3]"), json!({"serial": serial})),
            )
        };
        // A flag or a query gives it as text.
        for serial in [json!(0.5), json!("0.5"), json!([1, 0.25])] {
            let reply = cut(serial);
            assert_eq!(reply["field"], "serial", "{reply}");
            assert!(reply["hint"].as_str().unwrap().contains("percentage"));
        }
        assert_eq!(cut(json!(2.9))["batches"], json!([["w1", "w2"], ["w3"]]));
    }
    let files = json!({"hosts": "w[1:3]", "site.yml": "- {hosts: all, serial: 0.5}"});
    let request =
        json!({"project": {"files": files, "inventory": "hosts"}, "playbook": "site.yml"});
    assert_eq!(
        ask(Job::Plays, &request)["plays"][0]["batches"],
        json!([["w1", "w2", "w3"]])
    );
}

#[test]
fn a_pattern_without_hosts_warns_and_a_limit_without_hosts_fails() {
    let reply = play(json!({"pattern": "wbe"}));
    assert_eq!(
        (&reply["batches"], warning_codes(&reply)),
        (&json!([]), vec!["no_match"])
    );
    assert_eq!(play(json!({"limit": "wbe"}))["hint"], "did you mean 'web'?");
}

#[test]
fn an_empty_selection_is_not_told_to_select_all() {
    for field in ["limit", "pattern"] {
        for empty in [json!([]), json!(""), json!([" "])] {
            let reply = play(json!({field: empty}));
            let hint = reply["hint"].as_str().unwrap();
            assert!(
                hint.contains("skip the call") && !hint.contains("`all`"),
                "{hint}"
            );
        }
    }
}

#[test]
fn bad_options_name_their_field() {
    for (field, value, code) in [
        ("pattern", json!(" "), "invalid_field"),
        ("pattern", json!("web[3]"), "invalid_pattern"),
        ("pattern", json!("~(?:w)"), "invalid_pattern"),
        ("pattern", json!("~a)|(b"), "invalid_pattern"),
        (
            "pattern",
            json!("~(a\\g2\\g1)(b\\g1\\g2)"),
            "invalid_pattern",
        ),
        ("pattern", json!("~(?~w)(?R)"), "invalid_pattern"),
        ("pattern", json!("~\\p{L}"), "invalid_pattern"),
        (
            "pattern",
            json!("~((((?=w)){999}){999}){999}"),
            "limit_exceeded",
        ),
        ("pattern", json!("all:!"), "invalid_pattern"),
        ("limit", json!([]), "invalid_field"),
        ("limit", json!("@site.retry"), "invalid_field"),
        ("order", json!("random"), "invalid_field"),
        ("serial", json!("12.5%"), "invalid_field"),
        ("serial", json!("1,2"), "invalid_field"),
    ] {
        let reply = play(json!({field: value}));
        assert_eq!(
            (&reply["code"], &reply["field"]),
            (&json!(code), &json!(field)),
            "{value}"
        );
    }
    assert_eq!(
        play(json!({"order": "shuffle"}))["msg"],
        "missing required arguments: seed"
    );
}

#[test]
fn the_plugin_declared_order_changes_nothing_and_as_the_last_source_settles_the_order() {
    let nested = "[a1]\nh1\n[b1]\nh2\n[a:children]\na1\n[b:children]\nb1\n[prod:children]\na\nb";
    for (plugin_file, advice) in [
        ("zz.hostorder.yml", &[][..]),
        ("aa.hostorder.yml", &["order_undefined"]),
    ] {
        let files = json!({"hosts": nested, plugin_file: "plugin: hostorder.core.declared_order"});
        let reply = ask(
            Job::Hosts,
            &with(
                crate::directory(files),
                json!({"pattern": "prod", "serial": 1}),
            ),
        );
        assert_eq!(reply["hosts"], json!(["h1", "h2"]));
        assert_eq!(crate::warning_codes(&reply), advice);
    }
}
