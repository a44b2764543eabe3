"""The wheel and the collection, installed as a user would, beside the oldest and the newest Ansible."""

import base64
import json
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from harness import BINARY, ROOT, output_of, run, write_files

COLLECTION = ROOT / "ansible_collections/hostorder/core"
PYTHONS = {"2.22": ROOT / "target/tools/venv/bin/python", "2.16": ROOT / "target/tools/oldest-ansible/bin/python"}
PLUGINS = {"filter": "dist_sort", "lookup": "rollout", "inventory": "declared_order"}
ORDER_FILE = {"inventory/zz.hostorder.yml": "plugin: hostorder.core.declared_order\n"}
LEAVES = [f"{parent}{child}" for parent in "dcba" for child in (2, 1)]
NESTED = {
    **{leaf: {"hosts": [f"{leaf}y", f"{leaf}x"], "vars": {"leaf": leaf}} for leaf in sorted(LEAVES)},
    **{parent: {"children": [f"{parent}2", f"{parent}1"], "vars": {"leaf": 0, "site": parent}} for parent in "abcd"},
    "prod": {"children": list("dcba"), "vars": {"site": 0, "tier": "prod"}},
}
DECLARED = [host for leaf in LEAVES for host in NESTED[leaf]["hosts"]]


@dataclass
class Installed:
    """Neither this environment nor Rust is on the path."""

    programs: Path

    def run(self, folder, program, *arguments, **env):
        return run([self.programs / program, *arguments], folder, **{"PATH": "/usr/bin:/bin", **env})

    def output(self, folder, *command, **env):
        done = self.run(folder, *command, **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def play(self, folder, play, *flags, **env):
        write_files(folder, {"play.yml": json.dumps([{"gather_facts": False, **play}])})
        return self.run(folder, "ansible-playbook", "-i", "inventory", "play.yml", *flags, **env)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output_of([PYTHONS["2.22"], "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT])
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module", params=PYTHONS)
def ansible(request, tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("environment")
    output_of([PYTHONS[request.param], "-m", "venv", folder])
    installed = Installed(folder / "bin")
    installed.output(folder, "pip", "install", "-q", wheel, f"ansible-core=={request.param}.*")
    return installed


@pytest.fixture
def cluster(tmp_path):
    write_files(tmp_path, {"inventory/hosts": (ROOT / "examples/cluster/hosts").read_text()})
    return tmp_path


def show(expression, **keywords):
    return {"debug": {"msg": f"SHOWN {{{{ ({expression}) | to_json | string | b64encode }}}}"}, **keywords}


def shown(done):
    assert done.returncode == 0, done.stdout + done.stderr
    lines = [line.split("SHOWN ")[1].strip('"') for line in done.stdout.splitlines() if "SHOWN " in line]
    return [json.loads(base64.b64decode(line)) for line in lines]


def rollout(arguments):
    return {
        "vars": {"plan": f"{{{{ lookup('hostorder.core.rollout', {arguments}) }}}}"},
        "hosts": "{{ plan.hosts }}",
        "serial": "{{ plan.serial }}",
        "tasks": [show("[ansible_play_batch, ansible_play_batch in plan.batches]", run_once=True)],
    }


def batches(done):
    assert all(is_planned for _, is_planned in shown(done))
    return [" ".join(batch) for batch, _ in shown(done)]


def test_the_example_uses_all_three_plugins(ansible, tmp_path):
    shutil.copytree(ROOT / "examples/cluster", tmp_path, dirs_exist_ok=True)
    output = ansible.output(tmp_path, "ansible-playbook", "-i", "hosts", "-i", "zz.hostorder.yml", "plugins.yml")
    assert "Restarting web1 web2 solr1 zk1" in output
    assert "web2 uses solr2, solr3" in output
    assert "hostorder" in ansible.output(tmp_path, "hostorder", "--version")


@pytest.mark.parametrize("kind", PLUGINS)
def test_each_plugin_has_its_page(ansible, tmp_path, kind):
    page = ansible.output(tmp_path, "ansible-doc", "-t", kind, f"hostorder.core.{PLUGINS[kind]}")
    assert "OPTIONS" in page and "EXAMPLES" in page


def test_the_filter_takes_templates_secrets_and_generators(ansible, cluster):
    secret = (ROOT / "tests/binary/vaults/value").read_text().strip().replace("\n", "\n  ")
    variables = f"secret: !vault |\n  {secret}\nservers: ['{{{{ 1 + 1 }}}}x', b]"
    write_files(cluster, {"password": "right", "inventory/group_vars/all.yml": variables})
    tasks = [
        show(f"{servers} | hostorder.core.dist_sort(inventory_hostname, groups.web{options})")
        for servers, options in [
            ("'a|b'", ", delimiter='|'"),
            ("servers", ""),
            ("servers | map('upper')", ", count=1"),
            ("['a', secret]", ""),
        ]
    ]
    done = ansible.play(cluster, {"hosts": "web2", "tasks": tasks}, "--vault-password-file=password")
    *plain, (decrypted, _) = shown(done)
    assert plain == ["b|a", ["b", "2x"], ["B"]]
    assert "MARKER" in decrypted


@pytest.mark.parametrize(
    ("call", "complaints"),
    [
        ("'a' | hostorder.core.dist_sort('wbe1', groups.web)", ["'wbe1' is not in list", "did you mean 'web1'?"]),
        ("'a' | hostorder.core.dist_sort('web1', groups.web, cuont=1)", ["cuont", "unknown_field"]),
        ("[missing] | hostorder.core.dist_sort('web1', groups.web)", ["'missing' is undefined"]),
        ("'a' | hostorder.core.dist_sort('web1', missing)", ["'missing' is undefined"]),
        ("lookup('hostorder.core.rollout', max_dwon=[])", ["max_dwon", "unknown_field"]),
        ("lookup('hostorder.core.rollout', limit='web')", ["sets 'limit' itself"]),
    ],
)
def test_a_fault_is_an_error_of_ansible(ansible, cluster, call, complaints):
    done = ansible.play(cluster, {"hosts": "web1", "tasks": [show(call)]})
    assert done.returncode != 0
    assert [part for part in complaints if part not in done.stdout + done.stderr] == []


def test_a_rollout_keeps_within_the_limit(ansible, cluster):
    play = rollout("max_down=[{'per': 'children:quorums', 'max': 'minority'}]")
    write_files(cluster, {"retry": "zk1\nzk3\nsolr2\n"})
    for limit in ["zk1,zk3,solr2", "@retry"]:
        assert batches(ansible.play(cluster, play, "--limit", limit)) == ["solr2 zk1", "zk3"]


def test_a_rollout_sees_the_variables_of_a_dynamic_inventory(ansible, tmp_path):
    hostvars = {f"h{number}": {"slot": number, "broken": "{{ missing }}"} for number in range(4)}
    write_script(tmp_path, {"web": list(hostvars), "_meta": {"hostvars": hostvars}})
    write_files(tmp_path, {"group_vars/web.yml": "rack: 'r{{ slot % 2 }}'"})
    assert batches(ansible.play(tmp_path, rollout("'web', by='var:rack'"))) == ["h0 h2", "h1 h3"]


def test_a_label_is_filled_in_or_else_stops_the_play(ansible, tmp_path):
    def play(rack):
        hosts = f"w1 rack=1\nw2 rack='{{{{ {rack} }}}}'\nw3 rack=2 broken='{{{{ missing }}}}'"
        write_files(tmp_path, {"inventory/hosts": hosts})
        return ansible.play(tmp_path, rollout("by='var:rack'"))

    assert batches(play("hostvars.w1.rack")) == ["w1 w2", "w3"]
    for rack in ["missing", "hostvars.w3.broken"]:
        done = play(rack)
        assert (done.returncode != 0, "SHOWN" in done.stdout, "missing" in done.stderr) == (True, False, True)


def test_an_order_of_the_play_cannot_break_up_the_batches(ansible, cluster):
    done = ansible.play(cluster, rollout("max_down=[{'hosts': 'zookeeper', 'max': 1}]") | {"order": "sorted"})
    assert (done.returncode != 0, "SHOWN" in done.stdout, "'order'" in done.stderr) == (True, False, True)


def write_script(folder, output):
    write_files(folder, {"inventory/script": f"#!/bin/sh\ncat <<'END'\n{json.dumps(output)}\nEND\n"})
    (folder / "inventory/script").chmod(0o755)


@pytest.mark.parametrize("source", ["file", "script"])
def test_declared_order_changes_the_order_and_no_variable(ansible, tmp_path, source):
    if source == "script":
        write_script(tmp_path, NESTED | {"_meta": {"hostvars": {}}})
    else:
        sections = [
            f"[{name}{'' if key == 'hosts' else ':' + key}]\n"
            + "\n".join([f"{name}={value}" for name, value in part.items()] if key == "vars" else part)
            for name, group in NESTED.items()
            for key, part in group.items()
        ]
        write_files(tmp_path, {"inventory/hosts": "\n".join(sections)})

    def hostvars():
        listed = ansible.output(tmp_path, "ansible-inventory", "-i", "inventory", "--list")
        return json.loads(listed)["_meta"]["hostvars"]

    before = hostvars()
    write_files(tmp_path, ORDER_FILE)
    assert hostvars() == before
    play = {"hosts": "prod", "tasks": [show("[ansible_play_hosts, groups.prod, groups.all]", run_once=True)]}
    for _ in range(2):
        assert shown(ansible.play(tmp_path, play)) == [[DECLARED] * 3]


def test_declared_order_must_not_come_first(ansible, cluster):
    write_files(cluster, {"inventory/aa.yml": ORDER_FILE["inventory/zz.hostorder.yml"]})
    done = ansible.play(cluster, {"hosts": "web1", "tasks": [show("1")]})
    assert (done.returncode, "PLAY" in done.stdout, "must be the last" in done.stderr) == (1, False, True)


@pytest.mark.parametrize("version", PYTHONS)
def test_the_tarball_uses_the_path_and_without_an_answer_no_play_starts(cluster, version):
    bare = Installed(PYTHONS[version].parent)
    bare.output(cluster, "ansible-galaxy", "collection", "build", COLLECTION)
    (tarball,) = cluster.glob("*.tar.gz")
    bare.output(cluster, "ansible-galaxy", "collection", "install", "--offline", "-p", "collections", tarball)
    write_files(cluster, {**ORDER_FILE, "broken/hostorder": "#!/bin/sh\necho out of order >&2\nexit 9"})
    (cluster / "broken/hostorder").chmod(0o755)

    def play(path):
        return bare.play(cluster, {"hosts": "web1", "tasks": [show("1")]}, PATH=f"{path}:/usr/bin:/bin")

    assert shown(play(BINARY.parent)) == [1]
    for path, complaint in [(cluster, "not on the path"), (cluster / "broken", "out of order")]:
        done = play(path)
        assert (done.returncode, "PLAY" in done.stdout) == (1, False)
        assert complaint in " ".join(done.stderr.split())


def test_the_collection_has_the_version_of_the_crate():
    crate = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
    assert yaml.safe_load((COLLECTION / "galaxy.yml").read_text())["version"] == crate["version"]
