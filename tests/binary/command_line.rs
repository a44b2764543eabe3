use serde_json::json;

use crate::Folder;

#[test]
fn dist_sort_prints_one_list_or_a_table() {
    let folder = Folder::with(&[("hosts", "\u{feff}a\r\nbbb\r\n")]);
    assert_eq!(
        folder.output("hostorder dist-sort --ref-list a,b --src-list x,y,z --value-to-lookup a --sort-modifier -1"),
        "z,x,y\n"
    );
    assert_eq!(
        folder.output(
            "printf 'x\\ny' | hostorder dist-sort --ref-list @hosts --src-list - --delimiter '|'"
        ),
        "a    x|y\nbbb  y|x\n"
    );
    let balanced = "hostorder dist-sort --ref-list a,b --src-list x,y,z --strategy balanced --weights z=0 --zones a=1,y=1 --zones b=2,x=2 --json";
    assert_eq!(
        folder.json(balanced)["sorted_lists"],
        json!({"a": "y,x,z", "b": "x,y,z"})
    );
}

#[test]
fn a_failed_job_exits_with_1_and_wrong_usage_with_2() {
    let folder = Folder::with(&[
        ("hosts", "h"),
        ("bad.json", r#"{"resources": [{"type": "ansible_host"}]}"#),
    ]);
    folder.assert_fails(
        "hostorder dist-sort --ref-list a --src-list x --value-to-lookup b",
        1,
        "'b' is not in list",
    );
    folder.assert_fails(
        "hostorder dist-sort --ref-list a --src-list x --value-to-lookup b --json",
        1,
        r#"{"failed":true,"#,
    );
    folder.assert_fails(
        "hostorder inventory -i nowhere",
        1,
        "nowhere: cannot read it",
    );
    folder.assert_fails(
        "hostorder merge-vars bad.json",
        1,
        "(at resources[0].inventory_hostname)",
    );
    folder.assert_fails("hostorder merge-vars -", 1, "the state is empty");
    folder.assert_fails(
        "hostorder dist-sort --ref-list a --src-list -",
        1,
        "<stdin>: this holds no names",
    );
    folder.assert_fails("hostorder hosts -i -", 1, "this source is empty");
    folder.assert_fails("hostorder hosts -i hosts nothing --strict", 1, "no_match");
    folder.assert_fails(
        "hostorder explain -i hosts h nothing",
        1,
        "no source gives 'h' a variable 'nothing'",
    );
    folder.assert_fails("hostorder dist-sort --ref-list a", 2, "--src-list");
    folder.assert_fails(
        "hostorder hosts -i hosts --serial many",
        2,
        "serial must be",
    );
    folder.assert_fails("hostorder hosts -i hosts ''", 2, "pattern is empty");
}

#[test]
fn hosts_prints_batches_and_reads_limit_files() {
    let folder = Folder::with(&[
        ("hosts", "[web]\nw[1:4]\n::1"),
        ("site.retry", "w4\r\n::1\r\nw1\r\n"),
        ("group_vars/web", "[broken"),
    ]);
    assert_eq!(
        folder.output("hostorder hosts -i hosts web --limit w2,@site.retry --serial 1,2"),
        "w1\n\nw2\nw4\n\n::1\n"
    );
}

#[test]
fn names_cannot_steer_a_terminal() {
    let folder = Folder::with(&[("hosts.json", r#"{"all": ["a\nb\u001b[2J"]}"#)]);
    assert_eq!(
        folder.output("hostorder hosts -i hosts.json"),
        "a\\nb\\u{1b}[2J\n"
    );
}

#[test]
fn vars_files_beside_two_sources_are_read_once() {
    let folder = Folder::with(&[
        ("inv/a", "h"),
        ("inv/b", "i"),
        ("inv/group_vars/all.yml", "k: 1"),
    ]);
    let reply = folder.json("hostorder explain -i inv/a -i inv/b h k --json");
    assert_eq!(
        reply["explain"],
        json!({"hostvars": {"h": {"k": [{"source": "inv/group_vars/all.yml", "line": 1, "group": "all", "value": 1}]}}})
    );
}

#[test]
fn explain_names_the_rule_that_decided() {
    let hosts = "[a]\nh\n[b]\nh\n[c]\nh\n[top:children]\nc\n[top:vars]\ndepth=1\n[c:vars]\ndepth=2\n[a:vars]\nname=1\ntwice=1\ntwice=2\n[b:vars]\nname=2\n\
        rank=1\n[top:vars]\nrank=2\nansible_group_priority=5";
    let text = Folder::with(&[("hosts", hosts)]).output("hostorder explain -i hosts h");
    for reason in [
        "c is nested deeper than top (2 against 1)",
        "b sorts after a",
        "the later definition wins",
        "top has a higher ansible_group_priority than b",
    ] {
        assert!(text.contains(reason), "{reason}: {text}");
    }
}

#[test]
fn merge_vars_takes_states_then_requests_and_options_win() {
    let request = r#"{"explain": false, "resources": [{"type": "ansible_host_var", "inventory_hostname": "www", "key": "http_port", "value": 1}]}"#;
    let folder = Folder::with(&[
        (
            "state",
            include_str!("../../examples/terraform/terraform.tfstate"),
        ),
        ("request.json", request),
    ]);
    let reply = folder.json("hostorder merge-vars request.json - --explain < state");
    assert_eq!(reply["hostvars"]["www"]["http_port"], 1);
    assert_eq!(
        reply["explain"]["hostvars"]["www"]["http_port"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn explain_hides_sensitive_values_and_takes_vars_files_for_a_piped_state() {
    let state = include_str!("../../examples/terraform/terraform.tfstate");
    let folder = Folder::with(&[
        ("state", state),
        ("ansible/host_vars/www.yml", "http_port: 7000"),
        ("ansible/site.yml", "- play"),
    ]);
    let reply = folder.json("hostorder explain -i - --vars-dir ansible www --json < state");
    assert_eq!(reply["hostvars"], json!({"www": {"http_port": 7000}}));
    assert!(!reply.to_string().contains("not-a-real-one"));
    folder.assert_fails(
        "hostorder explain -i state --vars-dir . www",
        1,
        "no group_vars or host_vars",
    );
    folder.assert_fails(
        "hostorder explain -i state -i ansible/host_vars/www.yml www",
        1,
        "this is a vars file",
    );
}

#[test]
fn other_encodings_read_like_utf_8() {
    for (name, text) in [
        ("hosts", "# café\n[web]\nh k=1 # é\n[web:vars]\nj=[2] # é\n"),
        (
            "hosts.yml",
            "# café\nweb:\n  hosts: {h: {k: 1}} # é\n  vars: {j: [2]}\n",
        ),
    ] {
        let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(bytes)
                .collect()
        };
        let latin_1 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
        let (folder, command) = (Folder::with(&[]), format!("hostorder inventory -i {name}"));
        for bytes in [
            utf_16(u16::to_le_bytes),
            utf_16(u16::to_be_bytes),
            latin_1(text),
        ] {
            folder.write(name, &bytes);
            assert_eq!(
                folder.json(&command)["hostvars"],
                json!({"h": {"k": 1, "j": [2]}})
            );
        }
        folder.write(name, &latin_1(&text.replace('1', "é")));
        folder.assert_fails(
            &command,
            1,
            &format!("{name}:3: this line has bytes that are not UTF-8"),
        );
        folder.write(name, &utf_16(u16::to_le_bytes)[2..]);
        folder.assert_fails(&command, 1, "UTF-16 without a byte-order mark");
    }
}

#[test]
fn scripts_are_not_run_and_loops_are_not_followed() {
    let folder = Folder::with(&[("a/script", "#!/bin/sh\ntouch ran"), ("b/hosts", "h")]);
    folder.assert_fails(
        "chmod +x a/script && hostorder hosts -i a",
        1,
        "this is an inventory script",
    );
    folder.assert_fails("ln -s . b/again && hostorder hosts -i b", 1, "leads back");
}

#[test]
fn completions_know_the_options() {
    assert!(
        Folder::with(&[])
            .output("hostorder completions bash")
            .contains("--sort-modifier")
    );
}

#[test]
fn a_reply_is_limited_only_on_request_and_then_none_of_it_is_printed() {
    let folder = Folder::with(&[(
        "hosts",
        &format!("h[1:3000]\n[all:vars]\nv={}", "x".repeat(1000)),
    )]);
    let printed = folder.output("hostorder inventory -i hosts --max-job-memory 2MiB");
    assert!(printed.len() > 2 << 20);
    assert_eq!(
        folder.output("hostorder inventory -i hosts --max-reply 4MiB"),
        printed
    );
    folder.assert_fails(
        "hostorder inventory -i hosts --max-reply 2MiB",
        1,
        "--max-reply",
    );
}

#[test]
fn ask_answers_a_request_from_standard_input() {
    let request = r#"{"value_to_lookup": "b", "ref_list": ["a", "b"], "src_list": ["x", "y"]}"#;
    let folder = Folder::with(&[("request.json", request)]);
    assert_eq!(
        folder.json("hostorder ask dist-sort < request.json")["sorted_list"],
        json!(["y", "x"])
    );
    folder.assert_fails(
        "hostorder ask rollout < request.json",
        2,
        r#""failed":true"#,
    );
}

#[test]
fn the_largest_memory_limit_still_reads_files() {
    let folder = Folder::with(&[("hosts", "web1")]);
    let script = format!("hostorder hosts -i hosts --max-job-memory {}", u64::MAX);
    assert_eq!(folder.output(&script), "web1\n");
}

#[test]
fn the_help_of_ask_describes_each_job() {
    let help = Folder::with(&[]).output("hostorder ask --help");
    let line = help.lines().find(|line| line.trim().starts_with("- diff:"));
    assert!(
        line.is_some_and(|line| line.contains("What a change will do")),
        "{help}"
    );
}

#[test]
fn explain_says_where_else_to_look() {
    let folder = Folder::with(&[("hosts", "web1.example.org")]);
    folder.assert_fails(
        "hostorder explain -i hosts web1",
        1,
        "did you mean 'web1.example.org'?",
    );
    folder.assert_fails(
        "hostorder explain -i hosts web1.example.org heap",
        1,
        "--playbook",
    );
}

#[test]
fn a_missing_host_is_not_taken_for_its_group() {
    let folder = Folder::with(&[("hosts", "[web]\nfront1")]);
    assert!(
        !folder
            .run("hostorder hosts -i hosts -l web7")
            .stderr
            .contains("did you mean")
    );
    folder.assert_fails("hostorder hosts -i hosts -l wbe", 1, "did you mean 'web'?");
}
