"""The wall time of plays that use the service, the module or a plugin."""

import compileall
import json
import shutil
import sys
from functools import partial

import inputs
from harness import BINARY, PATH, ROOT, hostorder, output_of, write_files
from measure import Options, duration, heading, process, row, seconds_of

LISTS = {"ref_list": "{{ groups.web }}", "src_list": "db1,db2,db3"}
ONE = {"value_to_lookup": "{{ inventory_hostname }}", **LISTS}
# Ansible loads a filter anew in each task's process, which is a cost that no filter can avoid.
IDLE_FILTER = "class FilterModule:\n    def filters(self):\n        return {'idle': lambda first, *rest: first}\n"


def filter_beside_a_constant(options: Options) -> None:
    scratch = options.scratch
    messages = {
        "a play that prints a constant": "db1,db2,db3",
        "with a collection's filter that does nothing": "{{ 'db1' | idle.idle.idle(inventory_hostname, groups.web) }}",
        "with the filter `dist_sort`": "{{ 'db1,db2,db3' | hostorder.core.dist_sort(inventory_hostname, groups.web) }}",
    }
    # As pip does, this compiles the collection once.
    collection = shutil.copytree(ROOT / "ansible_collections", scratch / "collections/ansible_collections")
    write_files(collection, {"idle/idle/plugins/filter/idle.py": IDLE_FILTER})
    compileall.compile_dir(collection, quiet=1)
    plays = []
    for number, message in enumerate(messages.values()):
        play = {"hosts": "web", "gather_facts": False, "tasks": [{"debug": {"msg": message}}]}
        write_files(scratch, {f"{number}.yml": json.dumps([play])})
        plays.append(partial(output_of, ["ansible-playbook", "-i", "hosts", f"{number}.yml"], scratch, PATH=PATH))
    times = seconds_of(*plays, runs=5)
    heading("100 hosts, 5 forks", "wall time", "added")
    for title, seconds in zip(messages, times, strict=True):
        row(title, duration(seconds), f"{seconds / times[0] - 1:.0%}")


def plugins_beside_none(options: Options) -> None:
    """Each play has one task on one host, so that its time is that of reading the inventory and choosing hosts."""

    def planned(label: str) -> dict[str, object]:
        plan = f"{{{{ lookup('hostorder.core.rollout', 'dc1[0]', max_down={[{'per': label, 'max': 2}]}) }}}}"
        return {"vars": {"plan": plan}, "hosts": "{{ plan.hosts }}", "serial": "{{ plan.serial }}"}

    ways: dict[str, tuple[dict[str, object], list[str]]] = {
        "no plugin": ({"hosts": "dc1[0]"}, []),
        "the inventory plugin": ({"hosts": "dc1[0]"}, ["-i", "zz.hostorder.yml"]),
        "the lookup, by groups": (planned("children:dc1"), []),
        "the lookup, by a variable": (planned("var:rack_id"), []),
    }
    columns = []
    sizes = [options.hosts // 100, options.hosts]
    for size in sizes:
        files = {"fleet.ini": inputs.ini(inputs.fleet(size, options.seed))}
        write_files(options.scratch, files | {"zz.hostorder.yml": "plugin: hostorder.core.declared_order"})
        plays = []
        for number, (keywords, flags) in enumerate(ways.values()):
            play = {**keywords, "gather_facts": False, "tasks": [{"debug": None}]}
            write_files(options.scratch, {f"{number}.yml": json.dumps([play])})
            command = ["ansible-playbook", "-i", "fleet.ini", *flags, f"{number}.yml"]
            plays.append(partial(output_of, command, options.scratch, PATH=PATH))
        columns.append(seconds_of(*plays, runs=3))
    heading("a play with", *(f"{size:,} hosts" for size in sizes))
    for title, *times in zip(ways, *columns, strict=True):
        row(title, *map(duration, times))


def main(options: Options) -> None:
    scratch = options.scratch
    write_files(scratch, {"hosts": "[web]\nweb[001:100] ansible_connection=local\n"})
    module = scratch / "library/dist_sort"
    module.parent.mkdir()
    module.symlink_to(BINARY)

    with hostorder() as server:

        def uri(route: str, body: object) -> dict[str, object]:
            return {"uri": {"url": server.url + route, "method": "POST", "body_format": "json", "body": body}}

        ways: list[tuple[str, dict[str, object]]] = [
            ("`uri` once per host", uri("/dist-sort", ONE)),
            ("the binary as the `dist_sort` module, once per host", {"dist_sort": ONE}),
            ("the batch recipe: one `uri` call", {**uri("/dist-sort/batch", LISTS), "run_once": True}),
        ]
        heading("100 hosts, 5 forks", "wall time")
        for title, task in ways:
            tasks = [{**task, "delegate_to": "localhost", "register": "result"}]
            (scratch / "play.yml").write_text(json.dumps([{"hosts": "web", "gather_facts": False, "tasks": tasks}]))
            play = partial(output_of, ["ansible-playbook", "-i", "hosts", "play.yml"], scratch)
            row(title, duration(seconds_of(play, runs=1)[0]))

    filter_beside_a_constant(options)
    plugins_beside_none(options)

    parameters = scratch / "parameters"
    parameters.write_text(json.dumps({"value_to_lookup": "b", "ref_list": ["a", "b"], "src_list": "x,y"}))
    ours, python = seconds_of(process([module, parameters]), process([sys.executable, "-c", ""]), runs=101)
    heading("one process, from start to exit", "time")
    row("the module", duration(ours))
    row("Python, doing nothing", duration(python))
