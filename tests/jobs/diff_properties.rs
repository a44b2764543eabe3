//! What holds for the diff of any two inventories.

use std::collections::{BTreeMap, BTreeSet};

use hostorder::Job;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ask, seeded};

type Vars = BTreeMap<String, Value>;

#[derive(Clone, Debug)]
struct Fleet {
    /// The hosts of each group, and its variables.
    groups: BTreeMap<String, (Vec<String>, Vars)>,
    hosts: BTreeMap<String, Vars>,
}

fn vars() -> impl Strategy<Value = Vars> {
    let values = vec![
        json!(80),
        json!("80"),
        json!(80.5),
        json!(true),
        json!(1),
        json!(null),
        json!([1, 2]),
        json!([2, 1]),
        json!({"x": 1, "y": [2]}),
        json!({"x": 2}),
    ];
    let templates = vec![
        json!("{{ a | default(0) }}"),
        json!("{{ groups.g0 | default([]) | length }}"),
    ];
    let plain = prop::collection::btree_map("[a-c]", prop::sample::select(values), 0..3);
    (
        plain,
        prop::option::weighted(0.3, prop::sample::select(templates)),
    )
        .prop_map(|(mut vars, template)| {
            vars.extend(template.map(|template| ("t".to_owned(), template)));
            vars
        })
}

fn fleet() -> impl Strategy<Value = Fleet> {
    prop::collection::btree_map("h[0-4]", vars(), 1..6).prop_flat_map(|hosts| {
        let names: Vec<_> = hosts.keys().cloned().collect();
        let members = prop::sample::subsequence(names.clone(), 0..=names.len()).prop_shuffle();
        prop::collection::btree_map("g[0-2]", (members, vars()), 0..4).prop_map(move |groups| {
            Fleet {
                groups,
                hosts: hosts.clone(),
            }
        })
    })
}

impl Fleet {
    /// An INI file, with vars files beside it.
    fn spread_out(&self) -> Value {
        let mut ini: String = self.hosts.keys().map(|host| format!("{host}\n")).collect();
        let mut files = json!({});
        for (group, (members, vars)) in &self.groups {
            ini += &format!("[{group}]\n{}\n", members.join("\n"));
            files[format!("group_vars/{group}.json")] = json!(vars).to_string().into();
        }
        for (host, vars) in &self.hosts {
            files[format!("host_vars/{host}.json")] = json!(vars).to_string().into();
        }
        files["hosts"] = ini.into();
        json!({"sources": [{"name": "prod", "files": files}]})
    }

    /// The same meaning in one YAML file, with the keys of each value in reverse.
    fn in_one_file(&self) -> Value {
        let reversed = |vars: &Vars| -> Value {
            let flip = |value: &Value| match value.as_object() {
                Some(mapping) => mapping.clone().into_iter().rev().collect(),
                None => value.clone(),
            };
            vars.iter()
                .rev()
                .map(|(name, value)| (name, flip(value)))
                .collect()
        };
        let hosts: Value = self
            .hosts
            .iter()
            .map(|(host, vars)| (host, reversed(vars)))
            .collect();
        let groups: Value = self
            .groups
            .iter()
            .map(|(group, (members, vars))| {
                let members: Value = members.iter().map(|host| (host, json!({}))).collect();
                (group, json!({"hosts": members, "vars": reversed(vars)}))
            })
            .collect();
        crate::file(
            "hosts.yml",
            &crate::with(json!({"ungrouped": {"hosts": hosts}}), groups).to_string(),
        )
    }

    /// What `/inventory` says of each host.
    fn resolved(&self) -> BTreeMap<String, Vars> {
        let reply = ask(
            Job::Inventory,
            &crate::with(self.spread_out(), json!({"resolve": true})),
        );
        let hosts: Value = self
            .hosts
            .keys()
            .map(|host| {
                (
                    host,
                    crate::with(
                        reply["hostvars"][host].clone(),
                        reply["resolved"][host].clone(),
                    ),
                )
            })
            .collect();
        serde_json::from_value(hosts).unwrap()
    }

    fn memberships(&self) -> BTreeSet<(String, String)> {
        let pairs = self.groups.iter().flat_map(|(group, (members, _))| {
            members
                .iter()
                .map(move |host| (group.clone(), host.clone()))
        });
        pairs.collect()
    }
}

fn diff(before: Value, after: Value) -> Value {
    ask(Job::Diff, &json!({"before": before, "after": after}))
}

fn names(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

/// Each host and variable, with what it has on the two sides.
fn variable_changes(
    reply: &Value,
    sides: [&str; 2],
) -> BTreeMap<(String, String), [Option<Value>; 2]> {
    let mut changes = BTreeMap::new();
    for entry in reply["vars"].as_array().unwrap() {
        let values = sides.map(|side| {
            entry[side]
                .as_object()
                .map(|setting| setting["value"].clone())
        });
        for host in names(&entry["hosts"]) {
            let name = entry["name"].as_str().unwrap().to_owned();
            assert!(
                changes.insert((host, name), values.clone()).is_none(),
                "{reply}"
            );
        }
    }
    changes
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_rewriting_that_keeps_the_meaning_is_no_change(fleet in fleet()) {
        for after in [fleet.spread_out(), fleet.in_one_file()] {
            let reply = diff(fleet.spread_out(), after);
            prop_assert_eq!(json!([reply["changed"], reply["affected"], reply["groups"], reply["vars"]]), json!([false, [], {}, []]));
        }
    }

    #[test]
    fn applying_the_diff_to_before_gives_after(before in fleet(), after in fleet()) {
        let reply = diff(before.spread_out(), after.in_one_file());
        let (mut hosts, expected) = (before.resolved(), after.resolved());
        let mut affected = BTreeSet::new();
        for host in names(&reply["hosts"]["removed"]) {
            prop_assert!(hosts.remove(&host).is_some());
        }
        for ((host, name), [old, new]) in variable_changes(&reply, ["before", "after"]) {
            prop_assert_ne!(&old, &new);
            let vars = hosts.get_mut(&host).unwrap();
            prop_assert_eq!(vars.remove(&name), old);
            vars.extend(new.map(|value| (name, value)));
            affected.insert(host);
        }
        for host in names(&reply["hosts"]["added"]) {
            prop_assert!(hosts.insert(host.clone(), expected[&host].clone()).is_none());
            affected.insert(host);
        }
        prop_assert_eq!(&hosts, &expected);

        let mut memberships = before.memberships();
        for (group, change) in reply["groups"].as_object().unwrap().iter().filter(|(group, _)| group.starts_with('g')) {
            for host in names(&change["removed"]) {
                prop_assert!(memberships.remove(&(group.clone(), host.clone())));
                affected.extend(hosts.contains_key(&host).then_some(host));
            }
            for host in names(&change["added"]) {
                prop_assert!(memberships.insert((group.clone(), host.clone())));
                affected.insert(host);
            }
        }
        prop_assert_eq!(memberships, after.memberships());
        prop_assert_eq!(BTreeSet::from_iter(names(&reply["affected"])), affected);
    }

    #[test]
    fn swapping_the_sides_mirrors_the_diff(one in fleet(), other in fleet()) {
        let (forth, back) = (diff(one.spread_out(), other.spread_out()), diff(other.spread_out(), one.spread_out()));
        let memberships = |reply: &Value, [gained, lost]: [&str; 2]| {
            let groups = reply["groups"].as_object().unwrap().iter();
            let groups: BTreeMap<_, _> = groups.map(|(name, change)| (name, json!([change[gained], change[lost], change["reordered"]]))).collect();
            json!([reply["changed"], reply["hosts"][gained], reply["hosts"][lost], groups])
        };
        prop_assert_eq!(memberships(&forth, ["added", "removed"]), memberships(&back, ["removed", "added"]));
        prop_assert_eq!(variable_changes(&forth, ["before", "after"]), variable_changes(&back, ["after", "before"]));
    }
}
