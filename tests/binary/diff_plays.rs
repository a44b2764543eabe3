//! `hostorder diff --playbook`, on two directories.

use serde_json::{Value, json};

use crate::Folder;

const DIFF: &str = "hostorder diff --before a --after b -i hosts --playbook site.yml";

/// Both sides have `files`, over which `b` has `changes`.
fn sides(files: &[(&str, &str)], changes: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("a/hosts", "web1\ndb1"), ("b/hosts", "web1\ndb1")]);
    for (side, files) in [("a", files), ("b", files), ("b", changes)] {
        for (name, text) in files {
            folder.write(&format!("{side}/{name}"), text.as_bytes());
        }
    }
    folder
}

fn reply(folder: &Folder) -> Value {
    folder.json(&format!("{DIFF} --json"))
}

/// The name, the hosts and both values of each variable that has changed.
fn changes(reply: &Value) -> Value {
    let summary = |change: &Value| {
        json!([
            change["name"],
            change["hosts"],
            change["before"]["value"],
            change["after"]["value"]
        ])
    };
    reply["vars"]
        .as_array()
        .unwrap()
        .iter()
        .map(summary)
        .collect()
}

#[test]
fn a_play_on_the_implicit_localhost_is_compared() {
    for (name, file) in [
        ("localhost", "group_vars/all.yml"),
        ("localhost", "host_vars/localhost.yml"),
        ("127.0.0.1", "host_vars/127.0.0.1.yml"),
    ] {
        let play = |port| format!("- {{hosts: {name}, vars: {{port: {port}}}}}");
        let folder = sides(
            &[("site.yml", &play(80)), (file, "x: 1")],
            &[("site.yml", &play(81)), (file, "x: 2")],
        );
        let reply = reply(&folder);
        assert_eq!(reply["affected"], json!([name]));
        assert_eq!(reply["hosts"], json!({"added": [], "removed": []}));
        assert_eq!(
            changes(&reply),
            json!([["port", [name], 80, 81], ["x", [name], 1, 2]])
        );
        assert_eq!(folder.run(&format!("{DIFF} --exit-code")).code, 3);
        assert_eq!(
            folder.output(&format!("{DIFF} --format limit -l {name}")),
            format!("{name}\n")
        );
        // To Ansible it is no part of `all`.
        assert_eq!(
            folder.output(&format!("{DIFF} -l all")),
            "No host is affected.\n"
        );
    }
    let same = sides(&[("site.yml", "- hosts: web1,localhost")], &[]);
    assert_eq!(same.output(DIFF), "No host is affected.\n");
}

#[test]
fn localhost_may_join_a_play_or_the_inventory() {
    let joins_play = reply(&sides(
        &[("site.yml", "- {name: p, hosts: web1}")],
        &[("site.yml", "- {name: p, hosts: 'web1,localhost'}")],
    ));
    assert_eq!(joins_play["affected"], json!(["localhost"]));
    assert_eq!(joins_play["hosts"]["added"], json!([]));

    let listed = reply(&sides(
        &[("site.yml", "- hosts: localhost")],
        &[("hosts", "web1\ndb1\nlocalhost")],
    ));
    assert_eq!(listed["hosts"]["added"], json!(["localhost"]));
    assert_eq!(
        changes(&listed)[1],
        json!(["ansible_python_interpreter", ["localhost"], null, null])
    );
    assert_eq!(
        changes(&listed)[0],
        json!(["ansible_connection", ["localhost"], "local", null])
    );
}

#[test]
fn a_play_sees_the_hostvars_of_the_implicit_localhost() {
    let play = "- {hosts: web1, vars: {x: '{{ hostvars.localhost.ip }}'}}";
    let folder = sides(
        &[("site.yml", play), ("host_vars/localhost.yml", "ip: 1")],
        &[("host_vars/localhost.yml", "ip: 2")],
    );
    assert_eq!(changes(&reply(&folder)), json!([["x", ["web1"], 1, 2]]));
}

#[test]
fn each_play_has_the_hostvars_of_its_own_directory() {
    let play = r#"- {hosts: web1, vars: {x: "{{ hostvars[lookup('env', 'H')].ip }}"}}"#;
    let folder = sides(
        &[
            (
                "site.yml",
                "- import_playbook: one/p.yml\n- import_playbook: two/p.yml",
            ),
            ("one/p.yml", play),
            ("two/p.yml", play),
            ("two/host_vars/db1.yml", "ip: 1"),
        ],
        &[("two/host_vars/db1.yml", "ip: 2")],
    );
    let reply = reply(&folder);
    assert_eq!(reply["affected"], json!(["web1"]));
    assert_eq!(reply["vars"][0]["via"], json!(["hostvars.*.ip"]));
}

#[test]
fn a_broken_file_is_an_error_and_no_removed_variable() {
    let block = "- {block: [], vars: {port: 80}}";
    for (task, file, sound, broken) in [
        ("include_vars: v.yml", "v.yml", "port: 80", "x: [1"),
        ("include_vars: v.yml", "v.yml", "port: 80", "port=80"),
        (
            "include_vars: 'os/{{ ansible_os_family }}.yml'",
            "os/Debian.yml",
            "port: 80",
            "x: [1",
        ),
        (
            "include_vars: {dir: os}",
            "os/Debian.yml",
            "port: 80",
            "x: [1",
        ),
        ("include_tasks: t.yml", "t.yml", block, "- x: [1"),
        (
            "include_tasks: 'os/{{ ansible_os_family }}.yml'",
            "os/Debian.yml",
            block,
            "- x: [1",
        ),
        (
            "include_role: {name: r}",
            "roles/r/tasks/main.yml",
            block,
            "- x: [1",
        ),
        (
            "import_role: {name: r}",
            "roles/r/defaults/main.yml",
            "port: 80",
            "port=80",
        ),
    ] {
        let site = format!("- hosts: all\n  tasks:\n  - {task}");
        let folder = sides(&[("site.yml", &site), (file, sound)], &[(file, broken)]);
        folder.assert_fails(DIFF, 1, &format!("{file}:"));
        folder.assert_fails(DIFF, 1, "(after the change)");
    }
    let site = "- {hosts: all, tasks: [include_vars: 'os/{{ ansible_os_family }}']}";
    let never_vars = sides(
        &[("site.yml", site), ("os/README", "Some: words: here")],
        &[],
    );
    assert_eq!(never_vars.output(DIFF), "No host is affected.\n");
}

#[test]
fn variables_that_are_included_under_a_name_are_compared() {
    let site = "- {hosts: web1, tasks: [include_vars: {file: v.yml, name: app}]}";
    let folder = sides(
        &[("site.yml", site), ("v.yml", "port: 80")],
        &[("v.yml", "port: 81")],
    );
    assert_eq!(
        changes(&reply(&folder)),
        json!([["app.port", ["web1"], 80, 81]])
    );
}

#[test]
fn each_merged_mapping_of_a_role_is_compared_once() {
    for (task, before, after) in [
        ("include_role", json!({"a": 1}), json!({"a": 2})),
        (
            "import_role",
            json!({"a": 1, "b": 1}),
            json!({"a": 2, "b": 1}),
        ),
    ] {
        let folder = sides(
            &[
                ("ansible.cfg", "[defaults]\nhash_behaviour = merge"),
                (
                    "site.yml",
                    &format!("- {{hosts: web1, tasks: [{task}: {{name: r}}]}}"),
                ),
                ("roles/r/defaults/main/1.yml", "m: {a: 1}"),
                ("roles/r/defaults/main/2.yml", "m: {b: 1}"),
            ],
            &[("roles/r/defaults/main/1.yml", "m: {a: 2}")],
        );
        assert_eq!(
            changes(&reply(&folder)),
            json!([["m", ["web1"], before, after]])
        );
    }
}

#[test]
fn a_flood_of_warnings_is_counted_once() {
    let inline: String = (0..120).map(|n| format!(" v{n}=1.10")).collect();
    let in_file: String = (0..30).map(|n| format!("w{n}: 1.10\n")).collect();
    let folder = sides(
        &[
            ("hosts", &format!("web1{inline}")),
            ("group_vars/all.yml", &in_file),
            ("site.yml", "- hosts: all\n- hosts: web1"),
        ],
        &[],
    );
    assert_eq!(
        reply(&folder)["warnings"][100]["msg"],
        "and 50 more of this kind"
    );
}

#[test]
fn a_locked_file_lists_each_host_once() {
    let locked = |digits| format!("$ANSIBLE_VAULT;1.1;AES256\n{digits}\n");
    let mark = json!([{"type": "get_attr", "value": "name"}]);
    let hosts = json!([{"attributes": {"name": "www"}}, {"attributes": {"name": "hidden"}, "sensitive_attributes": [mark]}]);
    let state = json!({"version": 4, "resources": [{"type": "ansible_host", "instances": hosts}]});
    let folder = sides(
        &[
            ("hosts", &state.to_string()),
            ("site.yml", "- hosts: all\n- hosts: all"),
            ("group_vars/all.yml", &locked(61)),
        ],
        &[("group_vars/all.yml", &locked(62))],
    );
    let mut listed = reply(&folder)["encrypted"][0]["hosts"]
        .as_array()
        .unwrap()
        .clone();
    listed.sort_by_key(Value::to_string);
    assert_eq!(listed, ["(sensitive)", "www"]);
}

#[test]
fn a_template_that_is_written_the_same_is_not_passed_over() {
    let play = |tasks: &str| {
        format!("- {{name: first, hosts: web1, tasks: [{tasks}]}}\n- {{name: second, hosts: all}}")
    };
    let (idle, set_fact) = (play(""), play("{set_fact: {port: 1}}"));
    let group_by = play("{group_by: {key: db}}");
    let hosts = "web1\nweb2\n[db]\ndb1";
    let everyone = json!(["web1", "web2", "db1"]);
    let cases = [
        // Only the order of the keys differs, which is no change to `ports` itself.
        (
            "{{ ports | list }}",
            ("host_vars/web2.yml", "ports: {b: 2, a: 1}"),
            json!(["web2"]),
        ),
        (
            "a{{ flags }}",
            ("host_vars/web2.yml", "flags: {true: a}"),
            json!(["web2"]),
        ),
        ("{{ port }}", ("site.yml", &set_fact), json!(["web1"])),
        ("{{ groups.db }}", ("site.yml", &group_by), everyone.clone()),
        (
            "{{ groups.db }}",
            ("hosts", "web1\nweb2\n[db]\ndb1\nweb2"),
            everyone.clone(),
        ),
        (
            "{{ hostvars.web1.port }}",
            ("site.yml", &set_fact),
            everyone,
        ),
    ];
    for (template, change, hosts_reached) in cases {
        let variables =
            format!("port: 80\nflags: {{1: a}}\nports: {{a: 1, b: 2}}\nx: '{template}'");
        let files = [
            ("hosts", hosts),
            ("site.yml", &idle),
            ("group_vars/all.yml", &variables),
        ];
        let reply = reply(&sides(&files, &[change]));
        let in_second_play = reply["vars"].as_array().unwrap().iter();
        let found = in_second_play.filter(|change| change["play"] == "second");
        let mut found: Vec<_> = found
            .map(|change| (&change["name"], &change["hosts"]))
            .collect();
        found.dedup();
        let [(name, hosts)] = found[..] else {
            panic!("{template}: {reply}");
        };
        assert_eq!(name, "x", "{template}");
        let sorted = |hosts: &Value| {
            let mut hosts = hosts.as_array().unwrap().clone();
            hosts.sort_by_key(Value::to_string);
            hosts
        };
        assert_eq!(sorted(hosts), sorted(&hosts_reached), "{template}");
    }
}

#[test]
fn hosts_of_the_same_groups_keep_their_own_values() {
    let variables = |port| {
        format!(
            "port: {port}\nby_name: '{{{{ inventory_hostname ~ port }}}}'\n\
             by_rack: '{{{{ rack | default(0) + port }}}}'"
        )
    };
    let folder = sides(
        &[
            ("hosts", "web1\nweb2 rack=10\nweb3"),
            ("site.yml", "- hosts: all"),
            ("group_vars/all.yml", &variables(1)),
        ],
        &[("group_vars/all.yml", &variables(2))],
    );
    assert_eq!(
        changes(&reply(&folder)),
        json!([
            ["by_name", ["web1"], "web11", "web12"],
            ["by_rack", ["web1", "web3"], 1, 2],
            ["port", ["web1", "web2", "web3"], 1, 2],
            ["by_name", ["web2"], "web21", "web22"],
            ["by_rack", ["web2"], 11, 12],
            ["by_name", ["web3"], "web31", "web32"],
        ])
    );
}

#[test]
fn work_does_not_grow_with_hosts_times_plays_times_templates() {
    let templates: String = (0..500)
        .map(|n| format!("v{n}: '{{{{ inventory_hostname }}}}-{n}'\n"))
        .collect();
    let variables = |port| {
        format!("{templates}port: {port}\npeers: '{{{{ groups.all | sort | first ~ port }}}}'")
    };
    let folder = sides(
        &[
            ("hosts", "web[1:500]"),
            ("site.yml", &"- hosts: all\n".repeat(20)),
            ("group_vars/all.yml", &variables(80)),
        ],
        &[("group_vars/all.yml", &variables(81))],
    );
    // That product is five million, and evaluating a template takes a hundred steps.
    let reply = folder.json(&format!("{DIFF} --json --max-steps 20000000"));
    assert_eq!(reply["affected"].as_array().unwrap().len(), 500);
    assert_eq!(reply["vars"][0]["name"], "peers");
}

#[test]
fn a_vars_file_of_unknown_name_stands_for_each_that_it_could_be() {
    let files = [
        (
            "site.yml",
            "- {hosts: web1, vars_files: ['{{ ansible_os_family }}.yml']}",
        ),
        ("vars/Debian.yml", "package: apache2"),
        ("RedHat.yml", "package: httpd"),
        ("other.yml", "- {hosts: db1}"),
    ];
    let edited = reply(&sides(&files, &[("RedHat.yml", "package: nginx")]));
    assert_eq!(
        changes(&edited),
        json!([["package", ["web1"], "httpd", "nginx"]])
    );
    assert_eq!(edited["warnings"][0]["code"], "file_not_read");

    let swapped = [
        ("vars/Debian.yml", "package: httpd"),
        ("RedHat.yml", "package: apache2"),
    ];
    assert_eq!(reply(&sides(&files, &swapped))["affected"], json!(["web1"]));
    let other_playbook = [("other.yml", "- {hosts: all}")];
    assert_eq!(
        reply(&sides(&files, &other_playbook))["affected"],
        json!([])
    );
}

#[test]
fn a_play_whose_hosts_are_unknown_says_why_it_reaches_them_all() {
    let play =
        |port| format!("- {{hosts: \"{{{{ lookup('env', 'X') }}}}\", vars: {{port: {port}}}}}");
    let files = [("site.yml", &play(80)[..])];
    assert_eq!(reply(&sides(&files, &[]))["warnings"], json!([]));
    let reply = reply(&sides(&files, &[("site.yml", &play(81))]));
    assert_eq!(reply["affected"], json!(["web1", "db1"]));
    let msg = "site.yml:1: hosts needs the lookup env, so that play counts for every host that it may run on";
    assert_eq!(
        reply["warnings"],
        json!([{"code": "hosts_unknown", "msg": msg}])
    );
}

#[test]
fn another_vars_file_of_unknown_name_is_a_change() {
    let play = |directory| {
        format!("- {{hosts: web1, vars_files: ['{directory}/{{{{ ansible_os_family }}}}.yml']}}")
    };
    let (old, new) = (play("old"), play("new"));
    let files = [
        ("site.yml", &old[..]),
        ("old/Debian.yml", "x: 1"),
        ("new/Debian.yml", "x: 2"),
    ];
    let reply = reply(&sides(&files, &[("site.yml", &new)]));
    assert_eq!(reply["affected"], json!(["web1"]));
}

#[test]
fn a_value_that_moves_from_an_included_file_into_a_vault_is_hidden() {
    let token = include_str!("vaults/value").trim().replace('\n', "\n  ");
    for play in [
        "- {hosts: web1, vars_files: ['vars/{{ ansible_os_family }}.yml']}",
        "- {hosts: web1, tasks: [include_vars: Debian.yml]}",
    ] {
        let files = [
            ("site.yml", play),
            ("vars/Debian.yml", "pin: MARKER"),
            ("group_vars/all.yml", &format!("token: !vault |\n  {token}")),
        ];
        let moved = ("vars/Debian.yml", "pin: '{{ step }}'\nstep: '{{ token }}'");
        let folder = sides(&files, &[moved]);
        folder.write("password", b"right");
        for flags in ["", "--vault-password-file $PWD/password"] {
            let output = folder.output(&format!("{DIFF} {flags}"));
            assert!(
                output.contains("pin: (sensitive)") && !output.contains("MARKER"),
                "{output}"
            );
        }
    }
}
