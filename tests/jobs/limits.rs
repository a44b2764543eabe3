use hostorder::{Job, Limits};
use serde_json::json;

use crate::{ask_bytes, file, with};

#[test]
fn each_limit_names_its_flag_and_holds_nothing_else_back() {
    let all = Limits::DEFAULT;
    let aliases = "all:\n  vars:\n    a: &a [1, 2, 3, 4]\n    b: [*a, *a, *a, *a]";
    let batch = json!({"ref_list": "a,b,c", "src_list": "x,y,z"});
    for (job, request, limits, flag) in [
        (
            Job::Hosts,
            file("hosts", "h[1:101]"),
            Limits { hosts: 100, ..all },
            "--max-hosts",
        ),
        (
            Job::Hosts,
            file("hosts", "h[1:100]\none-more"),
            Limits { hosts: 100, ..all },
            "--max-hosts",
        ),
        (
            Job::DistSortBatch,
            batch.clone(),
            Limits { hosts: 2, ..all },
            "--max-hosts",
        ),
        (
            Job::DistSortBatch,
            batch.clone(),
            Limits { pairs: 8, ..all },
            "--max-pairs",
        ),
        (
            Job::DistSortBatch,
            batch,
            Limits {
                reply_bytes: 50,
                ..all
            },
            "--max-reply",
        ),
        (
            Job::Inventory,
            file("hosts", "h[1:99]\n[all:vars]\nk=0123456789"),
            Limits {
                reply_bytes: 2000,
                ..all
            },
            "--max-reply",
        ),
        (
            Job::Inventory,
            file("hosts.yml", aliases),
            Limits {
                alias_bytes: 100,
                ..all
            },
            "--max-alias-bytes",
        ),
        (
            Job::Hosts,
            with(
                file("hosts", "h[1:99]"),
                json!({"pattern": "*x,".repeat(99)}),
            ),
            Limits {
                steps: 10_000,
                ..all
            },
            "--max-steps",
        ),
        (
            Job::Inventory,
            file("hosts", "h[1:999] a=1 b=2"),
            Limits {
                memory: 100_000,
                ..all
            },
            "--max-job-memory",
        ),
    ] {
        let request = request.to_string();
        let refusal = ask_bytes(job, request.as_bytes(), limits);
        assert!(
            refusal["stderr"]
                .as_str()
                .is_some_and(|cause| cause.ends_with(flag)),
            "{flag}: {refusal}"
        );
        assert!(job.run(request.as_bytes(), all).is_ok(), "{request}");
    }
}

#[test]
fn long_names_are_paid_for_wherever_they_are_repeated() {
    let long = "n".repeat(100_000);
    let limits = Limits {
        steps: 5_000_000,
        ..Limits::DEFAULT
    };
    let host =
        json!({"mode": "managed", "type": "ansible_host", "name": "h", "values": {"name": "h"}});
    let shown = json!({"format_version": "1", "values": {"root_module": {"address": long, "resources": vec![host; 1000]}}});
    let levels: String = (1..7)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(10)))
        .collect();
    let aliases = json!({"name": "h.yml", "content": format!("a0: &a0 x\n{levels}")});
    for (job, request) in [
        (
            Job::Hosts,
            json!({"sources": [{"name": long, "files": {"a": "h"}}]}),
        ),
        (Job::Hosts, json!({"sources": [{"files": {&long: "h"}}]})),
        (
            Job::Hosts,
            file("hosts.ini", &format!("h[1:5000] {long}=1")),
        ),
        (Job::Hosts, json!({"sources": vec![aliases; 10]})),
        (Job::MergeVars, json!({"states": [shown]})),
    ] {
        assert_eq!(
            ask_bytes(job, request.to_string().as_bytes(), limits)["code"],
            "limit_exceeded"
        );
    }
}

#[test]
fn a_reply_of_exactly_the_limit_is_sent() {
    let request = json!({"ref_list": "a,b,c", "src_list": "x,y,z"}).to_string();
    let reply = Job::DistSortBatch
        .run(request.as_bytes(), Limits::DEFAULT)
        .unwrap();
    assert_eq!(
        Job::DistSortBatch
            .run(
                request.as_bytes(),
                Limits {
                    reply_bytes: reply.len(),
                    ..Limits::DEFAULT
                }
            )
            .unwrap(),
        reply
    );
}

#[test]
fn values_and_groups_nest_128_deep_and_no_deeper() {
    for (depth, fits) in [(128, true), (129, false)] {
        let value = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let chain: String = (1..depth)
            .map(|level| format!("[g{level}:children]\ng{}\n", level + 1))
            .collect();
        for (job, request) in [
            (
                Job::MergeVars,
                format!(
                    r#"{{"resources": [{{"type": "ansible_host_var", "inventory_hostname": "h", "key": "k", "value": {value}}}]}}"#
                ),
            ),
            (
                Job::Inventory,
                file("hosts", &format!("h k={value}")).to_string(),
            ),
            (
                Job::Inventory,
                file("hosts.yml", &format!("all: {{vars: {{k: {value}}}}}")).to_string(),
            ),
            (
                Job::Inventory,
                file("hosts", &format!("{chain}[g{depth}]\nh")).to_string(),
            ),
        ] {
            let refusal = job
                .run(request.as_bytes(), Limits::DEFAULT)
                .err()
                .map(|error| error.to_string());
            assert_eq!(
                refusal
                    .as_ref()
                    .map(|cause| cause.contains("more than 128 deep")),
                (!fits).then_some(true),
                "{refusal:?}"
            );
        }
    }
}
