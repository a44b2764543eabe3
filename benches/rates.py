"""Requests per second of the server's CPU time, beside nginx sending a fixed reply."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import inputs
from harness import TOKEN, Server, free_port, hostorder, output_of, running, wrk_script
from measure import Options, heading, row

SERVER_CORE, CLIENT_CORE = ["taskset", "-c", "0"], ["taskset", "-c", "1"]
ROUNDS = 3

NGINX = """daemon off; master_process off; pid {scratch}/nginx.pid; error_log stderr;
events {{ worker_connections 1024; }}
http {{
  access_log off; keepalive_requests 100000000; client_body_temp_path {scratch};
  proxy_temp_path {scratch}; fastcgi_temp_path {scratch}; uwsgi_temp_path {scratch}; scgi_temp_path {scratch};
  server {{
    listen 127.0.0.1:{port} backlog=4096;
    default_type application/json;
    return 200 '{{"changed":true,"sorted_list":"10.0.0.2:5672,10.0.0.3:5672,10.0.0.1:5672"}}';
  }}
}}
"""


@dataclass(order=True)
class Load:
    """One run of wrk. Where wrk is the limit, every server gets the same rate, but not for the same CPU time."""

    per_cpu_second: float
    server_busy: float
    client_busy: float

    def cells(self) -> list[str]:
        return [f"{self.per_cpu_second:,.0f}", f"{self.server_busy:.0%}, {self.client_busy:.0%}"]


def cpu_seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def load(server: Server, path: str, flags: list[str], seconds: int) -> Load:
    server_before, client_before, started = server.cpu_seconds(), cpu_seconds_of_children(), time.perf_counter()
    report = output_of([*CLIENT_CORE, "wrk", "-t1", "-c64", f"-d{seconds}s", *flags, server.url + path])
    elapsed = time.perf_counter() - started
    server_used, client_used = server.cpu_seconds() - server_before, cpu_seconds_of_children() - client_before
    found = re.search(r"(\d+) requests in", report)
    if "Non-2xx" in report or not found:
        raise RuntimeError(report)
    return Load(int(found[1]) / server_used, server_used / elapsed, client_used / elapsed)


def dist_sort(hosts: int, options: Options, strategy: str = "rotate") -> list[str]:
    names = inputs.container_names(hosts, options.seed)
    body = {
        "value_to_lookup": names[hosts // 2],
        "ref_list": names,
        "src_list": "10.0.0.1:5672,10.0.0.2:5672,10.0.0.3:5672",
    }
    directory = options.scratch / f"{strategy}{hosts}"
    directory.mkdir(exist_ok=True)
    return ["-s", str(wrk_script(directory, body if strategy == "rotate" else {**body, "strategy": strategy}))]


def main(options: Options) -> None:
    fleet = inputs.fleet(10 * options.hosts, options.seed)
    inventory, config, port = options.scratch / "hosts.ini", Path(options.scratch, "nginx.conf"), free_port()
    inventory.write_text(inputs.ini(fleet) + "[rabbit]\nmq[1:9]\n")
    config.write_text(NGINX.format(scratch=options.scratch, port=port))
    mounted = f"/inventories/prod/dist-sort?value_to_lookup={fleet[-1].name}&ref_pattern=dc1&src_pattern=rabbit"
    token = ["-H", f"Authorization: Bearer {TOKEN}"]

    with (
        running([*SERVER_CORE, "nginx", "-e", "stderr", "-c", config], port) as nginx,
        hostorder(prefix=SERVER_CORE) as plain,
        hostorder(f"--inventory=prod={inventory}", prefix=SERVER_CORE, token=TOKEN) as with_mount,
    ):
        heading("request", "hostorder", "busy: server, wrk", "nginx", "busy: server, wrk", "ratio")
        for title, server, path, flags in [
            ("`/dist-sort`, 10 hosts", plain, "/dist-sort", dist_sort(10, options)),
            (
                "the same, a connection per request",
                plain,
                "/dist-sort",
                [*dist_sort(10, options), "-HConnection: close"],
            ),
            ("`/dist-sort`, 1,000 hosts (40 kB)", plain, "/dist-sort", dist_sort(1000, options)),
            ("the same, `balanced`", plain, "/dist-sort", dist_sort(1000, options, "balanced")),
            (f"mounted `dist-sort`, {len(fleet):,} hosts", with_mount, mounted, token),
            ("the same, `balanced`", with_mount, mounted + "&strategy=balanced", token),
        ]:
            rounds = [[load(each, path, flags, options.seconds) for each in (server, nginx)] for _ in range(ROUNDS)]
            ours, theirs = (median_low(loads) for loads in zip(*rounds, strict=True))
            row(title, *ours.cells(), *theirs.cells(), f"{ours.per_cpu_second / theirs.per_cpu_second:.2f}")
