"""Clocks and tables."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import Command, Reply, Server, run


@dataclass
class Options:
    hosts: int
    shapes: list[str] | None
    seed: int
    seconds: int
    chart: Path | None
    scratch: Path


def seconds_of(*works: Callable[[], object], runs: int = 9) -> list[float]:
    """The median time of each. They take turns, so that a slow spell of the machine falls on all alike."""

    def once(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    rounds = [[once(work) for work in works] for _ in range(runs)]
    return [median(times) for times in zip(*rounds, strict=True)]


def process(
    command: Command, cwd: Path | None = None, env: dict[str, str] | None = None, stdin: Path = Path(os.devnull)
) -> Callable[[], object]:
    """A whole process, from start to exit, with its output thrown away."""

    def start() -> None:
        null = subprocess.DEVNULL
        with stdin.open("rb") as given:
            subprocess.run(command, cwd=cwd, env=env, stdin=given, stdout=null, stderr=null, check=True)

    return start


def call(server: Server, path: str, body: bytes | None, headers: dict[str, str] | None = None) -> Callable[[], Reply]:
    """A whole request, on a connection of its own."""

    def send() -> Reply:
        reply = server.call(path, body, headers)
        if reply.status != 200:
            raise RuntimeError(reply.body[:500])
        return reply

    return send


def peak_mib(command: Command) -> float:
    return int(run(["time", "-f", "%M", *command]).stderr.split()[-1]) / 1024


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
