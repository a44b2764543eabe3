"""The filter `dist_sort`."""

from collections.abc import Callable

from ..plugin_utils.binary import ask, encode

DOCUMENTATION = """
name: dist_sort
short_description: The order in which a host should try some servers
description:
  - Spreads the hosts evenly over the servers, and gives the same answer every time.
  - Each keyword is a field of hostorder's C(/dist-sort). An unknown one is an error.
positional: value_to_lookup, ref_list
options:
  _input:
    description: The servers, as a list, or as one string with O(delimiter) between them.
    type: raw
    required: true
  value_to_lookup:
    description: The host.
    type: str
    required: true
  ref_list:
    description: All hosts. Take them from C(groups), since C(ansible_play_hosts) shrinks with a limit or a failure.
    type: list
    required: true
  strategy:
    description: V(rotate) turns the list by the host's position. V(balanced) also spreads the load of a failed server.
    type: str
    choices: [rotate, balanced]
    default: rotate
  count:
    description: Keep only so many servers.
    type: int
  delimiter:
    description: What stands between the servers of a string.
    type: str
    default: ","
  sort_modifier:
    description: With V(rotate), turns the list further. With V(balanced), picks another arrangement, just as even.
    type: int
    default: 0
  weights:
    description: With V(balanced), each server's share. 0 drains it.
    type: dict
  zones:
    description: With V(balanced), the zone of each host and server.
    type: dict
  previous:
    description: With V(balanced), the lists that are in use, of which as few as possible then change.
    type: dict
  slack:
    description: With O(previous), by how many percent a server's load may be off, to spare restarts.
    type: int
  strict:
    description: Fail on a warning, which otherwise only P(hostorder.core.dist_sort_batch#filter) shows.
    type: raw
"""

EXAMPLES = """
- name: Give each web host two databases
  ansible.builtin.debug:
    msg: "{{ groups.db | hostorder.core.dist_sort(inventory_hostname, groups.web, strategy='balanced', count=2) }}"
"""

RETURN = """
_value:
  description: The servers in this host's order; a list for a list, and a string for a string.
  type: raw
"""


def dist_sort(src_list: object, value_to_lookup: object, ref_list: object, **options: object) -> object:
    request = dict(src_list=src_list, value_to_lookup=value_to_lookup, ref_list=ref_list, **options)
    return ask("dist-sort", encode(request))["sorted_list"]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"dist_sort": dist_sort}
