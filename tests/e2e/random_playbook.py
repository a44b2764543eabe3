"""Random repositories with roles, imports, vars files and extra vars, whose tasks only print what they see."""

import json
import random
from typing import Any

Json = dict[str, Any]
HOSTS = ["h1", "h2"]
ROLES = ["r0", "r1", "r2", "r3"]
NAMES = ["a", "b", "m", "n", "t"]
UNSET = "(unset)"
MARKER = "PROBE"


def probe(role: str) -> Json:
    values = ", ".join(f"'{name}': {name} | default('{UNSET}')" for name in NAMES)
    seen = f"[ansible_play_name, '{role}', inventory_hostname, ansible_play_batch, {{{values}}}]"
    return {"debug": {"msg": f"{MARKER} {{{{ {seen} | to_json | b64encode }}}}"}}


class RandomPlaybook:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.files: dict[str, str] = {}
        self.count = 0
        self.roles_directory = self.chance.choice(["roles", "shared"])
        self.write_settings()
        self.write_inventory()
        for position, role in enumerate(ROLES):
            self.write_role(role, ROLES[position + 1 :])
        self.write("site.yml", self.playbook("", depth=0))
        self.extra_vars = [self.one_extra_vars() for _ in range(self.chance.choice([0, 0, 1, 2]))]

    def maybe(self, odds: float = 0.5) -> bool:
        return self.chance.random() < odds

    def unique(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def write(self, path: str, content: object) -> None:
        self.files[path] = "---\n" + json.dumps(content, indent=1)

    def value(self, name: str, depth: int = 0) -> object:
        if name == "t":
            return self.chance.choice(
                ["{{ a | default(1) }}-%s", "{{ [b | default(0), m | default({}), '%s'] }}"]
            ) % self.unique("v")
        if name in "mn" and depth < 2 and self.maybe(0.8):
            return {key: self.value(name, depth + 1) for key in self.chance.sample("xyz", self.chance.randint(0, 2))}
        return self.unique("v")

    def variables(self, odds: float = 0.25) -> Json:
        return {name: self.value(name) for name in NAMES if self.maybe(odds)}

    def with_vars(self, keywords: Json) -> Json:
        return keywords | {"vars": self.variables()} if self.maybe(0.4) else keywords

    def write_settings(self) -> None:
        lines = ["[defaults]", "inventory = inventory", f"roles_path = {self.roles_directory}"]
        lines += ["hash_behaviour = merge"] * self.maybe()
        lines += [f"private_role_vars = {self.maybe()}"] * self.maybe(0.2)
        self.files["ansible.cfg"] = "\n".join(lines)

    def write_inventory(self) -> None:
        hosts = {host: self.variables(0.1) | {"flavour": host} for host in HOSTS}
        everyone = self.variables(0.1) | {"ansible_connection": "local"}
        children = {"web": {"hosts": hosts, "vars": self.variables(0.1)}, "db": {"hosts": {"h2": None}}}
        self.write("inventory/hosts.yml", {"all": {"vars": everyone, "children": children}})
        for directory in ["inventory/", "", "sub/"]:
            for name in ["group_vars/all", "group_vars/web", "host_vars/h2"]:
                if self.maybe(0.2):
                    self.write(f"{directory}{name}.yml", self.variables())

    def write_role(self, role: str, later: list[str]) -> None:
        top = f"{self.roles_directory}/{role}"
        for part, odds in [("defaults", 0.5), ("vars", 0.2)]:
            for name in self.chance.choice(
                [[], ["main.yml"], ["main.yml"], ["main/1.yml", "main/2.yaml"], ["main.yaml", "main"]]
            ):
                self.write(f"{top}/{part}/{name}", self.variables(odds))
            self.write(f"{top}/{part}/other.yml", self.variables(odds))
        if later and self.maybe():
            self.write(f"{top}/meta/main.yml", {"dependencies": self.listed_roles(later)})
        self.write(f"{top}/tasks/main.yml", [probe(role), *self.tasks(f"{top}/tasks/", later, odds=0.25)])

    def listed_roles(self, roles: list[str]) -> list[object]:
        def one(role: str) -> object:
            return (
                role
                if self.maybe()
                else self.with_vars({self.chance.choice(["role", "name"]): role} | self.variables(0.15))
            )

        return [one(role) for role in self.chance.choices(roles, k=self.chance.randint(1, 2))]

    def tasks(self, directory: str, roles: list[str], odds: float) -> list[Json]:
        if not roles or not self.maybe(odds):
            return []
        match self.chance.choice(
            ["import_role", "import_role", "include_role", "block", "import_tasks", "include_tasks"]
        ):
            case "block":
                inside = self.tasks(directory, roles, 1)
                return [self.with_vars({"block": inside, "always": self.tasks(directory, roles, 0.2)})]
            case "import_tasks" | "include_tasks" as action:
                name = self.unique("tasks") + ".yml"
                self.write(directory + name, self.tasks(directory, roles, 1))
                return [self.with_vars({action: name})]
            case action:
                arguments: Json = {"name": self.chance.choice(roles)}
                arguments |= {f"{part}_from": "other" for part in ["defaults", "vars"] if self.maybe(0.15)}
                if action == "import_role" and self.maybe(0.2):
                    arguments["public"] = self.maybe()
                return [self.with_vars({self.chance.choice(["", "ansible.builtin."]) + action: arguments})]

    def vars_file(self, directory: str) -> object:
        stem = self.unique("file")
        place = directory + self.chance.choice(["", "vars/"])
        match self.chance.choice(["plain", "plain", "by host", "choices", "list", "undefined"]):
            case "by host":
                for host in HOSTS:
                    self.write(f"{place}{stem}-{host}.yml", self.variables())
                return f"{stem}-{{{{ flavour }}}}.yml"
            case "choices":
                self.write(f"{place}{stem}.yml", self.variables())
                return ["absent.yml", f"{stem}.yml"]
            case "undefined":
                return "{{ nobody_sets_this }}.yml"
            case kind:
                self.write(
                    f"{place}{stem}.yml", [self.variables(), self.variables()] if kind == "list" else self.variables()
                )
                return f"{stem}.yml"

    def play(self, directory: str) -> Json:
        pattern = self.chance.choice(
            ["all", "web", "db", "h1", "web:!db", "{{ target | default('web') }}", ["db", "h1"]]
        )
        play = self.with_vars({"name": self.unique("play"), "hosts": pattern, "gather_facts": False})
        if self.maybe(0.2):
            play |= {
                "serial": self.chance.choice([1, "50%", "{{ size | default(1) }}"]),
                "order": self.chance.choice(["inventory", "reverse_sorted"]),
            }
        if self.maybe(0.4):
            play["vars_files"] = [self.vars_file(directory) for _ in range(self.chance.randint(1, 2))]
        if self.maybe(0.6):
            play["roles"] = self.listed_roles(ROLES)
        play["pre_tasks"] = [probe(""), *self.tasks(directory, ROLES, 0.2)]
        return play | {part: self.tasks(directory, ROLES, 0.3) for part in ["tasks", "post_tasks"]}

    def playbook(self, directory: str, depth: int) -> list[Json]:
        def entry() -> Json:
            if depth == 2 or not self.maybe(0.3):
                return self.play(directory)
            path = self.chance.choice(["", "sub/"][: 1 + (not directory)]) + self.unique("book") + ".yml"
            inner_directory = "sub/" if "sub/" in directory + path else ""
            self.write(directory + path, self.playbook(inner_directory, depth + 1))
            return self.with_vars({"import_playbook": path})

        return [entry() for _ in range(self.chance.choice([1, 1, 2]))]

    def one_extra_vars(self) -> str:
        match self.chance.choice(["words", "json", "file"]):
            case "words":
                return self.chance.choice(
                    ["a=1 target=db", "b='two words' size=2", 't="{{ a | default(3) }} x"', "a=x\\ty=z"]
                )
            case "json":
                return json.dumps(self.variables())
            case _:
                name = self.unique("extra") + ".yml"
                self.write(name, self.variables())
                return "@" + name
