//! `plays` and `explain` in a terminal, and templates where there are secrets.

use crate::{Folder, Server};

fn project() -> Folder {
    let playbook = "\
- name: Deploy
  hosts: web
  serial: 1
  roles: [app]
  vars_files: [prod.yml]
  tasks: [{set_fact: {url: x}}]
- hosts: '{{ target }}'";
    Folder::with(&[
        ("ansible.cfg", "[defaults]\ninventory = hosts"),
        (
            "hosts",
            "[web]\nweb1 wipe=false\nweb2\n[db]\ndb1 ip=10.0.0.1",
        ),
        ("site.yml", playbook),
        (
            "prod.yml",
            "db: {host: '{{ hostvars.db1.ip }}', port: 5433}",
        ),
        (
            "roles/app/defaults/main.yml",
            "db: {port: 5432, pool: 5}\nurl: 'pg://{{ db.host }}:{{ db.port }}'\npkg: '{{ ansible_pkg_mgr }}'",
        ),
    ])
}

#[test]
fn plays_shows_each_play_with_its_batches_and_values() {
    let shown = r#"Deploy  site.yml:1
  web: 2 hosts
  1  web1
  2  web2
  db   = {"host":"10.0.0.1","port":5433}
  pkg  = (unknown: it needs the fact ansible_pkg_mgr)
  url  = "pg://10.0.0.1:5433"
  wipe = "false"

{{ target }}  site.yml:7
  {{ target }}: hosts unknown
  unknown: site.yml:7: hosts needs target, which is undefined
"#;
    assert_eq!(
        project().output("hostorder plays site.yml --host web1"),
        shown
    );
}

#[test]
fn explain_shows_what_a_value_is_made_from() {
    let shown = r#"in play Deploy  site.yml:1
url = "pg://{{ db.host }}:{{ db.port }}"
  gives  "pg://10.0.0.1:5433"
  wins   roles/app/defaults/main.yml:2  defaults of app  "pg://{{ db.host }}:{{ db.port }}"
  later  site.yml:6                     set_fact         may set it as the play runs
  from   db = {"host":"10.0.0.1","port":5433}  prod.yml:1, vars_files
  from     hostvars.db1.ip = "10.0.0.1"  hosts:5, host
"#;
    assert_eq!(
        project().output("hostorder explain --playbook site.yml -e target=db web1 url"),
        shown
    );
}

#[test]
fn explain_takes_a_part_of_a_value() {
    let (folder, explain) = (
        project(),
        "hostorder explain --playbook site.yml -e target=db web1",
    );
    let shown = "in play Deploy  site.yml:1
db.port = 5433
  wins   prod.yml:1                     vars_files       5433
  loses  roles/app/defaults/main.yml:1  defaults of app  5432
  why    a value in vars_files beats one in role defaults
";
    assert_eq!(folder.output(&format!("{explain} db.port")), shown);
    assert!(
        folder
            .output(&format!("{explain} db.host"))
            .contains("gives  \"10.0.0.1\"")
    );
    folder.assert_fails(
        &format!("{explain} db.pool"),
        1,
        "roles/app/defaults/main.yml:1 has it, but that value is replaced whole",
    );
    assert!(
        folder
            .output(&format!("{explain} db.pool --hash-behaviour merge"))
            .contains("db.pool = 5\n")
    );
    folder.assert_fails(&format!("{explain} ulr"), 1, "did you mean 'url'");
    folder.assert_fails(
        "hostorder explain --playbook site.yml -e target=web db1",
        1,
        "no play of site.yml runs on 'db1'",
    );
    folder.assert_fails("hostorder explain -e a=1 web1", 2, "--playbook");
}

#[test]
fn explain_points_out_text_that_looks_false() {
    assert!(
        project()
            .output("hostorder explain web1 wipe")
            .contains("this is text, and so true in a condition")
    );
}

#[test]
fn the_paths_of_a_project_are_known_on_the_command_line() {
    let folder = Folder::with(&[
        ("inv/hosts", "h"),
        (
            "plays/site.yml",
            "- {hosts: 'h,localhost', vars: {a: '{{ playbook_dir }} {{ inventory_dir | default(0) }}'}}",
        ),
    ]);
    let top = folder.output("pwd -P");
    let reply = folder.json("hostorder plays -i inv ./plays/site.yml --host h --json");
    assert_eq!(
        reply["plays"][0]["resolved"]["a"],
        format!("{0}/plays {0}/inv", top.trim())
    );
    let implicit = folder.json("hostorder plays -i inv plays/site.yml --host localhost --json");
    assert_eq!(implicit["plays"][0]["vars"]["ansible_connection"], "local");
}

#[test]
fn nothing_that_is_made_from_a_secret_is_shown() {
    let variables = "url: 'db://{{ password }}'\nsize: '{{ password | length }}'\nby_key: '{{ {}[password] }}'\n\
                     of_host: '{{ hostvars[password].x }}'\nof_group: '{{ groups[password] | default(0) }}'\nplain: '{{ 1 + 1 }}'";
    let playbook = "- {name: '{{ url }}', hosts: 'h,{{ password }}', vars_files: [vault.yml, '{{ password }}.yml'], roles: ['{{ password }}']}";
    let folder = Folder::with(&[
        ("hosts", "h"),
        ("host_vars/h.yml", variables),
        ("site.yml", playbook),
        ("key", "right"),
    ]);
    folder.write("vault.yml", include_bytes!("vaults/vars.yml"));
    folder.write("group_vars/all.yml", include_bytes!("vaults/vars.yml"));
    for command in [
        "plays site.yml --host h",
        "explain h",
        "explain h --playbook site.yml",
        "explain h of_host --playbook site.yml",
    ] {
        for format in ["", "--json"] {
            let ran = folder.run(&format!(
                "hostorder {command} -i hosts --vault-id key {format}"
            ));
            assert!(
                ran.code == 0 && !format!("{ran:?}").contains("MARKER"),
                "{command}: {ran:?}"
            );
        }
    }
    let resolved = &folder.json("hostorder inventory -i hosts --vault-id key --resolve --json")["resolved"]
        ["h"];
    assert_eq!(
        (&resolved["size"]["sensitive"], &resolved["plain"]),
        (&true.into(), &2.into())
    );
    assert!(!resolved.to_string().contains("MARKER"));
}

#[test]
fn a_secret_that_looks_like_a_template_is_not_given_away() {
    let folder = Folder::with(&[("hosts", "h copy='{{ password }}'"), ("key", "right")]);
    folder.write("host_vars/h.yml", include_bytes!("vaults/braces.yml"));
    for command in ["explain h", "explain h --json"] {
        let shown = folder.output(&format!("hostorder {command} -i hosts --vault-id key"));
        assert!(
            shown.contains("the reason is not shown") && !shown.contains("MARKER"),
            "{shown}"
        );
    }
}

#[test]
fn a_mount_fills_in_a_label_from_variables_that_it_does_not_keep() {
    let folder = Folder::with(&[(
        "hosts",
        "a row=1\nb row=2\nc row=1\n[all:vars]\nrack=r{{ row | default(0) }}",
    )]);
    let server = Server::mounting(&folder, "hosts --label-vars p=rack");
    assert!(
        server
            .call("/inventories/p/rollout", r#"{"by": "var:rack"}"#)
            .contains(r#"[["a","c"],["b"]]"#)
    );
    for refused in [
        server.call("/inventories/p/rollout", r#"{"by": "var:row"}"#),
        server.call("/inventories/p?resolve", ""),
    ] {
        assert!(refused.starts_with("HTTP/1.1 403"), "{refused}");
    }
}
