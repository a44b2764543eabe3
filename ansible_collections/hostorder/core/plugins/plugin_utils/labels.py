"""The variables that a rollout's `var:` labels read, as Ansible evaluates them."""

from collections.abc import Iterator
from typing import Any

from ansible.template import Templar
from ansible.vars.hostvars import HostVars

from .ansible_run import driven_play, running_play_id

VALUES_BY_PLAY: dict[tuple[str | None, frozenset[str]], dict[str, object]] = {}


def label_variables(option: object) -> Iterator[str]:
    """Only these are sent, since another variable may be a secret, or fail to evaluate."""
    if isinstance(option, str) and option.strip().startswith("var:"):
        yield option.strip().removeprefix("var:").strip()
    elif isinstance(option, dict | list):
        for part in option.values() if isinstance(option, dict) else option:
            yield from label_variables(part)


def label_values(manager: Any, loader: Any, names: frozenset[str]) -> dict[str, object]:
    """For each host. A play that the plan drives reads them once, since Ansible asks again for every batch."""
    if not names:
        return {}
    key = (running_play_id(), names)
    if key in VALUES_BY_PLAY:
        return VALUES_BY_PLAY[key]
    values = evaluate(manager, loader, names)
    if driven_play():
        VALUES_BY_PLAY[key] = values
    return values


def evaluate(manager: Any, loader: Any, names: frozenset[str]) -> dict[str, object]:
    """Where ansible-core 2.16 leaves a template that it cannot fill in, hostorder refuses it."""
    # Making this is what gives templates their `hostvars`.
    HostVars(manager._inventory, manager, loader)
    values: dict[str, object] = {}
    for host in manager._inventory.hosts.values():
        variables = manager.get_vars(host=host)
        templar = Templar(loader=loader, variables=variables)
        values[host.name] = {name: templar.template(variables[name]) for name in sorted(names) if name in variables}
    return values
