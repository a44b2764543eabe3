"""Every way of starving the server at once, and what a connection costs it."""

import json
import os
import resource
import socket
import statistics
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from harness import AUTHORIZED, BINARY, TOKEN, call, free_port, hostorder, wait_until

CONNECTIONS = 256
SMALL = {
    "dist-sort": ("/dist-sort", {"value_to_lookup": "b", "ref_list": "a,b", "src_list": "x,y"}),
    "regex": ("/hosts", {"sources": [{"content": "web1\nweb2"}], "pattern": "~web\\d"}),
    "mount": ("/inventories/prod/hosts?pattern=web1", None),
    "100 kB": ("/dist-sort/batch", {"ref_list": [f"host{n}" for n in range(10_000)], "src_list": "x,y"}),
}


def post_head(path, length):
    return f"POST {path} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {length}\r\n\r\n".encode()


def connect(stack, port, first_bytes):
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=30))
    connection.sendall(first_bytes)
    return connection


def half_closed_reply(port):
    path, request = SMALL["100 kB"]
    body = json.dumps(request).encode()
    with ExitStack() as stack:
        connection = connect(stack, port, post_head(path, len(body)) + body)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


@contextmanager
def server_with_unread_log(*flags):
    port = free_port()
    command = [BINARY, "serve", f"--listen=127.0.0.1:{port}", "--drain-seconds=0", *flags]
    env = {**os.environ, "HOSTORDER_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env) as process:
        try:
            wait_until(lambda: call(port, "/health"))
            yield port
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_small_requests_are_answered_while_everything_else_goes_wrong(tmp_path):
    (tmp_path / "hosts").write_text("web[1:20000]")
    heavy = json.dumps({"sources": [{"content": "h[1:200000]"}], "pattern": "*x1," * 250_000}).encode()
    is_over = threading.Event()
    flags = [f"--inventory=prod={tmp_path}", f"--max-connections={CONNECTIONS}"]

    with server_with_unread_log(*flags) as port, ExitStack() as stack, ThreadPoolExecutor(10) as pool:

        def keep_sending_heavy_jobs():
            while not is_over.is_set():
                call(port, "/hosts", heavy, AUTHORIZED)

        for _ in range(6000):
            assert call(port, "/nowhere").status == 401
        senders = [pool.submit(keep_sending_heavy_jobs) for _ in range(10)]
        stack.callback(is_over.set)
        for _ in range(16):
            connect(stack, port, post_head("/hosts", 4 << 20))
        for _ in range(CONNECTIONS):
            connect(stack, port, b"GET /health HTTP/1.1\r\n\r\n").recv(1000)

        waits, statuses, deadline = [], Counter(), time.monotonic() + 8
        try:
            while time.monotonic() < deadline:
                # One more idle connection each round keeps the server full.
                connect(stack, port, b"GET /health HTTP/1.1\r\n\r\n").recv(1000)
                started = time.monotonic()
                statuses["health", call(port, "/health").status] += 1
                waits.append(time.monotonic() - started)
                for name, (path, body) in SMALL.items():
                    statuses[name, call(port, path, body, AUTHORIZED).status] += 1
                statuses["half-closed", int(half_closed_reply(port)[9:12])] += 1
                time.sleep(0.02)
        finally:
            is_over.set()
        for sender in senders:
            sender.result()
        assert b"hostorder_log_lines_dropped_total 0\n" not in call(port, "/metrics").body

    print(
        f"{dict(statuses)}; /health: median {statistics.median(waits) * 1000:.1f} ms, most {max(waits) * 1000:.0f} ms"
    )
    assert {status for _, status in statuses} == {200}
    # The worst is at the mercy of whatever else the machine runs.
    assert statistics.quantiles(waits, n=10)[-1] < 0.1


def test_a_connection_costs_no_more_than_the_manual_says():
    """The dearest one has sent the largest headers, and the most of a body that is not counted elsewhere."""
    count, stated_kib = 500, 320
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4096), most))
    head = b"POST /hosts HTTP/1.1\r\nContent-Length: 65536\r\nX-Padding: %s\r\n\r\n" % (b"x" * 65_000)
    with hostorder() as server, ExitStack() as stack:
        before = server.memory_mib()
        connections = [connect(stack, server.port, head) for _ in range(count)]
        for piece in [b" " * 40_000, b" " * 25_000]:
            time.sleep(0.3)
            for connection in connections:
                connection.sendall(piece)
        time.sleep(0.5)
        each = (server.memory_mib() - before) * 1024 / count
    print(f"{each:.0f} KiB a connection")
    assert each < stated_kib
