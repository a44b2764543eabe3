//! `hostorder diff`, on real git repositories.

use serde_json::json;

use crate::Folder;
use crate::repositories::COMMIT;

/// One commit, with a project in `ops`.
fn repository() -> Folder {
    let folder = Folder::with(&[
        ("ops/ansible.cfg", "[defaults]\ninventory = hosts"),
        ("ops/hosts", "[web]\nweb1\nweb2\n[db]\ndb1"),
        ("common/web.yml", "port: 80\nurl: 'http://x:{{ port }}'"),
    ]);
    folder.output(&format!(
        "ln -s ../common ops/group_vars && git init -qb main && {COMMIT}"
    ));
    folder
}

fn change_the_port(folder: &Folder) {
    folder.write("common/web.yml", b"port: 8080\nurl: 'http://x:{{ port }}'");
}

#[test]
fn revisions_are_read_from_a_subdirectory_and_through_symlinks() {
    let folder = repository();
    assert_eq!(
        folder.output("cd ops && hostorder diff --exit-code"),
        "No host is affected.\n"
    );
    change_the_port(&folder);
    let ran = folder.run("cd ops && hostorder diff --exit-code");
    let report = "\
2 of 3 hosts affected: 2 variables changed.

group_vars/web.yml
- port: 80
+ port: 8080  (line 1)
    on web1, web2

because of port
- url: \"http://x:80\"
+ url: \"http://x:8080\"
    on web1, web2
";
    assert_eq!((ran.code, ran.stdout.as_str()), (3, report));
    assert!(ran.stderr.contains("--playbook"), "{ran:?}");
    assert_eq!(folder.output("git status --short"), " M common/web.yml\n");

    folder.output(&format!("git checkout -qb topic && {COMMIT}"));
    for revisions in [
        "main",
        "main topic",
        "main..topic",
        "main...topic",
        "main...",
        "HEAD~ HEAD",
    ] {
        assert_eq!(
            folder.output(&format!("cd ops && hostorder diff {revisions}")),
            report
        );
    }
}

#[test]
fn a_shallow_clone_works_as_far_as_it_goes() {
    let folder = repository();
    change_the_port(&folder);
    folder.output(&format!(
        "{COMMIT} && git clone -q --depth 1 file://$PWD clone"
    ));
    folder.output("cd clone/ops && printf '[web]\\nweb1\\nweb2\\n[db]\\ndb1\\ndb2' > hosts");
    assert_eq!(
        folder.output("cd clone/ops && hostorder diff --format limit"),
        "db2\n"
    );
    folder.assert_fails("cd clone/ops && hostorder diff HEAD~", 1, "shallow");
}

#[test]
fn an_inventory_that_did_not_exist_before_has_only_new_hosts() {
    let folder = repository();
    folder.write("ops/lab", b"lab1");
    folder.write("new/ansible.cfg", b"[defaults]\ninventory = hosts");
    folder.write("new/hosts", b"lab1");
    for command in [
        "cd ops && hostorder diff -i lab --json",
        "cd new && hostorder diff --json",
    ] {
        assert_eq!(folder.json(command)["hosts"]["added"], json!(["lab1"]));
    }
    folder.assert_fails("cd ops && hostorder diff -i lba", 1, "lba");
}

#[test]
fn nothing_from_a_revision_is_run() {
    let folder = repository();
    folder.write("ops/script", b"#!/bin/sh\ntouch ran\necho '{}'");
    folder.write(
        "ops/ansible.cfg",
        b"[defaults]\ninventory = hosts\nvault_password_file = script",
    );
    folder.write("common/db.yml", include_bytes!("vaults/vars.yml"));
    folder.write(
        "common/all.yml",
        b"x: \"{{ lookup('pipe', 'touch ran') }}\"",
    );
    folder.output(&format!("chmod +x ops/script && {COMMIT}"));
    for flags in ["HEAD~ HEAD", "HEAD HEAD~", "-i script"] {
        folder.run(&format!("cd ops && hostorder diff {flags}"));
    }
    assert_eq!(folder.output("find . -name ran"), "");
}

#[test]
fn a_broken_revision_is_named() {
    let folder = repository();
    folder.write("ops/hosts", b"[web]\nweb1\n[db:chlidren]");
    folder.assert_fails("cd ops && hostorder diff", 1, "after the change");
    folder.output(&format!("{COMMIT} && git checkout -q HEAD~ ops"));
    folder.assert_fails("cd ops && hostorder diff", 1, "before the change");
    folder.assert_fails("cd ops && hostorder diff", 1, "hosts:3");
}

#[test]
fn no_format_shows_a_secret_or_what_is_made_from_one() {
    let folder = repository();
    let state = |secret: &str| {
        let attributes = json!({"name": "db1", "variables": {"key": secret}});
        let marks = json!([[{"type": "get_attr", "value": "variables"}, {"type": "index", "value": {"value": "key", "type": "string"}}]]);
        let instances = [json!({"attributes": attributes, "sensitive_attributes": marks})];
        json!({"version": 4, "resources": [{"mode": "managed", "type": "ansible_host", "name": "a", "instances": instances}]}).to_string()
    };
    let token = format!(
        "token: !vault |\n  {}",
        include_str!("vaults/value").trim().replace('\n', "\n  ")
    );
    folder.write(
        "ops/ansible.cfg",
        b"[defaults]\ninventory = hosts, terraform.tfstate",
    );
    folder.write("ops/site.yml", b"- {hosts: all, vars: {copy: '{{ dsn }}'}}");
    folder.write("ops/password", b"right");
    folder.write("ops/terraform.tfstate", state("MARKER-1").as_bytes());
    folder.write("common/all.yml", b"dsn: \"{{ key | default('') | lower }}:{{ token | default('') }}\"\nfar: '{{ [hostvars.db1.dsn] }}'");
    folder.output(COMMIT);
    folder.write("ops/terraform.tfstate", state("MARKER-2").as_bytes());
    folder.write("ops/host_vars/web1.yml", token.as_bytes());
    folder.write("common/db.yml", include_bytes!("vaults/vars.yml"));
    for format in ["", "--format markdown", "--json", "--json --explain"] {
        for flags in [
            "",
            "--vault-password-file password",
            "--vault-password-file password --playbook site.yml",
        ] {
            let shown = folder.output(&format!("cd ops && hostorder diff {format} {flags} 2>&1"));
            assert!(
                shown.contains("far") && shown.contains("sensitive"),
                "{shown}"
            );
            assert!(!shown.to_uppercase().contains("MARKER"), "{shown}");
        }
    }
}

#[test]
fn markdown_keeps_text_as_text_and_fits_a_comment() {
    let many: String = (0..3000)
        .map(|number| format!("v{number}: a value of some length\n"))
        .collect();
    let folder = Folder::with(&[
        ("old/hosts", "web1"),
        ("new/hosts", "web1"),
        (
            "new/host_vars/web1.yml",
            &format!("\"a\\n```\\n# b\": \"```\\n@everyone <img>\"\n{many}"),
        ),
    ]);
    let markdown = folder.output("hostorder diff --before old --after new --format markdown");
    let fences: Vec<_> = markdown
        .lines()
        .filter(|line| line.starts_with('`'))
        .collect();
    assert_eq!(fences, ["````diff", "````"]);
    let block = markdown.split("````").nth(1).unwrap();
    assert!(block.contains("@everyone") && markdown.contains("more lines are left out"));
    assert!(markdown.len() < 65_536);
}

#[test]
fn a_large_change_is_shortened_to_what_differs() {
    let settings = |last: u8| {
        json!({"settings": {"a": "x".repeat(100), "b": {"c": 1, "d": last}}}).to_string()
    };
    let folder = Folder::with(&[
        ("old/hosts", "gone\n[web]\nweb[1:9]"),
        ("old/group_vars/web.json", &settings(1)),
        ("new/hosts", "[web]\nweb[1:9]"),
        ("new/group_vars/web.json", &settings(2)),
    ]);
    let report = folder.output("hostorder diff --before old --after new");
    for part in [
        "9 of 9 hosts affected: 1 host removed, 1 variable changed.",
        r#"+ settings.b: {"c":1,"d":2}"#,
        "web5 and 4 more",
    ] {
        assert!(report.contains(part), "{report}");
    }
    assert!(
        !report.contains("xxx") && !report.contains("ungrouped"),
        "{report}"
    );
}

#[test]
fn groups_that_gain_the_same_hosts_share_a_line() {
    let hosts = |web: &str, db: &str| format!("[web]\n{web}\n[db]\n{db}\n[prod:children]\nweb");
    let folder = Folder::with(&[("old", &hosts("h1", "h2")), ("new", &hosts("h1\nh2", ""))]);
    let report = folder.output("hostorder diff --before old --after new");
    assert!(
        report.contains("+ web, prod gain h2\n- db loses h2\n"),
        "{report}"
    );
}

#[test]
fn a_path_that_leads_into_the_repository_is_read_from_the_revision() {
    let folder = Folder::with(&[
        ("real/inv/hosts", "web1\nweb2"),
        ("real/.gitignore", "current"),
    ]);
    folder.output(&format!(
        "ln -s real link && cd real && ln -s inv current && git init -q && {COMMIT}"
    ));
    folder.write("real/inv/hosts", b"web1");
    for path in ["$PWD/inv/hosts", "../link/inv/hosts", "current/hosts"] {
        let reply = folder.json(&format!("cd link && hostorder diff -i {path} --json"));
        assert_eq!(reply["hosts"]["removed"], json!(["web2"]), "{path}");
    }
}

#[test]
fn an_absolute_path_into_either_directory_leads_to_each_side() {
    let config = "[defaults]\ninventory = {{CWD}}/hosts";
    let site = "- {hosts: web1, vars: {here: '{{ playbook_dir }}'}, vars_files: ['{{ playbook_dir }}/v.yml']}";
    let folder = Folder::with(&[
        ("a/ansible.cfg", config),
        ("a/site.yml", site),
        ("a/hosts", "web1\nweb2"),
        ("a/v.yml", "port: 80"),
        ("b/ansible.cfg", config),
        ("b/site.yml", site),
        ("b/hosts", "web1"),
        ("b/v.yml", "port: 81"),
    ]);
    folder.output("ln -s b link");
    for command in [
        "hostorder diff --before a --after b",
        "cd b && hostorder diff --before ../a --after .",
        "cd a && hostorder diff --before . --after ../b -i $PWD/hosts",
        "cd link && hostorder diff --before ../a --after . -i $PWD/hosts",
    ] {
        let reply = folder.json(&format!("{command} --playbook site.yml --json"));
        assert_eq!(reply["hosts"]["removed"], json!(["web2"]), "{command}");
        let [change] = &reply["vars"].as_array().unwrap()[..] else {
            panic!("{command}: {reply}")
        };
        assert_eq!(
            [&change["before"]["value"], &change["after"]["value"]],
            [80, 81]
        );
    }
}

#[test]
fn an_item_of_a_list_is_named_by_its_position_whatever_its_key() {
    let hosts = |last| {
        format!(
            "all: {{hosts: {{web1: {{m: {{'k ': [{0}, {0}b, {last}]}}}}}}}}",
            "a".repeat(30)
        )
    };
    let folder = Folder::with(&[("a.yml", &hosts(1)), ("b.yml", &hosts(2))]);
    let report = folder.output("hostorder diff --before a.yml --after b.yml");
    assert!(report.contains("+ m.k [2]: 2"), "{report}");
}

#[test]
fn a_request_may_have_a_comment_that_is_not_utf8() {
    let side = |hosts| {
        format!(r##"{{"sources": [{{"name": "h.ini", "content": "# caf\udce9\n{hosts}"}}]}}"##)
    };
    let request = |after| format!(r#"{{"before": {}, "after": {}}}"#, side("w1"), side(after));
    let folder = Folder::with(&[("sound", &request("w2")), ("damaged", &request(r"w\udce9"))]);
    assert_eq!(
        folder.json("hostorder ask diff < sound")["affected"],
        json!(["w2"])
    );
    let ran = folder.run("hostorder ask diff < damaged");
    assert!(format!("{ran:?}").contains("not UTF-8"), "{ran:?}");
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let folder = Folder::with(&[("request", r#"{"plan": "{}", "resolve": true}"#)]);
    folder.assert_fails("hostorder diff --skip-encrypted", 2, "--skip-encrypted");
    folder.assert_fails(
        "hostorder explain web1 --playbook site.yml --skip-encrypted",
        2,
        "--skip-encrypted",
    );
    let ran = folder.run("hostorder ask diff < request");
    assert!(format!("{ran:?}").contains("unknown_field"), "{ran:?}");
}

#[test]
fn changed_files_that_were_not_compared_are_named() {
    let folder = repository();
    folder.write("ops/site.yml", b"- {hosts: web, roles: [app]}");
    folder.write("ops/roles/app/tasks/main.yml", b"- ping:");
    folder.write("ops/roles/app/templates/app.j2", b"old");
    folder.write("ops/touched", b"same");
    folder.output(&format!("{COMMIT} && touch -d '1 hour ago' ops/touched"));
    // This is read through a symlink, and means the same.
    folder.write("common/web.yml", b"url: 'http://x:{{ port }}'\nport: 80");
    let diff = "cd ops && hostorder diff --playbook site.yml";
    assert_eq!(folder.output(diff), "No host is affected.\n");

    folder.write("ops/roles/app/tasks/main.yml", b"- reboot:");
    folder.write("ops/roles/app/templates/app.j2", b"new");
    folder.write("ops/roles/app/files/added", b"");
    let report = "\
Nothing that was compared differs, but 3 changed files were not compared in full.

changed, and not compared
? ops/roles/app/files/added, ops/roles/app/templates/app.j2
? in part: ops/roles/app/tasks/main.yml
";
    assert_eq!(folder.output(diff), report);
    folder.output(COMMIT);
    assert_eq!(folder.output(&format!("{diff} HEAD~ HEAD")), report);
    let limit = folder.run(&format!("{diff} HEAD~ --format limit"));
    assert!(limit.stderr.contains("templates/app.j2"), "{limit:?}");
}

#[test]
fn the_limit_for_no_change_is_not_empty() {
    let limit = repository().output("cd ops && hostorder diff --format limit");
    assert_eq!(limit, "!all\n");
}

#[test]
fn two_values_that_differ_are_never_cut_to_equal_lines() {
    let long = "welcome ".repeat(20);
    let key = "k".repeat(600);
    for (before, after, difference) in [
        (
            format!("[{{text: {long}, port: 1}}]"),
            format!("[{{text: {long}, port: 2}}, new]"),
            "+ v[0].port: 2",
        ),
        (
            format!("[{long}old]"),
            format!("[new, {long}young]"),
            "welcome young",
        ),
        (
            format!("{{{key}: {long}old}}"),
            format!("{{{key}: {long}young}}"),
            "welcome young",
        ),
        (
            "2020-01-01".to_owned(),
            "'2020-01-01'".to_owned(),
            "(of another type)",
        ),
    ] {
        let inventory = |value| format!("all: {{hosts: {{web1: {{v: {value}}}}}}}");
        let folder = Folder::with(&[("a.yml", &inventory(before)), ("b.yml", &inventory(after))]);
        for format in ["text", "markdown"] {
            let report = folder.output(&format!(
                "hostorder diff --before a.yml --after b.yml --format {format}"
            ));
            assert!(report.contains(difference), "{report}");
        }
    }
    let folder = Folder::with(&[(
        "hosts",
        &format!("web1 v='{long}own'\n[all:vars]\nv={long}shared"),
    )]);
    let explanation = folder.output("hostorder explain -i hosts web1 v");
    assert!(explanation.contains("welcome shared"), "{explanation}");
}
