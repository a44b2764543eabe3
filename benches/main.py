"""Measures hostorder beside its peers on generated inputs, and prints Markdown tables."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import diffs
import doors
import files
import mounts
import playbooks
import plays
import rates
import rollouts
import strategies
import wide
from measure import Options

PARTS = {
    "rates": rates,
    "files": files,
    "doors": doors,
    "wide": wide,
    "mounts": mounts,
    "plays": plays,
    "strategies": strategies,
    "rollouts": rollouts,
    "playbooks": playbooks,
    "diffs": diffs,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="all by default")
    parser.add_argument("--hosts", type=int, default=10_000, help="the smaller fleet; the larger has ten times as many")
    parser.add_argument("--shape", action="append", choices=list(wide.SHAPES), help="for `wide`; all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=3, help="the length of each wrk run")
    parser.add_argument("--chart", type=Path, help="where `strategies` writes its SVG chart")
    given = parser.parse_args()

    model = next(
        line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith(("model name", "CPU"))
    )
    print(f"{model.partition(':')[2].strip()}, {os.cpu_count()} cores, seed {given.seed}")
    for name in given.parts or PARTS:
        print(f"\n## {name}: {PARTS[name].__doc__}", flush=True)
        with TemporaryDirectory() as scratch:
            PARTS[name].main(Options(given.hosts, given.shape, given.seed, given.seconds, given.chart, Path(scratch)))


if __name__ == "__main__":
    main()
