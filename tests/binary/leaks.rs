//! What an error, an explanation, a log or a terminal must never be given.

use serde_json::{Value, json};

use crate::{Folder, Server, eventually, rest_of};

fn error_body(server: &Server, path: &str, request: &Value) -> String {
    let response = server.call(path, &request.to_string());
    assert!(response.starts_with("HTTP/1.1 4"), "{response:.200}");
    response.split_once("\r\n\r\n").unwrap().1.to_owned()
}

#[test]
fn an_error_body_stays_under_a_mebibyte() {
    let server = Server::start("exec hostorder serve");
    let long = "\u{9b}".repeat(600_000);
    let one = |field: &str, value| json!({"value_to_lookup": "x", "ref_list": "a", "src_list": "b", field: value});
    let noisy = "h a=1.10 b=1,2 c=\\d e=f#g\n".repeat(100);
    for (path, request) in [
        ("/dist-sort", one("ref_list", json!("a,".repeat(600_000)))),
        ("/dist-sort", one("src_list", json!("a,".repeat(600_000)))),
        ("/dist-sort", one("value_to_lookup", json!(long))),
        ("/dist-sort", one("delimiter", json!(long))),
        ("/dist-sort", one("sort_modifier", json!(long))),
        ("/dist-sort", one(&long, json!(1))),
        (
            "/hosts",
            json!({"sources": [{"content": "h"}], "pattern": format!("h{long}[1]x,all[{}]", "9".repeat(2 << 20))}),
        ),
        (
            "/hosts",
            json!({"sources": [{"name": "\u{1}".repeat(4000), "content": noisy}], "strict": true}),
        ),
    ] {
        let body = error_body(&server, path, &request);
        assert!(body.len() < 1 << 20, "{} bytes: {body:.200}", body.len());
        assert_eq!(
            serde_json::from_str::<Value>(&body).unwrap()["failed"],
            true
        );
    }
}

#[test]
fn only_plain_names_and_addresses_are_echoed() {
    let server = Server::start("exec hostorder serve");
    let echoed = |field: &str, list: &Value| {
        let request =
            json!({"value_to_lookup": "x", "ref_list": ["a"], "src_list": "b", field: list});
        serde_json::from_str::<Value>(&error_body(&server, "/dist-sort", &request)).unwrap()[field]
            .clone()
    };
    for secret in [
        "redis://h?password=X",
        "h;pwd=X",
        "user:X",
        "h:6379/X",
        "https://h/X",
        "h X",
    ] {
        for field in ["src_list", "ref_list"] {
            assert_eq!(
                echoed(field, &json!(["db1", secret])),
                "********",
                "{secret}"
            );
            assert_eq!(
                echoed(field, &json!(format!("db1,{secret}"))),
                "********",
                "{secret}"
            );
        }
    }
    for plain in [
        json!("db_1.example.com:5432, 10.0.0.1"),
        json!(["[fd00::1]:80", "fd00::2", "é"]),
    ] {
        assert_eq!(echoed("src_list", &plain), plain);
    }
}

#[test]
fn explain_shows_no_name_that_a_state_marks_sensitive() {
    let attribute = |name| json!({"type": "get_attr", "value": name});
    let second_group =
        json!([attribute("groups"), {"type": "index", "value": {"value": 1, "type": "number"}}]);
    let instance =
        |attributes, marks| json!({"attributes": attributes, "sensitive_attributes": [marks]});
    let hosts = [
        instance(
            json!({"name": "www", "groups": ["web", "MARKER_group"]}),
            second_group,
        ),
        instance(
            json!({"name": "MARKER", "groups": ["web"], "variables": {"k": 1}}),
            json!([attribute("name")]),
        ),
        instance(
            json!({"name": "MARKER", "variables": {"k": 2}}),
            json!([attribute("name")]),
        ),
    ];
    let groups = ["web", "MARKER_group"]
        .map(|name| json!({"attributes": {"name": name, "variables": {"k": 3}}}));
    let resources = json!([{"type": "ansible_group", "instances": groups}, {"type": "ansible_host", "instances": hosts}]);
    let folder = Folder::with(&[(
        "state",
        &json!({"version": 4, "resources": resources}).to_string(),
    )]);
    for arguments in ["www", "www --json", "MARKEX", "www --strict"] {
        let ran = folder.run(&format!("hostorder explain -i state {arguments}"));
        assert!(!format!("{ran:?}").contains("MARKER"), "{ran:?}");
    }
    assert_eq!(
        folder.json("hostorder explain -i state www --json")["groups"]["web"],
        json!(["www", "(sensitive)"])
    );
    assert_eq!(
        folder.output("hostorder hosts -i state web"),
        "www\nMARKER\n"
    );
}

#[test]
fn a_mount_that_hides_variables_serves_none_as_a_name() {
    for (name, text) in [
        ("hosts", "[web]\nweb1\nansible_password:MARKER"),
        ("hosts", "[web]\nweb1\npassword:MARKER[1:2]"),
        ("hosts.yml", "web:\n  hosts:\n    web1\n    password:MARKER"),
        ("hosts.yml", "web:\n  children:\n    password=MARKER"),
    ] {
        let serve = format!(
            "HOSTORDER_TOKEN=t timeout 10 hostorder serve --listen 127.0.0.1:0 --inventory p={name}"
        );
        let ran = Folder::with(&[(name, text)]).run(&serve);
        assert!(
            ran.code == 1 && ran.stderr.contains("name holds") && !ran.stderr.contains("MARKER"),
            "{ran:?}"
        );
    }
    let addresses = "w[1:2]:22\nfe80::1%eth0\n[fd00::1]:22\nfd00::[1:2]\n10.0.0.[1:2]";
    Folder::with(&[("hosts.ini", addresses)]).output("hostorder hosts -i hosts.ini --strict");
}

#[test]
fn a_made_up_method_is_neither_logged_nor_repeated() {
    let server = Server::start("exec hostorder serve");
    let request = format!(
        "{} /health HTTP/1.1\r\nConnection: close\r\n\r\n",
        "MARKER".repeat(5000)
    );
    let response = rest_of(server.connect(&request));
    assert!(response.starts_with("HTTP/1.1 405") && !response.contains("MARKER"));
    eventually(|| server.log().contains("method_not_allowed"));
    assert!(!server.log().contains("MARKER"));
}

#[test]
fn json_and_logs_cannot_steer_a_terminal() {
    let folder = Folder::with(&[("inv/hosts", "a\u{9b}2J k=\u{7f}")]);
    for command in [
        "inventory -i inv",
        "hosts -i inv --json",
        "explain -i inv 'b\u{9b}' --json",
    ] {
        let ran = folder.run(&format!("hostorder {command}"));
        let printed = ran.stdout + &ran.stderr;
        assert!(
            printed.contains("\\u009b") && !printed.contains(['\u{9b}', '\u{7f}']),
            "{printed:?}"
        );
    }
    assert_eq!(
        folder.json("hostorder hosts -i inv --json")["hosts"][0],
        "a\u{9b}2J"
    );
    let server = Server::mounting(&folder, "inv");
    folder.write("inv/b\u{9b}2J", b"[broken");
    eventually(|| server.log().contains("b\\u009b2J"));
}

#[test]
fn an_ini_hint_suggests_no_group_that_a_state_marks_sensitive() {
    let mark = json!([{"type": "get_attr", "value": "groups"}]);
    let host = json!({"attributes": {"name": "www", "groups": ["tenant_acme42"]}, "sensitive_attributes": [mark]});
    let state = json!({"version": 4, "resources": [{"type": "ansible_host", "instances": [host]}]});
    let folder = Folder::with(&[
        ("state", &state.to_string()),
        ("b.ini", "[prod:children]\ntenant_acme"),
    ]);
    let ran = folder.run("hostorder hosts -i state -i b.ini");
    assert!(
        ran.stderr.contains("give it a section") && !ran.stderr.contains("acme42"),
        "{ran:?}"
    );
}

#[test]
fn a_diff_hides_what_is_made_from_a_value_that_the_change_encrypts() {
    const FILE: &str = "$ANSIBLE_VAULT;1.1;AES256\n6162636465\n";
    const VALUE: &str = "pw: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6162636465\n";
    let own = "url: 'a:{{ pw }}'\nouter: '{{ url }}'";
    let other = "url: 'a:{{ hostvars.db1.pw }}'\nouter: '{{ url }}'";
    let edited = other.replace("a:", "b:");
    for (secrets, encrypted, before, after) in [
        ("group_vars/all.yml", VALUE, own, own),
        ("group_vars/all.yml", VALUE, own, "url: gone\nouter: gone"),
        (
            "group_vars/all.yml",
            VALUE,
            "url: a:MARKER",
            "url: '{{ ansible_fqdn }}:{{ pw }}'",
        ),
        ("host_vars/db1.yml", VALUE, other, &edited),
        ("host_vars/db1.yml", FILE, other, &edited),
        ("host_vars/db1.yml", FILE, other, ""),
    ] {
        let folder = Folder::with(&[
            ("a/hosts", "web1 port=80\ndb1"),
            ("b/hosts", "web1 port=81\ndb1"),
            ("a/site.yml", "- hosts: all"),
            ("b/site.yml", "- hosts: all"),
            (&format!("a/{secrets}"), "pw: MARKER"),
            (&format!("b/{secrets}"), encrypted),
            ("a/host_vars/web1.yml", before),
            ("b/host_vars/web1.yml", after),
        ]);
        for flags in ["", "--playbook site.yml"] {
            let reply = folder.json(&format!(
                "hostorder diff --before a --after b -i hosts --json --explain {flags}"
            ));
            assert!(!reply.to_string().contains("MARKER"), "{reply}");
            let before = |name| {
                let mut changes = reply["vars"].as_array().unwrap().iter();
                &changes.find(|change| change["name"] == name).unwrap()["before"]
            };
            assert_eq!(before("url")["sensitive"], true, "{reply}");
            assert_eq!(before("port")["value"], 80, "{reply}");
        }
    }

    let folder = Folder::with(&[
        (
            "a/site.yml",
            "- {hosts: all, vars: {pw: MARKER, url: 'a:{{ pw }}'}}",
        ),
        ("b/site.yml", "- {hosts: all, tasks: [include_vars: v.yml]}"),
        ("b/v.yml", VALUE),
    ]);
    let report = folder.output("hostorder diff --before a --after b -i web1, --playbook site.yml");
    assert!(
        report.contains("url: (sensitive)") && !report.contains("MARKER"),
        "{report}"
    );
}

#[test]
fn marks_that_turn_break_or_hide_text_are_spelt_out() {
    const MARKS: [char; 6] = [
        '\u{202e}', '\u{2028}', '\u{2029}', '\u{2066}', '\u{61c}', '\u{200b}',
    ];
    let text = format!("é{}", String::from_iter(MARKS));
    let inventory = json!({"all": {"hosts": {"web1": {"shell": text, &text: 1}}}});
    let folder = Folder::with(&[("old.ini", "web1"), ("new.json", &inventory.to_string())]);
    let diff = "diff --before old.ini --after new.json";
    for command in [
        diff,
        &format!("{diff} --format markdown"),
        &format!("{diff} --json"),
        "explain -i new.json web1",
        "inventory -i new.json",
    ] {
        let printed = folder.output(&format!("hostorder {command}"));
        assert!(
            printed.contains("202e") && printed.contains('é') && !printed.contains(MARKS),
            "{printed:?}"
        );
    }
    assert_eq!(
        folder.json("hostorder inventory -i new.json")["hostvars"]["web1"]["shell"],
        text
    );
}
