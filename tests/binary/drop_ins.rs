//! The module and the inventory script, called as Ansible calls them.

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn the_module_answers_and_fails_on_standard_output() {
    let parameters = |host| {
        json!({"value_to_lookup": host, "ref_list": ["a", "b"], "src_list": "x,y", "_ansible_check_mode": true})
            .to_string()
    };
    let folder = Folder::with(&[("good", &parameters("b")), ("bad", &parameters("c"))]);
    folder.output("ln -s $(command -v hostorder) AnsiballZ_dist_sort");
    assert_eq!(
        folder.json("./AnsiballZ_dist_sort good"),
        json!({"changed": true, "sorted_list": "y,x"})
    );
    let ran = folder.run("./AnsiballZ_dist_sort bad");
    assert_eq!(
        (
            ran.code,
            &serde_json::from_str::<Value>(&ran.stdout).unwrap()["msg"]
        ),
        (1, &json!("Failed Process"))
    );
}

#[test]
fn the_terraform_script_sorts_its_lists() {
    let instances = |all: &[Value]| {
        all.iter()
            .map(|attributes| json!({"attributes": attributes}))
            .collect::<Vec<_>>()
    };
    let resource = |kind, all: &[Value]| json!({"mode": "managed", "type": kind, "name": "r", "instances": instances(all)});
    let state = json!({"version": 4, "resources": [
        resource("ansible_group", &[json!({"inventory_group_name": "top", "children": ["web", "ghost", "web"], "vars": {"k": "v"}})]),
        resource("ansible_host", &["w-2", "w-10"].map(|name| json!({"inventory_hostname": name, "groups": ["web"]}))),
    ]});
    let folder = Folder::with(&[
        ("state", &state.to_string()),
        ("terraform", "#!/bin/sh\necho a warning >&2\ncat state"),
    ]);
    let group = |children: &[&str], hosts: &[&str], vars| json!({"children": children, "hosts": hosts, "vars": vars});
    let want = json!({
        "_meta": {"hostvars": {"w-2": {}, "w-10": {}}},
        "top": group(&["ghost", "web"], &[], json!({"k": "v"})),
        "all": group(&[], &["w-10", "w-2"], json!({})),
        "web": group(&[], &["w-10", "w-2"], json!({})),
    });
    assert_eq!(
        folder.output("chmod +x terraform && ANSIBLE_TF_BIN=./terraform hostorder --list"),
        format!("{want}\n")
    );
    folder.assert_fails(
        "ANSIBLE_TF_BIN=./nothing hostorder --list",
        1,
        "cannot run ./nothing",
    );
    folder.assert_fails(
        "ANSIBLE_TF_BIN=false hostorder --list",
        1,
        "`false state pull` failed",
    );
}

#[test]
fn the_sources_script_passes_over_itself_and_leaves_vars_files_to_ansible() {
    let folder = Folder::with(&[
        ("inv/hosts", "[b]\nh k=1\n[a:children]\nb"),
        ("inv/group_vars/all", "$ANSIBLE_VAULT;1.1;AES256"),
    ]);
    let listing = folder
        .json("ln -s $(command -v hostorder) inv/link && HOSTORDER_SOURCES=inv inv/link --list");
    assert_eq!(
        listing["a"],
        json!({"hosts": ["h"], "children": ["b"], "vars": {}})
    );
    assert_eq!(
        folder.json("HOSTORDER_SOURCES=inv inv/link --host h"),
        listing["_meta"]["hostvars"]["h"]
    );
    assert_eq!(listing["_meta"]["hostvars"]["h"]["k"], 1);
}

#[test]
fn the_sources_script_fails_where_a_play_would_differ() {
    let twice = "h k=\"{'a': 1}\"\nh k=\"{'b': 2}\"";
    for (files, sources, complaint) in [
        (
            &[("a/hosts", "h"), ("a/host_vars/h", "")][..],
            "a",
            "would not read",
        ),
        (
            &[("a/hosts", "h"), ("group_vars/all", "")],
            "a",
            "does not belong",
        ),
        (
            &[
                ("hosts", "h"),
                ("group_vars/all", ""),
                ("b/hosts", "i"),
                ("b/group_vars/all", ""),
            ],
            "hosts,b",
            "only one group_vars",
        ),
        (
            &[("h.yml", "all: {vars: {day: 2024-01-02}}")],
            "h.yml",
            "which JSON would change",
        ),
        (
            &[("h.yml", "all: {vars: {ports: {80: http}}}")],
            "h.yml",
            "which JSON would change",
        ),
        (&[("hosts", "db k=1\n[db]")], "hosts", "a host and a group"),
        (&[], "", "names no source"),
    ] {
        Folder::with(files).assert_fails(
            &format!(
                "ln -s $(command -v hostorder) link && HOSTORDER_SOURCES={sources} ./link --list"
            ),
            1,
            complaint,
        );
    }
    let replaced =
        Folder::with(&[("h.ini", twice)]).json("HOSTORDER_SOURCES=h.ini hostorder --host h");
    assert_eq!(replaced["k"], json!({"b": 2}));
    let merged = Folder::with(&[("h.ini", twice)])
        .json("ANSIBLE_HASH_BEHAVIOUR=merge HOSTORDER_SOURCES=h.ini hostorder --host h");
    assert_eq!(merged["k"], json!({"a": 1, "b": 2}));
}
