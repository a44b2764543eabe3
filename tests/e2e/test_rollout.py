"""The recipes for rollouts, in real Ansible and against a real mount."""

import json
import re
import shutil
import sys

import pytest

from harness import BINARY, ROOT, TOKEN, hostorder, output_of, run
from test_playbooks import ANSIBLE, make_unreachable

CLUSTER = ROOT / "examples/cluster"


def play(version, directory, server, *flags, playbook="rollout.yml"):
    command = [ANSIBLE[version] / "ansible-playbook", "-i", "hosts", playbook, "-e", f"hostorder_url={server.url}"]
    return run([*command, *flags], directory, ANSIBLE_PYTHON_INTERPRETER=str(ANSIBLE[version] / "python"))


@pytest.mark.parametrize("version", ANSIBLE)
@pytest.mark.parametrize("limit", [[], ["--limit", "all:!web2:!solr1"]])
def test_a_play_runs_exactly_the_planned_batches(server, version, limit):
    planned = json.loads(output_of([BINARY, "rollout", "-i", "hosts", "--rules=rules.yml", "--json", *limit], CLUSTER))
    assert len(set(planned["serial"])) > 1
    done = play(version, CLUSTER, server, *limit)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [batch.split() for batch in re.findall(r'"Restarting (.*)"', done.stdout)] == planned["batches"]


@pytest.mark.parametrize("version", ANSIBLE)
def test_no_batch_follows_an_unreachable_host(server, tmp_path, version):
    directory = shutil.copytree(CLUSTER, tmp_path / "cluster")
    make_unreachable(directory, "zk2")
    with (directory / "rollout.yml").open("a") as playbook:
        playbook.write("    - raw: 'true'\n")
    done = play(version, directory, server)
    assert done.returncode != 0 and "UNREACHABLE" in done.stdout
    assert re.findall(r'"Restarting ([\w ]*)"', done.stdout) == ["web1", "web2 web5 solr1 zk2"]


def test_the_guard_stops_a_play_whose_limit_was_not_passed_on(server, tmp_path):
    directory = shutil.copytree(CLUSTER, tmp_path / "cluster")
    (directory / "rollout.yml").write_text((CLUSTER / "rollout.yml").read_text().replace("ansible_limit |", "unset |"))
    done = play("2.22", directory, server, "--limit", "all:!web1")
    assert done.returncode != 0 and "Assertion failed" in done.stdout and "Restarting" not in done.stdout


@pytest.mark.parametrize("version", ANSIBLE)
def test_the_placement_recipe_restarts_only_the_hosts_whose_list_changes(server, tmp_path, version):
    directory = shutil.copytree(CLUSTER, tmp_path / "cluster")

    def in_use():
        return json.loads((directory / "lists.json").read_text())

    def restarted(*flags):
        done = play(version, directory, server, *flags, playbook="placement.yml")
        assert done.returncode == 0, done.stdout + done.stderr
        return {host: servers.split(",") for host, servers in re.findall(r'"Restarting (.*) with (.*)"', done.stdout)}

    assert len(restarted("--check")) == 6 and in_use() == {}
    assert restarted("--limit", "web1") == in_use() and list(in_use()) == ["web1"]
    assert sorted(restarted()) == ["web2", "web3", "web4", "web5", "web6"]
    assert restarted() == {}

    before = in_use()
    (directory / "hosts").write_text((CLUSTER / "hosts").read_text().replace("solr3 rack=c\n", ""))
    moved = restarted()
    assert set(moved) == {host for host, servers in before.items() if "solr3" in servers} != set(before)
    assert in_use() == before | moved


def orchestrate(failing_host):
    with hostorder(f"--inventory=prod={CLUSTER}/hosts", "--label-vars=prod=rack", token=TOKEN) as server:
        command = [sys.executable, CLUSTER / "orchestrator.py", f"{server.url}/inventories/prod"]
        done = run([*command, "test", failing_host, "!="], HOSTORDER_TOKEN=TOKEN)
    return [line.split()[1:] for line in done.stdout.splitlines()], done.stderr


def test_the_orchestrator_plans_around_a_host_that_failed():
    batches, complaint = orchestrate("web3")
    assert (len(sum(batches, [])), len(set(sum(batches, []))), complaint) == (12, 12, "Still down: web3\n")
    after = batches[next(number for number, batch in enumerate(batches) if "web3" in batch) + 1 :]
    assert after and all(sum(host.startswith("web") for host in batch) <= 1 for batch in after)


def test_the_orchestrator_stops_before_it_would_break_a_quorum():
    first = next(host for batch in orchestrate("none")[0] for host in batch if host.startswith("zk"))
    batches, complaint = orchestrate(first)
    assert first in batches[-1] and "of zookeeper be down" in complaint
