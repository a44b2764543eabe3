"""A random inventory that can be written as INI or as YAML, with vars files and plays to ask about."""

import random
from collections.abc import Iterator
from typing import Any

GROUPS = ["web", "db", "Web", "eu", "us_east", "a", "app-1", "prod", "w1x", "z9", "edge"]
HOSTS = [
    "w1",
    "w2",
    "w10",
    "W4",
    "db-a",
    "db.b",
    "10.0.0.1",
    "h[1:3]",
    "r[08:12:2]",
    "[a:b]x",
    "p1:2222",
    "é1",
    "ghost",
]
KEYS = ["x", "y", "conf", "ansible_port", "list"]

# Written as they stand. They need not mean the same in the two formats: Ansible is asked about each.
HOST_LINE_VALUES = [
    *["1", "-7", "1.10", "010", "0x1f", "1_0", "1e3", "True", "true", "None", "yes", "a,b", "1,2", "1.2.3", "(1)"],
    *['"1"', "'\"1\"'", '"a=b"', "C:\\x", "a#b", "[a]", "''", "b'x'", "{{x}}", "é", "1+2j", "...", "-"],
    *["\"['a',1]\"", "\"{'k':1}\"", "\"{'j':{'m':2}}\"", "\"{'j':{'n':[3]}}\""],
]
VARS_VALUES = [
    *HOST_LINE_VALUES,
    *["a # b", "1 # b", "{'k': 2, 'j': {'m': 1}}", "[1, (2, None)]", "it's", '"a" "b"', "{{ x }}"],
]
YAML_VALUES = [
    *["1", "-7", "1.10", "010", "0x1F", "0b11", "1_000", "1e3", "1.0e+3", ".5", "1:30", "1:60", "08", "é", "a#b"],
    *["yes", "No", "oFF", "y", "~", "null", "", "'1'", '"a\\nb"', "a # b", "'{{ x }}'", "[a, 1, on]"],
    *["2024-01-02", "2024-1-2", "2024-01-02 03:04:05.5 +1", "!unsafe '{{ x }}'", "!unsafe [a, 5]", "!vault abc"],
    *["!!str 5", "{k: 1}", "{j: {m: 2}}", "{j: {n: [3]}, 1: a}", "{j: 5}", "{<<: {k: 3}, l: 4}"],
]


class RandomInventory:
    def __init__(self, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.groups = chance.sample(GROUPS, chance.randint(1, 8))
        self.hosts = {group: self.some(HOSTS, 4) for group in ["ungrouped", "all", *self.groups]}
        # Children come later in the list than their parents, so there is no cycle.
        self.children = {group: self.some(self.groups[at + 1 :], 3) for at, group in enumerate(self.groups)}
        self.children |= {"all": self.some(self.groups, 2), "ungrouped": []}

    def some(self, items: list[str], most: int) -> list[str]:
        return self.chance.sample(items, self.chance.randint(0, min(most, len(items))))

    def variables(self, values: list[str], of_group: bool = False) -> list[tuple[str, str]]:
        pairs = [(key, self.chance.choice(values)) for key in self.some(KEYS, 3)]
        if of_group and self.chance.random() < 0.25:
            pairs.append(("ansible_group_priority", self.chance.choice(["0", "5", "'10'", "-1", "high"])))
        return pairs

    def ini(self) -> str:
        sections = []
        for group, hosts in self.hosts.items():
            lines = [" ".join([host, *map("=".join, self.variables(HOST_LINE_VALUES))]) for host in hosts]
            cut = self.chance.randint(0, len(lines))
            sections += [[f"[{group}]", *lines[:cut]], [f"[{group}:hosts] # again", *lines[cut:]]]
            sections.append([f"[{group}:children]", *self.children[group]])
            sections.append([f"[{group}:vars]", *map(" = ".join, self.variables(VARS_VALUES, of_group=True))])
        self.chance.shuffle(sections)
        kept = [section for section in sections if len(section) > 1 or self.chance.random() < 0.8]
        return "\n".join(line for section in kept for line in section) + "\n"

    def yaml(self) -> str:
        described: set[str] = set()

        def mapping(pairs: list[tuple[str, str]]) -> list[str]:
            return [f"  {key}: {value}" for key, value in pairs]

        def group(name: str) -> Iterator[str]:
            yield f"{name}:"
            if name in described:
                return
            described.add(name)
            for section in self.chance.sample(["hosts", "children", "vars"], 3):
                yield f"  {section}:"
                if section == "vars":
                    yield from (f"  {line}" for line in mapping(self.variables(YAML_VALUES, of_group=True)))
                for host in self.hosts[name] if section == "hosts" else []:
                    yield from (f"    {line}" for line in [f"'{host}':", *mapping(self.variables(YAML_VALUES))])
                for child in self.children[name] if section == "children" else []:
                    yield from (f"    {line}" for line in group(child))

        names = self.chance.sample(list(self.hosts), len(self.hosts))
        return "\n".join(line for name in names for line in group(name)) + "\n"

    def vars_files(self) -> dict[str, str]:
        owners = [f"group_vars/{name}" for name in self.some(list(self.hosts), 4)]
        owners += [f"host_vars/{name}" for name in self.some(["w1", "w2", "h2", "db.b"], 2)]
        layouts = [[""], [".yml"], [".yaml", ".yml"], ["/10.yml", "/2.yml", "/x/a", "/skip.txt"]]
        paths = [owner + ending for owner in owners for ending in self.chance.choice(layouts)]
        return {path: "".join(f"{key}: {value}\n" for key, value in self.variables(YAML_VALUES)) for path in paths}

    def pattern(self) -> str:
        def term() -> str:
            plain = [*self.groups, *self.groups, "all", "ungrouped", "w1", "db.b", "10.0.0.1", "nothing", "localhost"]
            wild = ["w*", "*1", "?1", "[dw]*", "[!w]*", "~w\\d+", "~(db|h)", "~(?!w).*1$", "*"]
            name = self.chance.choice(plain + wild)
            subscript = self.chance.choice(["[0]", "[-1]", "[1:2]", "[1:]", "[2:0]", "[5]", *[""] * 20])
            return self.chance.choice(["", "", "", "&", "!"]) + name + subscript

        return self.chance.choice(",:").join(term() for _ in range(self.chance.randint(1, 3)))

    def play(self) -> dict[str, Any]:
        play = {
            "pattern": self.pattern(),
            "order": self.chance.choice(["inventory", "inventory", "reverse_inventory", "sorted", "reverse_sorted"]),
            "serial": self.chance.choices([1, 2, "3", "29%", "50%", "0%", 0, -1, 2.9], k=self.chance.randint(0, 2)),
        }
        return play | ({"limit": self.pattern()} if self.chance.random() < 0.25 else {})
