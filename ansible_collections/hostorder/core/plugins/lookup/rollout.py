"""The lookup `rollout`."""

import copy
import traceback
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar
from ansible.utils.display import Display
from ansible.vars.hostvars import HostVars

from ..plugin_utils.binary import ask, encode, plain
from ..plugin_utils.inventory_source import as_source

DOCUMENTATION = """
name: rollout
short_description: The fewest batches that break no quorum, pool or rack
description:
  - Plans a rollout of the running inventory, within C(--limit). Its RV(_raw.hosts) and RV(_raw.serial) drive a play.
  - Each keyword is a field of hostorder's C(/rollout). An unknown one is an error, so a typo removes no protection.
  - A label is V(var:NAME), V(group:WILDCARD) or V(children:GROUP). Ansible itself gives the value of a variable.
options:
  _terms:
    description: The pattern of the hosts to restart. By default, all.
    type: list
    elements: str
  max_down:
    description:
      - Rules, each with C(max), and with C(hosts), a pattern, or C(per), a label, or both.
      - C(max) is a count, a percentage or V(minority).
    type: list
    elements: dict
  serial:
    description: The most hosts in each batch, written as in a play.
    type: raw
  by:
    description: A label. Each batch has one value, and a value is finished before the next begins.
    type: str
  first:
    description: Patterns, each a stage before the other hosts.
    type: list
  last:
    description: Patterns, each a stage after the other hosts.
    type: list
  down:
    description: A pattern of hosts that are out already. They count against every rule, and are in no batch.
    type: str
  order:
    description: Who goes first where the rules leave a choice. The play itself must have no C(order).
    type: str
  seed:
    description: For the order V(shuffle).
    type: raw
  strict:
    description: Fail on a warning.
    type: raw
"""

EXAMPLES = """
- name: Restart without losing a quorum
  vars:
    plan: "{{ lookup('hostorder.core.rollout', 'prod', max_down=[{'per': 'children:quorums', 'max': 'minority'}]) }}"
  hosts: "{{ plan.hosts }}"
  serial: "{{ plan.serial }}"
  # A host that failed is down, so the rest needs a new plan.
  any_errors_fatal: true
  tasks:
    - ansible.builtin.service: {name: app, state: restarted}
"""

RETURN = """
_raw:
  description: The reply of C(/rollout).
  type: dict
  contains:
    hosts: {description: The hosts in order., type: list}
    serial: {description: The size of each batch., type: list}
    batches: {description: The hosts of each batch., type: list}
    at_least: {description: No rollout has fewer batches., type: int}
    limited_by: {description: The reason for that., type: str}
    warnings: {description: Each has a code and a message., type: list}
"""


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[object], variables: Mapping[str, object], **options: object) -> list[object]:
        executor = calling_executor()
        check_order_of_play(executor)
        manager = executor["self"]._variable_manager
        inventory = manager._inventory
        labels = label_values(manager, self._loader, set(label_variables(plain(options))))
        request: dict[str, object] = {"sources": [as_source(inventory.groups, labels)], "pattern": terms or "all"}
        # Ansible would drop the other hosts from the batches, and fill those up with hosts of the next.
        request["limit"] = (
            [host.name for host in inventory.get_hosts("all", ignore_restrictions=True)]
            if variables.get("ansible_limit")
            else None
        )
        if taken := sorted(options.keys() & request.keys()):
            raise AnsibleError(f"hostorder: the lookup sets '{taken[0]}' itself; choose hosts by its first argument")
        return [copy.deepcopy(plan(encode(request | options)))]


@lru_cache(maxsize=8)
def plan(request: bytes) -> object:
    """Ansible evaluates a variable anew at each use."""
    reply = ask("rollout", request)
    for warning in reply["warnings"]:
        Display().warning(f"hostorder: {warning['msg']} [{warning['code']}]")
    return reply


def calling_executor() -> Mapping[str, Any]:
    """The local variables of the part of Ansible that is running the play.

    Ansible gives a lookup no way to the nesting of groups, and no `hostvars` while it finds the first play's hosts.
    Reading the sources again would not do: a dynamic one may have changed, and `add_host` is in none.
    """
    for frame, _ in traceback.walk_stack(None):
        caller = frame.f_locals.get("self")
        if type(caller).__module__.startswith("ansible.executor.") and hasattr(caller, "_variable_manager"):
            return frame.f_locals
    raise AnsibleError("hostorder: the lookup rollout works only while Ansible runs a play")


def check_order_of_play(executor: Mapping[str, Any]) -> None:
    """While the plan gives a play its hosts, since Ansible would sort them into other batches."""
    if type(executor["self"]).__name__ == "PlaybookExecutor" and executor["play"].order not in (None, "inventory"):
        raise AnsibleError("hostorder: the play's 'order' would break up the batches; give it to the lookup instead")


def label_variables(option: object) -> Iterator[str]:
    """Only these are sent, since another variable may be a secret, or fail to evaluate."""
    if isinstance(option, str) and option.strip().startswith("var:"):
        yield option.strip().removeprefix("var:").strip()
    elif isinstance(option, dict | list):
        for part in option.values() if isinstance(option, dict) else option:
            yield from label_variables(part)


def label_values(manager: Any, loader: Any, names: set[str]) -> dict[str, object]:
    """For each host. Where ansible-core 2.16 leaves a template that it cannot fill in, hostorder refuses it."""
    if not names:
        return {}
    # Making this is what gives templates their `hostvars`.
    HostVars(manager._inventory, manager, loader)
    values: dict[str, object] = {}
    for host in manager._inventory.hosts.values():
        variables = manager.get_vars(host=host)
        templar = Templar(loader=loader, variables=variables)
        values[host.name] = {name: templar.template(variables[name]) for name in sorted(names) if name in variables}
    return values
