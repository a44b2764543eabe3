"""Starts the real binary and other real programs on loopback, and talks to them."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("HOSTORDER_BINARY", ROOT / "target/release/hostorder"))
PATH = f"{BINARY.parent}:{os.environ['PATH']}"
TOKEN = "test-token"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}

Command = Sequence[str | Path]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


def wait_until(condition: Callable[[], object], seconds: float = 30) -> float:
    """Returns how long it took. A refused connection counts as "not yet"."""
    started = time.monotonic()
    while time.monotonic() - started < seconds:
        try:
            if condition():
                return time.monotonic() - started
        except ConnectionError:
            pass
        time.sleep(0.02)
    raise TimeoutError(f"not true within {seconds} s")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def call(port: int, path: str, body: object = None, headers: Mapping[str, str] | None = None) -> Reply:
    """A GET, or a POST if there is a body, on a connection of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection.request("GET" if body is None else "POST", path, payload, dict(headers or {}))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    log_path: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def call(self, path: str, body: object = None, headers: Mapping[str, str] | None = None) -> Reply:
        return call(self.port, path, body, headers)

    def cpu_seconds(self) -> float:
        """All that the process has used so far, in its own code and in the kernel."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def memory_mib(self, field: str = "VmRSS") -> float:
        """`VmRSS` is the memory in use now, and `VmHWM` its peak."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


@contextmanager
def running(command: Command, port: int, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Runs a program until the block ends, from the moment that it accepts connections on `port`."""
    with NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **(env or {})})

        def accepts() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} ended early: {Path(log.name).read_text()}")
            socket.create_connection(("127.0.0.1", port)).close()
            return True

        try:
            wait_until(accepts)
            yield Server(process, port, Path(log.name))
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@contextmanager
def hostorder(*flags: str, port: int | None = None, prefix: Command = (), token: str | None = None) -> Iterator[Server]:
    port = port or free_port()
    command = [*prefix, BINARY, "serve", "--listen", f"127.0.0.1:{port}", *flags]
    with running(command, port, {"HOSTORDER_TOKEN": token} if token else None) as server:
        yield server


def run(command: Command, cwd: Path | None = None, **env: str) -> subprocess.CompletedProcess[str]:
    """Ansible refuses the non-blocking standard streams that some CI runners hand down, so none are inherited."""
    defaults = {
        "ANSIBLE_PYTHON_INTERPRETER": str(ROOT / "target/tools/venv/bin/python"),
        "CHECKPOINT_DISABLE": "1",
        "LC_ALL": "C.UTF-8",
        "PYTHONWARNINGS": "ignore",
        "no_proxy": "127.0.0.1",
    }
    environment = {**os.environ, **defaults, **env}
    return subprocess.run(command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def output_of(command: Command, cwd: Path | None = None, **env: str) -> str:
    done = run(command, cwd, **env)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
    return done.stdout


def write_files(directory: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def commit(directory: Path) -> None:
    """Commits all that it holds, to a repository that is made if there is none."""
    for command in ["init -q", "add -A", "-c user.name=test -c user.email=test@example.org commit -qm change"]:
        output_of(["git", *command.split()], directory)


def wrk_script(directory: Path, body: object) -> Path:
    """A script that makes wrk post `body`."""
    script = directory / "post.lua"
    script.write_text(f'wrk.method = "POST"\nwrk.body = [==[{json.dumps(body)}]==]\n')
    return script
