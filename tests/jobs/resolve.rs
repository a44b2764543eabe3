//! Templates in an inventory: `resolve`, labels, `constructed` sources, and the order that Ansible leaves to chance.

use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, directory, file, warning_codes, with};

const NESTED: &str =
    "[a1]\nha[1:2]\n[b1]\nhb[1:2]\n[a:children]\na1\n[b:children]\nb1\n[prod:children]\na\nb";

#[test]
fn resolve_adds_each_template_and_leaves_hostvars_as_written() {
    let variables = "\
url: 'http://{{ inventory_hostname_short }}:{{ port }}'
peer: '{{ hostvars[groups.db[0]].address }}'
kept: !unsafe '{{ port }}'
os: '{{ ansible_os_family | default(0) }}'
a: '{{ b }}'
b: '{{ a }}'";
    let sources = directory(json!({
        "hosts": "[web]\nweb1.example.test port=80\n[db]\ndb1",
        "group_vars/web.yml": variables,
        "host_vars/db1.yml": "{address: '{{ inventory_hostname }}:{{ port }}', port: 5432}",
    }));
    let reply = ask(
        Job::Inventory,
        &with(sources, json!({"resolve": true, "limit": "web"})),
    );
    let host = "web1.example.test";
    assert_eq!(
        reply["resolved"],
        json!({host: {"url": "http://web1:80", "peer": "db1:5432"}})
    );
    assert_eq!(
        reply["unknown"][host]["os"],
        "needs the fact ansible_os_family"
    );
    assert!(
        reply["unknown"][host]["a"]
            .as_str()
            .unwrap()
            .contains("a -> b -> a")
    );
    assert_eq!(reply["hostvars"][host]["a"], "{{ b }}");
}

#[test]
fn the_order_of_a_nested_group_is_unknown_but_not_its_size() {
    let inventory = format!(
        "{NESTED}\n[b1:vars]\nsize={{{{ groups.prod | length }}}}\nfirst={{{{ groups.prod[0] }}}}\nown={{{{ groups.b[0] }}}}"
    );
    let reply = ask(
        Job::Inventory,
        &with(file("hosts", &inventory), json!({"resolve": true})),
    );
    assert_eq!(reply["resolved"]["hb2"], json!({"size": 4, "own": "hb1"}));
    assert!(reply["unknown"]["hb2"]["first"].is_string());
}

#[test]
fn advice_is_given_only_where_chance_changes_the_answer() {
    let one_branch =
        "[x]\nh[1:2]\n[y]\nh1\n[a:children]\nx\n[b:children]\ny\n[prod:children]\na\nb";
    for (inventory, options, is_advised) in [
        (NESTED, json!({"pattern": "prod", "serial": 2}), true),
        (NESTED, json!({"pattern": "prod[0]"}), true),
        (NESTED, json!({"pattern": "all:!prod[0]"}), true),
        (NESTED, json!({"pattern": "prod"}), false),
        (NESTED, json!({"pattern": "prod[0:]"}), false),
        (
            NESTED,
            json!({"pattern": "prod", "serial": 2, "order": "sorted"}),
            false,
        ),
        (NESTED, json!({"pattern": "a,b", "serial": 2}), false),
        (NESTED, json!({"pattern": "a,b,&prod", "serial": 2}), false),
        (one_branch, json!({"pattern": "prod", "serial": 1}), false),
    ] {
        let request = with(file("hosts", inventory), options);
        let reply = ask(Job::Hosts, &with(request.clone(), json!({"strict": true})));
        assert_eq!(
            warning_codes(&reply) == ["order_undefined"],
            is_advised,
            "{request}: {reply}"
        );
        assert_eq!(warning_codes(&ask(Job::Rollout, &request)), [""; 0]);
    }
}

#[test]
fn a_label_is_filled_in_or_is_an_error() {
    let by = |rack: &str| {
        let hosts = format!("[all:vars]\nrack={rack}\n[web]\nw1 row=1\nw2 row=2\nw3 row=1");
        ask(
            Job::Rollout,
            &with(file("hosts", &hosts), json!({"by": "var:rack"})),
        )
    };
    assert_eq!(by("r{{ row }}")["batches"], json!([["w1", "w3"], ["w2"]]));
    let refused = by("{{ ansible_hostname }}");
    assert_eq!(
        (&refused["stderr"], &refused["line"]),
        (
            &json!("var:rack of host 'w1' needs the fact ansible_hostname"),
            &json!(2)
        )
    );
}

fn constructed(options: &str) -> Value {
    let files = json!({
        "1-hosts": "n1 tier=gold size=4\nn2 tier=tin\n[web]\nn3 tier=gold\n[db]\nn3",
        "2-groups.yml": format!("plugin: ansible.builtin.constructed\n{options}"),
        "group_vars/tier_gold.yml": "quota: 90", "group_vars/web.yml": "env: a", "group_vars/db.yml": "env: b",
    });
    ask(Job::Inventory, &directory(files))
}

#[test]
fn a_constructed_source_adds_variables_and_groups() {
    let reply = constructed(
        "compose: {cores: size * 2}\ngroups: {big-ones: cores > 4}\nkeyed_groups: [{key: tier, prefix: tier, parent_group: tiers}]",
    );
    assert_eq!(reply["groups"]["big_ones"], json!(["n1"]));
    assert_eq!(reply["groups"]["tiers"], json!(["n1", "n3", "n2"]));
    assert_eq!(
        reply["hostvars"]["n1"],
        json!({"quota": 90, "tier": "gold", "size": 4, "cores": 8})
    );
}

#[test]
fn an_expression_that_is_unknown_is_an_error_and_never_a_missing_group() {
    for (options, complaint) in [
        (
            "groups: {near: \"tier | ipaddr\"}",
            "for host 'n1', the group 'near' needs the filter ipaddr",
        ),
        (
            "compose: {home: \"lookup('env', 'HOME')\"}",
            "the variable 'home' needs the lookup env",
        ),
        (
            "groups: {big: size > 2}\nstrict: yes",
            "for host 'n2', the group 'big' needs size, which is undefined",
        ),
        ("keyed_groups: [{key: size}]", "the key must be a string"),
        (
            "keyed_groups: [{key: env}]\nuse_vars_plugins: true",
            "the files of two of its groups set",
        ),
        ("keyed_groups: tier", "keyed_groups must be a list"),
    ] {
        let reply = constructed(options);
        assert!(
            reply["stderr"]
                .as_str()
                .is_some_and(|cause| cause.contains(complaint)),
            "{reply}"
        );
        assert_eq!(
            (&reply["source"], &reply["line"]),
            (&json!("prod/2-groups.yml"), &json!(2))
        );
    }
}
