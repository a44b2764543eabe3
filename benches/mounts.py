"""What a mount of very many files costs while nothing changes, and how soon it serves a change."""

import time

from harness import AUTHORIZED, TOKEN, hostorder, wait_until, write_files
from measure import Options, duration, heading, row

IDLE_SECONDS = 20


def measure(files: int, options: Options) -> None:
    directory = options.scratch / str(files)
    write_files(directory, {"hosts": f"h[1:{files}]", **{f"host_vars/h{n + 1}": "k: old" for n in range(files)}})
    with hostorder(f"--inventory=prod={directory}", "--expose-vars=prod", token=TOKEN) as server:
        # The first polls read every file once more.
        time.sleep(2)
        before = server.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        busy = (server.cpu_seconds() - before) / IDLE_SECONDS
        write_files(directory, {"host_vars/h7": "k: new"})
        delay = wait_until(lambda: b'"k":"new"' in server.call("/inventories/prod?limit=h7", None, AUTHORIZED).body)
    row(f"{files:,}", f"{busy:.1%}", duration(delay))


def main(options: Options) -> None:
    heading("`host_vars` files", "of a core, when idle", "until an edit is served")
    for files in (options.hosts // 50, 2 * options.hosts):
        measure(files, options)
