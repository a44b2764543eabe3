"""Large inventories and states through each door, beside ansible-inventory and Python's JSON reader."""

import json
import os
import sys
from pathlib import Path

import inputs
from harness import BINARY, Command, Server, hostorder, output_of
from measure import Options, duration, heading, peak_mib, post, process, row, seconds_of

JSON_LOAD = """
import json, sys, time
started = time.perf_counter()
state = json.load(open(sys.argv[1]))
print(time.perf_counter() - started)
"""


def sized(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f} MB"


def inventories(options: Options, paths: dict[str, list[Path]]) -> None:
    heading("`hostorder inventory`", "time", "peak memory", "beside")
    for kind, (small, large) in paths.items():
        commands: list[Command] = [[BINARY, "inventory", "-i", path] for path in (small, large)]
        quick, slow = seconds_of(*map(process, commands))
        ansible: Command = ["ansible-inventory", "--list", "-i", small]
        (theirs,) = seconds_of(process(ansible, env={**os.environ, "LC_ALL": "C.UTF-8"}), runs=1)
        beside = f"`ansible-inventory --list` {duration(theirs)}, {peak_mib(ansible):.0f} MiB"
        beside += f": {theirs / quick:.0f} times as fast"
        for path, hosts, seconds, command, note in [
            (small, options.hosts, quick, commands[0], beside),
            (large, 10 * options.hosts, slow, commands[1], f"{slow / quick:.1f} times the row above"),
        ]:
            row(f"{kind}, {hosts:,} hosts, {sized(path)}", duration(seconds), f"{peak_mib(command):.0f} MiB", note)


def state(options: Options, path: Path) -> None:
    command: Command = [BINARY, "merge-vars", path]
    (ours,) = seconds_of(process(command))
    theirs = sorted(float(output_of([sys.executable, "-c", JSON_LOAD, path])) for _ in range(3))[1]
    heading("`hostorder merge-vars`", "time", "peak memory", "beside")
    beside = f"`json.load` alone {duration(theirs)}: {theirs / ours:.1f} times as fast"
    row(f"state, {10 * options.hosts:,} hosts, {sized(path)}", duration(ours), f"{peak_mib(command):.0f} MiB", beside)


def doors(server: Server, options: Options, paths: dict[str, list[Path]], state_path: Path) -> None:
    def source(path: Path) -> bytes:
        return json.dumps({"sources": [{"name": path.name, "content": path.read_text()}]}).encode()

    def script(**env: str) -> str:
        return duration(seconds_of(process([BINARY, "--list"], env={**os.environ, **env}), runs=5)[0])

    ini, yaml, names = paths["INI"][1], paths["YAML"][1], options.scratch / "names"
    hosts, servers = inputs.container_names(10 * options.hosts, options.seed), ",".join(f"mq{n}:5672" for n in range(9))
    names.write_text("\n".join(hosts))
    terraform = options.scratch / "terraform"
    terraform.write_text(f"#!/bin/sh\nexec cat {state_path}\n")
    terraform.chmod(0o755)

    jobs: list[tuple[str, Command, str, bytes, str]] = [
        (
            "`inventory`, INI",
            ["inventory", "--json", "-i", ini],
            "/inventory",
            source(ini),
            script(HOSTORDER_SOURCES=str(ini)),
        ),
        (
            "`inventory`, YAML",
            ["inventory", "--json", "-i", yaml],
            "/inventory",
            source(yaml),
            script(HOSTORDER_SOURCES=str(yaml)),
        ),
        ("`hosts`, INI", ["hosts", "--json", "-i", ini], "/hosts", source(ini), ""),
        (
            "`merge-vars`",
            ["merge-vars", state_path],
            "/merge-vars",
            b'{"states": [%s]}' % state_path.read_bytes(),
            script(ANSIBLE_TF_BIN=str(terraform)),
        ),
    ]
    as_text = json.dumps({"states": [state_path.read_text()]}).encode()
    jobs.append(("the same, with the state as a string", ["merge-vars", state_path], "/merge-vars", as_text, ""))
    for strategy in ("rotate", "balanced"):
        arguments = ["dist-sort", "--json", f"--ref-list=@{names}", f"--src-list={servers}", f"--strategy={strategy}"]
        body = json.dumps({"ref_list": hosts, "src_list": servers, "strategy": strategy}).encode()
        jobs.append((f"batch, 9 servers, `{strategy}`", arguments, "/dist-sort/batch", body, ""))

    heading(f"job, {10 * options.hosts:,} hosts", "command line", "HTTP", "ratio", "inventory script")
    for title, command, route, body, as_script in jobs:
        local, remote = seconds_of(process([BINARY, *command]), post(server, route, body))
        row(title, duration(local), duration(remote), f"{remote / local:.2f}", as_script)


def main(options: Options) -> None:
    fleets = [inputs.fleet(size, options.seed) for size in (options.hosts, 10 * options.hosts)]
    paths: dict[str, list[Path]] = {}
    for kind, ending, write in [("INI", "ini", inputs.ini), ("YAML", "yml", inputs.yaml)]:
        paths[kind] = [options.scratch / f"{len(fleet)}.{ending}" for fleet in fleets]
        for path, fleet in zip(paths[kind], fleets, strict=True):
            path.write_text(write(fleet))
    state_path = options.scratch / "terraform.tfstate"
    state_path.write_text(inputs.state(fleets[1]))

    inventories(options, paths)
    state(options, state_path)
    with hostorder("--max-body=1GiB") as server:
        doors(server, options, paths, state_path)
