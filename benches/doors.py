"""Every job through every door, on a small fleet and a large one."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import inputs
from harness import AUTHORIZED, BINARY, TOKEN, Server, hostorder, write_files
from measure import Options, call, duration, heading, process, row, seconds_of

SERVERS = [f"mq{number}" for number in range(1, 10)]
PLAYBOOK = "- {hosts: dc1, serial: 10%, vars: {url: 'https://{{ ansible_host }}:{{ 8000 + slot }}'}}\n"


@dataclass
class Job:
    title: str
    arguments: str
    route: str
    body: dict[str, object]
    mounted: tuple[str, dict[str, object] | None] | None = None
    """The path below a mount, and the body if it takes one."""
    script: dict[str, str] | None = None
    """The variables with which the inventory script does this job."""


def files_of(fleet: list[inputs.Host]) -> dict[str, str]:
    ini = inputs.ini(fleet) + "[rabbit]\nmq[1:9] rack_id=mq\n"
    return {
        "hosts.ini": ini,
        "edited.ini": ini.replace("slot=7 ", "slot=x "),
        "hosts.yml": inputs.yaml(fleet),
        "names": "\n".join(host.name for host in fleet),
        "site.yml": PLAYBOOK,
        "state": inputs.state(fleet),
        "terraform": "#!/bin/sh\nexec cat state\n",
    }


def placement_jobs(names: list[str], strategy: str) -> list[Job]:
    arguments = f"dist-sort --ref-list=@names --src-list={','.join(SERVERS)} --strategy={strategy}"
    lists: dict[str, object] = {"ref_list": names, "src_list": SERVERS, "strategy": strategy}
    patterns: dict[str, object] = {"ref_pattern": "dc1", "src_pattern": "rabbit", "strategy": strategy}
    host = {"value_to_lookup": names[-1]}
    return [
        Job(
            f"`dist-sort`, `{strategy}`",
            f"{arguments} --value-to-lookup={names[-1]}",
            "/dist-sort",
            lists | host,
            (f"/dist-sort?{urlencode(patterns | host)}", None),
        ),
        Job("the same for all hosts", arguments, "/dist-sort/batch", lists, ("/dist-sort/batch", patterns)),
    ]


def jobs_of(files: dict[str, str]) -> list[Job]:
    def sources(name: str) -> dict[str, object]:
        return {"sources": [{"name": name, "content": files[name]}]}

    names, ini = files["names"].split(), sources("hosts.ini")
    rules: dict[str, object] = {"pattern": "dc1", "max_down": [{"per": "var:rack_id", "max": 2}]}
    project = {"inventory": "hosts.ini", "files": {name: files[name] for name in ("hosts.ini", "site.yml")}}
    return [
        *placement_jobs(names, "rotate"),
        *placement_jobs(names, "balanced"),
        Job(
            "`merge-vars`",
            "merge-vars state",
            "/merge-vars",
            {"states": [json.loads(files["state"])]},
            script={"ANSIBLE_TF_BIN": "./terraform"},
        ),
        Job("the same, the state as a string", "merge-vars state", "/merge-vars", {"states": [files["state"]]}),
        Job(
            "`inventory`, INI",
            "inventory -i hosts.ini",
            "/inventory",
            ini,
            ("", None),
            {"HOSTORDER_SOURCES": "hosts.ini"},
        ),
        Job(
            "`inventory`, YAML",
            "inventory -i hosts.yml",
            "/inventory",
            sources("hosts.yml"),
            script={"HOSTORDER_SOURCES": "hosts.yml"},
        ),
        Job(
            "`explain` of one host",
            f"explain -i hosts.ini {names[-1]}",
            "/inventory",
            ini | {"limit": names[-1], "explain": True},
            (f"?limit={names[-1]}&explain", None),
        ),
        Job("`hosts`", "hosts -i hosts.ini", "/hosts", ini, ("/hosts", None)),
        Job(
            "`rollout`",
            "rollout -i hosts.ini dc1 --max-down-per=var:rack_id=2",
            "/rollout",
            ini | rules,
            ("/rollout", rules),
        ),
        Job(
            "`plays` for one host",
            f"plays -i hosts.ini site.yml --host={names[-1]}",
            "/plays",
            {"project": project, "playbook": "site.yml", "host": names[-1]},
        ),
        Job(
            "`diff`, 1% edited",
            "diff --before=hosts.ini --after=edited.ini",
            "/diff",
            {"before": ini, "after": sources("edited.ini")},
        ),
    ]


def doors_of(job: Job, server: Server, directory: Path) -> list[Callable[[], object] | None]:
    body, request = json.dumps(job.body).encode(), directory / "request"
    request.write_bytes(body)
    mounted = None
    if job.mounted:
        path, fields = job.mounted
        mounted = call(server, f"/inventories/prod{path}", json.dumps(fields).encode() if fields else None, AUTHORIZED)
    return [
        process([BINARY, *job.arguments.split(), "--json"], directory),
        call(server, job.route, body, AUTHORIZED),
        mounted,
        process([BINARY, "ask", job.route[1:].replace("/", "-")], directory, stdin=request),
        process([BINARY, "--list"], directory, os.environ | job.script) if job.script else None,
    ]


def main(options: Options) -> None:
    for size in (options.hosts // 100, 10 * options.hosts):
        directory, files = options.scratch / str(size), files_of(inputs.fleet(size, options.seed))
        write_files(directory, files)
        (directory / "terraform").chmod(0o755)
        flags = ["--max-body=1GiB", f"--inventory=prod={directory}/hosts.ini", "--expose-vars=prod"]
        heading(f"{size:,} hosts", "command line", "HTTP", "mount", "`ask`, as plugins do", "inventory script")
        with hostorder(*flags, token=TOKEN) as server:
            for job in jobs_of(files):
                doors = doors_of(job, server, directory)
                times = iter(seconds_of(*filter(None, doors)))
                row(job.title, *(duration(next(times)) if door else "" for door in doors))
