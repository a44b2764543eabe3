//! Standing in a repository: its settings, its playbook directory, and the environment.

use serde_json::json;

use crate::{Folder, Server, eventually};

fn repository() -> Folder {
    Folder::with(&[
        (
            "ansible.cfg",
            "[defaults]\ninventory = ./inv\nhash_behaviour = merge",
        ),
        ("inv/hosts", "[edge]\ne1"),
        (
            "inv/group_vars/all.yml",
            "clock: inventory\ntuning: {threads: 4}",
        ),
        (
            "group_vars/all.yml",
            "clock: playbook\ntuning: {cache: 512}",
        ),
        ("plays/group_vars/edge.yml", "clock: plays"),
    ])
}

#[test]
fn no_flag_is_needed_and_explain_says_what_it_went_by() {
    let ran = repository().run("hostorder explain e1 clock");
    let explanation = "clock = \"playbook\"
  wins   group_vars/all.yml:1      group all  \"playbook\"
  loses  inv/group_vars/all.yml:1  group all  \"inventory\"
  why    group_vars/all in the playbook directory beats group_vars/all
";
    assert_eq!(ran.stdout, explanation);
    assert_eq!(
        ran.stderr,
        "note: settings are from ansible.cfg; playbook and role variables were not considered\n"
    );
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let folder = repository();
    let value = |command: &str, key| folder.json(command)["hostvars"]["e1"][key].take();
    assert_eq!(
        value("hostorder inventory", "tuning"),
        json!({"threads": 4, "cache": 512})
    );
    let replacing = "ANSIBLE_HASH_BEHAVIOUR=replace hostorder inventory";
    assert_eq!(value(replacing, "tuning"), json!({"cache": 512}));
    assert_eq!(
        value(&format!("{replacing} --hash-behaviour merge"), "tuning")["threads"],
        4
    );
    assert_eq!(
        value("ANSIBLE_PLAYBOOK_DIR=plays hostorder inventory", "clock"),
        "plays"
    );
    assert_eq!(
        value(
            "ANSIBLE_PLAYBOOK_DIR=plays hostorder inventory --playbook-dir .",
            "clock"
        ),
        "playbook"
    );
    assert_eq!(
        value(
            "ANSIBLE_PLAYBOOK_DIR=plays hostorder inventory -i inv --no-project",
            "clock"
        ),
        "inventory"
    );
}

#[test]
fn the_configuration_file_is_found_as_ansible_finds_it() {
    let folder = Folder::with(&[
        ("home/.ansible.cfg", "[defaults]\ninventory = ~/a"),
        ("home/a", "from-home"),
        ("other/ansible.cfg", "[defaults]\ninventory = ${STAGE}.ini"),
        ("other/b.ini", "from-other"),
        ("here/ansible.cfg", "[defaults]\ninventory = c"),
        ("here/c", "from-here"),
    ]);
    let hosts = |before: &str| {
        folder.run(&format!(
            "export HOME=$PWD/home STAGE=b; {before} hostorder hosts"
        ))
    };
    assert_eq!(hosts("").stdout, "from-home\n");
    assert_eq!(hosts("cd here;").stdout, "from-here\n");
    assert_eq!(
        hosts("cd here; ANSIBLE_CONFIG=../other").stdout,
        "from-other\n"
    );
    let unset = hosts("STAGE=MARKER ANSIBLE_CONFIG=other/ansible.cfg").stderr;
    assert!(
        unset.contains("other/ansible.cfg:2: inventory names ${STAGE}.ini, which does not exist"),
        "{unset}"
    );
    let public = hosts("cd here; chmod o+w .;");
    assert!(
        public.stdout == "from-home\n" && public.stderr.contains("everyone may write"),
        "{public:?}"
    );
    folder.assert_fails("hostorder hosts", 2, "no inventory is given");
}

#[test]
fn a_host_list_and_localhost_need_no_file() {
    let folder = Folder::with(&[
        ("host_vars/localhost.yml", "own: 1"),
        ("group_vars/all.yml", "shared: 2"),
    ]);
    let hostvars = json!({"b": {"ansible_port": 22, "shared": 2}, "a": {"shared": 2}});
    assert_eq!(
        folder.json("hostorder inventory -i b:22,a,")["hostvars"],
        hostvars
    );
    assert_eq!(folder.output("hostorder hosts localhost"), "localhost\n");
    let local = &folder.json("hostorder explain localhost --json")["hostvars"]["localhost"];
    assert_eq!(
        [
            &local["own"],
            &local["shared"],
            &local["ansible_connection"]
        ],
        [&json!(1), &json!(2), &json!("local")]
    );
    assert!(
        folder.json("hostorder explain -i 127.0.0.1, localhost --json")["hostvars"]["127.0.0.1"]
            .is_object()
    );
}

#[test]
fn a_question_about_one_host_opens_only_its_files() {
    let folder = Folder::with(&[
        ("hosts", "[a]\na1\n[b]\nb1"),
        ("host_vars/a1.yml", "k: 1"),
        ("host_vars/b1.yml", "broken: ["),
        ("group_vars/b.yml", "version: 1.10"),
    ]);
    assert_eq!(
        folder.output("hostorder explain -i hosts a1 --strict"),
        "k = 1\n  wins   host_vars/a1.yml:1  host  1\n"
    );
    folder.output("hostorder inventory -i hosts -l a --strict");
    folder.assert_fails("hostorder inventory -i hosts", 1, "host_vars/b1.yml");
}

#[test]
fn inventory_prints_a_line_for_each_value_unless_asked_for_the_reply() {
    let folder = Folder::with(&[("hosts", "h b=1 a=2")]);
    assert!(
        folder
            .output("hostorder inventory -i hosts")
            .contains("\n    \"h\": {\n      \"a\": 2,\n      \"b\": 1\n    }\n")
    );
    let reply = r#"{"groups":{"all":["h"],"ungrouped":["h"]},"hostvars":{"h":{"b":1,"a":2}},"warnings":[]}"#;
    assert_eq!(
        folder
            .output("hostorder inventory -i hosts --json")
            .trim_end(),
        reply
    );
}

#[test]
fn the_inventory_script_honours_the_settings() {
    let folder = Folder::with(&[
        (
            "ansible.cfg",
            "[defaults]\nhash_behaviour=merge\ninventory_ignore_patterns=^old\n[inventory]\nenable_plugins=script",
        ),
        ("inv/a", "h m=\"{'a':1}\"\nh m=\"{'b':2}\""),
        ("inv/old", "gone"),
    ]);
    let listing = folder
        .json("ln -s $(command -v hostorder) inv/.link; HOSTORDER_SOURCES=inv inv/.link --list");
    assert_eq!(listing["all"]["hosts"], json!(["h"]));
    assert_eq!(
        listing["_meta"]["hostvars"]["h"]["m"],
        json!({"a": 1, "b": 2})
    );
}

fn serve(folder: &Folder, flags: &str) -> Server {
    let environment = "HOSTORDER_TOKEN=token ANSIBLE_HASH_BEHAVIOUR=replace ANSIBLE_INVENTORY=inv";
    Server::start(&format!(
        "cd {} && {environment} exec hostorder serve {flags}",
        folder.0.path().display()
    ))
}

#[test]
fn a_mounted_project_follows_its_own_settings_and_not_the_servers() {
    let folder = repository();
    folder.write("more/hosts", b"m1");
    let server = serve(
        &folder,
        "--project p=. --project q=. -i q=more -i q=inv -i r=more/hosts,r=inv/hosts --expose-vars p",
    );
    let reply = server.call("/inventories/p?explain", "");
    assert!(
        reply.contains(r#""tuning":{"threads":4,"cache":512}"#)
            && reply.contains(r#""source":"p/group_vars/all.yml""#),
        "{reply}"
    );
    for name in ["q", "r"] {
        assert!(
            server
                .call(&format!("/inventories/{name}/hosts"), "")
                .contains(r#""hosts":["m1","e1"]"#)
        );
    }
    folder.write("ansible.cfg", b"[defaults]\ninventory = more");
    eventually(|| {
        server
            .call("/inventories/p/hosts", "")
            .contains(r#""hosts":["m1"]"#)
    });
    folder.write("ansible.cfg", b"[defaults]\ninventory = ../outside");
    eventually(|| {
        server
            .call("/inventories", "")
            .contains("inventory leads outside the project")
    });
}

#[test]
fn no_path_of_a_request_reaches_the_servers_disk_or_environment() {
    let folder = repository();
    let server = serve(&folder, "");
    let absolute = folder.0.path().join("inv").display().to_string();
    for path in [
        "inv",
        "../inv",
        "~/inv",
        "$ANSIBLE_INVENTORY",
        "{{CWD}}/inv",
        &absolute,
    ] {
        for project in [
            json!({"files": {"ansible.cfg": format!("[defaults]\ninventory = {path}")}}),
            json!({"files": {"a": "h"}, "inventory": [path]}),
            json!({"files": {"a": "h"}, "inventory": ["a"], "playbook_dir": path}),
            json!({"files": {"a": "h"}}),
        ] {
            let reply = server.call("/inventory", &json!({"project": project}).to_string());
            assert!(
                reply.starts_with("HTTP/1.1 4") && !reply.contains("clock"),
                "{project}: {reply}"
            );
        }
    }
}
