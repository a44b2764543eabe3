//! `/plays`. The end-to-end suite compares the precedence of layers with real plays.

use hostorder::{Job, Limits};
use serde_json::{Value, json};

use crate::{ask, ask_bytes, warning_codes, with};

const HOSTS: &str = "[web]\nweb1\nweb2 port=8443\n[db]\ndb1 ip=10.0.0.1";

fn request(playbook: &str, files: Value, options: Value) -> Value {
    let files = with(json!({"hosts": HOSTS, "site.yml": playbook}), files);
    with(
        json!({"project": {"files": files, "inventory": "hosts"}, "playbook": "site.yml"}),
        options,
    )
}

fn plays(playbook: &str, files: Value, options: Value) -> Value {
    ask(Job::Plays, &request(playbook, files, options))
}

/// The last play, as web1 sees it.
fn seen(playbook: &str, files: Value, options: Value) -> Value {
    let reply = plays(playbook, files, with(json!({"host": "web1"}), options));
    reply["plays"]
        .as_array()
        .and_then(|plays| plays.last())
        .unwrap_or_else(|| panic!("{reply}"))
        .clone()
}

fn column(reply: &Value, key: &str) -> Value {
    reply
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"))
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[test]
fn every_layer_is_listed_with_the_winner_first() {
    let playbook = "\
- hosts: web
  vars: {x: play}
  vars_files: [file.yml]
  roles: [{role: app, x: parameter, vars: {x: keyword}}]
  tasks:
    - set_fact: x=1
    - {command: id, register: x}
    - include_vars: '{{ ansible_os_family }}.yml'
    - include_role: {name: other}";
    let files = json!({
        "roles/app/defaults/main.yml": "x: default", "roles/app/vars/main.yml": "x: vars", "roles/other/vars/main.yml": "x: other",
        "group_vars/web.yml": "x: group", "vars/file.yml": "x: file", "vars/Debian.yml": "x: debian",
    });
    let play = seen(playbook, files.clone(), json!({}));
    assert_eq!(play["vars"], json!({"x": "vars"}));
    assert_eq!(
        column(&play["explain"]["x"], "layer"),
        json!([
            "role_vars",
            "vars_files",
            "play_vars",
            "group_vars",
            "role_defaults",
            "set_fact",
            "register",
            "include_vars",
            "include_role"
        ])
    );
    assert_eq!(
        play["explain"]["x"][0],
        json!({"layer": "role_vars", "role": "app", "source": "roles/app/vars/main.yml", "line": 1, "group": null, "value": "vars"})
    );
    assert_eq!(
        play["explain"]["x"][5],
        json!({"layer": "set_fact", "source": "site.yml", "line": 6, "group": null, "unknown": true})
    );

    let in_role = seen(playbook, files.clone(), json!({"role": "app"}));
    assert_eq!(
        column(&in_role["explain"]["x"], "value"),
        json!([
            "parameter",
            "keyword",
            "vars",
            "file",
            "play",
            "group",
            "default"
        ])
    );
    let overridden = seen(playbook, files, json!({"extra_vars": {"x": 1}}));
    assert_eq!(
        (
            &overridden["vars"]["x"],
            overridden["explain"]["x"].as_array().unwrap().len()
        ),
        (&json!(1), 6)
    );
}

#[test]
fn extra_vars_are_taken_in_every_spelling() {
    let extra_vars = json!([r#"a=1 b='two words' c="{{ a }}\t!" d={{ [a, 2] }} e=x=y"#, "{f: 0x10}", r#"{"g": 1e3}"#, "@more.yml", {"a": 5}]);
    let play = seen(
        "- hosts: web",
        json!({"more.yml": "h: yes"}),
        json!({"extra_vars": extra_vars}),
    );
    assert_eq!(
        with(play["vars"].clone(), play["resolved"].clone()),
        json!({"a": 5, "b": "two words", "c": "5\t!", "d": [5, 2], "e": "x=y", "f": 16, "g": 1e3, "h": true})
    );
    for (written, complaint) in [
        ("a='secret", "not closed"),
        ("./vars.yml", "look like the name of a file"),
        ("[secret]", "must be a mapping"),
        ("@none.yml", "there is no such file"),
        ("@../x.yml", "inside the project"),
        ("@/etc/passwd", "inside the project"),
    ] {
        let reply = plays("- hosts: web", json!({}), json!({"extra_vars": written}));
        assert!(
            reply["stderr"].as_str().unwrap().contains(complaint)
                && !reply.to_string().contains("secret"),
            "{reply}"
        );
        assert_eq!(reply["field"], "extra_vars[0]");
    }
}

#[test]
fn hosts_and_batches_are_known_or_null_with_the_place() {
    let playbook = "\
- {hosts: \"{{ tier | default('web') }}\", serial: '{{ size | default(1) }}', order: reverse_sorted}
- {hosts: '{{ target }}'}
- {hosts: '{{ asked }}', vars_prompt: [{name: asked}]}
- {hosts: web, serial: \"{{ lookup('env', 'N') }}\"}
- {hosts: web, serial: 1, order: shuffle}
- {hosts: '{{ groups.db + [hostvars.web2.peer] }}'}
- {hosts: 'web[7]'}
- {tasks: []}";
    let files = json!({"host_vars/web2.yml": "peer: web1"});
    let reply = plays(playbook, files.clone(), json!({}));
    let web = json!(["web1", "web2"]);
    assert_eq!(
        column(&reply["plays"], "hosts"),
        json!([
            ["web2", "web1"],
            null,
            null,
            web,
            web,
            ["db1", "web1"],
            null,
            null
        ])
    );
    assert_eq!(
        column(&reply["plays"], "batches"),
        json!([
            [["web2"], ["web1"]],
            null,
            null,
            null,
            null,
            [["db1", "web1"]],
            null,
            null
        ])
    );
    assert_eq!(
        column(&reply["plays"], "why"),
        json!([
            null,
            "site.yml:2: hosts needs target, which is undefined",
            "site.yml:3: hosts needs asked, which vars_prompt at site.yml:3 asks for",
            "site.yml:4: serial needs the lookup env",
            "site.yml:5: order is shuffle, which Ansible leaves to chance",
            null,
            "site.yml:7: the subscript of 'web[7]' is out of range: 'web' has 2 hosts",
            "site.yml:8: this play has no hosts, so Ansible stops when it gets here",
        ])
    );
    let limited = plays(
        playbook,
        files,
        json!({"extra_vars": "target=db asked=all", "limit": "web2"}),
    );
    assert_eq!(
        column(&limited["plays"], "hosts").as_array().unwrap()[..3],
        [json!(["web2"]), json!([]), json!(["web2"])]
    );
    assert_eq!(
        plays(playbook, json!({}), json!({"limit": "wbe"}))["code"],
        "no_hosts"
    );
}

#[test]
fn only_the_plays_that_a_regrouping_can_reach_lose_their_hosts() {
    let hosts_after = |task: &str| {
        let later = [
            "os_Debian",
            "web:!os_RedHat",
            "o*",
            "web",
            "all",
            "top",
            "localhost",
        ]
        .map(|pattern| format!("- hosts: '{pattern}'\n"));
        let playbook = format!("- {{hosts: web, tasks: [{task}]}}\n{}", later.concat());
        let reply = plays(
            &playbook,
            json!({"hosts": format!("{HOSTS}\n[top:children]\ndb")}),
            json!({}),
        );
        reply["plays"].as_array().unwrap()[1..]
            .iter()
            .map(|play| if play["hosts"].is_null() { '?' } else { 'k' })
            .collect::<String>()
    };
    assert_eq!(
        hosts_after("{group_by: 'key=os_{{ ansible_os_family }}'}"),
        "???kkkk"
    );
    assert_eq!(
        hosts_after("{group_by: {key: '{{ item }}'}, loop: ['os_{{ x }}', db]}"),
        "???kk?k"
    );
    assert_eq!(
        hosts_after("{block: [{action: 'group_by key={{ anything }}'}]}"),
        "????k?k"
    );
    assert_eq!(
        hosts_after("{ansible.builtin.add_host: {name: new, groups: 'db, x'}}"),
        "kkkk??k"
    );
    assert_eq!(hosts_after("{debug: {msg: group_by}}"), "kkkkkkk");
}

#[test]
fn what_an_earlier_task_may_have_set_is_unknown() {
    let playbook = "\
- {hosts: web, tasks: [{set_fact: {port: 1, token: 2}}, {group_by: {key: 'os_{{ x }}'}}]}
- {hosts: db, tasks: [{set_fact: {name_of_db: 3}}, {set_fact: {shared: 4}, delegate_to: web1, delegate_facts: true}]}
- hosts: web
  vars:
    port: 80
    a: '{{ port }}'
    b: '{{ token | default(0) }}'
    c: '{{ name_of_db | default(0) }}'
    d: '{{ hostvars.db1.name_of_db | default(0) }}'
    e: '{{ shared is defined }}'
    f: '{{ group_names }}'
    g: '{{ groups.os_Debian | default([]) }}'
    h: '{{ groups.db }} {{ hostvars.db1.ip }}'
    i: '{{ package | default(0) }}'
    j: '{{ late | default(0) }}'
  pre_tasks: [{set_fact: {late: 5}}]
  roles: [app]";
    let files =
        json!({"group_vars/os_Debian.yml": "package: apt", "roles/app/tasks/main.yml": "[]"});
    let play = seen(playbook, files.clone(), json!({}));
    assert_eq!(
        play["resolved"],
        json!({"c": 0, "h": "['db1'] 10.0.0.1", "j": 0})
    );
    assert_eq!(
        play["unknown"]["a"],
        "needs port, which set_fact at site.yml:1 may have set"
    );
    assert_eq!(
        (&play["vars"]["port"], &play["unknown"]["port"]),
        (&json!(80), &play["unknown"]["a"])
    );
    assert!(seen(playbook, files.clone(), json!({"role": "app"}))["unknown"]["j"].is_string());
    assert_eq!(
        seen(playbook, files, json!({"extra_vars": "port=9"}))["resolved"]["a"],
        "9"
    );
}

#[test]
fn what_cannot_be_read_is_a_warning_and_the_rest_stands() {
    let playbook = "\
- import_playbook: gone.yml
- hosts: web
  vars: {a: '{{ b }}', b: 1, c: '{{ d | default(2) }}'}
  vars_files: [vault.yml, '{{ ansible_os_family }}.yml', absent.yml]
  roles: [geerlingguy.nginx, broken]
  tasks: [{import_tasks: lost.yml}]";
    let files = json!({"vault.yml": "$ANSIBLE_VAULT;1.1;AES256\n00", "roles/broken/defaults/main.yml": "a: [secret"});
    let reply = plays(playbook, files.clone(), json!({"host": "web1"}));
    let places: Vec<_> = reply["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| format!("{} {}", each["code"], each["source"]))
        .collect();
    assert_eq!(
        places.join(" ").replace('"', ""),
        "file_not_read gone.yml role_not_found site.yml file_not_read roles/broken/defaults/main.yml file_not_read site.yml \
         file_not_read vault.yml file_not_read site.yml file_not_read site.yml"
    );
    assert_eq!(reply["plays"][0]["resolved"], json!({"a": 1}));
    assert_eq!(
        reply["plays"][0]["unknown"],
        json!({"c": "needs d, which the role geerlingguy.nginx may set"})
    );
    assert!(!reply.to_string().contains("secret"));
    assert_eq!(
        plays(playbook, files, json!({"strict": true}))["code"],
        "strict_warning"
    );
}

#[test]
fn roles_are_found_where_ansible_looks() {
    let playbook = "- import_playbook: plays/web.yml";
    let files = json!({
        "ansible.cfg": "[defaults]\nroles_path = ~/far:shared\ncollections_path = vendor",
        "plays/web.yml": "- {hosts: web, collections: [acme.tools], roles: [own, common, acme.site.app, short, ../lib/by_path]}",
        "plays/roles/own/defaults/main.yml": "own: 1", "shared/own/defaults/main.yml": "own: 2",
        "shared/common/defaults/main.yml": "common: 1",
        "vendor/ansible_collections/acme/site/roles/app/meta/main.yml": "dependencies: [base]",
        "vendor/ansible_collections/acme/site/roles/base/defaults/main.yml": "base: 1",
        "plays/collections/ansible_collections/acme/tools/roles/short/vars/main.yml": "short: 1",
        "lib/by_path/meta/main.yml": "dependencies: [sibling]", "lib/sibling/defaults/main/a.yml": "sibling: 1",
        "plays/group_vars/web.yml": "beside: 1", "group_vars/all.yml": "top: 1",
    });
    let reply = plays(playbook, files, json!({"host": "web1"}));
    assert_eq!(warning_codes(&reply), [""; 0]);
    assert_eq!(
        reply["plays"][0]["vars"],
        json!({"own": 1, "common": 1, "base": 1, "sibling": 1, "top": 1, "beside": 1, "short": 1})
    );
}

#[test]
fn private_role_vars_set_to_false_also_opens_up_included_roles() {
    let playbook =
        "- {hosts: web, vars: {x: 1}, pre_tasks: [include_role: {name: other}], roles: [app]}";
    let is_known = |settings: &str| {
        let files = json!({"ansible.cfg": settings, "roles/app/tasks/main.yml": "", "roles/other/vars/main.yml": "x: 2"});
        seen(playbook, files, json!({"role": "app"}))["unknown"] == json!({})
    };
    assert!(is_known("") && !is_known("[defaults]\nprivate_role_vars = false"));
}

#[test]
fn where_mappings_merge_a_task_can_add_to_one_from_below() {
    let playbook =
        "- {hosts: web, pre_tasks: [set_fact: {x: {b: 2}}], roles: [{role: app, x: {a: 1}}]}";
    let is_known = |behaviour: &str| {
        let settings = format!("[defaults]\nhash_behaviour = {behaviour}");
        let files = json!({"ansible.cfg": settings, "roles/app/tasks/main.yml": ""});
        seen(playbook, files, json!({"role": "app"}))["unknown"] == json!({})
    };
    assert!(is_known("replace") && !is_known("merge"));
}

#[test]
fn a_role_that_runs_twice_is_answered_for_its_first_run() {
    let playbook = "- {hosts: web, roles: [{role: app, x: 2}], pre_tasks: [{include_role: {name: app}, vars: {x: 1}}]}\n- hosts: web";
    let reply = plays(
        playbook,
        json!({"roles/app/tasks/main.yml": ""}),
        json!({"host": "web1", "role": "app"}),
    );
    assert_eq!(column(&reply["plays"], "vars"), json!([{"x": 1}, null]));
    assert_eq!(warning_codes(&reply), ["role_repeated"]);
}

#[test]
fn a_broken_question_or_playbook_is_refused_with_its_place() {
    for (playbook, options, code, complaint) in [
        ("", json!({}), "invalid_source", "has no play"),
        (
            "hosts: web",
            json!({}),
            "invalid_source",
            "must be a list of plays",
        ),
        ("- debug: {}", json!({}), "invalid_source", "has no hosts"),
        (
            "- {hosts: web, vars: [a: 1]}",
            json!({}),
            "invalid_source",
            "vars must be a mapping",
        ),
        (
            "- import_playbook: site.yml",
            json!({}),
            "invalid_source",
            "imports itself",
        ),
        (
            "- {hosts: web, roles: [loop]}",
            json!({}),
            "invalid_source",
            "depends on itself",
        ),
        (
            "- {hosts: web, tasks: [import_tasks: again.yml]}",
            json!({}),
            "invalid_source",
            "imports itself",
        ),
        (
            "- {hosts: web, roles: [again]}",
            json!({}),
            "limit_exceeded",
            "nested more than 64 deep",
        ),
        (
            "- hosts: web",
            json!({"playbook": "../site.yml"}),
            "invalid_field",
            "inside the project",
        ),
        (
            "- hosts: web",
            json!({"host": "web3"}),
            "value_not_found",
            "no host 'web3'",
        ),
        (
            "- hosts: web",
            json!({"role": "app"}),
            "missing_field",
            "host",
        ),
        (
            "- hosts: web",
            json!({"host": "web1", "role": "app"}),
            "value_not_found",
            "no play has a role 'app'",
        ),
        (
            "- hosts: web",
            json!({"project": null}),
            "missing_field",
            "project",
        ),
    ] {
        let files = json!({
            "roles/loop/meta/main.yml": "dependencies: [loop]",
            "roles/again/tasks/main.yml": "- import_role: {name: again}",
            "again.yml": "- import_tasks: again.yml",
        });
        let reply = plays(playbook, files, options);
        assert!(
            reply["code"] == code && reply["stderr"].as_str().unwrap().contains(complaint),
            "{playbook}: {reply}"
        );
    }
}

#[test]
fn files_that_multiply_each_other_are_refused() {
    let limits = Limits {
        steps: 2_000_000,
        memory: 16 << 20,
        ..Limits::DEFAULT
    };
    for (playbook, path, content) in [
        (
            "- {hosts: web, roles: [r0]}",
            "roles/rN/meta/main.yml",
            "dependencies: [rM, rM]",
        ),
        (
            "- {hosts: web, tasks: [import_tasks: t0.yml]}",
            "tN.yml",
            "[import_tasks: tM.yml, import_tasks: tM.yml]",
        ),
        (
            "- import_playbook: p0.yml",
            "pN.yml",
            "[import_playbook: pM.yml, import_playbook: pM.yml]",
        ),
    ] {
        let file = |level: u32| {
            (
                path.replace('N', &level.to_string()),
                json!(content.replace('M', &(level + 1).to_string())),
            )
        };
        let request = request(
            playbook,
            Value::Object((0..28).map(file).collect()),
            json!({"host": "web1"}),
        );
        assert_eq!(
            ask_bytes(Job::Plays, request.to_string().as_bytes(), limits)["code"],
            "limit_exceeded",
            "{playbook}"
        );
    }
}
