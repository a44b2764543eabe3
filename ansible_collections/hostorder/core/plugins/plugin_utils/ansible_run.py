"""What Ansible is running, read from the call stack.

Ansible gives a lookup no way to the play, to the failed hosts or to the nesting of groups, and no `hostvars` while it
finds the first play's hosts. Reading the sources again would not do: a dynamic one may have changed, and `add_host` is
in none.
"""

import traceback
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError

# By play, for those that a plan drives. Workers are forked, so their tasks see this too.
FAILED_BEFORE_PLAY: dict[str, list[str]] = {}


def locals_of(class_name: str, method: str) -> Mapping[str, Any]:
    """The local variables of that method of Ansible's, or none if it is not among our callers."""
    for frame, _ in traceback.walk_stack(None):
        if frame.f_code.co_name == method:
            owner = type(frame.f_locals.get("self"))
            if owner.__name__ == class_name and owner.__module__.startswith("ansible."):
                return frame.f_locals
    return {}


def variable_manager() -> Any:
    if caller := locals_of("TaskQueueManager", "run") or locals_of("PlaybookExecutor", "run"):
        return caller["self"]._variable_manager
    raise AnsibleError("hostorder: the lookup rollout works only while Ansible runs a play")


def driven_play() -> Any:
    """The play whose `hosts` or `serial` Ansible is filling in, if it is."""
    caller = locals_of("Play", "post_validate")
    return caller["self"] if caller.get("name") in ("hosts", "serial") else None


def running_play_id() -> str | None:
    play = locals_of("PlaybookExecutor", "run").get("play")
    return str(play._uuid) if play else None


def failed_hosts() -> list[str]:
    """Those that failed or were unreachable so far.

    In a play that a plan drives, those before it: its tasks must see the plan that is being carried out.
    """
    if play := driven_play():
        FAILED_BEFORE_PLAY[play._uuid] = failed_so_far()
    play_id = running_play_id()
    return FAILED_BEFORE_PLAY[play_id] if play_id in FAILED_BEFORE_PLAY else failed_so_far()


def failed_so_far() -> list[str]:
    failed: set[str] = set()
    executor = locals_of("PlaybookExecutor", "run").get("self")
    # With --list-hosts or --syntax-check there is no queue.
    if executor and executor._tqm:
        failed.update(executor._unreachable_hosts, executor._tqm._unreachable_hosts, executor._tqm._failed_hosts)
    # While a play runs, only its iterator remembers the failures of earlier ones.
    if iterator := locals_of("TaskQueueManager", "run").get("iterator"):
        failed.update(iterator.get_failed_hosts())
    # The implicit localhost can fail too, and is under no rule.
    return [name for name in variable_manager()._inventory.hosts if name in failed]
