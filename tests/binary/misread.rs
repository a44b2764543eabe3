//! Input that could be misread, or dropped, without a word.

use serde_json::json;

use crate::{Folder, Server};

#[test]
fn an_option_that_would_have_no_effect_is_refused() {
    let folder = Folder::with(&[("hosts", "web1")]);
    let balanced = "hostorder dist-sort --strategy balanced --ref-list h --src-list a,b";
    for option in ["--weights", "--zones"] {
        folder.assert_fails(&format!(r#"{balanced} {option} '{{"a":1}},{{"b":0}}'"#), 2, "trailing characters");
    }
    folder.assert_fails("hostorder hosts -i hosts --seed 7", 2, "seed works only with the shuffle order");
    folder.assert_fails("hostorder hosts -i hosts --order sorted --seed 7", 2, "seed works only");
}

#[test]
fn a_template_is_no_pattern() {
    let folder = Folder::with(&[("hosts", "[web_staging]\nweb1")]);
    for options in [r#""web_{{ env | default('staging') }}""#, "--limit '{% if a %}web1{% endif %}'"] {
        let ran = folder.run(&format!("hostorder hosts -i hosts {options}"));
        assert!(ran.code == 1 && ran.stderr.contains("holds a template") && !ran.stderr.contains("warning"), "{ran:?}");
    }
    let server = Server::mounting(&folder, "hosts");
    let query = "value_to_lookup=web1&ref_pattern=all&src_pattern=all,%7B%7Bx%7D%7D";
    assert!(server.call(&format!("/inventories/p/dist-sort?{query}"), "").contains("holds a template"));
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
    let folder = Folder::with(&[("hosts.yml", &format!("all:\n  vars: {{&key name: 0}}\n  hosts:\n{hosts}"))]);
    let want = json!({"name": [1], "a": "x", "b": "it's'#kept", "c": "'#kept *key: ", "d": "*key: ']#kept\n"});
    assert_eq!(folder.json("hostorder inventory -i hosts.yml --json")["hostvars"]["h2999"], want);
}

#[test]
fn a_latin_1_comment_does_not_spoil_a_replacement_character() {
    let folder = Folder::with(&[]);
    folder.write("hosts", &[b"# caf\xe9\n", "h k=\u{fffd}".as_bytes()].concat());
    assert_eq!(folder.json("hostorder inventory -i hosts --json")["hostvars"]["h"]["k"], "\u{fffd}");

    let sources = r##"{"sources": [{"content": "# caf\udce9\nh"}, {"content": "i k=\ufffd"}]}"##;
    let response = Server::start("exec hostorder serve").call("/inventory", sources);
    assert!(response.contains("\"i\":{\"k\":\"\u{fffd}\"}"), "{response}");
}
