"""The procedure in docs/strategies.md, written out again from that page, must give the product's order."""

import random

from xxhash import xxh3_64_intdigest as xxh3

MASK = 2**64 - 1


def cost(host, server, weight, seed):
    z = xxh3(host.encode(), seed) ^ xxh3(server.encode(), seed ^ MASK)
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    u = (z ^ z >> 31) >> 34
    e = u * (6 * 2**30 - u) // (6 * 2**30 - 4 * u)
    return e * (MASK // max(weight, 1)) >> 32


def arrange(hosts, weights, zones, modifier):
    seed = xxh3(str(modifier).encode())

    def by_cost(host, servers):
        return sorted(servers, key=lambda server: (cost(host, server, weights[server], seed), server))

    def seat(queue, servers):
        total = sum(weights[server] for server in servers)
        seats = {server: len(queue) * weights[server] // total for server in servers}
        may_round_up = {server for server in servers if len(queue) * weights[server] % total}
        spare = len(queue) - sum(seats.values())
        for host in queue if servers else []:
            server = next(s for s in by_cost(host, servers) if seats[s] or (spare and s in may_round_up))
            if seats[server]:
                seats[server] -= 1
            else:
                spare -= 1
                may_round_up.remove(server)
            lists[host].append(server)

    live = [server for server in weights if weights[server]]
    lists = {host: [] for host in hosts}
    pools = {}
    for host in sorted(hosts, key=lambda host: (xxh3(host.encode(), seed), host)):
        own = [server for server in live if host in zones and zones.get(server) == zones[host]]
        pools.setdefault((zones[host] if own else None, tuple(own or live)), []).append(host)
    for (_, own), queue in pools.items():
        seat(queue, own)
        for first in own:
            seat([h for h in queue if lists[h][0] == first], [s for s in (own if len(own) > 1 else live) if s != first])
        for host in queue:
            for servers in (own, live, weights):
                lists[host] += [server for server in by_cost(host, servers) if server not in lists[host]]
    return lists


def test_the_documented_procedure_is_the_products(server):
    chance = random.Random(1)
    for _ in range(200):
        hosts = [f"host{n}" for n in range(chance.randint(0, 80))]
        weights = {f"sérver{n}": chance.choice([0, 1, 1, 1, 2, 7]) for n in range(chance.randint(0, 7))} | {"s": 1}
        zones = {name: chance.choice("abc") for name in [*hosts, *weights] if chance.random() < 0.6}
        zones, modifier = chance.choice([{}, zones]), chance.choice([0, 5, -(10**30)])
        lists = {"ref_list": hosts, "src_list": list(weights)}
        body = {**lists, "strategy": "balanced", "weights": weights, "zones": zones, "sort_modifier": modifier}
        assert server.call("/dist-sort/batch", body).json["sorted_lists"] == arrange(hosts, weights, zones, modifier)
