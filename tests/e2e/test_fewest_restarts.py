"""Fleets change at random. After each step `balanced` must keep its guarantees and match a solver's optimum."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest
from ortools.sat.python import cp_model

STEPS = 8


@dataclass
class Fleet:
    hosts: list
    weights: dict
    count: int | None
    slack: int
    zones: dict = field(default_factory=dict)

    def request(self, **more):
        zones = {name: zone for name, zone in self.zones.items() if name in self.weights or name in self.hosts}
        lists = {"ref_list": self.hosts, "src_list": list(self.weights), "count": self.count}
        return {**lists, "strategy": "balanced", "weights": self.weights, "zones": zones, "slack": self.slack, **more}

    def live(self):
        return [server for server, weight in self.weights.items() if weight]

    def length(self):
        return min(self.count or len(self.weights), len(self.weights))

    def pools(self):
        """The hosts of each pool, with its servers."""
        pools = {}
        for host in self.hosts:
            zone = self.zones.get(host)
            own = [server for server in self.live() if zone and self.zones.get(server) == zone]
            pools.setdefault(zone if own else None, ([], own or self.live()))[0].append(host)
        return pools.values()

    def seconds(self, own, first):
        others = [server for server in (own if len(own) > 1 else self.live()) if server != first]
        return others if self.length() > 1 else []

    def is_well_formed(self, servers, own):
        def part(server):
            return (self.weights[server] == 0, server not in own)

        if len(set(servers)) != len(servers) or not set(servers) <= set(self.weights):
            return False
        return list(map(part, servers)) == sorted(map(part, self.weights))[: self.length()]

    def within_share(self, load, hosts, server, among):
        """Two conditions, on numbers or on the solver's variables."""
        total, share = 100 * sum(self.weights[other] for other in among), hosts * self.weights[server]
        return [(load + 1) * total > share * (100 - self.slack), (load - 1) * total < share * (100 + self.slack)]


def check_guarantees(fleet, lists):
    for hosts, own in fleet.pools():
        assert all(fleet.is_well_formed(lists[host], own) for host in hosts)
        for first in own:
            row = [lists[host] for host in hosts if lists[host][0] == first]
            assert all(fleet.within_share(len(row), len(hosts), first, own))
            seconds = fleet.seconds(own, first)
            for second in seconds:
                load = sum(servers[1] == second for servers in row)
                assert all(fleet.within_share(load, len(row), second, seconds))


def most_that_can_stay(fleet, previous, hosts, own):
    """How many lists of one pool, and then how many first choices."""
    known = [previous[host] for host in hosts if host in previous]
    had_first = Counter(servers[0] for servers in known)
    could_stand = [servers for servers in known if fleet.is_well_formed(servers, own)]
    model = cp_model.CpModel()

    def at_most(*bounds):
        variable = model.new_int_var(0, len(hosts), "")
        for bound in bounds:
            model.add(variable <= bound)
        return variable

    rows, lists, firsts = {first: at_most() for first in own}, [], []
    model.add(sum(rows.values()) == len(hosts))
    for first, row in rows.items():
        conditions = fleet.within_share(row, len(hosts), first, own)
        standing = [servers for servers in could_stand if servers[0] == first]
        firsts.append(at_most(row, had_first[first]))
        cells = {second: at_most() for second in fleet.seconds(own, first)}
        for second, cell in cells.items():
            conditions += fleet.within_share(cell, row, second, list(cells))
            lists.append(at_most(cell, sum(servers[1] == second for servers in standing)))
        if cells:
            conditions.append(sum(cells.values()) == row)
        else:
            lists.append(at_most(row, len(standing)))
        for condition in conditions:
            model.add(condition)
    model.maximize(sum(lists) * (len(hosts) + 1) + sum(firsts))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8
    assert solver.solve(model) == cp_model.OPTIMAL
    return solver.value(sum(lists)), solver.value(sum(firsts))


def change(fleet, chance, has_traits):
    def name(prefix):
        return f"{prefix}{chance.getrandbits(40):x}"

    kinds = ["join", "leave", "server joins", "server leaves", "slack", "count"]
    several = chance.choice([1, 1, 3, 1 + len(fleet.hosts) // 3])
    match chance.choice(kinds + ["drain", "weigh", "zone", "zone"] * has_traits):
        case "join":
            fleet.hosts += [name("h") for _ in range(several)]
        case "leave":
            fleet.hosts = chance.sample(fleet.hosts, max(1, len(fleet.hosts) - several))
        case "server joins":
            fleet.weights[name("s")] = 1
        case "server leaves" if len(fleet.live()) > 1:
            del fleet.weights[chance.choice(list(fleet.weights))]
        case "drain" if len(fleet.live()) > 1:
            fleet.weights[chance.choice(fleet.live())] = 0
        case "weigh":
            fleet.weights[chance.choice(list(fleet.weights))] = chance.choice([1, 2, 3, 7])
        case "zone":
            share = chance.choice([0.1, 0.9])
            names = [*fleet.hosts, *fleet.weights]
            fleet.zones |= {name: chance.choice("abc") for name in names if chance.random() < share}
        case "slack":
            fleet.slack = chance.choice([0, 0, 5, 10, 50, 100])
        case "count" if chance.random() < 0.3:
            fleet.count = chance.choice([None, 1, 2, 3])


def place(server, body):
    reply = server.call("/dist-sort/batch", body)
    assert reply.status == 200, reply.body
    return reply.json


@pytest.mark.parametrize("has_traits", [False, True], ids=["plain", "weights and zones"])
def test_every_step_changes_the_fewest_lists(server, request, has_traits):
    for seed in range(request.config.getoption("--fleets")):
        chance = random.Random(seed)
        hosts = [f"h{n}" for n in range(chance.choice([chance.randint(1, 12), chance.randint(13, 150), 1000]))]
        weights = {f"s{n}": 1 for n in range(chance.randint(1, 7))}
        fleet = Fleet(hosts, weights, chance.choice([None, 1, 2, 2, 2, 3]), chance.choice([0, 0, 10]))
        start = chance.choice(["rotate", "balanced"])
        previous = place(server, fleet.request(strategy=start, weights=None, slack=None))["sorted_lists"]
        for step in range(STEPS):
            change(fleet, chance, has_traits)
            reply = place(server, fleet.request(previous=previous))
            lists, in_both = reply["sorted_lists"], [host for host in fleet.hosts if host in previous]
            check_guarantees(fleet, lists)
            assert reply["restart"] == [host for host in in_both if lists[host] != previous[host]]
            firsts_kept = sum(lists[host][0] == previous[host][0] for host in in_both)
            kept = (len(in_both) - len(reply["restart"]), firsts_kept)
            optima = [most_that_can_stay(fleet, previous, *pool) for pool in fleet.pools()]
            assert kept == tuple(map(sum, zip(*optima, strict=True))), f"fleet {seed}, step {step}"
            again = place(server, fleet.request(previous=reply))
            assert (again["changed"], again["restart"], again["sorted_lists"]) == (False, [], lists)
            previous = lists
