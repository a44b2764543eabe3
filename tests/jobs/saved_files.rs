//! Requests and their sources as people really save and type them. Files on disk are in the binary's tests.

use hostorder::{Job, Limits};
use serde_json::json;

use crate::{ask, ask_bytes, file};

#[test]
fn a_source_reads_the_same_however_it_was_saved() {
    for (name, clean) in [
        ("hosts", "[wéb]\nホスト k=ü\n\n[wéb:vars]\nj=1\n"),
        (
            "hosts.yml",
            "wéb:\n  hosts:\n    ホスト:\n      k: ü\n\n  vars:\n    j: 1\n",
        ),
        (
            "hosts.json",
            "{\n\"wéb\": {\"hosts\": {\"ホスト\": {\"k\": \"ü\"}},\n\"vars\": {\"j\": 1}}}\n",
        ),
    ] {
        let want = json!({"groups": {"all": ["ホスト"], "ungrouped": [], "wéb": ["ホスト"]}, "hostvars": {"ホスト": {"j": 1, "k": "ü"}}, "warnings": []});
        let endings =
            ["\n", "\r\n", "\r", "  \n", "\n\n"].map(|ending| clean.replace('\n', ending));
        for saved in endings.into_iter().chain([
            clean.replace(": ", ":\t"),
            format!("\u{feff}{clean}"),
            clean.trim_end().into(),
        ]) {
            assert_eq!(ask(Job::Inventory, &file(name, &saved)), want, "{saved:?}");
        }
    }
}

#[test]
fn a_body_may_have_a_byte_order_mark_or_be_utf_16() {
    let text = "\u{feff}{\r\n\t\"ref_list\": \"é\", \"src_list\": \"a\"}\r\n";
    let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for body in [text.as_bytes(), &utf_16] {
        assert_eq!(
            ask_bytes(Job::DistSortBatch, body, Limits::DEFAULT)["sorted_lists"],
            json!({"é": "a"})
        );
    }
}

#[test]
fn a_latin_1_file_as_ansible_sends_it_is_judged_as_on_a_disk() {
    let send = |content: &str| {
        let body = format!(r#"{{"sources": [{{"name": "hosts.ini", "content": "{content}"}}]}}"#);
        ask_bytes(Job::Inventory, body.as_bytes(), Limits::DEFAULT)
    };
    assert_eq!(
        send(r"# caf\udce9\nh k=\ud83d\udca9")["hostvars"],
        json!({"h": {"k": "\u{1f4a9}"}})
    );
    let refusal = send(r"\nh k=caf\udce9");
    assert_eq!(
        (&refusal["stderr"], &refusal["line"]),
        (&json!("this line has bytes that are not UTF-8"), &json!(2))
    );
}

#[test]
fn a_body_that_is_not_json_is_placed() {
    for (body, cause) in [
        (
            &b"{\n  \"ref_list\": 'a'}"[..],
            "not valid JSON: expected value at line 2, column 15",
        ),
        (
            b"{\"ref_list\": \"a\",}",
            "not valid JSON: trailing comma at line 1, column 18",
        ),
        (
            b"{\n\"ref_list\": \"caf\xe9\"}",
            "this line has bytes that are not UTF-8",
        ),
        (
            b"{\"ref_list\": [\"a\", \"b\"],\n\"src_list\": [\"c\"] x}",
            "not valid JSON: expected `,` or `}` at line 2, column 19",
        ),
        (b"\"{}\"", "the request must be a JSON object, not a string"),
        (b"null", "missing required arguments: ref_list, src_list"),
    ] {
        assert_eq!(
            ask_bytes(Job::DistSortBatch, body, Limits::DEFAULT)["stderr"],
            cause
        );
    }
}
