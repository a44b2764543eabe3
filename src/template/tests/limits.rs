//! Templates that ask for too much.

use serde_json::{Value as Json, json};

use super::world::{Hosts, shown};
use crate::diagnostics::Code;
use crate::limits::{Budget, Limits};
use crate::template::evaluator::Evaluator;

const SMALL: Limits = Limits {
    steps: 2_000_000,
    memory: 16 << 20,
    ..Limits::DEFAULT
};

/// What the variable `v` comes to, on a stack that leaves a job's callers a quarter of its 2 MiB.
fn outcome(variables: Json) -> String {
    let resolve = move || {
        let (hosts, budget) = (Hosts::new(1, &variables), Budget::new(SMALL));
        match Evaluator::new(&hosts, &budget).variable(0, "v") {
            Ok(resolution) => shown(&resolution),
            Err(error) if error.code() == Code::LimitExceeded => "refused".to_owned(),
            Err(error) => panic!("{error}"),
        }
    };
    let thread = std::thread::Builder::new().stack_size(3 << 19);
    thread.spawn(resolve).unwrap().join().unwrap()
}

/// A template that replaces `n.a` many times, and then gives `result`.
fn repeating(times: usize, step: &str, result: &str) -> String {
    format!(
        "{{% set n = namespace(a='ab') %}}{{% for i in range({times}) %}}{{% set n.a = {step} %}}{{% endfor %}}{{{{ {result} }}}}"
    )
}

#[test]
fn what_multiplies_is_refused() {
    let expressions = [
        "'a' * 10**9",
        "[1] * 10**18",
        "range(10**9) | length",
        "'a' | center(10**9)",
        "'a' | indent(10**9)",
        "'%999999999s' % 1",
        "'{:999999999}'.format(1)",
        "('a' * 9999) | replace('', 'b' * 9999)",
        "('a' * 9999) | regex_replace('.', 'b' * 9999)",
        "range(9999) | join('b' * 9999)",
        "range(999) | product(range(999), range(999))",
        "range(9999) | batch(1) | unique",
    ];
    let mut templates = Vec::from(expressions.map(|expression| format!("{{{{ {expression} }}}}")));
    templates.push(
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}".into(),
    );
    templates.push(repeating(60, "n.a ~ n.a", "1"));
    templates.push(repeating(999, "[n.a]", "1"));
    for result in [
        "n.a",
        "n.a | string",
        "n.a | to_json",
        "n.a | flatten",
        "n.a == n.a",
    ] {
        templates.push(repeating(60, "[n.a, n.a]", result));
    }
    for template in templates {
        assert_eq!(outcome(json!({"v": template})), "refused", "{template}");
    }
}

#[test]
fn deep_syntax_is_unknown() {
    let nestings = [
        ("(", ")"),
        ("[", "]"),
        ("{1: ", "}"),
        ("not ", ""),
        ("-", ""),
        ("1 + ", ""),
        ("1 if 1 else ", ""),
        ("", " if 1"),
        ("", " | abs"),
        ("1 | d(", ")"),
        ("1 is eq [", "]"),
    ];
    for (open, close) in nestings {
        let template = format!("{{{{ {}1{} }}}}", open.repeat(2000), close.repeat(2000));
        assert!(
            outcome(json!({"v": template})).starts_with("unknown"),
            "{open}{close}"
        );
    }
    assert!(outcome(json!({"v": "{% if 1 %}".repeat(2000)})).starts_with("unknown"));
}

#[test]
fn long_chains_end_before_the_stack_does() {
    let deep_syntax = format!("{{{{ {}1{} }}}}", "1 | d(".repeat(30), ")".repeat(30));
    let deep_json = format!(
        "{{{{ '{}{}' | from_json }}}}",
        "[".repeat(199),
        "]".repeat(199)
    );
    let deep_regex = format!(
        "{{{{ 'a' is match('{}a{}') }}}}",
        "(".repeat(8),
        ")".repeat(8)
    );
    let wrap = |open: &str, close: &str, times| {
        format!(
            "{{{{ {}NEXT{} }}}}",
            open.repeat(times),
            close.repeat(times)
        )
    };
    let links = [
        wrap("", "", 0),
        wrap("[", "]", 9),
        wrap("1 | d(", ")", 5),
        wrap("dict(a=", ")", 5),
        format!(
            "{}{{{{ NEXT }}}}{}",
            "{% for a in [1] %}".repeat(4),
            "{% endfor %}".repeat(4)
        ),
    ];
    for link in links {
        for last in [&deep_syntax, &deep_json, &deep_regex] {
            for length in (1..26).chain([500]) {
                let mut variables = json!({"v": "{{ v0 }}", format!("v{length}"): last});
                for at in 0..length {
                    variables[format!("v{at}")] =
                        link.replace("NEXT", &format!("v{}", at + 1)).into();
                }
                let outcome = outcome(variables);
                assert!(
                    length < 25 || outcome.starts_with("unknown"),
                    "{link}: {outcome}"
                );
            }
        }
    }
}

#[test]
fn values_that_hold_themselves_are_unknown() {
    let uses = [
        "a | string",
        "a | to_json",
        "a == a",
        "[b] | flatten",
        "b < b",
        "a | combine(c, recursive=true)",
    ];
    for expression in uses {
        let variables = json!({
            "v": format!("{{{{ {expression} }}}}"), "a": {"k": "{{ a }}"}, "b": ["{{ b }}"], "c": {"k": "{{ c }}", "l": 1},
        });
        assert_eq!(
            outcome(variables),
            "unknown: needs values that are nested too deeply",
            "{expression}"
        );
    }
}

#[test]
fn a_host_pays_neither_for_the_size_of_its_group_nor_for_forgotten_hosts() {
    const HOSTS: usize = 3000;
    let template = "{{ [groups.web | list | length, groups.web[0], inventory_hostname in groups.nested, \
        groups.web.index(inventory_hostname), hostvars[groups.web | first].me, 'a' * 9999] | length }}";
    let hosts = Hosts::new(
        HOSTS,
        &json!({"v": template, "me": "{{ inventory_hostname }}"}),
    );
    let budget = Budget::new(Limits {
        steps: HOSTS * 3000,
        memory: 2 << 20,
        ..Limits::DEFAULT
    });
    let mut evaluator = Evaluator::new(&hosts, &budget);
    for host in 0..HOSTS {
        assert_eq!(shown(&evaluator.variable(host, "v").unwrap()), "6");
        evaluator.forget(host);
    }
}
