"""Restarts the hosts of a mount batch by batch, and plans the rest anew whenever one fails.

export HOSTORDER_TOKEN=$(openssl rand -hex 32)
hostorder serve --inventory prod=examples/cluster/hosts --label-vars prod=rack &
python3 examples/cluster/orchestrator.py http://127.0.0.1:8080/inventories/prod echo Restarting
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

RULES = [
    {"per": "children:quorums", "max": "minority"},
    {"hosts": "web", "max": "34%"},
    {"per": "var:rack", "max": 2},
]


def plan(mount_url: str, left: list[str] | None, down: list[str]) -> list[list[str]]:
    """`strict` also refuses a mount that is stale."""
    body = json.dumps({"max_down": RULES, "limit": left, "down": down, "strict": True}).encode()
    headers = {"Authorization": f"Bearer {os.environ['HOSTORDER_TOKEN']}"}
    try:
        with urlopen(Request(f"{mount_url}/rollout", body, headers)) as reply:
            batches: list[list[str]] = json.load(reply)["batches"]
    except HTTPError as refusal:
        sys.exit(f"Stopping: {json.load(refusal)['stderr']}")
    return batches


def main(mount_url: str, command: list[str]) -> None:
    """`command` is run with the name of each host, and fails if that host does not come back."""
    down: list[str] = []
    batches = plan(mount_url, None, down)
    while batches:
        batch = batches.pop(0)
        print("Batch:", *batch, flush=True)
        with ThreadPoolExecutor(len(batch)) as pool:
            results = list(pool.map(subprocess.run, ([*command, host] for host in batch)))
        failed = [host for host, result in zip(batch, results, strict=True) if result.returncode != 0]
        down += failed
        if failed and batches:
            batches = plan(mount_url, [host for later in batches for host in later], down)
    if down:
        sys.exit(f"Still down: {' '.join(down)}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
