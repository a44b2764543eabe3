"""Load and churn over 50 random fleets of 1,000 hosts and 9 servers. The last two rows are simulated here."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from harness import Server, hostorder
from measure import Options, call, duration, heading, row, seconds_of

FLEETS, HOSTS, SERVERS = 50, 1000, 9
COLUMNS = {
    "busiest server / ideal": ".2f",
    "same, after one server fails": ".2f",
    "lists changed: a host leaves": ".1f",
    "ten hosts are appended": ".1f",
    "a server joins": ".0f",
    "first choices moved: a server joins": ".0f",
}

Lists = dict[str, list[str]]
Strategy = Callable[[list[str], list[str], Lists | None], Lists]
"""From hosts, servers and the lists in use, if there are any, to the new lists."""


def served(server: Server, *, is_sticky: bool = False, **options: object) -> Strategy:
    def place(hosts: list[str], servers: list[str], in_use: Lists | None) -> Lists:
        request = {"ref_list": hosts, "src_list": servers, "previous": in_use if is_sticky else None, **options}
        lists: Lists = server.call("/dist-sort/batch", request).json["sorted_lists"]
        return lists

    return place


def shuffled(hosts: list[str], servers: list[str], _in_use: Lists | None) -> Lists:
    def shuffle(host: str) -> list[str]:
        order = sorted(servers)
        random.Random(host).shuffle(order)
        return order

    return {host: shuffle(host) for host in hosts}


def rendezvous(hosts: list[str], servers: list[str], _in_use: Lists | None) -> Lists:
    def score(host: str, server: str) -> bytes:
        return hashlib.blake2b(f"{host} {server}".encode(), digest_size=8).digest()

    return {host: sorted(servers, key=partial(score, host)) for host in hosts}


def first_two(strategy: Strategy) -> Strategy:
    return lambda *given: {host: servers[:2] for host, servers in strategy(*given).items()}


def busiest(lists: Lists, down: str = "") -> float:
    """The busiest server's load, as a share of the ideal."""
    loads = Counter(next(server for server in servers if server != down) for servers in lists.values())
    return max(loads.values()) * len(loads) / len(lists)


def one_fleet(strategy: Strategy, chance: random.Random) -> list[float]:
    def names(prefix: str, count: int) -> list[str]:
        return [f"{prefix}-{chance.getrandbits(48):x}" for _ in range(count)]

    hosts, servers = names("host", HOSTS), names("server", SERVERS)
    before = strategy(hosts, servers, None)
    leaver = chance.choice(hosts)
    fewer_hosts = strategy([host for host in hosts if host != leaver], servers, before)
    more_hosts = strategy(hosts + names("host", 10), servers, before)
    more_servers = strategy(hosts, servers + names("server", 1), before)
    # Slack lets the loads drift, so they are judged after the change that strains them most.
    return [
        busiest(more_servers),
        mean(busiest(more_servers, down) for down in servers),
        *(
            sum(after.get(host, in_use) != in_use for host, in_use in before.items())
            for after in (fewer_hosts, more_hosts, more_servers)
        ),
        sum(before[host][0] != after[0] for host, after in more_servers.items()),
    ]


def chart(results: dict[str, list[float]], path: Path) -> None:
    panels = [
        ("Busiest after a failure / ideal", 1),
        ("Lists changed: a host leaves", 2),
        ("Lists changed: a server joins", 4),
    ]
    styles, height = list(COLUMNS.values()), 40 + 25 * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {height}" font-family="sans-serif" font-size="12">',
        "<title>Load and churn by strategy; shorter is better</title>",
        f'<rect width="900" height="{height}" fill="#fff"/>',
    ]
    for line, (name, figures) in enumerate(results.items()):
        y, colour = 36 + 25 * line, "#1a7f64" if "balanced" in name else "#9aa4ad"
        parts.append(f'<text x="240" y="{y + 13}" text-anchor="end">{name.replace("`", "")}</text>')
        for panel, (title, column) in enumerate(panels):
            x, width = 250 + 215 * panel, 160 * figures[column] / max(each[column] for each in results.values())
            if line == 0:
                parts.append(f'<text x="{x}" y="22" font-weight="bold" font-size="11">{title}</text>')
            parts.append(f'<rect x="{x}" y="{y}" width="{max(width, 1):.0f}" height="18" fill="{colour}"/>')
            parts.append(f'<text x="{x + width + 6:.0f}" y="{y + 13}">{figures[column]:{styles[column]}}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]))


def compare_churn(server: Server, options: Options) -> None:
    strategies = {
        "`rotate`": served(server),
        "`rotate`, `count: 2`": served(server, count=2),
        "`balanced`": served(server, strategy="balanced"),
        "`balanced`, `count: 2`": served(server, strategy="balanced", count=2),
        "`balanced`, `count: 2`, `previous`": served(server, strategy="balanced", count=2, is_sticky=True),
        "`balanced`, `count: 2`, `previous`, `slack: 10`": served(
            server, strategy="balanced", count=2, is_sticky=True, slack=10
        ),
        "shuffle by host name, first two": first_two(shuffled),
        "rendezvous hashing, first two": first_two(rendezvous),
    }
    heading("", *COLUMNS)
    results = {}
    for name, strategy in strategies.items():
        chance = random.Random(options.seed)
        results[name] = [mean(each) for each in zip(*(one_fleet(strategy, chance) for _ in range(FLEETS)), strict=True)]
        row(name, *(f"{figure:{style}}" for figure, style in zip(results[name], COLUMNS.values(), strict=True)))
    if options.chart:
        chart(results, options.chart)


def compare_times(server: Server, options: Options) -> None:
    hosts = [f"host-{number}.example.org" for number in range(10 * options.hosts)]
    servers = [f"server-{number}" for number in range(SERVERS)]
    heading(f"{len(hosts):,} hosts by {SERVERS} servers", "without `previous`", "with it", "ratio")
    cases: list[tuple[str, dict[str, object], dict[str, object]]] = [
        ("whole lists, a host has left", {"ref_list": [*hosts, "gone"]}, {}),
        ("whole lists, a server has joined", {"src_list": servers[1:]}, {}),
        ("lists of two, a host has left", {"ref_list": [*hosts, "gone"]}, {"count": 2}),
        ("lists of two, a server has joined, `slack: 10`", {"src_list": servers[1:]}, {"count": 2, "slack": 10}),
        ("lists of two, from `rotate`, `slack: 10`", {"strategy": "rotate", "slack": 0}, {"count": 2, "slack": 10}),
    ]
    for name, before, common in cases:
        request = {"ref_list": hosts, "src_list": servers, "strategy": "balanced", **common}
        in_use = server.call("/dist-sort/batch", request | before).json["sorted_lists"]
        bodies = (json.dumps(body).encode() for body in (request, request | {"previous": in_use}))
        without, with_it = seconds_of(*(call(server, "/dist-sort/batch", body) for body in bodies))
        row(name, duration(without), duration(with_it), f"{with_it / without:.1f}")


def main(options: Options) -> None:
    with hostorder() as server:
        compare_churn(server, options)
        compare_times(server, options)
