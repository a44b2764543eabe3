"""Ordinary work on 20,000 hosts and 300 variables, which the default limits must allow."""

import json
import random

import pytest

from harness import BINARY, output_of, run, write_files

HOSTS, VARIABLES = 20_000, 300


def variables(value, indent=""):
    return "".join(f"{indent}v{n}: {value}\n" for n in range(VARIABLES))


def merge_keys():
    hosts = "".join(f"    h{n}:\n      <<: *defaults\n      id: {n}\n" for n in range(1, HOSTS))
    return {"hosts.yml": "all:\n  hosts:\n    h0: &defaults\n" + variables("shared", " " * 6) + hosts}


def four_layers():
    files = {f"group_vars/{group}.yml": variables(f"{{{group}: 1}}") for group in ("all", "a", "b", "c")}
    return {"hosts": f"[a:children]\nb\n[b:children]\nc\n[c]\nh[0:{HOSTS - 1}]", **files}


def fifteen_groups():
    """No two hosts have the same groups, but each is in the last one."""
    chance = random.Random(1)
    groups = [[f"[g{n:02}:vars]", *(f"v{key}={n}" for key in range(VARIABLES)), f"[g{n:02}]"] for n in range(60)]
    for host in range(HOSTS):
        for group in [*chance.sample(groups[:-1], 14), groups[-1]]:
            group.append(f"h{host}")
    return {"hosts": "\n".join(line for group in groups for line in group)}


def long_values():
    return {"hosts": f"h[0:{HOSTS - 1}]", "group_vars/all.yml": variables("x" * 50)}


@pytest.mark.parametrize(
    ("make", "flags", "value"),
    [
        (merge_keys, [], "shared"),
        (four_layers, ["--hash-behaviour=merge"], {"all": 1, "a": 1, "b": 1, "c": 1}),
        (fifteen_groups, [], 59),
        (long_values, [], "x" * 50),
    ],
)
def test_every_host_gets_every_variable(make, flags, value, tmp_path):
    write_files(tmp_path, make())
    reply = output_of([BINARY, "inventory", "--json", "-i", tmp_path, *flags])
    assert reply.count(f'"v{VARIABLES - 1}":{json.dumps(value, separators=(",", ":"))}') == HOSTS


def one_source_eight_times():
    return {"hosts": "h1 a=1\n" + "# a comment of fifty bytes, with its line's end ..\n" * 200_000}, ["hosts"] * 8, 1


def files_beside_one_host_vars():
    files = {f"hosts{n}": f"h[{100 * n}:{100 * n + 99}]" for n in range(200)}
    return {**files, **{f"host_vars/h{n}.yml": "a: 1\n" for n in range(HOSTS)}}, list(files), HOSTS


def many_directories():
    files = {}
    for n in range(210):
        files |= {f"d{n}/hosts": f"h{n}-[1:100]", f"d{n}/group_vars/all.yml": "a: 1\n" + variables(n)}
    return files, [f"d{n}" for n in range(210)], 21_000


@pytest.mark.parametrize("make", [one_source_eight_times, files_beside_one_host_vars, many_directories])
def test_many_sources_stay_within_a_small_limit(make, tmp_path):
    files, sources, hosts = make()
    write_files(tmp_path, files)
    command = [
        BINARY,
        "inventory",
        "--json",
        "--max-job-memory=64MiB",
        *(f"--inventory={source}" for source in sources),
    ]
    done = run(["time", "--format=%M", *command], tmp_path)
    assert done.stdout.count('"a":1') == hosts, done.stderr
    assert int(done.stderr.split()[-1]) < 64 << 10
