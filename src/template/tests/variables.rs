//! How variables refer to each other.

use serde_json::json;

use super::world::{Hosts, shown};
use crate::limits::Budget;
use crate::template::evaluator::Evaluator;
use crate::template::world::Read;

#[test]
fn only_what_is_needed_is_evaluated_and_only_once() {
    let variables = json!({
        "db": {"port": "{{ base + 1 }}", "password": "{{ other }}", "url": "x:{{ db.port }}"},
        "base": 1, "both": "{{ db.url }} {{ db.port }}",
    });
    let hosts = Hosts::new(1, &variables);
    assert_eq!(shown(&hosts.resolve("both")), r#""x:2 2""#);
    assert_eq!(*hosts.asked.borrow(), ["both", "db", "base"]);
}

#[test]
fn a_cycle_is_named_and_fails_only_if_that_is_certain() {
    let variables = json!({
        "a": "{{ b }}", "b": "x{{ a | default(1) }}", "c": "{{ 1 | default(d) }}", "d": "{{ c }}",
        "e": {"f": "{{ e.f }}"}, "g": ["{{ g }}"],
    });
    let hosts = Hosts::new(1, &variables);
    let outcome = |name| shown(&hosts.resolve(name));
    assert_eq!(outcome("a"), "fails: needs the cycle a -> b -> a");
    assert_eq!(outcome("d"), "unknown: needs a value that may need itself");
    assert_eq!(outcome("e"), "fails: needs a value that needs itself");
    assert_eq!(outcome("g"), "unknown: is nested too deeply");
}

#[test]
fn sensitivity_follows_conditions_and_remembered_results() {
    let variables = json!({
        "secret": {"on": true}, "a": "{{ 1 if secret.on else 2 }}", "b": ["{{ a }}", 3], "c": "{{ b[1] }}",
    });
    let (hosts, budget) = (Hosts::new(1, &variables), Budget::default());
    let mut evaluator = Evaluator::new(&hosts, &budget);
    let flags = ["a", "b", "c", "a"].map(|name| evaluator.variable(0, name).unwrap().is_secret());
    assert_eq!(flags, [true, true, false, true]);
}

#[test]
fn reads_are_those_of_the_values_own_templates() {
    let variables = json!({
        "a": ["{{ fact }}", "{{ b }}{{ hostvars[groups.web[1]].c }}{{ b }}"], "b": ["{{ c }}"], "c": 1,
    });
    let variable = |name: &str| Read::Variable(name.into());
    let of_host = Read::HostVariable {
        host: "h1".into(),
        name: "c".into(),
    };
    let expected = [
        variable("fact"),
        variable("b"),
        variable("hostvars"),
        variable("groups"),
        Read::Group("web".into()),
        of_host,
    ];
    assert_eq!(
        Hosts::new(2, &variables).resolve("a").reads.expose()[..],
        expected
    );
}

#[test]
fn a_bare_expression_has_escapes_and_reads() {
    let (hosts, budget) = (
        Hosts::new(1, &json!({"a": ["{{ b }}"], "b": 1})),
        Budget::default(),
    );
    let mut evaluator = Evaluator::new(&hosts, &budget);
    let resolution = evaluator.expression(0, r"a + ['\n']").unwrap();
    assert_eq!(shown(&resolution), r#"[1,"\n"]"#);
    assert_eq!(resolution.reads.expose()[..], [Read::Variable("a".into())]);
    assert!(shown(&evaluator.expression(0, "'{{ b }}' == '1'").unwrap()).starts_with("unknown"));
}

#[test]
fn hostvars_is_undefined_to_a_template_that_is_reached_through_it() {
    let hosts = Hosts::new(
        1,
        &json!({"a": "{{ hostvars.h0.b }}", "b": "{{ hostvars.h0.c }}", "c": 1}),
    );
    assert_eq!(shown(&hosts.resolve("b")), "1");
    assert_eq!(
        shown(&hosts.resolve("a")),
        "fails: needs hostvars, which is undefined"
    );
}

#[test]
fn a_variable_hides_a_function() {
    let hosts = Hosts::new(1, &json!({"namespace": "prod"}));
    assert_eq!(hosts.render("{{ namespace }}"), r#""prod""#);
    assert!(
        hosts
            .render("{{ range | default(1) }}")
            .starts_with("unknown")
    );
}
