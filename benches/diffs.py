"""`diff` of two inventories, beside `inventory` of one."""

import json

from harness import BINARY, hostorder, write_files
from measure import Options, call, duration, heading, process, row, seconds_of


def fleet(hosts: int) -> dict[str, str]:
    """Groups of 100 hosts. Each host has three variables of its own, and inherits eleven."""
    lines = []
    for number in range(hosts):
        if number % 100 == 0:
            lines += [f"[rack{number // 100}:vars]", f"rack={number // 100}", f"[rack{number // 100}]"]
        address = f"10.{number >> 16}.{number >> 8 & 255}.{number & 255}"
        lines.append(f"host{number} ansible_host={address} slot={number % 100} tier=t{number % 3}")
    shared = "".join(f"shared{number}: value {number}\n" for number in range(9))
    return {"hosts": "\n".join(lines) + "\n", "group_vars/all.yml": shared + "port: 80\n"}


def edited(files: dict[str, str], name: str, old: str, new: str) -> dict[str, str]:
    return files | {name: files[name].replace(old, new)}


def main(options: Options) -> None:
    for hosts in (options.hosts, 10 * options.hosts):
        plain = fleet(hosts)
        templated = plain | {"group_vars/all.yml": plain["group_vars/all.yml"] + "url: '{{ ansible_host }}:{{ port }}'"}
        changes = {
            "no change": (plain, plain),
            "1% of the hosts edited": (plain, edited(plain, "hosts", "slot=7 ", "slot=x ")),
            "a variable of all hosts": (plain, edited(plain, "group_vars/all.yml", "80", "8080")),
            "the same, read by a template of each": (templated, edited(templated, "group_vars/all.yml", "80", "8080")),
        }
        heading(f"{hosts:,} hosts", "`hostorder diff`", "times `inventory`", "`POST /diff`", "times `/inventory`")
        for title, sides in changes.items():
            for name, files in zip(("before", "after"), sides, strict=True):
                write_files(options.scratch / name, files)
            before, after = ({"sources": [{"name": "prod", "files": files}]} for files in sides)
            # A diff evaluates templates, so the one inventory beside it does too.
            resolves = sides[0] is templated
            flags = ["--resolve"] if resolves else []
            with hostorder() as server:
                ours, one, posted, posted_one = seconds_of(
                    process([BINARY, "diff", "--before", "before", "--after", "after"], options.scratch),
                    process([BINARY, "inventory", "-i", "after", *flags], options.scratch),
                    call(server, "/diff", json.dumps({"before": before, "after": after}).encode()),
                    call(server, "/inventory", json.dumps(after | {"resolve": resolves}).encode()),
                )
            row(title, duration(ours), f"{ours / one:.1f}", duration(posted), f"{posted / posted_one:.1f}")
