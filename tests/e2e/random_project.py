"""A random repository: settings, several kinds of source, a playbook directory and files to encrypt."""

import json
import random

from random_inventory import RandomInventory

PASSWORDS = {"default": "first password", "prod": "zweites Paßwort"}
PRECEDENCE = ["all_inventory", "groups_inventory", "all_plugins_inventory", "all_plugins_play"]
PRECEDENCE += ["groups_plugins_inventory", "groups_plugins_play"]
TOML_VALUES = [
    *["1", "-7", "+5", "1.10", "1e3", "0x1F", "0o17", "1_000", "99999999999999999999", "true", '"yes"', "'a\\b'"],
    *['"""\ntwo\nlines"""', '"{{ x }}"', '["a", 1, [2]]', "{k = 1}", "{j.m = 2}", "{j = {n = [3]}}", "{j = 5}"],
    *["2024-01-02", "2024-01-02 03:04:05.5Z", "2024-01-02T03:04:05-07:30", "2024-01-02T03:04:05", "03:04:05.1234567"],
]
VARIABLES = {
    "inventory": "ANSIBLE_INVENTORY",
    "playbook_dir": "ANSIBLE_PLAYBOOK_DIR",
    "hash_behaviour": "ANSIBLE_HASH_BEHAVIOUR",
    "precedence": "ANSIBLE_PRECEDENCE",
    "force_valid_group_names": "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS",
    "inventory_ignore_extensions": "ANSIBLE_INVENTORY_IGNORE",
    "inventory_ignore_patterns": "ANSIBLE_INVENTORY_IGNORE_REGEX",
    "yaml_valid_extensions": "ANSIBLE_YAML_FILENAME_EXT",
    "vars_plugins_enabled": "ANSIBLE_VARS_ENABLED",
    "vault_password_file": "ANSIBLE_VAULT_PASSWORD_FILE",
    "vault_identity_list": "ANSIBLE_VAULT_IDENTITY_LIST",
}


class RandomProject:
    """`values` are encrypted values in YAML, from which it may take some."""

    def __init__(self, seed: int, values: list[str]) -> None:
        self.chance = chance = random.Random(seed)
        self.inventory = RandomInventory(seed)
        self.files: dict[str, str] = {}
        self.flags: list[str] = []
        self.environment: dict[str, str] = {}
        self.options: dict[str, str] = {}
        # The vault id of each file that is to be encrypted.
        self.secret_files: dict[str, str] = {}

        self.add_sources()
        self.add_playbook_dir()
        self.add_settings()
        self.has_vault = chance.random() < 0.4
        for name, text in self.files.items():
            self.files[name] = text.replace("!vault abc", chance.choice(values) if self.has_vault else "abc")
        if self.has_vault:
            self.add_vault()
        self.files["ansible.cfg"] = self.config()

    def set(self, option: str, value: str) -> None:
        """In the file, or in the environment. There it may have to beat another value in the file."""
        if self.chance.random() < 0.85:
            self.options[option] = value
            return
        self.environment[VARIABLES[option]] = value
        if self.chance.random() < 0.5:
            self.options[option] = "beaten"

    def add_vars_files(self, directory: str) -> None:
        if any(name.startswith((f"{directory}group_vars", f"{directory}host_vars")) for name in self.files):
            return
        self.files |= {directory + path: text for path, text in self.inventory.vars_files().items()}

    def toml(self) -> str:
        inventory, tables = self.inventory, []
        for group, hosts in inventory.hosts.items():
            name = json.dumps(group)
            tables.append([f"[{name}]", f"children = {json.dumps(inventory.children[group])}"])
            tables.append([f"[{name}.vars]", *map(" = ".join, inventory.variables(TOML_VALUES, of_group=False))])
            for host in hosts:
                tables.append([f"[{name}.hosts.'{host}']", *map(" = ".join, inventory.variables(TOML_VALUES))])
        self.chance.shuffle(tables)
        return "\n".join(line for table in tables for line in table) + "\n"

    def add_sources(self) -> None:
        writers = {"hosts": self.inventory.ini, "hosts.yml": self.inventory.yaml, "hosts.toml": self.toml}
        sources = []
        for directory in self.chance.sample(["", "prod/", "envs/common/"], self.chance.randint(1, 2)):
            name = self.chance.choice(list(writers))
            self.files[directory + name] = writers[name]()
            self.add_vars_files(directory)
            if directory and self.chance.random() < 0.6:
                self.files |= {directory + "extra.txt": "from-txt\n", directory + "old_extra.ini": "from-old\n"}
                name = ""
            sources.append(directory + name)
        if self.chance.random() < 0.6:
            self.set("inventory", ", ".join(self.chance.choice(["", "./", "{{CWD}}/"]) + path for path in sources))
            return
        if self.chance.random() < 0.3:
            sources.insert(self.chance.randint(0, 1), "w1:22, listed:2200,[::2]:22,r[1:2]:22,")
        self.flags += [f"--inventory={source}" for source in sources]

    def add_playbook_dir(self) -> None:
        self.add_vars_files("")
        self.add_vars_files("plays/")
        self.files["plays/site.yml"] = "[]"
        match self.chance.randint(0, 3):
            case 0:
                self.set("playbook_dir", "plays")
            case 1:
                self.flags.append("--playbook-dir=plays")

    def add_settings(self) -> None:
        choices = {
            "hash_behaviour": (0.5, ["merge", "merge", "replace"]),
            "precedence": (0.3, [", ".join(self.chance.choices(PRECEDENCE, k=self.chance.randint(1, 8)))]),
            "force_valid_group_names": (0.25, ["always", "silently", "ignore", "never"]),
            "inventory_ignore_extensions": (0.2, [".ini, ~", "ra.ini", ".md"]),
            "inventory_ignore_patterns": (0.2, ["^old", "xtra", r"\.in[a-z]$, nothing"]),
            "yaml_valid_extensions": (0.15, [".yaml, .yml", ".yml", ".yml, .txt"]),
            "vars_plugins_enabled": (0.05, ["ansible.builtin.host_group_vars", ""]),
        }
        for option, (odds, values) in choices.items():
            if self.chance.random() < odds:
                self.set(option, self.chance.choice(values))

    def add_vault(self) -> None:
        for name in self.chance.sample(sorted(self.files), 3):
            self.secret_files[name] = self.chance.choice(list(PASSWORDS))
        self.files |= {f".{vault_id}": f"{password} \r\n" for vault_id, password in PASSWORDS.items()}
        if self.chance.random() < 0.5:
            self.set("vault_password_file", ".default")
        else:
            self.flags.append("--vault-password-file=.default")
        prod = self.chance.choice(["prod@.prod", "other@.prod", ".prod"])
        if self.chance.random() < 0.5:
            self.set("vault_identity_list", prod)
        else:
            self.flags.append(f"--vault-id={prod}")

    def config(self) -> str:
        """In the ways that people write it."""
        lines = ["# Settings", "[defaults] ; the usual section", "forks=5"]
        for option, value in self.options.items():
            name = self.chance.choice([option, option, option.upper()])
            sign = self.chance.choice(["=", " = ", ": "])
            text = value.replace(", ", self.chance.choice([",", ", ", ",\n  ", ",\n\n  # between\n\t"]))
            lines += [name + sign + text + self.chance.choice(["", "  ", " ; why"]), self.chance.choice(["", ";x=1"])]
        plugins = self.chance.choice(["host_list, yaml, ini, toml", "toml, ini, ansible.builtin.yaml, host_list"])
        lines += ["[inventory]", "any_unparsed_is_failed = true", f"enable_plugins = {plugins}"]
        return "\n".join(lines).replace("\n", self.chance.choice(["\n", "\r\n"]))
