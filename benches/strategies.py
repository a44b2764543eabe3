"""Load and churn over 50 random fleets of 1,000 hosts and 9 servers. The last two rows are simulated here."""

import hashlib
import random
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from harness import Server, hostorder
from measure import Options, heading, row

FLEETS, HOSTS, SERVERS = 50, 1000, 9

Lists = dict[str, list[str]]
Strategy = Callable[[list[str], list[str]], Lists]


def served(server: Server, strategy: str, hosts: list[str], servers: list[str]) -> Lists:
    reply = server.call("/dist-sort/batch", {"ref_list": hosts, "src_list": servers, "strategy": strategy})
    lists: Lists = reply.json["sorted_lists"]
    return lists


def shuffled(hosts: list[str], servers: list[str]) -> Lists:
    def shuffle(host: str) -> list[str]:
        order = sorted(servers)
        random.Random(host).shuffle(order)
        return order

    return {host: shuffle(host) for host in hosts}


def rendezvous(hosts: list[str], servers: list[str]) -> Lists:
    def score(host: str, server: str) -> bytes:
        return hashlib.blake2b(f"{host} {server}".encode(), digest_size=8).digest()

    return {host: sorted(servers, key=partial(score, host)) for host in hosts}


def busiest(lists: Lists, down: str = "") -> float:
    """The busiest server's load, as a share of the ideal."""
    loads = Counter(next(server for server in servers if server != down) for servers in lists.values())
    return max(loads.values()) * (SERVERS - bool(down)) / len(lists)


def one_fleet(strategy: Strategy, chance: random.Random) -> list[float]:
    hosts = [f"host-{chance.getrandbits(48):x}" for _ in range(HOSTS)]
    *servers, spare = (f"server-{chance.getrandbits(48):x}" for _ in range(SERVERS + 1))
    before = strategy(hosts, servers)
    leaver = chance.choice(hosts)
    fewer = strategy([host for host in hosts if host != leaver], servers)
    more = strategy(hosts, [*servers, spare])
    return [
        busiest(before),
        mean(busiest(before, down) for down in servers),
        sum(before[host] != after for host, after in fewer.items()),
        sum(before[host][0] != after[0] for host, after in more.items()),
    ]


def chart(results: dict[str, list[float]], path: Path) -> None:
    panels = [
        ("Busiest server after a failure / ideal", 1, ".2f"),
        ("Lists changed: a host leaves", 2, ".0f"),
        ("First choices moved: a server joins", 3, ".0f"),
    ]
    parts = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 840 140" font-family="sans-serif" font-size="12">']
    parts.append(
        '<title>Load and churn by strategy; shorter is better</title><rect width="840" height="140" fill="#fff"/>'
    )
    for line, (name, figures) in enumerate(results.items()):
        y, colour = 36 + 25 * line, "#1a7f64" if name == "balanced" else "#9aa4ad"
        parts.append(f'<text x="130" y="{y + 13}" text-anchor="end">{name}</text>')
        for panel, (title, column, style) in enumerate(panels):
            x, width = 140 + 235 * panel, 170 * figures[column] / max(each[column] for each in results.values())
            if line == 0:
                parts.append(f'<text x="{x}" y="22" font-weight="bold" font-size="11">{title}</text>')
            parts.append(f'<rect x="{x}" y="{y}" width="{max(width, 1):.0f}" height="18" fill="{colour}"/>')
            parts.append(f'<text x="{x + width + 6:.0f}" y="{y + 13}">{figures[column]:{style}}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]))


def main(options: Options) -> None:
    heading(
        "",
        "busiest server / ideal",
        "same, after one server fails",
        "lists changed when a host leaves",
        "first choices moved when a server joins (100 at least)",
    )
    results = {}
    with hostorder() as server:
        ours: dict[str, Strategy] = {name: partial(served, server, name) for name in ("rotate", "balanced")}
        for name, strategy in {**ours, "shuffle by host name": shuffled, "rendezvous hashing": rendezvous}.items():
            chance = random.Random(options.seed)
            figures = [mean(each) for each in zip(*(one_fleet(strategy, chance) for _ in range(FLEETS)), strict=True)]
            results[name] = figures
            row(name, f"{figures[0]:.2f}", f"{figures[1]:.2f}", f"{figures[2]:.1f}", f"{figures[3]:.0f}")
    if options.chart:
        chart(results, options.chart)
