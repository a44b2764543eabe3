"""The example playbooks, as written, in real Ansible."""

import json
import shutil

import pytest

from harness import BINARY, ROOT, TOKEN, hostorder, output_of, run, write_files

ORDERS = ["web1 tries db1,db2,db3", "web2 tries db2,db3,db1", "web3 tries db3,db1,db2", "web4 tries db1,db2,db3"]
EXPECTED = {
    "batch.yml": ORDERS,
    "dist-sort.yml": ["Failed Process", "invalid literal for int() with base 10: 'not int'", "All assertions passed"],
    "merge-vars.yml": ["All assertions passed"],
    "inventory.yml": ["http_port of web1 is 8443, from inventory/host_vars/web1.yml:1"],
    "hosts.yml": ["web1, then web2 web3 web4, then db2 db3"],
    "module.yml": ORDERS,
    "own-node.yml": ["db1 tries db1,", "db2 tries db2,", "db3 tries db3,"],
    "mounted.yml": ["web1, then web2 web3, then web4"],
}
ANSIBLE = {"2.22": ROOT / "target/tools/venv/bin", "2.16": ROOT / "target/tools/oldest-ansible/bin"}


@pytest.fixture
def examples(tmp_path):
    copy = shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("library"))
    (copy / "library").mkdir()
    (copy / "library/dist_sort").symlink_to(BINARY)
    return copy


def play(examples, tasks):
    (examples / "play.yml").write_text(json.dumps([{"hosts": "web2", "gather_facts": False, "tasks": tasks}]))
    return run(["ansible-playbook", "-i", "inventory", "play.yml"], examples)


def make_unreachable(folder, host):
    """By an ssh that connects to nothing, and exits as the real one does when it cannot."""
    variables = {"ansible_connection": "ssh", "ansible_ssh_executable": str(folder / "ssh")}
    write_files(folder, {"ssh": "#!/bin/sh\nexit 255\n", f"host_vars/{host}.yml": json.dumps(variables)})
    (folder / "ssh").chmod(0o755)


def test_every_example_is_covered():
    assert {path.name for path in (ROOT / "examples").glob("*.yml")} == set(EXPECTED)


def run_example(version, name, examples, server, *flags, **env):
    command = [ANSIBLE[version] / "ansible-playbook", "-i", "inventory", name, "-e", f"hostorder_url={server.url}"]
    return output_of([*command, *flags], examples, ANSIBLE_PYTHON_INTERPRETER=str(ANSIBLE[version] / "python"), **env)


@pytest.mark.parametrize(("version", "flags"), [("2.22", []), ("2.22", ["--check"]), ("2.16", [])])
@pytest.mark.parametrize("name", EXPECTED)
def test_example(examples, name, version, flags):
    (examples / "netrc").write_text("default login someone password something\n")
    with_mount = name == "mounted.yml"
    mount = [f"--inventory=prod={examples}/inventory"] if with_mount else []
    with hostorder(*mount, token=TOKEN if with_mount else None) as server:
        env = {"HOSTORDER_TOKEN": TOKEN, "NETRC": str(examples / "netrc")}
        output = run_example(version, name, examples, server, *flags, **env)
    assert [line for line in EXPECTED[name] if line not in output] == []


@pytest.mark.parametrize("version", ANSIBLE)
def test_a_sent_file_keeps_its_final_newline(server, examples, version):
    (examples / "inventory/host_vars/web1.yml").write_text("http_port: |\n  last\n")
    assert "is last\\n, from" in run_example(version, "inventory.yml", examples, server)


def test_a_copied_module_has_its_results_and_failures_at_the_top_level(examples):
    (examples / "library/dist_sort").unlink()
    shutil.copy(BINARY, examples / "library/dist_sort")
    question = {
        "value_to_lookup": "{{ inventory_hostname }}",
        "ref_list": "{{ groups.web }}",
        "src_list": "a|b|c",
        "delimiter": "|",
    }
    in_use = {**question, "count": 2, "previous": {"web2": "c|a"}}
    checks = [
        "turned.sorted_list == 'b|c|a' and turned is changed",
        "same.sorted_list == 'a|b|c' and same is not changed",
        "balanced.sorted_list.endswith('|a')",
        "kept.sorted_list == 'c|a' and kept is not changed and kept.restart == []",
        "moved.sorted_list == 'b|c' and moved is changed and moved.restart == ['web2']",
        "bad is failed and bad.msg == 'Failed Process' and bad.sort_modifier == 'not int'",
        "typo.msg.startswith('Unsupported parameters for (dist_sort) module: delimeter.')",
    ]
    done = play(
        examples,
        [
            {"dist_sort": question, "register": "turned"},
            {"ansible.legacy.dist_sort": {**question, "sort_modifier": 5}, "register": "same"},
            {"dist_sort": {**question, "strategy": "balanced", "weights": {"a": 0}}, "register": "balanced"},
            {"dist_sort": {**in_use, "strategy": "balanced", "slack": 10}, "register": "kept"},
            {"dist_sort": in_use, "register": "moved"},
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
