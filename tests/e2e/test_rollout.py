"""The recipes for rollouts, in real Ansible and against a real mount."""

import json
import re
import shutil
import sys

import pytest

from harness import BINARY, ROOT, TOKEN, hostorder, output_of, run
from test_playbooks import ANSIBLE

CLUSTER = ROOT / "examples/cluster"


def play(version, directory, server, *flags):
    command = [ANSIBLE[version] / "ansible-playbook", "-i", "hosts", "rollout.yml", "-e", f"hostorder_url={server.url}"]
    return run([*command, *flags], directory, ANSIBLE_PYTHON_INTERPRETER=str(ANSIBLE[version] / "python"))


@pytest.mark.parametrize("version", ANSIBLE)
@pytest.mark.parametrize("limit", [[], ["--limit", "all:!web2:!solr1"]])
def test_a_play_runs_exactly_the_planned_batches(server, version, limit):
    planned = json.loads(output_of([BINARY, "rollout", "-i", "hosts", "--rules=rules.yml", "--json", *limit], CLUSTER))
    assert len(set(planned["serial"])) > 1
    done = play(version, CLUSTER, server, *limit)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [batch.split() for batch in re.findall(r'"Restarting (.*)"', done.stdout)] == planned["batches"]


def test_the_guard_stops_a_play_whose_limit_was_not_passed_on(server, tmp_path):
    directory = shutil.copytree(CLUSTER, tmp_path / "cluster")
    (directory / "rollout.yml").write_text((CLUSTER / "rollout.yml").read_text().replace("ansible_limit |", "unset |"))
    done = play("2.22", directory, server, "--limit", "all:!web1")
    assert done.returncode != 0 and "Assertion failed" in done.stdout and "Restarting" not in done.stdout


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
