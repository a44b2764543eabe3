"""Whether a play will run the batches of its plan."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

from .binary import plain

# To check the play's keywords is to evaluate them, which calls the lookup again.
IS_CHECKING = ContextVar("is_checking", default=False)


def check_play(play: Any, plan: Mapping[str, object], templar: Any) -> None:
    if IS_CHECKING.get():
        return
    token = IS_CHECKING.set(True)
    try:
        keywords = {
            name: plain(templar.template(getattr(play, name)))
            for name in ["hosts", "serial", "order", "strategy", "any_errors_fatal", "max_fail_percentage"]
        }
    finally:
        IS_CHECKING.reset(token)
    if keywords["order"] not in (None, "inventory"):
        raise AnsibleError("hostorder: the play's 'order' would break up the batches; give it to the lookup instead")
    for name, instead in [("hosts", "choose hosts by the lookup's pattern"), ("serial", "give the lookup a 'serial'")]:
        if as_list(keywords[name]) != plan[name]:
            raise AnsibleError(
                f"hostorder: the play's '{name}' is not the plan's, so other batches would run; "
                f"set it to the plan's '{name}' as it is, and to narrow that, {instead}"
            )
    if not stops_at_a_failure(keywords):
        # Ansible shows a warning only once.
        Display().warning(
            "hostorder: this play can go on after a host fails, though the plan does not hold with that host down; "
            "give it 'any_errors_fatal: true' and the linear strategy"
        )


def as_list(keyword: object) -> object:
    if isinstance(keyword, str):
        return [name.strip() for name in keyword.split(",") if name]
    return keyword if isinstance(keyword, list) else [keyword]


def stops_at_a_failure(keywords: Mapping[str, object]) -> bool:
    # These strategies heed neither keyword.
    if str(keywords["strategy"]).endswith(("free", "host_pinned")):
        return False
    tolerates_none = keywords["max_fail_percentage"] in (0, "0", "0%")
    return tolerates_none or bool(boolean(keywords["any_errors_fatal"], strict=False))
