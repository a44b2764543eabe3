//! What single templates come to.

use serde_json::json;

use super::world::Hosts;

fn check(cases: &[(&str, &str)]) {
    let variables = json!({
        "port": 80, "list": [1, "{{ port }}"], "holed": [1, "{{ nope }}"], "db": {"host": "a", "opts": {"x": [1]}},
        "users": [{"name": "bob", "age": 30}, {"name": "Al"}], "raw": "!unsafe {{ port }}", "locked": "!vault 6162",
        "me": "{{ inventory_hostname }}:{{ port }}",
    });
    let hosts = Hosts::new(3, &variables);
    for (template, expected) in cases {
        assert_eq!(hosts.render(template), *expected, "{template}");
    }
}

#[test]
fn one_piece_keeps_its_type_and_several_are_text() {
    check(&[
        ("{{ list }}\n", "[1,80]"),
        ("{{ '80' }}", r#""80""#),
        ("{{ none }}{{ port }}", "80"),
        ("{% if false %}a{% endif %}", "null"),
        ("{{ 'a' }}\n\n", r#""a\n\n""#),
        (
            "x{{ [none, true, 1e16, 'a', (1,)] }}",
            r#""x[None, True, 1e+16, 'a', [1]]""#,
        ),
        ("{{ (1,) ~ none }}", r#""(1,)None""#),
        ("{{ {'a': omit, 'b': [omit, 1]} }}", r#"{"b":[1]}"#),
        ("{{ raw }}", r#""{{ port }}""#),
        ("{{ '{{ port }}' }}", r#""{{ port }}""#),
    ]);
}

#[test]
fn syntax_is_jinjas_as_ansible_sets_it_up() {
    check(&[
        (
            "{{ [-2 ** 2, 2 ** 3 ** 2, -1 | abs, not 1 == 2, 1 < 2 < 2] }}",
            "[4,64,1,true,false]",
        ),
        (r"{{ 'a\n' | length }}", "3"),
        (r"{% set x = 'a\n' %}{{ x | length }}", "2"),
        (
            "a {%- if true %}\n b\r\n{% endif +%}\n{# c #}\nd",
            r#""a b\n\nd""#,
        ),
        ("{% raw %}{{ a }}{% endraw %}", r#""{{ a }}""#),
        ("{{ 1 if true else 2 | ipaddr }}", "1"),
        (
            "{{ true or 2 | ipaddr }}",
            "unknown: needs the filter ipaddr, which hostorder lacks",
        ),
        (
            "{{ 1 is defined if true else 2 }}",
            "unknown: has syntax that hostorder does not read",
        ),
        (
            "{% include 'a' %}",
            "unknown: needs the tag include, which hostorder lacks",
        ),
    ]);
}

#[test]
fn operators_are_pythons() {
    check(&[
        (
            "{{ [4 / 2, -7 // 2, -7 % 3, 7 % -3, true + 1] }}",
            "[2.0,-4,2,-2,2]",
        ),
        (
            "{{ [1 == 1.0, 1 == '1', (1,) == [1], 80 in list] }}",
            "[true,false,false,true]",
        ),
        (
            "{{ ['héllo'[1:-1], list[::-1], 'ab' * 2, 0 or 'x'] }}",
            r#"["éll",[80,1],"abab","x"]"#,
        ),
        (
            "{{ '%s:%03d' % ('a', 7) }} {{ '{:>3}|{k:.1f}'.format(1, k=0.25) }}",
            r#""a:007   1|0.2""#,
        ),
        (
            "{{ 2 ** 64 }}",
            "unknown: needs an operation in a case that hostorder does not evaluate",
        ),
    ]);
}

#[test]
fn statements_have_jinjas_scopes() {
    check(&[
        (
            "{% for x in list %}{{ x }}{{ ',' if not loop.last }}{% endfor %}",
            r#""1,80""#,
        ),
        (
            "{% for x in list if x > 99 %}a{% else %}b{% endfor %}",
            r#""b""#,
        ),
        (
            "{% set x = 1 %}{% for i in list %}{% set x = i %}{% endfor %}{{ x }}",
            "1",
        ),
        (
            "{% set n = namespace(a=0) %}{% for i in list %}{% set n.a = n.a + i %}{% endfor %}{{ n.a }}",
            "81",
        ),
        (
            "{% set r = [] %}{% for x in [1, 1, 2] if x not in r %}{{ r.append(x) }}{% endfor %}{{ r }}",
            "[1,2]",
        ),
        (
            "{% set r = [1] %}{% for x in r %}{{ r.append(2) if x == 1 else x }}{% endfor %}",
            "unknown: changes a list or a mapping that something else may hold",
        ),
        ("{% set x %}{{ list }}{% endset %}{{ x }}", "[1,80]"),
        (
            "{% set r = [] %}{% for k, v in db.opts.items() %}{{ r.append(k) }}{% endfor %}{{ r }}",
            r#"["x"]"#,
        ),
        (
            "{% set r = [] %}{% set s = r %}{{ r.append(1) }}{{ s }}",
            "unknown: changes a list or a mapping that something else may hold",
        ),
    ]);
}

#[test]
fn filters_and_tests_keep_ansibles_quirks() {
    check(&[
        (
            "{{ ['Yes', 'y', 2, 1.0] | map('bool') }}",
            "[true,false,false,true]",
        ),
        ("{{ [' 7 ', '1.9', 'x', none] | map('int') }}", "[7,1,0,0]"),
        (
            "{{ [2.5 | round, 2.675 | round(2), 3 | round(0, 'ceil')] }}",
            "[2.0,2.67,3.0]",
        ),
        ("{{ ['b', 'A', 'a'] | unique | sort }}", r#"["A","b"]"#),
        ("{{ [1, [none, 'null', [2]]] | flatten }}", "[1,2]"),
        (
            "{{ users | selectattr('age', 'defined') | map(attribute='name') | join }}",
            r#""bob""#,
        ),
        (
            "{{ db | combine({'opts': {'x': [2]}}, recursive=true, list_merge='append') | to_json }}",
            r#""{\"host\": \"a\", \"opts\": {\"x\": [1, 2]}}""#,
        ),
        (
            r"{{ 'a.b' | regex_replace('(\w)\.(.*)', '\2-\1') }}",
            r#""b-a""#,
        ),
        ("{{ 'ab' | regex_replace('.*', 'x') }}", r#""xx""#),
        (
            "{{ ['1.10' is version('1.9', '>'), '1.2' is version('1.2.0')] }}",
            "[true,false]",
        ),
        ("{{ 'a' | ansible.builtin.b64encode }}", r#""YQ==""#),
    ]);
}

#[test]
fn what_is_undefined_fails_where_it_is_used() {
    check(&[
        ("{{ nope }}", "fails: needs nope, which is undefined"),
        (
            "{{ db.port }}",
            "fails: needs the key port, which is undefined",
        ),
        ("{{ db[me] }}", "fails: needs a key, which is undefined"),
        ("{{ nope.a | lower | default(1) }}", "1"),
        (
            "{{ (nope ~ 'a') | default(1) }}",
            "fails: needs nope, which is undefined",
        ),
        (
            "{{ [holed | length, holed | select('defined')] }}",
            "[2,[1]]",
        ),
        (
            "{{ holed | default(1) }}",
            "fails: needs nope, which is undefined",
        ),
    ]);
}

#[test]
fn what_is_unknown_stays_so_unless_it_is_not_needed() {
    check(&[
        ("{{ fact | default(1) }}", "unknown: needs a fact"),
        ("{{ fact.a is defined }}", "unknown: needs a fact"),
        ("{{ [fact, nope] }}", "unknown: needs a fact"),
        (
            "{{ [1 if true else fact, true | ternary(2, fact), 3 | default(lookup('env', 'A'))] }}",
            "[1,2,3]",
        ),
        ("{{ lookup('env', 'A') }}", "unknown: needs the lookup env"),
        ("{{ now() }}", "unknown: needs the clock"),
        (
            "{{ 9 | random }}",
            "unknown: needs the filter random, which is random",
        ),
        (
            "{{ locked | default(1) }}",
            "unknown: needs an encrypted value",
        ),
        ("{{ omit }}", "unknown: is omitted"),
    ]);
}

#[test]
fn an_order_left_to_chance_is_never_shown() {
    let unordered = "unknown: needs an order that Ansible leaves to chance";
    check(&[
        (
            "{{ groups.web | map('extract', hostvars, 'me') | last }}",
            r#""h2:80""#,
        ),
        (
            "{{ [groups.nested | length, 'h1' in groups.nested] }}",
            "[3,true]",
        ),
        (
            "{{ groups.nested | map('upper') | reject('eq', 'H1') | sort }}",
            r#"["H0","H2"]"#,
        ),
        ("{{ groups.web | difference(['h0', 'h2']) }}", r#"["h1"]"#),
        ("{{ groups.nested }}", unordered),
        ("{{ groups.nested[0] }}", unordered),
        ("{{ groups.nested | list | join }}", unordered),
        ("{{ groups.nested == groups.web }}", unordered),
        ("{{ [groups.nested] | flatten | first }}", unordered),
        ("{% for h in groups.nested %}{{ h }}{% endfor %}", unordered),
        ("{{ ['a'] | union(['b']) }}", unordered),
        ("{{ ['a'] | union(['A']) | sort }}", unordered),
    ]);
}
