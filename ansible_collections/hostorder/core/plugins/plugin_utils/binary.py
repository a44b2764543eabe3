"""Finds the hostorder command, and asks it."""

import json
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError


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


def plain(value: object) -> object:
    """Only the types of JSON.

    Ansible's containers fill in templates as they are iterated, which the `json` module would bypass. Its encrypted
    values are decrypted as they become text, and its undefined ones raise their own error.
    """
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(value[key]) for key in value}
    if isinstance(value, Iterable) and not hasattr(type(value), "splitlines"):
        return [plain(item) for item in value]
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
