"""Random inventories, each as INI and as YAML, must mean to hostorder what they mean to ansible-core."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import write_files
from random_inventory import RandomInventory

ORACLE = {"ANSIBLE_INVENTORY_ENABLED": "yaml,ini", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "1"}


def cases(seeds):
    for seed in seeds:
        inventory = RandomInventory(seed)
        for name, text in [("hosts.ini", inventory.ini()), ("hosts.yml", inventory.yaml())]:
            sources = [{"name": f"{seed}-{name}", "files": {name: text, **inventory.vars_files()}}]
            if seed % 4 == 0:
                later = RandomInventory(-seed - 1)
                sources.append({"name": f"{seed}-{name}-later", "files": {"more": later.yaml(), **later.vars_files()}})
            yield sources, [inventory.play() for _ in range(6)]


def has_defined_order(group, children):
    """Ansible's order is undefined once two groups on one level below `group` both have children."""
    level = set(children[group])
    while level:
        if sum(bool(children[name]) for name in level) > 1:
            return False
        level = {child for name in level for child in children[name]}
    return True


def compare(server, sources, plays, want, behaviour):
    got = server.call("/inventory", {"sources": sources, "hash_behaviour": behaviour})
    assert got.status == (422 if "error" in want else 200), (want.get("error"), got.body)
    if "error" in want:
        return
    defined = {name: has_defined_order(name, want["children"]) for name in want["groups"]}
    assert list(got.json["groups"]) == list(want["groups"])
    for name, hosts in want["groups"].items():
        arrange = list if defined[name] else sorted
        assert arrange(got.json["groups"][name]) == arrange(hosts), name
    # As text, since 1 == 1.0 == True in Python.
    assert json.dumps(got.json["hostvars"], sort_keys=True) == json.dumps(want["hostvars"], sort_keys=True)

    for play, batches in zip(plays, want["plays"], strict=True):
        got = server.call("/hosts", {"sources": sources, **play})
        has_subscript = re.search(r"\[-?\d", play["pattern"] + play.get("limit", ""))
        if has_subscript and not all(defined.values()):
            continue
        if batches is None or (not batches and "limit" in play):
            assert got.status == 422, (play, got.body)
        elif all(defined.values()) or "sorted" in play["order"]:
            assert got.json.get("batches") == batches, (play, got.body)
        else:
            assert sorted(got.json["hosts"]) == sorted(sum(batches, [])), play
            assert list(map(len, got.json["batches"])) == list(map(len, batches)), play


@pytest.mark.parametrize("behaviour", ["replace", "merge"])
def test_agrees_with_ansible(server, tmp_path, request, behaviour):
    count = request.config.getoption("--inventories")
    asked = list(cases(range(count) if behaviour == "replace" else range(count, count + count // 2)))
    if behaviour == "merge":
        # To merge, Ansible compares values, and to compare a vault value it must decrypt it.
        asked = json.loads(json.dumps(asked).replace("!vault ", ""))
    questions = ""
    for sources, plays in asked:
        for source in sources:
            write_files(tmp_path / source["name"], source["files"])
        questions += json.dumps({"sources": [str(tmp_path / s["name"]) for s in sources], "plays": plays}) + "\n"
    oracle = [sys.executable, Path(__file__).with_name("oracle.py")]
    env = {**os.environ, **ORACLE, "ANSIBLE_HASH_BEHAVIOUR": behaviour}
    done = subprocess.run(oracle, input=questions, capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr

    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert sum("error" in answer for answer in answers) < len(answers) / 3, "too few of the inventories are valid"
    for (sources, plays), want in zip(asked, answers, strict=True):
        try:
            compare(server, sources, plays, want, behaviour)
        except AssertionError as error:
            error.add_note(f"in {tmp_path / sources[0]['name']}")
            raise
