"""The length of rollouts beside the optimum of OR-Tools' CP-SAT, and their time on large fleets."""

import itertools
import json
import math
import random
from collections import Counter
from dataclasses import dataclass, field

from ortools.sat.python import cp_model

import inputs
from harness import BINARY, Command, output_of, write_files
from measure import Options, duration, heading, process, row, seconds_of

FLEETS = 200
SOLVER_SECONDS = 5


@dataclass
class Fleet:
    hosts: int
    ini: str = ""
    flags: list[str] = field(default_factory=list)
    # The hosts of each rack, quorum and pool, with how many of them may be down.
    caps: list[tuple[list[int], int]] = field(default_factory=list)

    def add_group(self, name: str, members: list[int], most: int) -> None:
        self.ini += f"[{name}]\n" + "".join(f"h{host}\n" for host in members)
        self.caps.append((members, most))

    def simple_bound(self) -> int:
        return max(math.ceil(len(members) / most) for members, most in self.caps)


def random_fleet(chance: random.Random, is_tight: bool, is_dense: bool) -> Fleet:
    """Racks, overlapping quorums and percentage pools. In a tight one, `serial` leaves no batch a spare place.

    In a dense one the quorums overlap so much that counting no longer gives the optimum.
    """
    fleet = Fleet(chance.randint(30, 300))
    everyone = list(range(fleet.hosts))
    fleet.ini = f"h[0:{fleet.hosts - 1}]\n"
    per_rack, racks = chance.randint(1, 3), max(3, fleet.hosts // chance.randint(5, 14))
    if is_dense:
        racks = math.ceil(fleet.hosts / (3 * per_rack))
    rack_of = (
        [chance.randrange(racks) for _ in everyone]
        if chance.random() < 0.5 and not is_dense
        else [n % racks for n in everyone]
    )
    for rack in sorted(set(rack_of)):
        fleet.add_group(f"rack_{rack}", [host for host in everyone if rack_of[host] == rack], per_rack)
    fleet.flags += [f"--max-down-per=group:rack_*={per_rack}", "--max-down-per=group:quorum_*=minority"]
    stateful = chance.sample(everyone, chance.randint(12, min(fleet.hosts, 60) if is_dense else fleet.hosts))
    for quorum in range(
        chance.randint(len(stateful) // 2, 2 * len(stateful)) if is_dense else chance.randint(3, len(stateful) // 2)
    ):
        size = chance.randint(3, 7)
        fleet.add_group(f"quorum_{quorum}", chance.sample(stateful, size), (size - 1) // 2)
    for pool in range(chance.randint(1, 4)):
        members, percent = chance.sample(everyone, chance.randint(8, fleet.hosts)), chance.choice([15, 20, 25, 34, 50])
        percent = max(percent, 34) if is_dense else percent
        fleet.add_group(f"pool_{pool}", members, max(1, len(members) * percent // 100))
        fleet.flags.append(f"--max-down=pool_{pool}={percent}%")
    if is_tight:
        serial = fleet.hosts // fleet.simple_bound()
        spare = -fleet.hosts % serial
        fleet.ini += "[spare]\n" + "".join(f"h{fleet.hosts + n}\n" for n in range(spare))
        fleet.hosts += spare
        fleet.caps.append((list(range(fleet.hosts)), serial))
        fleet.flags.append(f"--serial={serial}")
    return fleet


def fits(fleet: Fleet, batches: int) -> bool | None:
    """`None` if the solver could not tell in time."""
    model = cp_model.CpModel()
    is_in = [[model.new_bool_var("") for _ in range(batches)] for _ in range(fleet.hosts)]
    for choices in is_in:
        model.add_exactly_one(choices)
    for members, most in fleet.caps:
        for batch in range(batches):
            model.add(sum(is_in[host][batch] for host in members) <= most)
    # The batches are all alike, so the hosts of one cap that allows only one can be pinned.
    apart = max((members for members, most in fleet.caps if most == 1), key=len, default=[])
    for batch, host in enumerate(apart):
        model.add(is_in[host][batch] == 1)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = SOLVER_SECONDS
    status = solver.solve(model)
    return None if status == cp_model.UNKNOWN else bool(status != cp_model.INFEASIBLE)


def excess(fleet: Fleet, batches: int) -> int | None:
    """How many batches fewer there could be. Counting alone proves that none can go below the simple bound."""
    fewest = batches
    while fewest > fleet.simple_bound():
        match fits(fleet, fewest - 1):
            case None:
                return None
            case False:
                break
            case True:
                fewest -= 1
    return batches - fewest


def lengths(options: Options) -> None:
    chance = random.Random(options.seed)
    heading("fleets of 30 to 300 hosts", "at the optimum", "one above", "more", "undecided", "batches", "slowest")
    for is_dense, is_tight in itertools.product([False, True], repeat=2):
        title = ("dense, " if is_dense else "") + ("with every batch full" if is_tight else "without `serial`")
        excesses: Counter[int | None] = Counter()
        total, slowest = 0, 0.0
        for _ in range(FLEETS // 2):
            fleet = random_fleet(chance, is_tight, is_dense)
            write_files(options.scratch, {"fleet.ini": fleet.ini})
            command: Command = [BINARY, "rollout", "--json", "-i", options.scratch / "fleet.ini", *fleet.flags]
            batches = [{int(name[1:]) for name in batch} for batch in json.loads(output_of(command))["batches"]]
            if any(len(batch.intersection(members)) > most for batch in batches for members, most in fleet.caps):
                raise RuntimeError(f"an unsafe rollout: {command}")
            above = excess(fleet, len(batches))
            excesses[above and min(above, 2)] += 1
            total, slowest = total + len(batches), max(slowest, *seconds_of(process(command), runs=1))
        row(f"{FLEETS // 2} {title}", *(str(excesses[key]) for key in (0, 1, 2, None)), f"{total:,}", duration(slowest))


def large_fleet(hosts: int, seed: int) -> str:
    """Racks of 100 by a variable, a pool of half the hosts, and a quorum of five for every 50."""
    chance, names = random.Random(seed), inputs.container_names(hosts, seed)
    lines = ["[fleet]", *(f"{name} rack=r{n // 100} ansible_host=10.0.0.1 slot={n}" for n, name in enumerate(names))]
    lines += ["[web]", *chance.sample(names, hosts // 2)]
    for quorum in range(hosts // 50):
        lines += [f"[etcd_{quorum}]", *chance.sample(names, 5)]
    return "\n".join(lines)


def times(options: Options) -> None:
    heading("three rules", "time", "beside `inventory --json`", "batches", "at least")
    rules = ["--max-down=web=2%", "--max-down-per=group:etcd_*=minority", "--max-down-per=var:rack=2"]
    for hosts in (options.hosts, 10 * options.hosts):
        write_files(options.scratch, {"large.ini": large_fleet(hosts, options.seed)})
        source: Command = ["--json", "-i", options.scratch / "large.ini"]
        for title, flags in [("", []), (", `--serial 20`", ["--serial=20"])]:
            command = [BINARY, "rollout", *source, *rules, *flags]
            ours, beside = seconds_of(process(command), process([BINARY, "inventory", *source]))
            reply = json.loads(output_of(command))
            counts = [f"{len(reply['batches']):,}", f"{reply['at_least']:,}"]
            row(
                f"{hosts:,} hosts, {hosts // 100:,} racks{title}", duration(ours), f"{ours / beside:.1f} times", *counts
            )


def main(options: Options) -> None:
    times(options)
    lengths(options)
