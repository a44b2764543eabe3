"""A corpus of real files with recorded answers, if HOSTORDER_CORPUS names the folder that holds it and its runner."""

import json
import os
import sys
from pathlib import Path

import pytest

from harness import BINARY, output_of, run

FOLDER = Path(os.environ.get("HOSTORDER_CORPUS", ""))
pytestmark = pytest.mark.skipif("HOSTORDER_CORPUS" not in os.environ, reason="HOSTORDER_CORPUS is not set")


def test_every_recorded_answer(server):
    assert output_of([sys.executable, FOLDER / "tools/conform.py", server.url]).endswith(" passed, 0 failed\n")


def test_the_command_line_gives_the_same_replies_from_disk(server):
    def text(path):
        return path.read_bytes().decode(errors="replace")

    paths = sorted(FOLDER.glob("corpus/inventory/*/inventory*"))
    assert paths
    for path in paths:
        files = {str(file.relative_to(path)): text(file) for file in path.rglob("*") if file.is_file()}
        source = {"name": path.name, **({"files": files} if path.is_dir() else {"content": text(path)})}
        for job, flags, fields in [("inventory", ["--explain"], {"explain": True}), ("hosts", [], {})]:
            reply = server.call(f"/{job}", {"sources": [source], **fields})
            done = run([BINARY, job, "--json", "-i", path.name, *flags], path.parent)
            assert json.loads(done.stdout or done.stderr) == reply.json, path
