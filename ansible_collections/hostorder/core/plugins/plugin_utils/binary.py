"""Finds the hostorder command, and asks it."""

import copy
import json
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display


@cache
def program() -> str:
    """That of the wheel which holds this file, whose environment need not be on the path; else the one on the path."""
    site_packages = Path(__file__).parents[5]
    for wheel in distributions(name="hostorder", path=[str(site_packages)]):
        for file in wheel.files or []:
            if file.name == "hostorder":
                return str(file.locate())
    if found := shutil.which("hostorder"):
        return found
    raise AnsibleError("hostorder: the command is not on the path; install its wheel with pip, beside Ansible")


def is_omitted(value: object) -> bool:
    """`omit` is a text in ansible-core 2.16 and an object in 2.22, and a filter is given neither to compare with."""
    if isinstance(value, str):
        return value.startswith("__omit_place_holder__")
    return type(value).__name__ == "_OmitType"


def plain(value: object) -> Any:
    """Only the types of JSON, and nothing that was given as `omit`.

    Ansible's containers fill in templates as they are iterated, which the `json` module would bypass. Its encrypted
    values are decrypted as they become text, and its undefined ones raise their own error.
    """
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key in value if not is_omitted(item := value[key])}
    if isinstance(value, Iterable) and not hasattr(type(value), "splitlines"):
        return [plain(item) for item in value if not is_omitted(item)]
    return str(value)


def encode(request: Mapping[str, object]) -> bytes:
    return json.dumps(plain(request)).encode()


def ask(job: str, request: bytes) -> Any:
    """The reply. The request goes on standard input, since any user can read a process's arguments."""
    try:
        done = subprocess.run([program(), "ask", job], input=request, capture_output=True)
    except OSError as error:
        raise AnsibleError(f"hostorder: cannot run the command: {error}") from None
    try:
        if done.returncode == 0:
            return json.loads(done.stdout)
        failure = json.loads(done.stderr)
    except ValueError:
        complaint = done.stderr.decode(errors="replace").strip()
        raise AnsibleError(f"hostorder: {program()} gave no answer (status {done.returncode}): {complaint}") from None
    hint = f"; hint: {failure['hint']}" if "hint" in failure else ""
    raise AnsibleError(f"hostorder: {failure['stderr']} [{failure['code']}]{hint}")


def ask_and_warn(job: str, request: bytes) -> Any:
    """The reply, with its warnings shown as Ansible's."""
    reply = remembered_reply(job, request)
    for warning in reply.get("warnings", []):
        Display().warning(f"hostorder: {warning['msg']} [{warning['code']}]")
    return copy.deepcopy(reply)


@lru_cache(maxsize=8)
def remembered_reply(job: str, request: bytes) -> Any:
    """Ansible evaluates a variable anew at each use."""
    return ask(job, request)
