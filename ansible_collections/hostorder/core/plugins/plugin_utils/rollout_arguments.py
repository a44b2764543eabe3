"""The lookup's arguments, where an empty variable must never mean every host or no protection."""

from collections.abc import Mapping, Sequence

from ansible.errors import AnsibleError

NO_HOST = "!all"
LIMITS = ["max_down", "serial", "by"]
STAGES = ["first", "last"]


def pattern_of(arguments: Sequence[object]) -> list[object]:
    """Each argument is a pattern or a list of them. To Ansible, a pattern that only excludes starts from all hosts."""
    terms = [term for argument in arguments for term in (argument if isinstance(argument, list) else [argument])]
    if not all(map(only_narrows, terms)):
        return terms
    if [] in arguments or NO_HOST in terms:
        return [NO_HOST]
    raise AnsibleError(
        "hostorder: the lookup needs a pattern that begins with the hosts to restart. For every host, write 'all'; "
        "pass a list that may be empty as one argument, without '*'"
    )


def only_narrows(term: object) -> bool:
    return isinstance(term, str) and term.lstrip(" ,:").startswith(("!", "&"))


def refuse_lost_rules(options: Mapping[str, object]) -> None:
    """Stages alone do not make up for a lost limit, since each would go down at once."""
    for keywords in (LIMITS, LIMITS + STAGES):
        given = [name for name in keywords if name in options]
        if given and not any(options[name] for name in given):
            raise AnsibleError(
                f"hostorder: '{given[0]}' is null or empty, which leaves no rule for how many hosts go down at once; "
                "is a variable unset?"
            )
