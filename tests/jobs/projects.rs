//! A project in a request: ansible.cfg as people write it, the settings that are refused, and TOML.

use hostorder::Job;
use serde_json::{Value, json};

use crate::{ask, file, warning_codes, with};

fn project(config: &str, files: Value) -> Value {
    json!({"project": {"files": with(files, json!({"ansible.cfg": config}))}})
}

fn two_sources() -> Value {
    json!({"a": "h m=\"{'a':1}\"", "b": "h m=\"{'b':2}\""})
}

#[test]
fn every_spelling_of_the_settings_means_the_same() {
    for config in [
        "[defaults]\ninventory=a,b\nhash_behaviour=merge",
        "[defaults]\r\nInventory : a , ./b\r\nhash_behaviour: 'merge' ; why\r\n",
        "# top\n[defaults] # here\n  inventory = a,\n\n    # between\n    b\n  hash_behaviour = merge\n",
        "[DEFAULT]\nhash_behaviour = merge\n[defaults]\ninventory = a,b\n[other]\ninventory = c",
    ] {
        let reply = ask(Job::Inventory, &project(config, two_sources()));
        assert_eq!(
            (&reply["hostvars"]["h"]["m"], warning_codes(&reply)),
            (&json!({"a": 1, "b": 2}), vec![]),
            "{config}"
        );
        let marked = ask(
            Job::Inventory,
            &project(&format!("\u{feff}{config}"), two_sources()),
        );
        assert_eq!(
            (&marked["hostvars"], warning_codes(&marked)),
            (&reply["hostvars"], vec!["byte_order_mark"])
        );
    }
}

#[test]
fn a_slip_or_a_setting_that_cannot_be_honoured_is_named_with_its_line() {
    let files = with(
        two_sources(),
        json!({"lib/v.py": "", "h.csv": "h", "j.json": "{\n\"all\": {\"hosts\": {\"h\": null}}}"}),
    );
    for (lines, line, words) in [
        ("inventory = a # the hosts", 2, "must start with ' ;'"),
        ("inventory = \"a\"", 2, "takes the quotes"),
        ("inventory = a,", 2, "stray comma"),
        ("inventory = a\n  b", 2, "continues the one above"),
        ("inventory = a\ninventory = b", 3, "already set on line 2"),
        ("inventory = a\n[defaults]", 3, "given twice"),
        ("inventory a", 2, "neither a [section]"),
        ("# top\rinventory = a", 2, "carriage return"),
        (
            "inventory = a\nhash_behaviour = Merge",
            3,
            "did you mean 'merge'",
        ),
        (
            "inventory = a\ninventory_ignore_patterns = (",
            3,
            "regex is not valid",
        ),
        (
            "inventory = a\nrun_vars_plugins = start",
            3,
            "run_vars_plugins has vars files read",
        ),
        (
            "inventory = a\nvars_plugins = ~/x:lib",
            3,
            "vars_plugins names a directory with plugins",
        ),
        (
            "inventory = a\nvars_plugins_enabled = host_group_vars,community.sops.sops",
            3,
            "vars_plugins_enabled has a plugin",
        ),
        (
            "inventory = a\n[inventory]\nenable_plugins = yaml",
            4,
            "enable_plugins lacks ini",
        ),
        (
            "inventory = h.csv\n[inventory]\nenable_plugins = csv, ini",
            4,
            "may read h.csv",
        ),
        (
            "inventory = j.json\n[inventory]\nenable_plugins = ini, yaml",
            4,
            "ini before yaml",
        ),
    ] {
        let error = ask(
            Job::Inventory,
            &project(&format!("[defaults]\n{lines}"), files.clone()),
        );
        assert_eq!(
            [&error["code"], &error["source"], &error["line"]],
            [
                &json!("invalid_setting"),
                &json!("ansible.cfg"),
                &json!(line)
            ],
            "{lines}"
        );
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_plugin_for_variables_does_not_stand_in_the_way_of_hosts() {
    let request = project(
        "[defaults]\ninventory = a\nvars_plugins_enabled = mine",
        two_sources(),
    );
    assert_eq!(ask(Job::Hosts, &request)["hosts"], json!(["h"]));
    let beside_playbook = project(
        "[defaults]\ninventory = a",
        json!({"a": "h", "vars_plugins/v.py": ""}),
    );
    assert_eq!(
        warning_codes(&ask(Job::Inventory, &beside_playbook)),
        ["plugin_not_run"]
    );
}

#[test]
fn settings_that_make_a_warning_an_error_do_so_here() {
    let config = "[defaults]\ninventory = a.yml\n[inventory]\nhost_pattern_mismatch = error";
    let request = project(config, json!({"a.yml": "all: {hosts: {h: , h: }}"}));
    assert_eq!(
        ask(
            Job::Hosts,
            &with(request.clone(), json!({"pattern": "h:!i"}))
        )["code"],
        "invalid_pattern"
    );
    assert_eq!(ask(Job::Hosts, &request)["hosts"], json!(["h"]));
    let request = project(
        "[defaults]\ninventory = a.yml\nduplicate_dict_key = error",
        json!({"a.yml": "all: {hosts: {h: , h: }}"}),
    );
    assert_eq!(ask(Job::Hosts, &request)["source"], "a.yml");
}

#[test]
fn an_unused_vars_file_is_reported_only_when_strict_names_it() {
    let files = json!({"a": "[web]\nh\n[empty]", "group_vars/wbe.yml": "", "group_vars/empty": "", "host_vars/localhost": ""});
    let strictly = |strict| {
        ask(
            Job::Inventory,
            &with(
                project("[defaults]\ninventory = a", files.clone()),
                json!({"strict": strict}),
            ),
        )
    };
    assert_eq!(strictly(json!(true))["warnings"], json!([]));
    let failed = strictly(json!("all,unused_vars"));
    assert_eq!(
        (&failed["source"], warning_codes(&failed)),
        (&json!("group_vars/wbe.yml"), vec!["unused_vars"])
    );
}

#[test]
fn a_request_has_sources_or_a_project() {
    let both = with(file("hosts", "h"), project("", json!({})));
    assert_eq!(
        ask(Job::Hosts, &both)["stderr"],
        "parameters are mutually exclusive: sources|project"
    );
    assert_eq!(
        ask(Job::Hosts, &json!({"project": {"inventory": "a"}}))["field"],
        "project.files"
    );
}

#[test]
fn toml_keeps_its_order_and_its_types_however_it_was_saved() {
    let text = "[web.hosts.\"w[1:2]:22\"]\nat = 1979-05-27 07:32:00Z\n[db]\nhosts.d = {}\n[web]\nchildren = ['db']\nvars.n = 0x10\n";
    let reply = ask(Job::Inventory, &file("hosts.toml", text));
    assert_eq!(
        reply["groups"].to_string(),
        r#"{"all":["w1","w2","d"],"ungrouped":[],"web":["w1","w2","d"],"db":["d"]}"#
    );
    assert_eq!(
        reply["hostvars"]["w2"],
        json!({"n": 16, "ansible_port": 22, "at": "1979-05-27T07:32:00+00:00"})
    );
    assert_eq!(
        ask(
            Job::Inventory,
            &file("hosts.toml", &text.replace('\n', " # x\r\n"))
        ),
        reply
    );
    let marked = ask(
        Job::Inventory,
        &file("hosts.toml", &format!("\u{feff}{text}")),
    );
    assert_eq!(
        (&marked["hostvars"], warning_codes(&marked)),
        (&reply["hostvars"], vec!["byte_order_mark"])
    );
}

#[test]
fn broken_toml_is_named_by_its_line_and_not_quoted() {
    for text in [
        "[g.vars]\nkey: MARKER",
        "[g.vars]\nkey = MARKER",
        "[g]\nhosts = ['MARKER']",
        "[g.hosts]\nh = 'MARKER'",
        "[g]\nchildren = 'MARKER'",
    ] {
        let error = ask(Job::Inventory, &file("hosts.toml", text));
        assert_eq!(
            (&error["code"], &error["line"]),
            (&json!("invalid_source"), &json!(2)),
            "{text}"
        );
        assert!(!error.to_string().contains("MARKER"), "{error}");
    }
}

#[test]
fn a_missing_inventory_is_named_by_its_path() {
    let side = project("", json!({}));
    assert_eq!(ask(Job::Hosts, &side)["field"], "project.inventory");
    let change = json!({"before": file("hosts", "h"), "after": side});
    assert_eq!(ask(Job::Diff, &change)["field"], "after.project.inventory");
}

#[test]
fn a_name_in_place_of_a_project_is_told_to_send_the_files() {
    let named = json!({"project": "proj"});
    for (job, request) in [
        (Job::Hosts, named.clone()),
        (
            Job::Plays,
            with(named.clone(), json!({"playbook": "site.yml"})),
        ),
        (Job::Diff, json!({"before": named, "after": named})),
    ] {
        let reply = ask(job, &request);
        assert!(
            reply["hint"].to_string().contains("sent with its files"),
            "{reply}"
        );
    }
}
