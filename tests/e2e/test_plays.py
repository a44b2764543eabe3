"""In a random repository, `hostorder plays` must say what the tasks of a real play see there."""

import base64
import json
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

from harness import BINARY, output_of, run, write_files
from random_playbook import HOSTS, MARKER, NAMES, ROLES, UNSET, RandomPlaybook


def what_tasks_saw(directory, flags):
    """By play, role and host: the batch and the values of the first task that printed them."""
    seen = {}
    for encoded in re.findall(rf'"{MARKER} (\S+)"', output_of(["ansible-playbook", "site.yml", *flags], directory)):
        play, role, host, batch, values = json.loads(base64.b64decode(encoded))
        seen.setdefault((play, role, host), (batch, values))
    return seen


def compare(project, directory, server):
    """Returns how many values were compared."""
    write_files(directory, project.files)
    flags = [word for extra_vars in project.extra_vars for word in ["-e", extra_vars]]
    seen, predicted = what_tasks_saw(directory, flags), {}
    for role in ["", *(role for role in ROLES if any(key[1] == role for key in seen))]:
        for host in HOSTS:
            command = [BINARY, "plays", "site.yml", "--json", "--host", host, *flags, *["--role", role] * bool(role)]
            reply = json.loads(output_of(command, directory))
            request = {"playbook": "site.yml", "host": host, "role": role or None, "extra_vars": project.extra_vars}
            assert server.call("/plays", {"project": {"files": project.files}, **request}).json == reply, directory
            for play in (play for play in reply["plays"] if "vars" in play):
                # What an include has imported by the time that a role runs is known only then.
                assert all(role and "include_role" in why for why in play["unknown"].values()), (directory, play)
                values = {name: (play["vars"] | play["resolved"]).get(name, UNSET) for name in NAMES}
                batch = next(batch for batch in play["batches"] if host in batch)
                predicted[play["name"], role, host] = (batch, values)
                for name in play["unknown"]:
                    del values[name], seen[play["name"], role, host][1][name]
    wrong = {
        key: (predicted.get(key), seen.get(key)) for key in {*seen, *predicted} if predicted.get(key) != seen.get(key)
    }
    assert not wrong, f"{directory} {flags}: {min(wrong.items())}"
    return sum(len(values) for _, values in seen.values())


def compare_all(compare_one, count):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = [pool.submit(compare_one, seed) for seed in range(count)]
    faults = [outcome.exception() for outcome in outcomes if outcome.exception()]
    assert not faults, f"{len(faults)} differ:\n" + "\n".join(str(fault)[:1200] for fault in faults[:8])
    return sum(outcome.result() for outcome in outcomes)


def test_agrees_with_real_plays(server, tmp_path, request):
    count = request.config.getoption("--playbooks")
    values = compare_all(lambda seed: compare(RandomPlaybook(seed), tmp_path / str(seed), server), count)
    print(f"{count} projects agree on {values} values")
    assert values > 10 * count


def constructed_sources(chance):
    def some(*options):
        return [option for option in options if chance.random() < 0.5]

    def line(host):
        return " ".join(
            [host, *some("tier=gold", "tier=''", "size=3", "tags=\"['a-b', '', 7]\"", "url='{{ tier }}.x'")]
        )

    sections = some("[all:vars]\ntier=tin\nsite=1", "[all:children]\nweb", "[top:children]\ndb\n[top:vars]\nsite=2")
    hosts = [line("loose"), "[web]", line("w1"), line("w2"), "[db]", line("w2"), line("d1"), "[db:vars]", "site=3"]
    keys = ["tier", "tags", "url", "group_names", "{'k': tier, 'n': none}", "site | string", "made", "from_file"]
    options = ["prefix", "p"], ["separator", "-"], ["parent_group", "of_{{ site }}"]
    endings = [{}, {"default_value": "none"}, {"trailing_separator": False}]
    construction = {
        "plugin": chance.choice(["constructed", "ansible.builtin.constructed"]),
        "use_vars_plugins": chance.random() < 0.5,
        "leading_separator": chance.random() < 0.7,
        "compose": dict(some(["made", "tier ~ '!'"], ["twice", "size * 2"], ["again", "made"], ["all", "[site, url]"])),
        "groups": dict(some(["big-one", "size > 2"], ["bare", "tier"], ["fine", "made is defined"], ["yes", True])),
        "keyed_groups": [
            {"key": key, "prefix": "k", **dict(some(*options)), **chance.choice(endings)}
            for key in chance.sample(keys, 3)
        ],
    }
    return {
        "inventory/1-hosts": "\n".join(hosts + sections),
        "inventory/2-groups.yml": json.dumps(construction),
        "inventory/group_vars/db.yml": "from_file: group",
        "inventory/group_vars/k_gold.yml": "quota: 90",
        "inventory/host_vars/w1.yml": "from_file: host",
    }


def compare_constructed(seed, directory):
    def plain(value):
        if isinstance(value, dict):
            return value.get("__ansible_unsafe", {key: plain(item) for key, item in value.items()})
        return [plain(item) for item in value] if isinstance(value, list) else value

    def members(group):
        entry = listing.get(group, {})
        return set(entry.get("hosts", [])).union(*map(members, entry.get("children", [])))

    write_files(directory, constructed_sources(random.Random(seed)))
    theirs = run(
        ["ansible-inventory", "--list", "-i", "inventory"], directory, ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED="1"
    )
    ours = run([BINARY, "inventory", "--json", "-i", "inventory"], directory)
    assert (ours.returncode == 0) == (theirs.returncode == 0), (directory, ours.stderr, theirs.stderr[-600:])
    if theirs.returncode != 0:
        return 0
    listing, reply = json.loads(theirs.stdout), json.loads(ours.stdout)
    assert {host: own for host, own in reply["hostvars"].items() if own} == plain(listing["_meta"]["hostvars"]), (
        directory
    )
    groups = {group: set(hosts) for group, hosts in reply["groups"].items() if hosts}
    assert groups == {group: members(group) for group in listing if members(group)}, directory
    return 1


def test_constructed_sources_agree_with_ansible_inventory(tmp_path, request):
    count = request.config.getoption("--playbooks")
    assert compare_all(lambda seed: compare_constructed(seed, tmp_path / str(seed)), count) > count / 2
