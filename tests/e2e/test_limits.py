"""Small inputs with huge results, overload, and a long mixed load."""

import gzip
import json
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import inputs
from harness import AUTHORIZED, BINARY, TOKEN, hostorder, run, write_files

# Address space, which is more than the memory in use: the allocator reserves it a GiB at a time.
MEMORY_CAP = ["prlimit", f"--as={4 << 30}"]
SMALL = {"value_to_lookup": "b", "ref_list": "a,b", "src_list": "x,y"}


def source(name, content, **options):
    return {"sources": [{"name": name, "content": content}], **options}


def laughs():
    levels = "".join(f"    l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 20))
    return source("hosts.yml", "all:\n  hosts: {h: }\n  vars:\n    l0: &l0 lol\n" + levels)


def names(prefix, count):
    return [f"{prefix}{n}" for n in range(count)]


OVERSIZED = {
    "range": ("/inventory", lambda: source("hosts", "h[0:99999][0:99999]"), "--max-hosts"),
    "many ranges": (
        "/inventory",
        lambda: source("hosts", "\n".join(f"h{n}-[1:900000]" for n in range(50))),
        "--max-hosts",
    ),
    "one range again and again": ("/hosts", lambda: source("hosts", "h[1:999999]\n" * 5000), "--max-steps"),
    "range times variables": (
        "/inventory",
        lambda: source("hosts", "h[1:999999] " + "=1 ".join(names("v", 500)) + "=1"),
        "--max-job-memory",
    ),
    "range times name": ("/hosts", lambda: source("hosts", "x" * 100_000 + "[1:30000]"), "--max-job-memory"),
    "aliases": ("/inventory", laughs, "--max-alias-bytes"),
    "group chain": (
        "/inventory",
        lambda: source("hosts", "".join(f"[g{n}:children]\ng{n + 1}\n" for n in range(50_000)) + "[g50000]\nh"),
        "128",
    ),
    "nested value": ("/merge-vars", lambda: b'{"resources": [{"value": %s' % (b"[" * 1_000_000), "128"),
    "nested YAML": ("/inventory", lambda: source("hosts.yml", "a: " + "[" * 1_000_000), "128"),
    "tiny YAML items": (
        "/inventory",
        lambda: source("hosts.yml", "all:\n  vars:\n    v:\n" + "    - a\n" * 7_200_000),
        "--max-steps",
    ),
    "variable times hosts": (
        "/inventory",
        lambda: source("hosts", "h[1:100000]\n[all:vars]\nv=" + "x" * 1_000_000),
        "--max-reply",
    ),
    "groups times hosts": (
        "/inventory",
        lambda: source("hosts", "[a]\nh[1:500000]\n" + "".join(f"[g{n}:children]\na\n" for n in range(5000))),
        "--max-reply",
    ),
    "hosts times servers": (
        "/dist-sort/batch",
        lambda: {"ref_list": names("h", 100_000), "src_list": names("s", 10_000)},
        "--max-pairs",
    ),
    "the same, balanced": (
        "/dist-sort",
        lambda: {
            "value_to_lookup": "h1",
            "ref_list": names("h", 100_000),
            "src_list": names("s", 10_000),
            "strategy": "balanced",
        },
        "--max-pairs",
    ),
    "hosts times delimiter": (
        "/dist-sort/batch",
        lambda: {"ref_list": names("h", 100_000), "src_list": "a" + "-" * 100_000 + "b", "delimiter": "-" * 100_000},
        "--max-reply",
    ),
    "regex": ("/hosts", lambda: source("hosts", "a" * 60, pattern="~(a|aa)*(?=x)\\1b,"), "backtracks"),
    "regex times hosts": (
        "/hosts",
        lambda: source("hosts", "a" * 14 + "[1:200000]", pattern="~(a|aa)*(?=x)\\1b,"),
        "--max-steps",
    ),
    "globs times hosts": (
        "/hosts",
        lambda: source("hosts", "h[1:200000]", pattern=",".join(names("*x", 20_000))),
        "--max-steps",
    ),
    "tiny values": (
        "/merge-vars",
        lambda: b'{"resources": [{"value": [%s1]}]}' % (b"1," * 30_000_000),
        "--max-job-memory",
    ),
    "body": ("/inventory", lambda: b" " * (65 << 20), "--max-body"),
    "gzip": ("/inventory", lambda: gzip.compress(b" " * (1 << 20)) * 2000, "--max-body"),
}


@pytest.fixture(scope="module")
def capped():
    with hostorder(prefix=MEMORY_CAP) as server:
        yield server


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_input_is_refused_at_once(capped, name):
    route, make, limit = OVERSIZED[name]
    body, started = make(), time.monotonic()
    reply = capped.call(route, body, {"Content-Encoding": "gzip"} if name == "gzip" else {})
    seconds = time.monotonic() - started
    print(f"{name}: {seconds:.2f} s, peak {capped.memory_mib('VmHWM'):.0f} MiB")
    assert reply.status == (413 if limit == "--max-body" else 422), reply.body[:300]
    assert limit in reply.json["stderr"]
    # Generous, so that a busy machine passes; unrefused, each of these would run for minutes or exhaust memory.
    assert seconds < 15
    assert capped.memory_mib("VmHWM") < 2048
    assert capped.call("/dist-sort", SMALL).json["sorted_list"] == "y,x"


@pytest.mark.parametrize("kind", ["state", "yaml"])
def test_forty_clients_with_50_mb_each(kind):
    if kind == "state":
        route, body = "/merge-vars", b'{"states": [%s]}' % inputs.state(inputs.fleet(41_000, 1)).encode()
    else:
        route, body = "/inventory", json.dumps(source("hosts.yml", inputs.yaml(inputs.fleet(305_000, 1)))).encode()
    assert len(body) > 50e6
    with hostorder() as server, ThreadPoolExecutor(40) as pool:

        def post():
            reply = server.call(route, body)
            return reply.status, reply.headers["Retry-After"]

        posts, waits = [pool.submit(post) for _ in range(40)], []
        while not all(each.done() for each in posts):
            started = time.monotonic()
            assert server.call("/health").status == 200
            waits.append(time.monotonic() - started)
            time.sleep(0.01)
        replies, peak = Counter(each.result() for each in posts), server.memory_mib("VmHWM")
    print(f"{dict(replies)}, peak {peak:.0f} MiB, slowest /health {max(waits) * 1000:.0f} ms of {len(waits)}")
    assert (200, None) in replies and set(replies) <= {(200, None), (503, "1")}
    assert peak < 2048
    # The median, since the worst is at the mercy of the forty client threads on the same cores.
    assert statistics.median(waits) < 0.1


def test_a_mixed_load_leaves_memory_flat(tmp_path, request):
    fleet = inputs.fleet(5000, 1)
    (tmp_path / "hosts.ini").write_text(inputs.ini(fleet))
    hosts = [host.name for host in fleet]
    posts = [
        ("/dist-sort", SMALL),
        ("/dist-sort", {**SMALL, "value_to_lookup": "nobody"}),
        ("/dist-sort/batch", {"ref_list": hosts, "src_list": "a,b,c", "strategy": "balanced"}),
        ("/merge-vars", {"states": [inputs.state(fleet[:1000])], "explain": True}),
        ("/inventory", source("hosts.yml", inputs.yaml(fleet))),
        ("/hosts", source("hosts.ini", inputs.ini(fleet), pattern="~web.*1,", serial="10%")),
        ("/nowhere", {}),
    ]
    posts = [(route, json.dumps(body).encode()) for route, body in posts]
    mounted = (
        f"/inventories/prod/dist-sort?value_to_lookup={hosts[0]}&ref_pattern=dc1&src_pattern=db[0:8]&strategy=balanced"
    )
    deadline = time.monotonic() + request.config.getoption("--soak-seconds")

    with hostorder(f"--inventory=prod={tmp_path}", token=TOKEN) as server, ThreadPoolExecutor(4) as pool:

        def client(number):
            statuses = Counter()
            while time.monotonic() < deadline:
                for route, body in [*posts, (f"{mounted}&sort_modifier={statuses.total() * 4 + number}", None)]:
                    statuses[server.call(route, body, {**AUTHORIZED, "Accept-Encoding": "gzip"}).status] += 1
            return statuses

        clients, memory = [pool.submit(client, number) for number in range(4)], []
        while time.monotonic() < deadline:
            memory.append(server.memory_mib())
            if len(memory) % 10 == 0:
                (tmp_path / "hosts.ini").touch()
            time.sleep(0.25)
        statuses = sum((each.result() for each in clients), Counter())
    third = len(memory) // 3
    middle, end = statistics.mean(memory[third:-third]), statistics.mean(memory[-third:])
    print(f"{dict(statuses)}, {middle:.0f} MiB in the middle third and {end:.0f} MiB in the last")
    assert set(statuses) == {200, 404, 422}
    assert end < 1.2 * middle + 30


@pytest.mark.parametrize("dependency", ["r{}", "{{role: r{}, port: 80, vars: {{size: 1}}}}", "r{}, missing"])
@pytest.mark.parametrize("job", ["plays site.yml --host h --role r30", "diff --before . --after . --playbook site.yml"])
def test_dependencies_that_multiply_stay_within_the_memory_limit(tmp_path, dependency, job):
    roles = {
        f"roles/r{n}/meta/main.yml": "dependencies: [{0}, {0}]".format(dependency.format(n + 1)) for n in range(30)
    }
    write_files(tmp_path, roles | {"roles/r30/tasks/main.yml": "[]", "site.yml": "- {hosts: all, roles: [r0]}"})

    def peak_mib(limit):
        limits = [f"--max-job-memory={limit}MiB", "--max-steps=20000000000"]
        done = run(["time", "--format=%M", BINARY, *job.split(), "-i", "h,", *limits], tmp_path)
        assert "--max-job-memory" in done.stderr
        return int(done.stderr.split()[-1]) / 1024

    # What the process takes by itself is the same under both.
    assert peak_mib(72) - peak_mib(8) <= 64 * 1.05
