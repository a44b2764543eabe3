"""Seeded inputs of any size, in the shapes of real fleets."""

import json
import random
from dataclasses import dataclass
from typing import Any

ROLES = ["web", "api", "db", "cache", "queue", "search", "batch", "edge"]
RACK_SIZE = 100


@dataclass
class Host:
    name: str
    rack: str
    role: str
    variables: dict[str, str | int]


def fleet(size: int, seed: int) -> list[Host]:
    chance = random.Random(seed)
    hosts = []
    for number in range(size):
        role = chance.choice(ROLES)
        variables: dict[str, str | int] = {
            "ansible_host": f"10.{number >> 16}.{number >> 8 & 255}.{number & 255}",
            "slot": number % RACK_SIZE,
            "serial_no": f"sn-{chance.getrandbits(32):08x}",
        }
        hosts.append(Host(f"{role}-{number:06}.dc1.example.com", f"rack_{number // RACK_SIZE:04}", role, variables))
    return hosts


def container_names(count: int, seed: int) -> list[str]:
    chance = random.Random(seed)
    return [f"infra{number:05}_api_container-{chance.getrandbits(44):011x}" for number in range(count)]


def _by_group(hosts: list[Host]) -> tuple[dict[str, list[Host]], dict[str, list[Host]]]:
    racks: dict[str, list[Host]] = {}
    roles: dict[str, list[Host]] = {}
    for host in hosts:
        racks.setdefault(host.rack, []).append(host)
        roles.setdefault(host.role, []).append(host)
    return racks, roles


def ini(hosts: list[Host]) -> str:
    """Racks under one parent, and role groups. Each host has three variables, and each group one."""
    racks, roles = _by_group(hosts)
    lines = []
    for rack, members in racks.items():
        lines.append(f"[{rack}]")
        lines += [" ".join([host.name, *(f"{k}={v}" for k, v in host.variables.items())]) for host in members]
        lines += [f"[{rack}:vars]", f"rack_id={rack}"]
    lines += ["[dc1:children]", *racks, "[dc1:vars]", "site=dc1"]
    for role, members in roles.items():
        lines += [f"[{role}]", *(host.name for host in members), f"[{role}:vars]", f"role={role}"]
    return "\n".join(lines) + "\n"


def yaml(hosts: list[Host]) -> str:
    """The same inventory as `ini`."""
    racks, roles = _by_group(hosts)
    lines = ["dc1:", "  vars:", "    site: dc1", "  children:"]
    for rack, members in racks.items():
        lines += [f"    {rack}:", "      vars:", f"        rack_id: {rack}", "      hosts:"]
        for host in members:
            lines += [f"        {host.name}:", *(f"          {k}: {v}" for k, v in host.variables.items())]
    for role, members in roles.items():
        lines += [f"{role}:", "  vars:", f"    role: {role}", "  hosts:", *(f"    {host.name}:" for host in members)]
    return "\n".join(lines) + "\n"


def resource(kind: str, name: str, instances: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A resource of a version 4 state, with the attributes of each `for_each` key."""
    return {
        "mode": "managed",
        "type": kind,
        "name": name,
        "provider": 'provider["registry.terraform.io/nbering/ansible"]',
        "instances": [
            {"index_key": key, "schema_version": 0, "attributes": attributes, "sensitive_attributes": []}
            for key, attributes in instances.items()
        ],
    }


def state_of(resources: list[dict[str, Any]]) -> str:
    lineage = "00000000-0000-4000-8000-000000000000"
    header = {"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": lineage, "outputs": {}}
    return json.dumps({**header, "resources": resources}, indent=2)


def state(hosts: list[Host]) -> str:
    """An `ansible_host`, an `ansible_host_var` and an unrelated resource for each host."""

    def each(attributes: Any) -> dict[str, dict[str, Any]]:
        return {str(number): attributes(host) for number, host in enumerate(hosts)}

    def as_host(host: Host) -> dict[str, Any]:
        variables = {key: str(value) for key, value in host.variables.items()}
        named = {"id": host.name, "inventory_hostname": host.name}
        return {"groups": [host.rack, host.role], **named, "variable_priority": 50, "vars": variables}

    def as_variable(host: Host) -> dict[str, Any]:
        named = {"id": f"{host.name}/slot", "inventory_hostname": host.name}
        return {**named, "key": "slot", "value": "spare", "variable_priority": 60}

    def as_machine(host: Host) -> dict[str, Any]:
        return {"id": host.variables["serial_no"], "size": "large", "tags": {"Name": host.name}}

    return state_of(
        [
            resource("ansible_host", "node", each(as_host)),
            resource("ansible_host_var", "slot", each(as_variable)),
            resource("cloud_instance", "node", each(as_machine)),
        ]
    )
