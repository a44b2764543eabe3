//! Rollouts, against a model of the rules that knows nothing of the search.

use std::fmt::Write;

use hostorder::Job;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ask, file, seeded, with};

#[derive(Clone, Debug)]
struct Host {
    rack: usize,
    /// One bit for each of the groups `g0` to `g3`.
    groups: u8,
    /// 0 is first, 1 the middle and 2 last.
    stage: usize,
    is_down: bool,
    is_selected: bool,
}

#[derive(Clone, Debug)]
struct Fleet {
    hosts: Vec<Host>,
    /// The `max` for each group, and then for each rack.
    maxes: Vec<Option<&'static str>>,
    serial: Vec<usize>,
    by_rack: bool,
}

fn fleets(most_hosts: usize) -> impl Strategy<Value = Fleet> {
    let stage = prop_oneof![1 => Just(0), 8 => Just(1), 1 => Just(2)];
    let host = (
        0..3_usize,
        0..16_u8,
        stage,
        prop::bool::weighted(0.04),
        prop::bool::weighted(0.9),
    )
        .prop_map(|(rack, groups, stage, is_down, is_selected)| Host {
            rack,
            groups,
            stage,
            is_down,
            is_selected,
        });
    let max = option::of(prop::sample::select(
        &["1", "2", "3", "34%", "50%", "minority"][..],
    ));
    (
        vec(host, 1..=most_hosts),
        vec(max, 5),
        vec(1..6_usize, 0..4),
        prop::bool::weighted(0.3),
    )
        .prop_map(|(hosts, maxes, serial, by_rack)| Fleet {
            hosts,
            maxes,
            serial,
            by_rack,
        })
}

impl Fleet {
    fn having(&self, test: impl Fn(&Host) -> bool) -> Vec<usize> {
        (0..self.hosts.len())
            .filter(|&host| test(&self.hosts[host]))
            .collect()
    }

    fn names(&self, test: impl Fn(&Host) -> bool) -> Vec<String> {
        self.having(test)
            .iter()
            .map(|host| format!("h{host}"))
            .collect()
    }

    fn request(&self) -> Value {
        let mut text = String::new();
        for (number, host) in self.hosts.iter().enumerate() {
            writeln!(text, "h{number} rack={}", host.rack).unwrap();
        }
        text += &format!(
            "[selected]\n{}\n",
            self.names(|host| host.is_selected).join("\n")
        );
        let mut rules =
            Vec::from_iter(self.maxes[4].map(|max| json!({"per": "var:rack", "max": max})));
        for group in 0..4 {
            let members = self.names(|host| host.groups >> group & 1 == 1);
            text += &format!("[g{group}]\n{}\n", members.join("\n"));
            rules.extend(
                self.maxes[group]
                    .filter(|_| !members.is_empty())
                    .map(|max| json!({"hosts": format!("g{group}"), "max": max})),
            );
        }
        let stage = |stage| {
            Vec::from_iter(
                Some(self.names(|host| host.stage == stage).join(","))
                    .filter(|list| !list.is_empty()),
            )
        };
        let options = json!({
            "pattern": "selected",
            "max_down": rules,
            "serial": self.serial,
            "by": self.by_rack.then_some("var:rack"),
            "first": stage(0),
            "last": stage(2),
            "down": self.names(|host| host.is_down),
        });
        with(file("hosts.ini", &text), options)
    }

    fn waiting(&self) -> Vec<usize> {
        self.having(|host| host.is_selected && !host.is_down)
    }

    fn may_be_down_together(&self, batch: &[usize]) -> bool {
        let groups = (0..4).map(|group| {
            (
                self.having(|host| host.groups >> group & 1 == 1),
                self.maxes[group],
            )
        });
        let racks = (0..3).map(|rack| (self.having(|host| host.rack == rack), self.maxes[4]));
        groups.chain(racks).all(|(members, max)| {
            let most = match max {
                None => usize::MAX,
                Some("minority") => members.len().saturating_sub(1) / 2,
                Some(text) => match text.strip_suffix('%') {
                    Some(percent) => {
                        (members.len() * percent.parse::<usize>().unwrap() / 100).max(1)
                    }
                    None => text.parse().unwrap(),
                },
            };
            members
                .iter()
                .filter(|host| batch.contains(host) || self.hosts[**host].is_down)
                .count()
                <= most
        })
    }

    /// Whether `batch` may come after `done`, which are `count` batches, while `left` are still to go.
    fn may_follow(&self, batch: &[usize], count: usize, done: &[usize], left: &[usize]) -> bool {
        let key = |&host: &usize| {
            (
                self.hosts[host].stage,
                self.by_rack.then_some(self.hosts[host].rack),
            )
        };
        let Some(own) = batch.first().map(key) else {
            return false;
        };
        let is_half_done = |other| done.iter().any(|host| key(host) == other);
        batch.len()
            <= *self
                .serial
                .get(count)
                .or(self.serial.last())
                .unwrap_or(&usize::MAX)
            && batch
                .iter()
                .all(|host| key(host) == own && left.contains(host))
            && left
                .iter()
                .map(key)
                .all(|other| other.0 >= own.0 && (other == own || !is_half_done(other)))
            && self.may_be_down_together(batch)
    }

    /// By trying every batch at every step.
    fn optimum(&self) -> usize {
        let waiting = self.waiting();
        let hosts_of = |bits: usize| {
            Vec::from_iter(
                (0..waiting.len())
                    .filter(|at| bits >> at & 1 == 1)
                    .map(|at| waiting[at]),
            )
        };
        let all = (1 << waiting.len()) - 1;
        let mut reached = vec![0];
        for count in 0.. {
            if reached.contains(&all) {
                return count;
            }
            let mut next = Vec::new();
            for &done in &reached {
                let (done_hosts, left) = (hosts_of(done), hosts_of(all ^ done));
                let fits = |&batch: &usize| {
                    batch & done == 0
                        && self.may_follow(&hosts_of(batch), count, &done_hosts, &left)
                };
                next.extend((1..=all).filter(fits).map(|batch| batch | done));
            }
            next.sort_unstable();
            next.dedup();
            assert!(!next.is_empty(), "there is no safe rollout");
            reached = next;
        }
        unreachable!()
    }

    /// Checks the reply, and returns its length and its bound unless there is no safe rollout.
    fn check(&self) -> Option<(usize, usize)> {
        let reply = ask(Job::Rollout, &self.request());
        let mut left = self.waiting();
        if !self.may_be_down_together(&[])
            || left.iter().any(|&host| !self.may_be_down_together(&[host]))
        {
            assert_eq!(reply["code"], "no_safe_rollout", "{reply}");
            return None;
        }
        let names: Vec<Vec<String>> =
            serde_json::from_value(reply["batches"].clone()).unwrap_or_else(|_| panic!("{reply}"));
        assert_eq!(reply["hosts"], json!(names.concat()));
        assert_eq!(
            reply["serial"],
            json!(names.iter().map(Vec::len).collect::<Vec<_>>())
        );
        let mut done = Vec::new();
        for (count, batch) in names.iter().enumerate() {
            let batch: Vec<usize> = batch
                .iter()
                .map(|name| name[1..].parse().unwrap())
                .collect();
            assert!(
                batch.is_sorted_by(|a, b| a < b) && self.may_follow(&batch, count, &done, &left),
                "{reply}"
            );
            left.retain(|host| !batch.contains(host));
            done.extend(batch);
        }
        assert!(left.is_empty(), "{reply}");
        Some((names.len(), reply["at_least"].as_u64().unwrap() as usize))
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_host_goes_once_and_every_rule_is_kept(fleet in fleets(60)) {
        if let Some((batches, at_least)) = fleet.check() {
            prop_assert!(at_least <= batches);
        }
    }

    #[test]
    fn the_bound_is_never_above_the_optimum_and_the_rollout_is_at_it(fleet in fleets(8)) {
        if let Some((batches, at_least)) = fleet.check() {
            let optimum = fleet.optimum();
            prop_assert!(at_least <= optimum);
            prop_assert_eq!(batches, optimum);
        }
    }
}

const FLEET: &str = "[web]\nw[1:4] rack=a\nw[5:7] rack=b\n[etcd_1]\ne[1:3] rack=a\n[etcd_2]\ne[3:5]\n[pair]\nw[1:2]\n[spare]
[odd]\nlisted rack=[1]\ntemplated rack='MARKER{{ row }}'";

fn rollout(options: Value) -> Value {
    ask(Job::Rollout, &with(file("hosts.ini", FLEET), options))
}

#[test]
fn with_no_rule_the_batches_are_those_of_a_play() {
    for options in [
        json!({}),
        json!({"serial": [1, "29%", 0], "order": "reverse_sorted"}),
        json!({"pattern": "localhost,web", "serial": 3, "limit": "!w2"}),
    ] {
        assert_eq!(
            rollout(options.clone())["batches"],
            ask(Job::Hosts, &with(file("hosts.ini", FLEET), options))["batches"]
        );
    }
}

#[test]
fn a_rule_counts_the_hosts_that_are_not_restarted_and_those_that_are_down() {
    let rule = json!({"max_down": [{"hosts": "web", "max": "45%"}], "limit": "w1,w2,w3,w4"});
    assert_eq!(rollout(rule.clone())["serial"], json!([3, 1]));
    let reply = rollout(with(rule, json!({"down": ["w7"]})));
    assert_eq!(reply["serial"], json!([2, 2]));
    assert_eq!(
        reply["limited_by"],
        "max_down[0]: 4 hosts of web, 2 at a time beside the 1 down already"
    );
}

#[test]
fn a_host_in_two_stages_goes_in_the_outer_one() {
    let reply =
        rollout(json!({"pattern": "web", "first": ["w2", "pair"], "last": ["w5,w6,w7", "w6"]}));
    assert_eq!(
        reply["batches"],
        json!([["w2"], ["w1"], ["w3", "w4"], ["w5", "w7"], ["w6"]])
    );
}

#[test]
fn each_mistake_has_its_error_whatever_strict_says() {
    let rule = |rule| json!({"max_down": [{"max": 9}, rule]});
    let mut errors = String::new();
    for options in [
        rule(json!({"hosts": "web:!w11", "max": 1})),
        rule(json!({"hosts": "spare", "max": 1})),
        rule(json!({"hosts": "", "max": 1})),
        rule(json!({"host": "web", "max": 1})),
        rule(json!({"hosts": "web"})),
        rule(json!({"max": "half"})),
        rule(json!({"per": "rack", "max": 1})),
        rule(json!({"per": "group:ectd_*", "max": 1})),
        rule(json!({"per": "children:web", "max": 1})),
        rule(json!({"per": "var:rakc", "max": 1})),
        rule(json!({"hosts": "etcd_2", "per": "var:rack", "max": 1})),
        rule(json!({"hosts": "all", "per": "group:etcd_*", "max": 1})),
        rule(json!({"hosts": "listed", "per": "var:rack", "max": 1})),
        rule(json!({"hosts": "templated", "per": "var:rack", "max": 1})),
        json!({"first": ["pair", "wbe"]}),
        json!({"last": "spare"}),
        json!({"down": "w8"}),
        json!({"first": "pair", "last": "w2"}),
        json!({"pattern": "etcd_2", "by": "var:rack"}),
        json!({"pattern": "etcd_*", "by": "group:etcd_*"}),
        rule(json!({"hosts": "pair", "max": "minority"})),
        with(
            rule(json!({"per": "group:etcd_*", "max": "minority"})),
            json!({"down": "e5"}),
        ),
        with(
            rule(json!({"hosts": "pair", "max": 1})),
            json!({"down": "pair"}),
        ),
    ] {
        writeln!(
            errors,
            "{options}\n{:#}\n",
            rollout(with(options.clone(), json!({"strict": false})))
        )
        .unwrap();
    }
    assert!(!errors.contains("MARKER"));
    insta::assert_snapshot!("mistakes", errors);
}
