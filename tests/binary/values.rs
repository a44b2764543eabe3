//! Values as Ansible reads and prints them.

use serde_json::json;

use crate::Folder;

#[test]
fn explain_resolves_a_part_whatever_its_keys_are_called() {
    let vars = "my-map: {k: '{{ 1 + 1 }}', other: '{{ ansible_fqdn }}'}\nm: {'0': '{{ 1 + 1 }}', 1: '{{ 2 }}'}\nvia-m: '{{ m }}'\nl: [0, '{{ 2 }}']";
    let folder = Folder::with(&[("hosts", "web1"), ("group_vars/all.yml", vars)]);
    for part in ["my-map.k", "m.0", "m.1", "via-m.0", "l.1"] {
        let reply = folder.json(&format!("hostorder explain -i hosts web1 {part} --json"));
        assert_eq!(reply["resolved"]["web1"][part], 2, "{reply}");
    }
}

#[test]
fn checksum_is_a_filter_and_no_algorithm_of_hash() {
    let vars = "a: \"{{ 'a' | checksum }}\"\nb: \"{{ 'a' | hash('checksum') }}\"";
    let folder = Folder::with(&[("hosts", "web1"), ("group_vars/all.yml", vars)]);
    let reply = folder.json("hostorder inventory -i hosts --resolve");
    assert_eq!(
        reply["resolved"]["web1"],
        json!({"a": "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"})
    );
}

#[test]
fn a_float_is_spelt_as_python_spells_it() {
    let folder = Folder::with(&[
        (
            "a.yml",
            "all: {hosts: {web1: {v: 0.00001, m: {0.00001: x}}}}",
        ),
        ("a.json", r#"{"all": {"hosts": {"web1": {"v": 1e-5}}}}"#),
        (
            "c.yml",
            "plugin: constructed\nkeyed_groups: [{key: '[v]', prefix: l}]",
        ),
    ]);
    for source in ["a.yml", "a.json"] {
        let reply = folder.json(&format!("hostorder inventory -i {source} -i c.yml"));
        assert_eq!(reply["groups"]["l_1e_05"], json!(["web1"]), "{reply}");
    }
    assert_eq!(
        folder.json("hostorder inventory -i a.yml")["hostvars"]["web1"]["m"],
        json!({"1e-05": "x"})
    );
}

#[test]
fn duplicate_dict_key_is_not_about_json() {
    let folder = Folder::with(&[
        ("ansible.cfg", "[defaults]\nduplicate_dict_key = error"),
        (
            "json.yml",
            r#"{"web": {"hosts": {"w1": {"a": 1, "a": 2}}}}"#,
        ),
        ("group_vars/all.yml", r#"{"b": 1, "b": 2}"#),
        ("yaml.yml", "web: {hosts: {w1: {c: 1, c: 2}}}"),
    ]);
    let reply = folder.json("hostorder inventory -i json.yml");
    assert_eq!(reply["hostvars"]["w1"], json!({"a": 2, "b": 2}));
    assert_eq!(reply["warnings"][0]["code"], "duplicate_key");
    folder.assert_fails(
        "hostorder inventory -i json.yml -i yaml.yml",
        1,
        "yaml.yml:1: 'c' is repeated",
    );
}

#[test]
fn a_merge_conflict_is_blamed_in_any_file_but_not_for_a_limit() {
    let folder = Folder::with(&[
        ("hosts", "web1"),
        (
            "group_vars/all.yml",
            "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n",
        ),
        (
            "big.toml",
            "[web.vars]\na = \"\"\"\n<<<<<<< x\n\"\"\"\n[web.hosts.\"w[1:999999999]\"]",
        ),
    ]);
    folder.assert_fails(
        "hostorder inventory -i hosts",
        1,
        "all.yml:2: a merge conflict",
    );
    folder.assert_fails("hostorder hosts -i big.toml", 1, "limit_exceeded");
}
