//! Input that could be misread, or dropped, without a word.

use serde_json::json;

use crate::{Folder, Server};

#[test]
fn an_option_that_would_have_no_effect_is_refused() {
    let folder = Folder::with(&[("hosts", "web1")]);
    let balanced = "hostorder dist-sort --strategy balanced --ref-list h --src-list a,b";
    for option in ["--weights", "--zones"] {
        folder.assert_fails(
            &format!(r#"{balanced} {option} '{{"a":1}},{{"b":0}}'"#),
            2,
            "trailing characters",
        );
    }
    folder.assert_fails(
        "hostorder hosts -i hosts --seed 7",
        2,
        "seed works only with the shuffle order",
    );
    folder.assert_fails(
        "hostorder hosts -i hosts --order sorted --seed 7",
        2,
        "seed works only",
    );
}

#[test]
fn a_template_is_no_pattern() {
    let folder = Folder::with(&[("hosts", "[web_staging]\nweb1")]);
    for options in [
        r#""web_{{ env | default('staging') }}""#,
        "--limit '{% if a %}web1{% endif %}'",
    ] {
        let ran = folder.run(&format!("hostorder hosts -i hosts {options}"));
        assert!(
            ran.code == 1
                && ran.stderr.contains("holds a template")
                && !ran.stderr.contains("warning"),
            "{ran:?}"
        );
    }
    let server = Server::mounting(&folder, "hosts");
    let query = "value_to_lookup=web1&ref_pattern=all&src_pattern=all,%7B%7Bx%7D%7D";
    assert!(
        server
            .call(&format!("/inventories/p/dist-sort?{query}"), "")
            .contains("holds a template")
    );
}

#[test]
fn a_large_yaml_file_is_read_like_a_small_one() {
    let host = |number| {
        format!(
            "    h{number}:\n      a: 'x'#c\n      *key: [1]#c\n      b: it's'#kept\n      c: \"'#kept *key: \"\n      \
             d: |#c\n        *key: ']#kept\n"
        )
    };
    let hosts: String = (0..3000).map(host).collect();
    let folder = Folder::with(&[(
        "hosts.yml",
        &format!("all:\n  vars: {{&key name: 0}}\n  hosts:\n{hosts}"),
    )]);
    let want = json!({"name": [1], "a": "x", "b": "it's'#kept", "c": "'#kept *key: ", "d": "*key: ']#kept\n"});
    assert_eq!(
        folder.json("hostorder inventory -i hosts.yml --json")["hostvars"]["h2999"],
        want
    );
}

#[test]
fn a_latin_1_comment_does_not_spoil_a_replacement_character() {
    let folder = Folder::with(&[]);
    folder.write(
        "hosts",
        &[b"# caf\xe9\n", "h k=\u{fffd}".as_bytes()].concat(),
    );
    assert_eq!(
        folder.json("hostorder inventory -i hosts --json")["hostvars"]["h"]["k"],
        "\u{fffd}"
    );

    let sources = r##"{"sources": [{"content": "# caf\udce9\nh"}, {"content": "i k=\ufffd"}]}"##;
    let response = Server::start("exec hostorder serve").call("/inventory", sources);
    assert!(
        response.contains("\"i\":{\"k\":\"\u{fffd}\"}"),
        "{response}"
    );
}

#[test]
fn only_the_live_state_of_a_directory_is_read() {
    let state = |host: &str| {
        let resource =
            json!({"type": "ansible_host", "instances": [{"attributes": {"name": host}}]});
        json!({"version": 4, "resources": [resource]}).to_string()
    };
    let folder = Folder::with(&[
        ("tf/terraform.tfstate", &state("live")),
        ("tf/terraform.tfstate.1798894064.backup", &state("removed")),
    ]);
    assert_eq!(folder.output("hostorder hosts -i tf --strict"), "live\n");
    folder.write(
        "tf/terraform.tfstate.d/stage/terraform.tfstate",
        state("staging").as_bytes(),
    );
    folder.assert_fails("hostorder hosts -i tf", 1, "states of other workspaces");
}

#[test]
fn dots_in_a_path_are_resolved_by_its_letters_as_in_ansible() {
    let folder = Folder::with(&[
        ("prod/hosts", "live"),
        ("prod/group_vars/all", "site: prod"),
        ("stage/hosts", "staging"),
        ("stage/deep/hosts", ""),
    ]);
    folder.output("ln -s ../stage/deep prod/link && ln -s $(command -v hostorder) prod/.ordered");
    for path in [
        "prod/link/../hosts",
        "prod/link/..",
        "prod/absent/../hosts",
        "prod/group_vars/../hosts",
    ] {
        let reply = folder.json(&format!("hostorder inventory -i {path} --json"));
        assert_eq!(
            reply["hostvars"],
            json!({"live": {"site": "prod"}}),
            "{path}"
        );
    }
    let script = folder.json("HOSTORDER_SOURCES=prod/link/../hosts prod/.ordered --host live");
    assert!(
        script["inventory_dir"].as_str().unwrap().ends_with("/prod"),
        "{script}"
    );
    assert!(
        Server::mounting(&folder, "prod/link/..")
            .call("/inventories/p/hosts", "")
            .contains(r#"["live"]"#)
    );
}

#[test]
fn a_name_with_a_slash_has_its_vars_in_a_subdirectory_and_never_outside() {
    let folder = Folder::with(&[
        ("inv/hosts", "eu/w1\n../../up"),
        ("inv/host_vars/eu/w1.yml", "k: 1"),
        ("up", "k: 2"),
    ]);
    assert_eq!(
        folder.json("hostorder inventory -i inv --json")["hostvars"],
        json!({"eu/w1": {"k": 1}, "../../up": {}})
    );
}
