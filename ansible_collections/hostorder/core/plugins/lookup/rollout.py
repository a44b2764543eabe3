"""The lookup `rollout`."""

import re
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..plugin_utils.ansible_run import driven_play, failed_hosts, variable_manager
from ..plugin_utils.binary import ask_and_warn, encode, plain
from ..plugin_utils.inventory_source import as_source
from ..plugin_utils.labels import label_values, label_variables
from ..plugin_utils.play_check import check_play
from ..plugin_utils.rollout_arguments import pattern_of, refuse_lost_rules

DOCUMENTATION = """
name: rollout
short_description: The fewest batches that break no quorum, pool or rack
description:
  - Plans a rollout of the running inventory, within C(--limit). Its RV(_raw.hosts) and RV(_raw.serial) drive a play.
  - Each keyword is a field of hostorder's C(/rollout). An unknown one is an error, so a typo removes no protection.
  - A play that takes C(hosts) or C(serial) from the plan must take both as they are, and have no C(order).
  - A null or empty keyword is an error where it leaves no rule. One given as C(omit) counts as not given.
  - A label is V(var:NAME), V(group:WILDCARD) or V(children:GROUP). Ansible itself gives the value of a variable.
options:
  _terms:
    description: The hosts to restart, as patterns, such as V(all), or as lists. An empty list gives an empty plan.
    type: list
    elements: raw
    required: true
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
    description:
      - A pattern or list of hosts that are out already. They count against every rule, and are in no batch.
      - Hosts that failed or were unreachable earlier in the run are added.
    type: raw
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
  pre_tasks:
    # Ansible goes on to the next batch after an unreachable host, even with any_errors_fatal.
    - name: Stop if a host was lost
      ansible.builtin.assert: {that: ansible_play_hosts == ansible_play_hosts_all, quiet: true}
      tags: always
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

SET_BY_LOOKUP = ["limit", "pattern", "project", "sources"]


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[object], variables: Mapping[str, object], **keywords: object) -> list[object]:
        options = plain(keywords)
        if taken := [name for name in SET_BY_LOOKUP if name in options]:
            raise AnsibleError(f"hostorder: the lookup sets '{taken[0]}' itself; choose hosts by its first argument")
        pattern = pattern_of(plain(terms))
        refuse_lost_rules(options)
        manager = variable_manager()
        inventory = manager._inventory
        labels = label_values(manager, self._loader, frozenset(label_variables(options)))
        sources = [as_source(inventory.groups, labels)]
        request = options | {"sources": sources, "pattern": pattern}
        if variables.get("ansible_limit"):
            # Ansible would drop the other hosts from the batches, and fill those up with hosts of the next.
            request["limit"] = [host.name for host in inventory.get_hosts("all", ignore_restrictions=True)]
        if failed := failed_hosts():
            Display().warning(f"hostorder: counted as down, having failed earlier in this run: {', '.join(failed)}")
            # By name, since a `!` or `&` in the user's pattern would apply to the failed hosts too.
            up = hosts_left_up(sources, options.get("down")).difference(failed)
            request["down"] = [name for name in inventory.hosts if name not in up]
        plan = ask_for_plan(request)
        if play := driven_play():
            check_play(play, plan, self._templar)
        return [plan]


def hosts_left_up(sources: object, down: object) -> set[str]:
    """Asked as a rollout with no rules, for which a misspelt term of `down` is an error."""
    return set(ask_for_plan({"sources": sources, "down": down})["hosts"])


def ask_for_plan(request: Mapping[str, object]) -> Any:
    try:
        return ask_and_warn("rollout", encode(request))
    except AnsibleError as error:
        # The error for an unknown keyword lists every field of the route.
        fault, heading, fields = error.message.partition("Supported parameters include: ")
        raise AnsibleError(fault + heading + re.sub(rf"\b({'|'.join(SET_BY_LOOKUP)}), ", "", fields)) from None
