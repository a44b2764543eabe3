"""`plays` beside `ansible-playbook --list-hosts`, on a project of 80 roles and 2,000 hosts."""

import json
import os
import random

from harness import BINARY, Command, hostorder, write_files
from measure import Options, call, duration, heading, process, row, seconds_of

ROLES, HOSTS, GROUPS, VARIABLES, TASKS = 80, 2000, 20, 25, 15
ENV = {**os.environ, "LC_ALL": "C.UTF-8"}


def role_files(number: int, chance: random.Random) -> dict[str, str]:
    name = f"role{number}"

    def variable(position: int) -> str:
        templates = [f"{{{{ {name}_{position - 1} }}}}/x", f"{{{{ domain }}}}:{{{{ {position} + 8000 }}}}"]
        value = chance.choice(templates) if position and chance.random() < 0.4 else f"value {position}"
        return f'{name}_{position}: "{value}"\n'

    def tasks(count: int) -> str:
        task = "- name: Step {0}\n  copy:\n    dest: /etc/{1}/{0}.conf\n    content: x\n  when: {1}_0 is defined\n"
        return "".join(task.format(step, name) for step in range(count))

    files = {
        "defaults/main.yml": "".join(map(variable, range(VARIABLES))),
        "vars/main.yml": f"{name}_package: {name}\n",
        "tasks/main.yml": tasks(TASKS - 5) + "- ansible.builtin.import_tasks: more.yml\n",
        "tasks/more.yml": tasks(5),
        "handlers/main.yml": tasks(1),
        "meta/main.yml": f"dependencies: {['role0'] if number and chance.random() < 0.3 else []}\n",
    }
    return {f"roles/{name}/{path}": text for path, text in files.items()}


def project(chance: random.Random) -> dict[str, str]:
    hosts, roles = HOSTS // GROUPS, ROLES // GROUPS
    files = {
        "ansible.cfg": "[defaults]\ninventory = hosts\n",
        "hosts": "".join(f"[g{group}]\ng{group}-[1:{hosts}]\n" for group in range(GROUPS)),
        "group_vars/all.yml": "domain: example.org\n",
        "site.yml": "".join(
            f"- hosts: g{group}\n  serial: 25%\n  roles: {[f'role{group * roles + role}' for role in range(roles)]}\n"
            for group in range(GROUPS)
        ),
    }
    for number in range(ROLES):
        files |= role_files(number, chance)
    return files


def main(options: Options) -> None:
    files, scratch = project(random.Random(options.seed)), options.scratch
    write_files(scratch, files)
    write_files(scratch / "edited", files | {"group_vars/all.yml": "domain: example.com\n"})
    diff: Command = [BINARY, "diff", "--before", ".", "--after", "edited", "--playbook", "site.yml"]
    body = json.dumps({"project": {"files": files}, "playbook": "site.yml"}).encode()
    with hostorder() as server:
        ways = {
            "`ansible-playbook --list-hosts`": process(["ansible-playbook", "--list-hosts", "site.yml"], scratch, ENV),
            "`hostorder plays`": process([BINARY, "plays", "site.yml"], scratch),
            "the same, with `--host`": process([BINARY, "plays", "site.yml", "--host", "g7-1"], scratch),
            "`POST /plays`": call(server, "/plays", body),
            "`hostorder diff --playbook`, of a variable that every role reads": process(diff, scratch),
        }
        times = seconds_of(*ways.values(), runs=5)
    heading(f"{ROLES} roles, {HOSTS:,} hosts", "time", "times as fast")
    for name, seconds in zip(ways, times, strict=True):
        row(name, duration(seconds), f"{times[0] / seconds:.0f}")

    fleet = 10 * options.hosts
    templates = {
        "url": "https://{{ inventory_hostname }}.{{ domain }}:{{ port + 1 }}",
        "peers": "{{ groups.web | length - 1 }}",
        "leader": "{{ hostvars[groups.web[0]].url }}",
    }
    variables = json.dumps({"domain": "example.org", "port": 80, **templates})
    write_files(scratch, {"fleet/hosts": f"[web]\nweb[1:{fleet}]\n", "fleet/group_vars/web.json": variables})
    command: Command = [BINARY, "inventory", "--no-project", "-i", "fleet", "--json"]
    plain, resolved = seconds_of(process(command, scratch), process([*command, "--resolve"], scratch))
    heading(f"{fleet:,} hosts, three templates each", "time")
    row("`hostorder inventory`", duration(plain))
    row("the same, with `--resolve`", duration(resolved))
