"""The filter `dist_sort_batch`."""

from collections.abc import Callable

from ..plugin_utils.binary import ask_and_warn, encode

DOCUMENTATION = """
name: dist_sort_batch
short_description: Every host's order of some servers, and which hosts must restart
description:
  - Gives the reply of hostorder's C(/dist-sort/batch), and shows its warnings.
  - Its keywords are those of P(hostorder.core.dist_sort#filter). An unknown one is an error.
positional: ref_list
options:
  _input:
    description: The servers, as a list, or as one string with commas between them.
    type: raw
    required: true
  ref_list:
    description: All hosts. Take them from C(groups), since C(ansible_play_hosts) shrinks with a limit or a failure.
    type: list
    required: true
  previous:
    description: The lists that are in use, as an earlier reply or its C(sorted_lists). Start with V({}).
    type: raw
"""

EXAMPLES = """
# As a fact, since a variable would be evaluated anew once the file has changed.
- name: Change as few lists as possible
  ansible.builtin.set_fact:
    placed: "{{ groups.db | hostorder.core.dist_sort_batch(groups.web, strategy='balanced', previous=in_use) }}"
  vars:
    in_use: "{{ lookup('file', 'lists.json') | from_json }}"
  run_once: true
"""

RETURN = """
_value:
  description: The reply of C(/dist-sort/batch).
  type: dict
  contains:
    sorted_lists: {description: Each host's servers in order., type: dict}
    first_choices: {description: How many hosts try each server first., type: dict}
    restart: {description: "With O(previous), the hosts that had another list. A new host is not one.", type: list}
    changed: {description: "With O(previous), whether any list is new or different.", type: bool}
    warnings: {description: Only where there are any. Each has a code and a message., type: list}
"""


def dist_sort_batch(src_list: object, ref_list: object, **options: object) -> object:
    return ask_and_warn("dist-sort-batch", encode(dict(src_list=src_list, ref_list=ref_list, **options)))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"dist_sort_batch": dist_sort_batch}
