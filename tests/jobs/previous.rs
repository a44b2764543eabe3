//! `count`, `previous`, `slack` and `restart`. The end-to-end suite compares larger fleets with a solver.

use hostorder::Job;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::balanced::{Lists, arrange, names, request};
use crate::{ask, keys, seeded, warning_codes, with};

fn place(hosts: &[String], servers: &[String], options: Value) -> Value {
    ask(Job::DistSortBatch, &request(hosts, servers, options))
}

fn restarts(reply: &Value) -> usize {
    reply["restart"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"))
        .len()
}

#[test]
fn count_cuts_each_list_and_changes_no_order() {
    let (hosts, servers) = (names("h", 40), names("s", 5));
    for strategy in ["rotate", "balanced"] {
        let whole = arrange(&hosts, &servers, json!({"strategy": strategy}));
        for count in [1, 2, 3, 5, 99] {
            let cut = arrange(
                &hosts,
                &servers,
                json!({"strategy": strategy, "count": count}),
            );
            assert!(
                hosts
                    .iter()
                    .all(|host| cut[host] == whole[host][..count.min(5)])
            );
        }
    }
}

#[test]
fn with_slack_a_host_that_joins_or_leaves_restarts_nobody() {
    let (hosts, servers) = (names("host", 1001), names("server", 9));
    for count in [json!(2), json!(null)] {
        let previous = arrange(&hosts[..1000], &servers, json!({"count": count}));
        let options = json!({"count": count, "previous": previous, "slack": "10%"});
        let joined = place(&hosts, &servers, options.clone());
        assert_eq!((restarts(&joined), &joined["changed"]), (0, &json!(true)));
        for leaver in (0..1000).step_by(50) {
            let mut fewer = hosts[..1000].to_vec();
            fewer.remove(leaver);
            let left = place(&fewer, &servers, options.clone());
            assert_eq!((restarts(&left), &left["changed"]), (0, &json!(false)));
        }
    }
}

#[test]
fn new_hosts_do_not_use_up_the_slack() {
    let (hosts, servers) = (names("host", 90), names("server", 3));
    let previous = arrange(&hosts[..30], &servers, json!({}));
    let reply = place(&hosts, &servers, json!({"previous": previous, "slack": 50}));
    assert_eq!(
        reply["first_choices"],
        json!({"server0": 30, "server1": 30, "server2": 30})
    );
}

#[test]
fn a_server_that_joins_changes_only_the_lists_that_it_enters() {
    let (hosts, servers) = (names("host", 1000), names("server", 10));
    let previous = arrange(&hosts, &servers[..9], json!({"count": 2}));
    let reply = place(&hosts, &servers, json!({"count": 2, "previous": previous}));
    // It is first for 100 hosts, and second for 11 of each other server's 100.
    assert_eq!(restarts(&reply), 100 + 9 * 11);
}

#[test]
fn hosts_of_a_lost_server_go_where_they_had_failed_over() {
    let (hosts, servers) = (names("host", 120), names("server", 4));
    let before = arrange(&hosts, &servers, json!({}));
    let after = arrange(&hosts, &servers[..3], json!({"previous": before}));
    for host in &hosts {
        assert_eq!(
            Some(&after[host][0]),
            before[host].iter().find(|server| **server != servers[3])
        );
    }
}

#[test]
fn wide_slack_in_a_large_fleet_still_finds_the_cheap_hosts_to_move() {
    // The new server must take 2,250 hosts. Those of s0 restart anyway, since their lists are too long.
    let (hosts, servers) = (names("h", 18_000), names("s", 4));
    let list = |position: usize| {
        &servers[position % 3..position % 3 + 1 + usize::from(position.is_multiple_of(3))]
    };
    let previous: Lists = hosts
        .iter()
        .enumerate()
        .map(|(at, host)| (host.clone(), list(at).to_vec()))
        .collect();
    let reply = place(
        &hosts,
        &servers,
        json!({"count": 1, "previous": previous, "slack": 50}),
    );
    assert_eq!(
        reply["first_choices"],
        json!({"s0": 3750, "s1": 6000, "s2": 6000, "s3": 2250})
    );
    assert_eq!(restarts(&reply), 6000);
}

#[test]
fn no_lists_in_use_give_the_usual_answer() {
    let (hosts, servers) = (names("h", 30), names("s", 4));
    for previous in [json!({}), json!({"gone": ["s1"], "h0": null})] {
        let reply = place(&hosts, &servers, json!({"previous": previous, "slack": 20}));
        assert_eq!(
            reply["sorted_lists"],
            json!(arrange(&hosts, &servers, json!({})))
        );
        assert_eq!((restarts(&reply), &reply["changed"]), (0, &json!(true)));
    }
}

#[test]
fn rotate_only_reports() {
    let previous = json!({"c": "x|y", "b": " y | x ", "a": ["x", "gone"], "gone": "x|y"});
    let body =
        json!({"ref_list": "a,b,d,c", "src_list": "x|y", "delimiter": "|", "previous": previous});
    let reply = ask(Job::DistSortBatch, &body);
    assert_eq!(
        reply["sorted_lists"],
        json!({"a": "x|y", "b": "y|x", "d": "x|y", "c": "y|x"})
    );
    assert_eq!(reply["restart"], json!(["a", "c"]));
}

#[test]
fn previous_is_taken_in_every_form_that_it_is_saved_in() {
    let (mut hosts, servers) = (names("h", 12), names("s", 3));
    hosts.extend(["restart", "sorted_lists"].map(String::from));
    // Not the usual arrangement, so that passing over it would show.
    let saved = place(
        &hosts,
        &servers,
        json!({"sort_modifier": 7, "previous": {}}),
    );
    let lists = &saved["sorted_lists"];
    let as_strings = place(
        &hosts,
        &servers,
        json!({"sort_modifier": 7, "src_list": "s0,s1,s2"}),
    );
    for previous in [
        lists,
        &saved,
        &as_strings,
        &json!(lists.to_string()),
        &json!(format!("\u{feff}{saved:#}\r\n")),
    ] {
        let reply = place(&hosts, &servers, json!({"previous": previous}));
        assert_eq!(
            (&reply["sorted_lists"], &reply["changed"]),
            (lists, &json!(false)),
            "{previous}"
        );
    }
}

#[test]
fn refuses_what_would_lose_the_lists_in_use() {
    for (field, value, complaint) in [
        ("previous", json!(""), "previous must be an object"),
        ("previous", json!(["s0"]), "not a list"),
        ("previous", json!(r#"{"h0": ["secret""#), "not valid JSON"),
        (
            "previous",
            json!(r#"{"h0": "s0", "h0": "s1"}"#),
            "two lists for one host",
        ),
        (
            "previous",
            json!({"changed": true, "sorted_list": "secret"}),
            "item 0 is a boolean",
        ),
        (
            "previous",
            json!({"h0": "s0", "h1": [["secret"]]}),
            "item 1 has a server that is no string",
        ),
        (
            "previous",
            json!({"h0": "['secret', 's1']"}),
            "a list spelt as a string",
        ),
        ("count", json!(0), "an integer from 1 up"),
        ("slack", json!(101), "from 0 to 100"),
        ("slack", json!(0.1), "a whole percentage"),
    ] {
        let reply = place(&names("h", 3), &names("s", 2), json!({field: value}));
        assert_eq!(reply["field"], field, "{reply}");
        assert!(
            reply["stderr"].as_str().unwrap().contains(complaint),
            "{reply}"
        );
        assert!(!reply.to_string().contains("secret"));
    }
    let rotated = place(
        &names("h", 3),
        &names("s", 2),
        json!({"strategy": "rotate", "slack": 5}),
    );
    assert_eq!(
        rotated["stderr"],
        "slack works only with the balanced strategy"
    );
}

#[test]
fn zones_that_look_misspelt_are_reported() {
    let by = |options| place(&names("h", 2), &names("s", 2), options);
    for other in ["US East", "us east ", "useast"] {
        assert_eq!(
            by(json!({"zones": {"h0": "us east", "s1": other}}))["stderr"],
            format!(
                "the zones 'us east' of 'h0' and '{other}' of 's1' differ only in case or spaces"
            )
        );
    }
    let zones = json!({"h0": "east", "h1": "wets", "s0": "east", "s1": "west"});
    let reply = by(json!({"zones": zones}));
    assert_eq!(warning_codes(&reply), ["idle_zone"]);
    assert_eq!(
        reply["warnings"][0]["msg"],
        "the zone 'west' of 's1' has servers and no hosts"
    );
    assert_eq!(
        by(json!({"zones": zones, "strict": true}))["code"],
        "strict_warning"
    );
    let drained = by(json!({"zones": zones, "weights": {"s1": 0}, "strict": true}));
    assert_eq!(keys(&drained), ["changed", "sorted_lists", "first_choices"]);
}

/// Every list of two out of three servers.
const PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]];

fn is_balanced(lists: &[[usize; 2]], weights: [usize; 3], slack: usize) -> bool {
    let is_near = |load: usize, hosts: usize, weight: usize, total: usize| {
        (load + 1) * total * 100 > hosts * weight * (100 - slack)
            && load * total * 100 < hosts * weight * (100 + slack) + total * 100
    };
    let total: usize = weights.iter().sum();
    PAIRS.iter().all(|&[first, second]| {
        let row = lists.iter().filter(|list| list[0] == first).count();
        let cell = lists
            .iter()
            .filter(|&&list| list == [first, second])
            .count();
        is_near(row, lists.len(), weights[first], total)
            && is_near(cell, row, weights[second], total - weights[first])
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_balanced_answer_changes_less(
        // Server 3 is gone.
        before in prop::collection::vec(prop::option::weighted(0.9, [0..4_usize, 0..4_usize]), 1..6),
        weights in [1..4_usize, 1..4_usize, 1..4_usize],
        slack in prop_oneof![Just(0_usize), 0..=100_usize],
    ) {
        let (hosts, servers) = (names("h", before.len()), names("s", 4));
        let spelt = |list: [usize; 2]| list.map(|server| servers[server].clone()).to_vec();
        let previous: Lists = hosts.iter().zip(&before).filter_map(|(host, list)| Some((host.clone(), spelt((*list)?)))).collect();
        let changes = |lists: &[[usize; 2]]| {
            let in_both = || lists.iter().zip(&before).filter_map(|(after, before)| Some((*after, (*before)?)));
            (in_both().filter(|(after, before)| after != before).count(), in_both().filter(|(after, before)| after[0] != before[0]).count())
        };
        let every_answer = (0..6_usize.pow(hosts.len() as u32))
            .map(|number| (0..hosts.len() as u32).map(|digit| PAIRS[number / 6_usize.pow(digit) % 6]).collect::<Vec<_>>());
        let fewest = every_answer.filter(|lists| is_balanced(lists, weights, slack)).map(|lists| changes(&lists)).min();

        let weights_by_name = json!({"s0": weights[0], "s1": weights[1], "s2": weights[2]});
        let answer = arrange(&hosts, &servers[..3], json!({"previous": previous, "count": 2, "slack": slack, "weights": weights_by_name}));
        let lists: Vec<_> = hosts.iter().map(|host| PAIRS.into_iter().find(|&pair| spelt(pair) == answer[host]).unwrap()).collect();
        prop_assert!(is_balanced(&lists, weights, slack));
        prop_assert_eq!(Some(changes(&lists)), fewest);
    }

    #[test]
    fn one_answer_is_its_entry_in_the_batch_in_any_input_order(
        sizes in [2..20_usize, 2..6, 2..20, 2..6],
        count in prop::option::of(1..5_usize),
        slack in prop::option::of(0..50_usize),
    ) {
        let previous = arrange(&names("h", sizes[0]), &names("s", sizes[1]), json!({"strategy": "rotate", "count": count}));
        let (mut hosts, mut servers) = (names("h", sizes[2]), names("s", sizes[3]));
        let options = match slack {
            Some(slack) => json!({"slack": slack, "weights": {"s0": 2}, "zones": {"h0": "a", "s1": "a"}}),
            None => json!({"strategy": "rotate"}),
        };
        let options = with(options, json!({"previous": previous, "count": count, "strict": true}));
        let batch = place(&hosts, &servers, options.clone());
        for host in &hosts {
            let one = ask(Job::DistSort, &with(request(&hosts, &servers, options.clone()), json!({"value_to_lookup": host})));
            let restart: Vec<_> = batch["restart"].as_array().unwrap().iter().filter(|name| *name == host).collect();
            let changed = !restart.is_empty() || !previous.contains_key(host);
            prop_assert_eq!(one, json!({"changed": changed, "sorted_list": batch["sorted_lists"][host], "restart": restart}));
        }
        if slack.is_some() {
            hosts.reverse();
            servers.reverse();
            prop_assert_eq!(&place(&hosts, &servers, options)["sorted_lists"], &batch["sorted_lists"]);
        }
    }
}
