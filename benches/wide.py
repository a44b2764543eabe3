"""Unusual shapes at two sizes. Growth is the time taken per ten times the input plus output; 10 is linear."""

import json
import random
from collections.abc import Callable

import inputs
from harness import BINARY, output_of, write_files
from measure import Options, duration, heading, process, row, seconds_of

Case = tuple[list[str], dict[str, str]]
"""The arguments, and the files that they name."""

INVENTORY = ["inventory", "--json", "-i", "hosts"]


def small_groups(size: int, _: int) -> Case:
    return INVENTORY, {"hosts": "".join(f"[g{n}]\nh{n}a\nh{n}b\n[g{n}:vars]\nv={n}\n" for n in range(size))}


def deep_nesting(size: int, _: int) -> Case:
    def level(n: int) -> str:
        return f"[g{n}]\nh{n}-[1:{size // 100}]\n[g{n}:vars]\nv={n}\n" + (f"[g{n}:children]\ng{n - 1}\n" if n else "")

    return INVENTORY, {"hosts": "".join(map(level, range(100)))}


def many_memberships(size: int, seed: int) -> Case:
    chance, groups = random.Random(seed), [[f"[g{n}:vars]\nv={n}\nw{n % 10}={n}\n[g{n}]"] for n in range(500)]
    for host in range(size):
        for group in chance.sample(groups, 50):
            group.append(f"host{host}")
    return INVENTORY, {"hosts": "\n".join(line for group in groups for line in group)}


def host_vars_files(size: int, _: int) -> Case:
    files = {f"host_vars/h{n}.yml": f"a: {n}\nb: [x, y]\n" for n in range(size // 2)}
    return INVENTORY, {"hosts": f"h[0:{size // 2}]\n", **files}


def one_of_many(size: int, seed: int) -> Case:
    return ["explain", "-i", "hosts", "h7"], host_vars_files(4 * size, seed)[1]


def group_variables(size: int, _: int) -> Case:
    return INVENTORY, {"hosts": f"h[1:{size // 10}]\n[all:vars]\n" + "".join(f"v{n}=text{n}\n" for n in range(500))}


def explain(size: int, seed: int) -> Case:
    return [*INVENTORY, "--explain"], {"hosts": inputs.ini(inputs.fleet(size, seed))}


def long_pattern(size: int, seed: int) -> Case:
    hosts = inputs.fleet(size, seed)
    kinds = ["{name}", "!{name}", "{stem}*", "dc1[{n}]"]
    terms = [kinds[n % 4].format(name=host.name, stem=host.name[:-16], n=n) for n, host in enumerate(hosts[::10])]
    return ["hosts", "-i", "hosts", "--limit=@limit"], {"hosts": inputs.ini(hosts), "limit": "\n".join(terms)}


def balanced(size: int, seed: int, *flags: str, servers: int = 9) -> Case:
    arguments = ["dist-sort", "--json", "--strategy=balanced", "--ref-list=@hosts", "--src-list=@servers", *flags]
    names = "\n".join(f"mq{n}" for n in range(servers))
    return arguments, {"hosts": "\n".join(inputs.container_names(size, seed)), "servers": names}


def one_host(size: int, _: int) -> Case:
    def variable(n: int) -> dict[str, object]:
        return {
            "inventory_hostname": "h",
            "key": f"k{n % 50}",
            "value": json.dumps({f"e{n}": n}),
            "variable_priority": n,
        }

    state = inputs.state_of([inputs.resource("ansible_host_var", "v", {str(n): variable(n) for n in range(size)})])
    return ["merge-vars", "state", "--explain", "--decode-json", "--hash-behaviour=merge"], {"state": state}


SHAPES: dict[str, tuple[str, Callable[[int, int], Case]]] = {
    "groups": ("{size:,} small groups", small_groups),
    "nesting": ("100 levels of nesting, {size:,} hosts", deep_nesting),
    "memberships": ("{size:,} hosts, each in 50 groups", many_memberships),
    "host-vars": ("{half:,} `host_vars` files", host_vars_files),
    "one-host": ("`explain` of one host, beside {double:,} `host_vars` files", one_of_many),
    "group-vars": ("500 group variables, {tenth:,} hosts", group_variables),
    "explain": ("`explain`, {size:,} hosts", explain),
    "pattern": ("a pattern of {tenth:,} terms, {size:,} hosts", long_pattern),
    "balanced": ("`balanced`, {size:,} hosts, 9 servers", balanced),
    "weights": (
        "the same, with uneven weights",
        lambda size, seed: balanced(size, seed, "--weights=mq0=20,mq1=5,mq2=0"),
    ),
    "servers": (
        "`balanced`, 1,000 hosts, {hundredth:,} servers",
        lambda size, seed: balanced(1000, seed, servers=size // 100),
    ),
    "resources": ("{size:,} resources for one host", one_host),
}


def main(options: Options) -> None:
    heading("shape", "time", "ten times as large", "growth")
    for name in options.shapes or SHAPES:
        title, make = SHAPES[name]
        works, volumes = [], []
        for size in (options.hosts, 10 * options.hosts):
            arguments, files = make(size, options.seed)
            directory = options.scratch / f"{name}{size}"
            write_files(directory, files)
            works.append(process([BINARY, *arguments], directory))
            volumes.append(sum(map(len, files.values())) + len(output_of([BINARY, *arguments], directory)))
        small, large = seconds_of(*works, runs=5)
        growth = 10 * (large / small) / (volumes[1] / volumes[0])
        size = options.hosts
        title = title.format(size=size, double=2 * size, half=size // 2, tenth=size // 10, hundredth=size // 100)
        row(title, duration(small), duration(large), f"{growth:.1f}")
