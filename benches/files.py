"""Large inventories and states, beside ansible-inventory and Python's JSON reader."""

import os
import sys
from pathlib import Path
from statistics import median

import inputs
from harness import BINARY, Command, output_of, run
from measure import Options, duration, heading, peak_mib, process, row, seconds_of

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
        ansible: Command = ["ansible-inventory", "--list", "-i", small]
        peer = process(ansible, env={**os.environ, "LC_ALL": "C.UTF-8"})
        # Nine runs of ours take turns with one of Ansible's, since the first after it finds the caches cold.
        rounds = [[*seconds_of(*map(process, commands)), *seconds_of(peer, runs=1)] for _ in range(5)]
        quick, slow, theirs = map(median, zip(*rounds, strict=True))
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


def refusals(options: Options) -> None:
    items = (60 << 20) // len("    - a\n")
    texts = {
        "a list in place of the groups": "    - a\n" * items,
        "a list as a variable": "all:\n  vars:\n    v:\n" + "    - a\n" * items,
        "the same, in brackets": "all:\n  vars:\n    v: [" + "a," * 4 * items + "]\n",
    }
    heading("60 MiB of YAML", "refused after")
    path = options.scratch / "refused.yml"

    def refuse() -> None:
        if run([BINARY, "inventory", "-i", path]).returncode != 1:
            raise RuntimeError("it was not refused")

    for title, text in texts.items():
        path.write_text(text)
        row(title, duration(seconds_of(refuse, runs=3)[0]))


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
    refusals(options)
