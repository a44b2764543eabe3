"""The wheel and the collection, installed as a user would, beside the oldest and the newest Ansible."""

import base64
import json
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from harness import BINARY, ROOT, output_of, run, write_files
from test_playbooks import make_unreachable

COLLECTION = ROOT / "ansible_collections/hostorder/core"
PYTHONS = {"2.22": ROOT / "target/tools/venv/bin/python", "2.16": ROOT / "target/tools/oldest-ansible/bin/python"}
PLUGINS = {"dist_sort": "filter", "dist_sort_batch": "filter", "rollout": "lookup", "declared_order": "inventory"}
QUORUMS = "max_down=[{'per': 'children:quorums', 'max': 'minority'}]"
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
        return self.plays(folder, [play], *flags, **env)

    def plays(self, folder, plays, *flags, **env):
        write_files(folder, {"play.yml": json.dumps([{"gather_facts": False, **play} for play in plays])})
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


def shown(done, status=0):
    assert done.returncode == status, done.stdout + done.stderr
    lines = [line.split("SHOWN ")[1].strip('"') for line in done.stdout.splitlines() if "SHOWN " in line]
    return [json.loads(base64.b64decode(line)) for line in lines]


def rollout(arguments):
    return {
        "vars": {"plan": f"{{{{ lookup('hostorder.core.rollout', {arguments}) }}}}"},
        "hosts": "{{ plan.hosts }}",
        "serial": "{{ plan.serial }}",
        "tasks": [show("[ansible_play_batch, ansible_play_batch in plan.batches]", run_once=True)],
    }


def batches(done, status=0):
    assert all(is_planned for _, is_planned in shown(done, status))
    return [" ".join(batch) for batch, _ in shown(done, status)]


def complaints_of(done):
    """Ansible wraps its lines."""
    return " ".join(done.stderr.split())


def refusal(done):
    assert (done.returncode != 0, "SHOWN" in done.stdout) == (True, False), done.stdout
    return complaints_of(done)


def failing(*hosts):
    return {"hosts": "all", "tasks": [{"fail": {}, "when": f"inventory_hostname in {list(hosts)}"}]}


def test_the_example_uses_a_plugin_of_each_kind(ansible, tmp_path):
    shutil.copytree(ROOT / "examples/cluster", tmp_path, dirs_exist_ok=True)
    output = ansible.output(tmp_path, "ansible-playbook", "-i", "hosts", "-i", "zz.hostorder.yml", "plugins.yml")
    assert "Restarting web1 web2 solr1 zk1" in output
    assert "web2 uses solr2, solr3" in output
    assert "hostorder" in ansible.output(tmp_path, "hostorder", "--version")


@pytest.mark.parametrize("name", PLUGINS)
def test_each_plugin_has_its_page(ansible, tmp_path, name):
    page = ansible.output(tmp_path, "ansible-doc", "-t", PLUGINS[name], f"hostorder.core.{name}")
    assert "OPTIONS" in page and "EXAMPLES" in page


def test_the_page_of_the_filter_has_every_field(ansible, tmp_path):
    (page,) = json.loads(ansible.output(tmp_path, "ansible-doc", "-jt", "filter", "hostorder.core.dist_sort")).values()
    fields = yaml.safe_load((ROOT / "openapi.yaml").read_text())["components"]["schemas"]["DistSortRequest"]
    assert page["doc"]["options"].keys() - {"_input"} == fields["properties"].keys() - {"src_list"}


def test_the_example_keeps_lists_and_restarts_only_what_changes(ansible, tmp_path):
    shutil.copytree(ROOT / "examples/cluster", tmp_path, dirs_exist_ok=True)

    def restarted(*flags):
        output = ansible.output(tmp_path, "ansible-playbook", "-i", "hosts", "-i", "more", "keep-lists.yml", *flags)
        return sorted(re.findall(r"Restarting (\w+)", output))

    def in_use():
        return json.loads((tmp_path / "lists.json").read_text())

    write_files(tmp_path, {"more": "[solr]\n"})
    assert restarted("--limit", "web1,web2") == ["web1", "web2"]
    assert restarted() == ["web3", "web4", "web5", "web6"]
    before = in_use()
    write_files(tmp_path, {"more": "[solr]\nsolr4\n"})
    moved = restarted()
    assert moved == [host for host, servers in in_use().items() if servers != before[host]]
    assert 0 < len(moved) < 6
    assert restarted() == []


def test_the_batch_filter_shows_its_warnings_once(ansible, cluster):
    call = "['a', 'b'] | hostorder.core.dist_sort_batch(['h'], strategy='balanced', zones=dict(h='x', a='x', b='y'))"
    done = ansible.play(cluster, {"hosts": "web1,web2", "tasks": [show(f"({call}).sorted_lists")]})
    assert shown(done) == [{"h": ["a", "b"]}] * 2
    assert complaints_of(done).count("[idle_zone]") == 1


def test_a_keyword_given_as_omit_is_not_given(ansible, cluster):
    calls = [
        "'a,b' | hostorder.core.dist_sort('web2', groups.web, count=missing | default(omit))",
        "('a,b' | hostorder.core.dist_sort_batch(groups.web, previous=omit)).sorted_lists.web2",
        "lookup('hostorder.core.rollout', 'solr', max_down=[{'max': 2, 'per': omit}], by=omit, limit=omit).serial",
    ]
    assert shown(ansible.play(cluster, {"hosts": "web1", "tasks": list(map(show, calls))})) == ["b,a", "b,a", [2, 1]]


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
        ("lookup('hostorder.core.rollout', 'all', max_dwon=[])", ["max_dwon", "last, max_down, order, seed"]),
        ("lookup('hostorder.core.rollout', limit='web')", ["sets 'limit' itself"]),
    ],
)
def test_a_fault_is_an_error_of_ansible(ansible, cluster, call, complaints):
    done = ansible.play(cluster, {"hosts": "web1", "tasks": [show(call)]})
    assert done.returncode != 0
    assert [part for part in complaints if part not in done.stdout + done.stderr] == []


def test_a_rollout_keeps_within_the_limit(ansible, cluster):
    play = rollout(f"'all', {QUORUMS}")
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
        return ansible.play(tmp_path, rollout("'all', by='var:rack'"))

    assert batches(play("hostvars.w1.rack")) == ["w1 w2", "w3"]
    for rack in ["missing", "hostvars.w3.broken"]:
        done = play(rack)
        assert (done.returncode != 0, "SHOWN" in done.stdout, "missing" in done.stderr) == (True, False, True)


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [("*[]", "write .all."), ("'!web1', *[]", "write .all."), ("omit", "write .all."), ("''", "pattern is empty")],
)
def test_a_missing_pattern_is_not_every_host(ansible, cluster, pattern, complaint):
    assert re.search(complaint, refusal(ansible.play(cluster, rollout(f"{pattern}, {QUORUMS}"))))


def test_a_list_of_hosts_may_be_empty(ansible, cluster):
    patterns = ["[]", "[], '!web1'", "'!all'", "[], 'web1'", "groups.zookeeper, '!zk2'", "*['solr1']"]
    done = ansible.plays(cluster, [rollout(f"{pattern}, {QUORUMS}") for pattern in patterns])
    assert batches(done) == ["web1", "zk1", "zk3", "solr1"]


@pytest.mark.parametrize(
    ("pattern", "keyword", "slip"),
    [
        ("'all'", "order", "sorted"),
        ("'all'", "hosts", "all"),
        ("[]", "hosts", "all"),
        ("'all'", "serial", None),
        ("'all'", "serial", 6),
        ("'all'", "serial", "{{ plan.batches }}"),
    ],
)
def test_a_slip_in_the_play_cannot_break_up_the_batches(ansible, cluster, pattern, keyword, slip):
    play = {name: value for name, value in (rollout(f"{pattern}, {QUORUMS}") | {keyword: slip}).items() if value}
    assert f"the play's '{keyword}'" in refusal(ansible.play(cluster, play))


def test_a_play_may_only_look_at_a_plan(ansible, cluster):
    play = rollout(f"'all', {QUORUMS}") | {"name": "{{ plan.at_least }}", "hosts": "web1", "serial": 1}
    assert shown(ansible.play(cluster, play | {"tasks": [show("plan.at_least")]})) == [3]


def test_the_hosts_of_a_rollout_can_be_listed(ansible, cluster):
    assert "hosts (3)" in ansible.play(cluster, rollout(f"'solr', {QUORUMS}"), "--list-hosts").stdout


@pytest.mark.parametrize(
    ("keywords", "settings", "warnings"),
    [
        ({}, {}, 1),
        ({"any_errors_fatal": "{{ 1 > 2 }}", "max_fail_percentage": 50}, {}, 1),
        ({"any_errors_fatal": True, "strategy": "free"}, {}, 1),
        ({"any_errors_fatal": True}, {}, 0),
        ({"max_fail_percentage": 0}, {}, 0),
        ({}, {"ansible.cfg": "[defaults]\nany_errors_fatal = true\n"}, 0),
    ],
)
def test_a_play_that_goes_on_after_a_failure_draws_a_warning(ansible, cluster, keywords, settings, warnings):
    write_files(cluster, settings)
    done = ansible.play(cluster, rollout(f"'solr', {QUORUMS}") | keywords)
    assert batches(done) == ["solr1", "solr2", "solr3"]
    assert complaints_of(done).count("can go on after a host fails") == warnings


@pytest.mark.parametrize("keywords", ["max_down=rulez | default(none)", "max_down=[], first=['web1']", "last=[]"])
def test_an_empty_keyword_cannot_leave_no_rule(ansible, cluster, keywords):
    assert "is null or empty" in refusal(ansible.play(cluster, rollout(f"'all', {keywords}")))


def test_an_empty_keyword_may_stand_beside_a_rule(ansible, cluster):
    play = rollout("'solr', serial=2, max_down=none, first=[], down=[]")
    assert batches(ansible.play(cluster, play)) == ["solr1 solr2", "solr3"]


def test_a_host_that_failed_earlier_is_down(ansible, cluster):
    assert "no_safe_rollout" in refusal(ansible.plays(cluster, [failing("zk1"), rollout(f"'all', {QUORUMS}")]))


def test_a_host_that_was_unreachable_earlier_is_down(ansible, cluster):
    make_unreachable(cluster, "zk1")
    reach = {"hosts": "zk1,zk2", "tasks": [{"raw": "true"}]}
    done = ansible.plays(cluster, [reach, rollout(f"'all', {QUORUMS}")])
    assert "UNREACHABLE" in done.stdout and "no_safe_rollout" in refusal(done)


@pytest.mark.parametrize("example", ["plugins.yml", "keep-lists.yml"])
def test_the_guard_of_an_example_stops_after_an_unreachable_host(ansible, cluster, example):
    guard = yaml.safe_load((ROOT / "examples/cluster" / example).read_text())[-1]["pre_tasks"]
    make_unreachable(cluster, "web3")
    play = rollout("'web', serial=2") | {"any_errors_fatal": True, "pre_tasks": guard}
    play["tasks"].append({"raw": "true"})
    done = ansible.play(cluster, play)
    # Which status it is depends on the version.
    assert done.returncode != 0
    assert batches(done, done.returncode) == ["web1 web2", "web3 web4"]


def test_failed_hosts_are_down_together_with_those_given(ansible, cluster):
    def play(down):
        plan = rollout(f"'web', max_down=[{{'hosts': 'web', 'max': 3}}], down='{down}'")
        return ansible.plays(cluster, [failing("web1"), plan])

    assert batches(play("web[0:1],!web1"), status=2) == ["web3", "web4", "web5", "web6"]
    assert "invalid_rule" in refusal(play("wbe2"))


def test_a_plan_made_in_a_task_counts_earlier_failures(ansible, cluster):
    ask = {"hosts": "web1", "tasks": [show("lookup('hostorder.core.rollout', 'solr', serial=1).hosts")]}
    assert shown(ansible.plays(cluster, [failing("solr2"), ask]), status=2) == [["solr1", "solr3"]]


def test_a_plan_stays_the_same_while_its_play_runs(ansible, cluster):
    play = rollout("'web', serial=3")
    play["tasks"] = [*failing("web1")["tasks"], show("plan.hosts | length", when="inventory_hostname == 'web6'")]
    assert shown(ansible.play(cluster, play), status=2) == [6]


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
        assert complaint in complaints_of(done)


def test_the_collection_has_the_version_of_the_crate():
    crate = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
    assert yaml.safe_load((COLLECTION / "galaxy.yml").read_text())["version"] == crate["version"]
