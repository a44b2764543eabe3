"""A random project with a marker in every sensitive place, before and after a random change."""

import hashlib
import hmac
import json
import random
from dataclasses import dataclass

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

PASSWORD = "qqsecret-password"

# In no output but `hostvars` and `groupvars`.
SECRET = "qqsecret"
# A name that a state marks or a secret chose. The lists that a play needs have it too.
NAME = "qqname"
# In a plain file, and in no diff.
PRIVATE = "qqprivate"

TEMPLATES = [
    "{{ X }}",
    "pg://app:{{ X }}@db",
    "{{ X | upper }}",
    "{{ X | reverse }}",
    "{{ {X: 1} }}",
    "{{ [X] | to_json }}",
    "{{ X.split('-') }}",
    "{{ X | int(base=99) }}",
    "{{ {'a': 1}[X] }}",
    "{{ groups[X] }}",
    "{{ hostvars[X].port }}",
    "{{ lookup('vars', X) }}",
    "{{ X | regex_replace(X + '(') }}",
    "{{ ansible_fqdn }}{{ X }}",
    "{{ X }}{{ ansible_fqdn }}",
    "{{ hostvars.db1.X | default('') }}",
    "{{ groups.all | map('extract', hostvars, 'X') | select('defined') | list }}",
    "{% set copy = X %}{% for letter in copy %}{{ letter }}{% endfor %}",
    "{{ missing | default(X) }}",
]

# Each is what a slip of the hand leaves of a line that has a secret in it.
SLIPS = ["key: [X", "key: *X", "key: !X 1", 'key: "X', "key: a: X", "key=X", "- X", "\tkey: X", "key: {X: 1, X: 2}"]


def sealed(text: str) -> str:
    """As ansible-vault encrypts, with one salt, so that the same text gives the same file."""
    salt = b"one salt"
    keys = hashlib.pbkdf2_hmac("sha256", PASSWORD.encode(), salt, 10_000, 80)
    padding = 16 - len(text.encode()) % 16
    cipher = Cipher(algorithms.AES(keys[:32]), modes.CTR(keys[64:])).encryptor()
    encrypted = cipher.update(text.encode() + bytes([padding]) * padding)
    parts = [salt, hmac.digest(keys[32:64], encrypted, "sha256"), encrypted]
    return "$ANSIBLE_VAULT;1.1;AES256\n" + "\n".join(part.hex() for part in parts).encode().hex() + "\n"


def vault_value(text: str) -> str:
    return f"!vault {json.dumps(sealed(text))}"


@dataclass
class RandomSecrets:
    """The two sides of one seed differ in a random half of their secrets and of their templates."""

    seed: int
    is_after: bool

    def choices(self, place: str, may_change: bool = True) -> random.Random:
        has_changed = may_change and self.is_after and random.Random(f"{self.seed} {place} changes").random() < 0.5
        return random.Random(f"{self.seed} {place} {has_changed}")

    def marker(self, kind: str, place: str) -> str:
        return f"{kind}-{place}-{self.choices(place).randrange(10**6)}"

    def readers(self, prefix: str, names: list[str]) -> dict[str, object]:
        """Variables that are made from those `names`, alone or inside a list or a mapping."""
        made: dict[str, object] = {}
        for name in names:
            choices = self.choices(f"{prefix} {name}")
            template = choices.choice(TEMPLATES).replace("X", name)
            made[f"{prefix}_{name[::-1]}"] = choices.choice([template, [1, template], {"inner": template}])
            made[f"{prefix}_again_{name[::-1]}"] = f"{{{{ {prefix}_{name[::-1]} }}}}"
        return made

    def state(self) -> str:
        def mark(*steps: str) -> list[dict[str, object]]:
            return [{"type": "get_attr", "value": step} for step in steps]

        def host(name: str, group: str, *marks: list[dict[str, object]]) -> dict[str, object]:
            variables = {"marked": self.marker(SECRET, "state"), "rack": "r1"}
            attributes = {"name": name, "groups": [group], "variables": variables}
            return {"attributes": attributes, "sensitive_attributes": [mark("variables", "marked"), *marks]}

        instances = [
            host("web2", "web"),
            host("web2", "web"),
            host(self.marker(NAME, "host"), "web", mark("name")),
            host("web3", f"{NAME}_group", mark("groups")),
        ]
        return json.dumps({"version": 4, "resources": [{"type": "ansible_host", "name": "a", "instances": instances}]})

    def encrypted_files(self) -> dict[str, str]:
        """Their text in the clear."""

        def secret(place: str) -> str:
            return self.marker(SECRET, place)

        play = {
            "name": secret("name"),
            "hosts": f"db:!{secret('pattern')}",
            "vars": {"of_play": secret("play"), "template": f"{{{{ nothing['{secret('key')}'] }}}}"}
            | self.readers("play", ["of_play"]),
            "vars_files": ["sealed.yml", secret("vars-file")],
            "roles": [secret("role"), {"role": "app", "parameter": secret("parameter")}],
            "tasks": [{"import_tasks": secret("import")}, {"set_fact": {"fact": secret("fact")}}],
        }
        task = {"include_role": {"name": "base", "vars_from": secret("from")}, "vars": {"of_task": secret("task")}}
        files = {
            "inventory/group_vars/all/vault.yml": {
                "of_file": secret("file"),
                "nested": {secret("key"): [secret("in")]},
            },
            "private.yml": [play, {"import_playbook": secret("playbook")}, {"hosts": f"{secret('term')}[9]x,db[7]"}],
            "sealed.yml": {"of_vars_file": secret("sealed")},
            "extra.yml": {"of_extra": secret("extra")},
            "roles/app/tasks/main.yml": [{"block": [task], "vars": {"of_block": secret("block")}}],
            "roles/app/meta/main.yml": {"dependencies": [{"role": "base", "of_meta": secret("meta")}, secret("needs")]},
            "roles/app/vars/main.yml": {"of_role": secret("role-vars")},
        }
        return {name: json.dumps(value) for name, value in files.items()} | {
            "inventory/10-sealed": f"[db]\ndb1 inline={secret('inline')}\n[db:vars]\nof_group={secret('group')}\n"
        }

    def files(self) -> dict[str, str]:
        """`local.yml` is to be ignored, and `filtered.yml` to be filtered."""
        encrypted = self.encrypted_files()
        mishaps = self.choices("mishaps", may_change=False)
        if self.is_after and self.seed % 3 == 1:
            slip = mishaps.choice(SLIPS).replace("X", f"{SECRET}-slip")
            encrypted[mishaps.choice(sorted(encrypted))] = slip + "\n"
        if self.is_after and self.seed % 6 == 2:
            encrypted["inventory/10-sealed"] = f"[db]\ndb1\nansible_password={SECRET}-slip\n"

        of_inventory = ["of_file", "of_value", "of_group", "inline", "marked", "group_names", "inventory_hostname"]
        of_plain_files = ["ignored", "filtered", "outside", "db_password", "encrypted_later"]
        of_plays = ["of_vars_file", "of_extra", "of_role", "of_meta", "of_task", "of_block", "parameter"]
        plain = {
            "db_password": self.marker(PRIVATE, "named"),
            "users": [{"name": self.marker("user", "user"), "api_token": self.marker(PRIVATE, "key")}],
            "zone": "{{ of_value }}",
            "port": self.choices("port").randrange(100),
        }
        later = json.dumps({"encrypted_later": f"{PRIVATE}-later", "dsn": f"{PRIVATE}-{{{{ ansible_fqdn }}}}"})
        site = [
            {"hosts": "all", "serial": 2, "vars_files": ["sealed.yml", "{{ of_value }}.yml"], "roles": ["app"]},
            {"import_playbook": "private.yml"},
            {"hosts": "{{ hostvars.db1.of_file }},{{ hostvars.db1.chosen }}", "name": "{{ hostvars.db1.of_file }}"},
        ]
        merges = "hash_behaviour = merge\n" if mishaps.random() < 0.5 else ""
        return {name: sealed(text) for name, text in encrypted.items()} | {
            "ansible.cfg": f"[defaults]\ninventory = inventory\n{merges}",
            "inventory/00-hosts": "[web]\nweb1\n[db]\ndb2\n",
            "inventory/20.tfstate": self.state(),
            "inventory/30-constructed.yml": "plugin: constructed\nkeyed_groups: [{key: tenant, prefix: tenant}]\n",
            "inventory/05-tenant.yml": f"db:\n hosts:\n  db2:\n   tenant: {vault_value(self.marker(NAME, 'tenant'))}",
            "inventory/group_vars/all/filtered.yml": f"filtered: {self.marker(PRIVATE, 'filtered')}\n",
            "inventory/group_vars/all/later.yml": sealed(later) if self.is_after else later,
            "inventory/group_vars/all/local.yml": f"ignored: {PRIVATE}-ignored\n",
            "inventory/group_vars/all/plain.yml": json.dumps(plain | self.readers("v", of_inventory + of_plain_files)),
            "inventory/group_vars/all/values.yml": f"of_value: {vault_value(self.marker(SECRET, 'value'))}\n"
            f"chosen: {vault_value('db2')}\nnested: {{plain: 1}}\n",
            "roles/base/defaults/main.yml": json.dumps(self.readers("base", of_plays)),
            "site.yml": json.dumps(site),
        }
