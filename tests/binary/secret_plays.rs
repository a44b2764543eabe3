//! Encrypted playbooks, tasks and role metadata, and hosts that a secret names or chooses.

use serde_json::{Value, json};

use crate::Folder;
use crate::sealing::{PASSWORD, sealed, sealed_value};

const CONFIG: &str = "[defaults]\ninventory = hosts\nvault_password_file = pw";

fn project(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    for side in ["", "a/", "b/"] {
        for (name, text) in [
            ("ansible.cfg", CONFIG),
            ("pw", PASSWORD),
            ("hosts", "[web]\nweb1\n[db]\ndb1\ndb2"),
        ] {
            if !files
                .iter()
                .any(|(given, _)| *given == format!("{side}{name}"))
            {
                folder.write(&format!("{side}{name}"), text.as_bytes());
            }
        }
    }
    folder
}

#[test]
fn nothing_that_an_encrypted_playbook_holds_is_shown() {
    let private = "\
- name: MARKER name
  hosts: db:!MARKER_term
  vars: {login: MARKER-1, dsn: 'x:{{ login }}', late: \"{{ nothing['MARKER_key'] }}\"}
  vars_files: [MARKER.yml, '{{ ansible_fqdn }}/MARKER.yml']
  roles: [MARKER_role, {role: app, parameter: MARKER-2, vars: {keyword: MARKER-3}}]
  tasks:
    - import_tasks: MARKER.yml
    - import_role: {name: app, defaults_from: MARKER}
- hosts: 'MARKER[9]x,db[7]'
- {import_playbook: MARKER.yml}
- {import_playbook: open.yml, vars: {handed: MARKER-4}}";
    let folder = project(&[
        ("site.yml", "- import_playbook: private.yml"),
        ("private.yml", &sealed(private)),
        ("open.yml", "- {name: open, hosts: db, vars: {port: 80}}"),
        ("roles/app/defaults/main.yml", "size: 1"),
    ]);
    for command in [
        "plays site.yml",
        "plays site.yml --host db1 --role app",
        "plays private.yml --host db1",
        "explain db1 --playbook site.yml",
    ] {
        for flags in ["", "--json", "--strict"] {
            folder.assert_hides(&format!("hostorder {command} {flags}"));
        }
    }
    let reply = folder.json("hostorder plays site.yml --host db1 --json");
    let [private, _, open] = &reply["plays"].as_array().unwrap()[..] else {
        panic!("{reply}")
    };
    assert_eq!([&private["name"], &private["pattern"]], ["(sensitive)"; 2]);
    assert_eq!(private["hosts"], json!(["db1", "(sensitive)"]));
    assert_eq!(private["vars"]["login"], json!({"sensitive": true}));
    assert_eq!(private["vars"]["size"], 1);
    assert_eq!(open["hosts"], json!(["db1", "db2"]));
    assert_eq!(
        open["vars"],
        json!({"port": 80, "handed": {"sensitive": true}})
    );
}

/// For each kind of file: its name, its text with `SECRET` in it, and the hosts that it reaches without a password.
const FILES_WITH_VARIABLES: [(&str, &str, &[&str]); 4] = [
    (
        "private.yml",
        "- {name: SECRET, hosts: db, vars: {login: SECRET}}",
        &["web1", "db1", "db2"],
    ),
    (
        "roles/app/tasks/main.yml",
        "- {block: [import_role: {name: base}], vars: {login: SECRET}}",
        &["db1", "db2"],
    ),
    (
        "roles/app/meta/main.yml",
        "dependencies: [{role: base, login: SECRET}, SECRET]",
        &["db1", "db2"],
    ),
    (
        "later.yml",
        "- {include_role: {name: base}, vars: {login: SECRET}}",
        &["db1", "db2"],
    ),
];

fn sides_with(name: &str, before: &str, after: &str) -> Folder {
    let folder = project(&[]);
    for (side, text) in [("a", before), ("b", after)] {
        let site = "- {hosts: db, roles: [app], tasks: [include_tasks: later.yml]}\n- import_playbook: private.yml";
        for (name, text) in [
            ("site.yml", site),
            ("private.yml", "- hosts: web"),
            ("roles/app/defaults/main.yml", "size: 1"),
            ("roles/base/defaults/main.yml", "colour: red"),
            (name, text),
        ] {
            folder.write(&format!("{side}/{name}"), text.as_bytes());
        }
    }
    folder
}

fn hidden_diff(folder: &Folder) -> Value {
    let diff = "hostorder diff --before a --after b --playbook site.yml";
    for format in ["", "--format markdown", "--json --explain"] {
        folder.assert_hides(&format!("{diff} {format}"));
    }
    folder.json(&format!("{diff} --json"))
}

#[test]
fn an_edit_of_encrypted_plays_tasks_or_metadata_counts_and_is_hidden() {
    for (name, text, reached_when_locked) in FILES_WITH_VARIABLES {
        let [first, second] = ["MARKER-1", "MARKER-2"].map(|secret| text.replace("SECRET", secret));
        // The second pair has just gone into the vault.
        for before in [sealed(&first), first] {
            let folder = sides_with(name, &before, &sealed(&second));
            if before.starts_with('$') {
                assert_eq!(
                    hidden_diff(&folder)["affected"],
                    json!(["db1", "db2"]),
                    "{name}"
                );
            }
            folder.assert_hides("cd b && hostorder explain db1 --playbook site.yml --role base");
            folder.output("rm a/pw b/pw");
            let reply = hidden_diff(&folder);
            assert_eq!(reply["affected"], json!(reached_when_locked), "{name}");
            assert_eq!(reply["encrypted"][0]["source"], name);
        }
    }
}

#[test]
fn plays_hides_hosts_that_a_state_marks_or_a_secret_chooses() {
    let host = |name, marks| json!({"attributes": {"name": name, "groups": ["web"]}, "sensitive_attributes": marks});
    let instances = [
        host("www", json!([])),
        host(
            "MARKER-host",
            json!([[{"type": "get_attr", "value": "name"}]]),
        ),
    ];
    let state =
        json!({"version": 4, "resources": [{"type": "ansible_host", "instances": instances}]});
    let chooser = format!(
        "- {{hosts: '{{{{ target }}}}', vars: {{target: {}}}}}",
        sealed_value("db2")
    );
    let folder = project(&[
        ("state", &state.to_string()),
        ("site.yml", "- {hosts: web, serial: 1}"),
        ("chooser.yml", &chooser),
    ]);
    for command in [
        "plays site.yml",
        "plays site.yml --json",
        "explain www --playbook site.yml --json",
    ] {
        folder.assert_hides(&format!("hostorder {command} -i state"));
    }
    let play = &folder.json("hostorder plays site.yml -i state --json")["plays"][0];
    assert_eq!(play["batches"], json!([["www"], ["(sensitive)"]]));
    let play = &folder.json("hostorder plays chooser.yml --json")["plays"][0];
    assert_eq!(play["hosts"], json!(["(sensitive)"]));
    assert_eq!(play["pattern"], "{{ target }}");
}

#[test]
fn a_variable_that_slips_into_a_name_of_an_encrypted_inventory_stays_hidden() {
    for inventory in [
        "[db]\ndb1\nansible_password=MARKER",
        "[db]\ndb1\nlogin:MARKER\nlogin:MARKER",
        "db:\n  hosts:\n    db1:\n    login=MARKER:",
        "db:\n  hosts: db1\n  children: login=MARKER",
    ] {
        let folder = project(&[
            ("b/hosts", &sealed(inventory)),
            ("b/site.yml", "- hosts: all"),
        ]);
        for command in [
            "plays site.yml",
            "explain db1 --json",
            "diff --before ../a --after .",
        ] {
            folder.output(&format!("cd b && hostorder {command}"));
            folder.assert_hides(&format!("cd b && hostorder {command}"));
        }
        // These give names for a program to use, and another name would be a wrong answer.
        for command in [
            "hosts",
            "inventory",
            "rollout --serial 1",
            "dist-sort --ref-pattern db --src-pattern db",
        ] {
            folder.assert_fails(&format!("cd b && hostorder {command}"), 1, "hosts:");
            folder.assert_hides(&format!("cd b && hostorder {command}"));
        }
    }
    let alias = project(&[("hosts", &sealed("db:primary ansible_host=10.0.0.1"))]);
    assert_eq!(alias.output("hostorder hosts"), "db:primary\n");
}

#[test]
fn what_an_encrypted_constructed_source_makes_is_a_secret() {
    let source = "plugin: constructed\ncompose: {tenant: \"'MARKER'\"}\nkeyed_groups: [{key: tenant}, {key: \"'MARKER2'\"}]";
    let folder = project(&[("made.yml", &sealed(source))]);
    let explain = "hostorder explain db1 -i hosts -i made.yml --json";
    assert_eq!(
        folder.json(explain)["explain"]["hostvars"]["db1"]["tenant"][0]["sensitive"],
        true
    );
    folder.assert_hides(explain);
}

#[test]
fn a_name_of_a_missing_playbook_does_not_print_the_environment() {
    let folder = project(&[("site.yml", "- import_playbook: $DEPLOY_KEY")]);
    folder.output("DEPLOY_KEY=MARKER hostorder plays site.yml");
    folder.assert_hides("DEPLOY_KEY=MARKER hostorder plays site.yml");
}
