"""The example playbooks, as written, in real Ansible."""

import json
import shutil

import pytest

from harness import BINARY, ROOT, hostorder, output_of, run

ORDERS = ["web1 tries db1,db2,db3", "web2 tries db2,db3,db1", "web3 tries db3,db1,db2", "web4 tries db1,db2,db3"]
EXPECTED = {
    "batch.yml": ORDERS,
    "dist-sort.yml": ["Failed Process", "invalid literal for int() with base 10: 'not int'", "All assertions passed"],
    "merge-vars.yml": ["All assertions passed"],
    "inventory.yml": ["http_port of web1 is 8443, from inventory/host_vars/web1.yml:1"],
    "hosts.yml": ["web1, then web2 web3 web4, then db2 db3"],
    "module.yml": ORDERS,
}


@pytest.fixture
def examples(tmp_path):
    copy = shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("library"))
    (copy / "library").mkdir()
    (copy / "library/dist_sort").symlink_to(BINARY)
    return copy


def play(examples, tasks):
    (examples / "play.yml").write_text(json.dumps([{"hosts": "web2", "gather_facts": False, "tasks": tasks}]))
    return run(["ansible-playbook", "-i", "inventory", "play.yml"], examples)


def test_every_example_is_covered():
    assert {path.name for path in (ROOT / "examples").glob("*.yml")} == set(EXPECTED)


@pytest.mark.parametrize("flags", [[], ["--check"]], ids=["run", "check"])
@pytest.mark.parametrize("name", EXPECTED)
def test_example(server, examples, name, flags):
    command = ["ansible-playbook", "-i", "inventory", name, "-e", f"hostorder_url={server.url}", *flags]
    output = output_of(command, examples)
    assert [line for line in EXPECTED[name] if line not in output] == []


def test_a_copied_module_has_its_results_and_failures_at_the_top_level(examples):
    (examples / "library/dist_sort").unlink()
    shutil.copy(BINARY, examples / "library/dist_sort")
    question = {
        "value_to_lookup": "{{ inventory_hostname }}",
        "ref_list": "{{ groups.web }}",
        "src_list": "a|b|c",
        "delimiter": "|",
    }
    checks = [
        "turned.sorted_list == 'b|c|a' and turned is changed",
        "same.sorted_list == 'a|b|c' and same is not changed",
        "balanced.sorted_list.endswith('|a')",
        "bad is failed and bad.msg == 'Failed Process' and bad.sort_modifier == 'not int'",
        "typo.msg.startswith('Unsupported parameters for (dist_sort) module: delimeter.')",
    ]
    done = play(
        examples,
        [
            {"dist_sort": question, "register": "turned"},
            {"ansible.legacy.dist_sort": {**question, "sort_modifier": 5}, "register": "same"},
            {"dist_sort": {**question, "strategy": "balanced", "weights": {"a": 0}}, "register": "balanced"},
            {"dist_sort": {**question, "sort_modifier": "not int"}, "register": "bad", "ignore_errors": True},
            {"dist_sort": {**question, "delimeter": ","}, "register": "typo", "ignore_errors": True},
            {"assert": {"that": checks}},
        ],
    )
    assert done.returncode == 0, done.stdout


def test_uri_shows_the_refusal_of_an_oversized_body(examples):
    (examples / "large.json").write_bytes(b" " * (80 << 20))
    with hostorder() as server:
        done = play(examples, [{"uri": {"url": f"{server.url}/inventory", "method": "POST", "src": "large.json"}}])
    assert "the body is larger than 64.0 MiB, the limit set by --max-body" in done.stdout
    assert "Broken pipe" not in done.stdout


def test_uri_without_body_format_is_told_to_set_it(server, examples):
    task = {"uri": {"url": f"{server.url}/dist-sort", "method": "POST", "body": "ref_list=a,b"}}
    assert "set `body_format: json`" in play(examples, [task]).stdout
