use std::collections::BTreeMap;

use hostorder::Job;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ask, seeded, warning_codes, with};

pub type Lists = BTreeMap<String, Vec<String>>;

pub fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count)
        .map(|number| format!("{prefix}{number}"))
        .collect()
}

pub fn request(hosts: &[String], servers: &[String], options: Value) -> Value {
    with(
        json!({"ref_list": hosts, "src_list": servers, "strategy": "balanced"}),
        options,
    )
}

pub fn arrange(hosts: &[String], servers: &[String], options: Value) -> Lists {
    let reply = ask(Job::DistSortBatch, &request(hosts, servers, options));
    serde_json::from_value(reply["sorted_lists"].clone()).unwrap_or_else(|_| panic!("{reply}"))
}

/// Checks that the `choice`th servers of `lists` follow `weights` to within one host.
fn assert_shares(lists: &[&Vec<String>], choice: usize, weights: &[(&String, usize)]) {
    let total: usize = weights.iter().map(|(_, weight)| weight).sum();
    for &(server, weight) in weights {
        let load = lists.iter().filter(|list| list[choice] == *server).count();
        assert!(
            (load * total).abs_diff(lists.len() * weight) < total,
            "{server} has {load} of {}: {weights:?}",
            lists.len()
        );
    }
}

/// Users' configurations depend on these. If this test fails, the change is wrong.
#[test]
fn the_order_never_changes() {
    let (hosts, servers) = (names("web", 7), names("db", 4));
    let zones = json!({"web0": "a", "web1": "a", "web2": "b", "web3": "c", "db0": "a", "db1": "a", "db2": "b"});
    let spelt = |options| {
        arrange(&hosts, &servers, options)
            .into_values()
            .map(|list| list.concat().replace("db", ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(spelt(json!({})), "2013 3102 2103 1203 0312 0132 1023");
    assert_eq!(
        spelt(json!({"sort_modifier": -5})),
        "1320 1032 2031 0213 0321 3021 3201"
    );
    assert_eq!(
        spelt(json!({"weights": {"db0": 3, "db3": 0}})),
        "2013 1023 0213 0123 0213 0123 0123"
    );
    assert_eq!(
        spelt(json!({"zones": zones})),
        "0123 1032 2013 0123 2013 3012 1023"
    );

    let fleet = arrange(
        &names("host", 1000),
        &names("server", 9),
        json!({"weights": {"server0": 2}}),
    );
    assert_eq!(
        xxhash_rust::xxh3::xxh3_64(json!(fleet).to_string().as_bytes()),
        0x1fd6af933daa72d8
    );
}

#[test]
fn spellings_of_a_modifier_select_one_arrangement() {
    let by = |modifier| {
        arrange(
            &names("h", 20),
            &names("s", 4),
            json!({"sort_modifier": modifier}),
        )
    };
    assert_eq!(by(json!(5)), by(json!("+05")));
    assert_ne!(by(json!(5)), by(json!(6)));
}

#[test]
fn large_fleets_stay_even_and_move_little() {
    const FLEETS: usize = 20;
    let (mut lists_changed, mut first_choices_moved) = ([0; 2], [0; 2]);
    for fleet in 0..FLEETS {
        let (hosts, servers) = (
            names(&format!("fleet{fleet}-host"), 1001),
            names(&format!("fleet{fleet}-server"), 10),
        );
        let before = arrange(&hosts[..1000], &servers[..9], json!({}));
        for down in &servers[..9] {
            let load = |server| {
                before
                    .values()
                    .filter(|list| list.iter().find(|up| *up != down) == Some(server))
                    .count()
            };
            let loads: Vec<_> = servers[..9]
                .iter()
                .filter(|up| *up != down)
                .map(load)
                .collect();
            assert!(
                loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 2,
                "{loads:?}"
            );
        }
        for (changed, hosts) in lists_changed.iter_mut().zip([&hosts[1..1000], &hosts]) {
            let after = arrange(hosts, &servers[..9], json!({}));
            *changed += after
                .iter()
                .filter(|(host, list)| before.get(*host).is_some_and(|old| old != *list))
                .count();
        }
        for (moved, servers) in first_choices_moved
            .iter_mut()
            .zip([&servers[1..9], &servers])
        {
            *moved += arrange(&hosts[..1000], servers, json!({}))
                .iter()
                .filter(|(host, list)| before[*host][0] != list[0])
                .count();
        }
    }
    assert!(
        lists_changed.iter().all(|&changed| changed <= 7 * FLEETS),
        "{lists_changed:?}"
    );
    for (moved, least) in first_choices_moved
        .into_iter()
        .zip([1000.0 / 9.0, 1000.0 / 10.0])
    {
        assert!(
            moved as f64 <= 1.25 * least * FLEETS as f64,
            "{first_choices_moved:?}"
        );
    }
}

#[test]
fn refuses_what_cannot_be_balanced() {
    for (options, code) in [
        (json!({"src_list": []}), "invalid_servers"),
        (json!({"src_list": "s0,s1,s0"}), "invalid_servers"),
        (json!({"weights": {"s0": 0, "s1": "0"}}), "invalid_weights"),
        (json!({"weights": {"u:secret@s9": 1}}), "invalid_weights"),
        (json!({"weights": {"s0": -1}}), "invalid_field"),
        (
            json!({"weights": {"s0": 2}, "strategy": "rotate"}),
            "invalid_weights",
        ),
        (json!({"zones": {"u:secret@s9": "a"}}), "invalid_zones"),
        (
            json!({"zones": {"s0": "a"}, "strategy": null}),
            "invalid_zones",
        ),
    ] {
        let reply = ask(
            Job::DistSortBatch,
            &request(&names("h", 3), &names("s", 2), options),
        );
        assert_eq!(reply["code"], code);
        assert!(!reply.to_string().contains("secret"));
    }
}

#[test]
fn an_empty_or_null_entry_is_not_given() {
    let by = |options| arrange(&names("h", 9), &names("s", 3), options);
    assert_eq!(
        by(json!({"zones": {"h0": "", "h1": " ", "s0": "", "s1": null}, "weights": {"s2": null}})),
        by(json!({}))
    );
}

/// The reply for zones `z0`, `z1` and so on, each with so many hosts and servers.
fn in_zones(sizes: &[(usize, usize)], options: Value) -> Value {
    let (mut hosts, mut servers, mut zones) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (zone, &(host_count, server_count)) in sizes.iter().enumerate() {
        let own_hosts = names(&format!("h{zone}-"), host_count);
        let own_servers = names(&format!("s{zone}-"), server_count);
        for name in own_hosts.iter().chain(&own_servers) {
            zones.insert(name.clone(), format!("z{zone}"));
        }
        hosts.extend(own_hosts);
        servers.extend(own_servers);
    }
    let options = with(json!({"zones": zones}), options);
    ask(Job::DistSortBatch, &request(&hosts, &servers, options))
}

fn warns_of(code: &str, reply: &Value) -> bool {
    assert!(reply["sorted_lists"].is_object(), "{reply}");
    !reply["warnings"].is_null() && warning_codes(reply).contains(&code)
}

#[test]
fn a_zone_whose_lists_reach_no_other_draws_a_warning() {
    for (sizes, options, is_expected) in [
        (&[(4, 2), (4, 2)][..], json!({"count": 2}), true),
        (&[(4, 2), (4, 2)], json!({"count": 3}), false),
        (&[(4, 2), (4, 2)], json!({}), false),
        (&[(4, 1), (4, 1)], json!({"count": 1}), true),
        (&[(4, 1), (4, 1)], json!({"count": 2}), false),
        (&[(4, 2), (4, 3)], json!({"count": 3}), true),
        (
            &[(4, 2), (4, 3)],
            json!({"count": 3, "weights": {"s1-0": 0}}),
            false,
        ),
        // There is no other zone to reach, or no host that would miss it.
        (&[(4, 3)], json!({"count": 2}), false),
        (
            &[(4, 3), (4, 1)],
            json!({"count": 2, "weights": {"s1-0": 0}}),
            false,
        ),
        (&[(4, 1), (0, 3)], json!({"count": 2}), false),
    ] {
        let reply = in_zones(sizes, options);
        assert_eq!(warns_of("no_zone_fallback", &reply), is_expected, "{reply}");
    }
}

#[test]
fn a_zone_whose_servers_carry_far_more_draws_a_warning() {
    for (sizes, weights, is_expected) in [
        (&[(90, 2), (10, 4)][..], json!({}), true),
        (&[(90, 2), (10, 4)], json!({"s0-0": 18, "s0-1": 18}), false),
        (&[(50, 2), (50, 2)], json!({"s0-0": 9, "s0-1": 9}), true),
        (&[(50, 3), (50, 3)], json!({"s0-0": 0, "s0-1": 0}), true),
        (
            &[(50, 2), (50, 2)],
            json!({"s0-0": u64::MAX, "s0-1": u64::MAX}),
            true,
        ),
        (&[(100, 2), (100, 2), (100, 1)], json!({}), false),
        (&[(90, 9), (10, 1)], json!({}), false),
        // A few hosts more are no load, whatever their ratio.
        (&[(4, 1), (1, 1)], json!({}), false),
        // The hosts of a zone without servers are spread over all.
        (&[(30, 1), (1, 1), (200, 0)], json!({}), false),
    ] {
        let reply = in_zones(sizes, json!({"weights": weights}));
        assert_eq!(
            warns_of("uneven_zones", &reply),
            is_expected,
            "{sizes:?} {weights}"
        );
    }
}

#[test]
fn the_warnings_about_the_layout_of_zones_are_advice() {
    let by = |options| in_zones(&[(90, 2), (10, 4)], with(json!({"count": 2}), options));
    let reply = by(json!({"strict": true}));
    assert_eq!(warning_codes(&reply), ["no_zone_fallback", "uneven_zones"]);
    assert_eq!(
        by(json!({"previous": reply}))["warnings"],
        reply["warnings"]
    );
    for code in warning_codes(&reply) {
        assert_eq!(by(json!({"strict": code}))["code"], "strict_warning");
    }
}

#[test]
fn the_largest_weights_do_not_overflow() {
    let lists = arrange(
        &names("h", 4),
        &names("s", 3),
        json!({"weights": {"s0": u64::MAX, "s1": u64::MAX}}),
    );
    assert_eq!(lists.values().filter(|list| list[0] == "s0").count(), 2);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn choices_follow_weights_within_zones_in_any_input_order(
        host_zones in prop_oneof![prop::collection::vec(0..4, 0..4), prop::collection::vec(0..4, 0..60)],
        server_traits in prop::collection::vec((prop_oneof![Just(1_usize), 0..5_usize], 0..3), 1..7),
        is_zoned in any::<bool>(),
    ) {
        prop_assume!(server_traits.iter().any(|&(weight, _)| weight > 0));
        let (mut hosts, mut servers) = (names("h", host_zones.len()), names("s", server_traits.len()));
        let weights: BTreeMap<_, _> = servers.iter().cloned().zip(server_traits.iter().map(|traits| traits.0)).collect();
        let all_zones = hosts.iter().zip(host_zones).chain(servers.iter().zip(server_traits.iter().map(|traits| traits.1)));
        let zones: BTreeMap<_, _> = all_zones.filter(|&(_, zone)| is_zoned && zone > 0).map(|(name, zone)| (name.clone(), zone)).collect();
        let options = json!({"weights": weights, "zones": zones});
        let lists = arrange(&hosts, &servers, options.clone());

        let live = |zone: Option<i32>| -> Vec<_> {
            let in_zone = |server: &String| zone.is_none() || zones.get(server).copied() == zone;
            weights.iter().map(|(server, &weight)| (server, weight)).filter(|&(server, weight)| weight > 0 && in_zone(server)).collect()
        };
        for zone in [None, Some(1), Some(2), Some(3)] {
            let pool_of = |host| zones.get(host).copied().filter(|&zone| !live(Some(zone)).is_empty());
            let (own, pool): (_, Vec<_>) = (live(zone), lists.iter().filter(|(host, _)| pool_of(*host) == zone).map(|(_, list)| list).collect());
            assert_shares(&pool, 0, &own);
            for (first, _) in &own {
                let sharing: Vec<_> = pool.iter().copied().filter(|list| list[0] == **first).collect();
                let others: Vec<_> = live(zone.filter(|_| own.len() > 1)).into_iter().filter(|(server, _)| server != first).collect();
                assert_shares(&sharing, 1, &others);
            }
            for list in pool {
                prop_assert!(list.iter().map(|server| (weights[server] == 0, !own.iter().any(|(own, _)| *own == server))).is_sorted());
            }
        }

        if let Some((host, list)) = lists.first_key_value() {
            let single = with(request(&hosts, &servers, options.clone()), json!({"value_to_lookup": host}));
            prop_assert_eq!(&ask(Job::DistSort, &single)["sorted_list"], &json!(list));
            hosts.push(host.clone());
        }
        hosts.reverse();
        servers.reverse();
        prop_assert_eq!(arrange(&hosts, &servers, options), lists);
    }
}
