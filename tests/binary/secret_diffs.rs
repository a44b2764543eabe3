//! What a diff hides among the values of plain files, and what it does not.

use serde_json::{Value, json};

use crate::Folder;
use crate::sealing::{PASSWORD, sealed, sealed_value};

const DIFF: &str = "hostorder diff --before a --after b -i hosts";

type Files<'a> = &'a [(&'a str, &'a str)];

fn sides(before: Files, after: Files) -> Folder {
    let folder = Folder::with(&[("pw", PASSWORD)]);
    for (side, files) in [("a", before), ("b", after)] {
        for (name, text) in [("hosts", "[db]\ndb1"), ("site.yml", "- hosts: db")]
            .iter()
            .chain(files)
        {
            folder.write(&format!("{side}/{name}"), text.as_bytes());
        }
    }
    folder
}

/// For each changed variable its two values, with "hidden" for one that is sensitive.
fn changes(folder: &Folder, flags: &str) -> Value {
    for format in ["", "--format markdown", "--json --explain"] {
        folder.assert_hides(&format!("{DIFF} {flags} {format}"));
    }
    let reply = folder.json(&format!("{DIFF} {flags} --json"));
    let shown = |side: &Value| match side["sensitive"] == true {
        true => json!("hidden"),
        false => side["value"].clone(),
    };
    let changes = reply["vars"].as_array().unwrap().iter();
    changes
        .map(|change| {
            (
                change["name"].as_str().unwrap().to_owned(),
                json!([shown(&change["before"]), shown(&change["after"])]),
            )
        })
        .collect::<serde_json::Map<_, _>>()
        .into()
}

#[test]
fn what_is_named_like_a_credential_is_hidden_with_all_that_is_made_from_it() {
    let vars = "\
ansible_become_password: MARKER-N
db: {host: dbN, password: MARKER-same, user: app}
dsn: 'pg://{{ db.user }}:{{ db.password | b64encode }}@{{ db.host }}'
env: [{name: API_TOKEN, value: MARKER-N}, {name: PORT, value: 8N}]
far: '{{ hostvars.db1.ansible_become_password | lower }}'
late: '{{ ansible_fqdn }}MARKER-N{{ ansible_become_password }}'
pem: '-----BEGIN PRIVATE KEY----- MARKER-N'
token_ttl: N";
    let [before, after] = ["1", "2"].map(|version| {
        vars.replace("-N", &format!("-{version}"))
            .replace("dbN", &format!("db{version}"))
            .replace("8N", &format!("8{version}"))
            .replace(": N", &format!(": {version}"))
    });
    let folder = sides(
        &[("group_vars/db.yml", &before)],
        &[("group_vars/db.yml", &after)],
    );
    let (same, changed) = (
        json!({"sensitive": true}),
        json!({"sensitive": true, "changed": true}),
    );
    let db = |host| json!({"host": host, "password": same, "user": "app"});
    let env = |token, port| json!([{"name": "API_TOKEN", "value": token}, {"name": "PORT", "value": port}]);
    let hidden = json!(["hidden", "hidden"]);
    let expected = json!({
        "ansible_become_password": hidden, "db": [db("db1"), db("db2")], "dsn": hidden,
        "env": [env(&same, 81), env(&changed, 82)], "far": hidden, "late": hidden, "pem": hidden, "token_ttl": [1, 2],
    });
    assert_eq!(changes(&folder, ""), expected);
    assert_eq!(changes(&folder, "--playbook site.yml"), expected);
    let report = folder.output(DIFF);
    assert!(
        report.contains(r#""value":(sensitive, changed)"#),
        "{report}"
    );
}

#[test]
fn credentials_that_only_some_tasks_see_or_that_stand_in_a_name_are_hidden() {
    let site = "\
- name: Log in with {{ db_password }}
  hosts: db
  vars: {db_password: MARKER-same}
  tasks: [{include_role: {name: app}, vars: {api_token: MARKER-N, login: {user: uN, secret: MARKER-N}}}]";
    let [before, after] = ["1", "2"].map(|version| {
        site.replace("-N", &format!("-{version}"))
            .replace("uN", &format!("u{version}"))
    });
    let folder = sides(
        &[("site.yml", &before)],
        &[
            ("site.yml", &after),
            ("hosts", "[db]\ndb1\nansible_password=MARKER"),
        ],
    );
    let changes = changes(&folder, "--playbook site.yml");
    assert_eq!(changes["api_token"], json!(["hidden", "hidden"]));
    assert_eq!(changes["login"][1]["user"], "u2");
}

#[test]
fn credentials_that_change_places_are_no_two_equal_values() {
    let users = |first, second| format!("users: [{{password: {first}}}, {{password: {second}}}]");
    let folder = sides(
        &[("group_vars/db.yml", &users("MARKER-1", "MARKER-2"))],
        &[("group_vars/db.yml", &users("MARKER-2", "MARKER-1"))],
    );
    assert_eq!(changes(&folder, ""), json!({"users": ["hidden", "hidden"]}));
}

#[test]
fn whatever_may_have_gone_into_a_locked_file_is_hidden() {
    const PLAIN: &str = "group_vars/db/plain.yml";
    const VAULT: &str = "group_vars/db/vault.yml";
    let (old, new) = (sealed("other: 1"), sealed("other: 2"));
    let fallback = ("group_vars/all.yml", "login: default\nurl: 'x:{{ login }}'");
    for (before, after) in [
        ("dsn: 'pg://app:MARKER@{{ ansible_fqdn }}'", "{}"),
        (
            "dsn: 'pg://app:MARKER@{{ ansible_fqdn }}'",
            "dsn: 'pg://app:{{ word }}@{{ ansible_fqdn }}'",
        ),
        ("login: MARKER", "{}"),
        ("db: {host: a, login: MARKER}", "db: {host: a}"),
    ] {
        for vault_before in [&[(VAULT, old.as_str())][..], &[]] {
            let before = [&[(PLAIN, before), fallback], vault_before].concat();
            let after = [(PLAIN, after), fallback, (VAULT, &new)];
            for folder in [sides(&before, &after), sides(&after, &before)] {
                assert_ne!(changes(&folder, ""), json!({}));
            }
        }
    }
}

#[test]
fn a_switch_and_an_edit_in_place_are_shown_beside_a_changed_vault() {
    let task = |flag| format!("- {{hosts: db, tasks: [{{block: [], vars: {{inner: {flag}}}}}]}}");
    let folder = sides(
        &[
            ("group_vars/db.yml", &sealed("a: 1")),
            ("group_vars/all.yml", "port: 80\ngone: true"),
            ("site.yml", &task(true)),
        ],
        &[
            ("group_vars/db.yml", &sealed("a: 2")),
            (
                "group_vars/all.yml",
                "port: 81\nenabled: false\nuse_token: true",
            ),
            ("site.yml", &task(false)),
        ],
    );
    assert_eq!(
        changes(&folder, "--playbook site.yml"),
        json!({"enabled": [null, false], "gone": [true, null], "port": [80, 81], "use_token": [null, true], "inner": [true, false]})
    );
}

#[test]
fn a_secret_that_goes_into_a_vault_under_another_name_is_hidden() {
    let before = [
        (
            "group_vars/db.yml",
            "login: MARKER-1\nurl: 'x:{{ login }}'\nsize: small",
        ),
        ("host_vars/db1.yml", "shadow: 1"),
        ("group_vars/all.yml", "shadow: MARKER"),
    ];
    let after = [
        (
            "group_vars/db.yml",
            &*sealed("vault_login: MARKER-1\nshadow: MARKER"),
        ),
        ("host_vars/db1.yml", "shadow: 2"),
    ];
    let hidden = json!(["hidden", null]);
    assert_eq!(
        changes(&sides(&before, &after), "--vault-password-file pw"),
        json!({"login": hidden, "shadow": [1, 2], "size": ["small", null], "url": hidden, "vault_login": [null, "hidden"]})
    );
    changes(&sides(&after, &before), "--vault-password-file pw");
}

#[test]
fn what_goes_into_the_vault_of_some_hosts_is_hidden_for_the_others_too() {
    let shared = [
        ("hosts", "[db]\ndb1\n[web]\nweb1"),
        ("host_vars/web1.yml", "url: 'x:{{ login }}'"),
        ("site.yml", "- hosts: all"),
        ("web.yml", "- hosts: web"),
    ];
    let before = [
        &shared[..],
        &[("group_vars/all.yml", "login: MARKER\npin: 4711")],
    ]
    .concat();
    let values = format!(
        "login: {}\npin: {}",
        sealed_value("MARKER"),
        sealed_value("4711")
    );
    for vault in [sealed("login: MARKER\npin: 4711"), values] {
        let folder = sides(
            &before,
            &[&shared[..], &[("group_vars/db.yml", &vault)]].concat(),
        );
        for flags in [
            "",
            "--vault-password-file pw",
            "--vault-password-file pw --playbook site.yml",
            "--playbook web.yml",
            "--limit web",
            "--limit web --playbook site.yml",
            "--limit web --vault-password-file pw",
        ] {
            changes(&folder, flags);
            assert!(
                !folder
                    .output(&format!("{DIFF} {flags} --json"))
                    .contains("4711")
            );
        }
    }
}

#[test]
fn a_limit_shows_no_value_while_the_hosts_outside_it_cannot_be_compared() {
    let shared = [
        ("hosts", "[db]\ndb1\n[web]\nweb1"),
        (
            "site.yml",
            "- hosts: all\n  vars_files: ['vars/{{ inventory_hostname }}.yml']",
        ),
        ("vars/db1.yml", "size: small"),
    ];
    let with = |files: &[(&'static str, &'static str)]| [&shared[..], files].concat();
    let before = with(&[("vars/web1.yml", "size: small")]);
    let flags = "--limit web --playbook site.yml";

    let sound = with(&[("vars/web1.yml", "size: large")]);
    assert_eq!(
        changes(&sides(&before, &sound), flags),
        json!({"size": ["small", "large"]})
    );
    let broken = with(&[
        ("vars/web1.yml", "size: large"),
        ("vars/db1.yml", "size: ["),
    ]);
    assert_eq!(
        changes(&sides(&before, &broken), flags),
        json!({"size": ["hidden", "hidden"]})
    );
}

#[test]
fn a_copy_of_a_secret_is_hidden_under_any_name() {
    const FILE: &str = "group_vars/db.yml";
    let vault = sealed("vault_pin: 918273\nvault_word: 91827");
    for (before, after, vault_before) in [
        (
            "db: {user: a, password: MARKER}",
            "db: {user: a, login: MARKER}",
            true,
        ),
        (
            "raw: MARKER-1\ndb_password: '{{ raw }}'",
            "raw: MARKER-2\ndb_password: '{{ raw }}'",
            true,
        ),
        (
            "pw: &p MARKER-1\nwords: [x, *p]",
            "pw: &p MARKER-2\nwords: [x, *p]",
            true,
        ),
        ("pin: 918273\nword: '91827'", "{}", false),
        ("pin: 918273", "{}", true),
    ] {
        let vault = ("group_vars/all.yml", vault.as_str());
        let folder = sides(
            &[(FILE, before), vault][..1 + usize::from(vault_before)],
            &[(FILE, after), vault],
        );
        for flags in [
            "--vault-password-file pw",
            "--vault-password-file pw --playbook site.yml",
        ] {
            let changes = changes(&folder, flags);
            assert!(
                changes != json!({}) && !changes.to_string().contains("91827"),
                "{changes}"
            );
        }
    }
}
