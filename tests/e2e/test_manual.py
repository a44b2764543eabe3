"""The shell, YAML and INI blocks of the manual, as they are written. `cargo test` runs its `console` blocks."""

import json
import re
import shutil
import textwrap

import pytest
import yaml

from harness import BINARY, PATH, ROOT, TOKEN, call, commit, free_port, hostorder, output_of, run, running, write_files

ENV = {"PATH": PATH, "ANSIBLE_COLLECTIONS_PATH": str(ROOT)}
BLOCKS = {
    (page.name, text)
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)
    if language not in ("console", "text")
}
CLAIMED = set()


def block(page, start):
    (found,) = (each for each in BLOCKS if each[0] == page and each[1].startswith(start))
    CLAIMED.add(found)
    return found[1]


def runs(page, start):
    """Gives a test the one block of `page` that begins with `start`."""
    return pytest.mark.parametrize("text", [block(page, start)], ids=[page])


# These build or measure the project itself. They take minutes, and are not run here.
block("README.md", "cargo run --release")
block("README.md", "cargo test")
block("operations.md", "docker build")
block("migrate-dist-sort.md", "target=")
block("performance.md", "benches/run")
block("plugins.md", "pip wheel")


@pytest.fixture
def checkout(tmp_path):
    """The examples, and one of them where the manual supposes the reader's own inventory."""
    for name in ["examples", "ansible_collections"]:
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copytree(ROOT / "examples/inventory", tmp_path / "inventories/prod")
    return tmp_path


def shell(text, folder, **env):
    return output_of(["bash", "-euo", "pipefail", "-c", text], folder, **ENV, **env)


def play(folder, plays, *flags):
    write_files(folder, {"play.yml": json.dumps([{"gather_facts": False, **each} for each in plays])})
    return output_of(["ansible-playbook", "-i", "inventories/prod", "play.yml", *flags], folder, **ENV)


def at(server, text):
    return text.replace("http://127.0.0.1:8080", server.url)


@runs("README.md", "databases:")
def test_the_filter(checkout, text):
    tasks = [{"debug": {"msg": "{{ databases | join(' ') }}"}}]
    assert "db2 db3 db1" in play(checkout, [{"hosts": "web2", "vars": yaml.safe_load(text), "tasks": tasks}])


@runs("plugins.md", "databases:")
def test_the_filter_with_keywords(checkout, text):
    tasks = [{"assert": {"that": ["databases | length == 2", "databases is subset groups.db"]}}]
    assert "ok=1" in play(checkout, [{"hosts": "web2", "vars": yaml.safe_load(text), "tasks": tasks}])


@runs("plugins.md", "names:")
def test_zones_and_weights_from_variables(checkout, text):
    variables = "[all:vars]\nrack=a\n[ungrouped]\nweb2 rack=b\ndb2 rack=b weight=0\ndb3 rack=b\n"
    write_files(checkout, {"inventories/prod/racks": variables})
    tasks = [{"debug": {"msg": "{{ databases | join(' ') }}"}}]
    assert "db3 db1 db2" in play(checkout, [{"hosts": "web2", "vars": yaml.safe_load(text), "tasks": tasks}])


@runs("plugins.md", "plan:")
def test_the_lookup_with_a_rules_file(checkout, text):
    folder = checkout / "examples/cluster"
    restart = yaml.safe_load((folder / "plugins.yml").read_text())[0]
    restart["vars"] |= yaml.safe_load(text)
    write_files(folder, {"play.yml": json.dumps([restart])})
    batches = re.findall(r'Restarting (.*)"', shell("ansible-playbook -i hosts play.yml", folder))
    assert (batches[0], len(batches)) == ("web1", 4)


@runs("plugins.md", "- vars:")
def test_the_lookup(checkout, text):
    write_files(checkout, {"inventories/prod/quorums": "[quorums:children]\ndb\n[db]\n"})
    tasks = [{"debug": {"msg": "BATCH {{ ansible_play_batch | select('match', 'db') | list }}"}, "run_once": True}]
    output = play(checkout, [{**yaml.safe_load(text)[0], "tasks": tasks}])
    assert re.findall(r"BATCH \[(.*)\]", output) == ["'db1'", "'db2'", "'db3'"]


@runs("plugins.md", "# inventory/zz.hostorder.yml")
def test_the_inventory_plugin(checkout, text):
    write_files(checkout, {"inventories/prod/zz.hostorder.yml": text})
    listed = json.loads(shell("ansible-inventory -i inventories/prod --list", checkout))
    assert listed["prod"]["hosts"] == ["web1", "web2", "web3", "web4", "db1", "db2", "db3"]


@runs("plugins.md", "ansible-galaxy")
def test_building_the_collection(checkout, text):
    shell(text, checkout)
    assert len(list(checkout.glob("hostorder-core-*.tar.gz"))) == 1


@runs("playbooks.md", "ansible-playbook")
def test_running_a_recipe(checkout, server, text):
    assert "web2 tries db2,db3,db1" in shell(f"{text.strip()} -e hostorder_url={server.url}", checkout)


@runs("playbooks.md", "- name: Order the servers")
def test_one_call_for_all_hosts(checkout, server, text):
    assert "db2,db3,db1" in play(checkout, [{"hosts": "web", "tasks": yaml.safe_load(at(server, text))}])


@runs("mounts.md", "export HOSTORDER_TOKEN")
def test_serving_a_mount(checkout, text):
    port = free_port()
    script = f"cd {checkout}\n" + text.replace(
        "\nhostorder serve", '\necho "$HOSTORDER_TOKEN" >token\nexec hostorder serve'
    )
    with running(["bash", "-c", script], port, {**ENV, "HOSTORDER_LISTEN": f"127.0.0.1:{port}"}):
        headers = {"Authorization": f"Bearer {(checkout / 'token').read_text().strip()}"}
        assert call(port, "/inventories/prod/hosts?pattern=db", headers=headers).json["hosts"] == ["db1", "db2", "db3"]


@runs("mounts.md", "- name: Ask for the batches")
def test_asking_a_mount(checkout, text):
    with hostorder(f"--inventory=prod={checkout}/inventories/prod", token=TOKEN) as server:
        tasks = [*yaml.safe_load(at(server, text)), {"debug": {"msg": "BATCHES {{ plan.json.batches }}"}}]
        output = play(checkout, [{"hosts": "web1", "tasks": tasks}], "-e", f"hostorder_token={TOKEN}")
    assert "BATCHES [['web1'], ['web2', 'web3'], ['web4']]" in output


@runs("mounts.md", "openapi-python-client")
def test_generating_clients(tmp_path, server, text):
    shell(at(server, text), tmp_path, REDOCLY_TELEMETRY="off")
    assert (tmp_path / "hostorder_client/api/mounted_inventories/mounted_rollout.py").exists()
    assert "mounted_rollout" in (tmp_path / "hostorder.d.ts").read_text()


@runs("command-line.md", "hostorder inventory")
def test_stopping_a_pipeline(checkout, text):
    assert shell(text, checkout) == ""
    write_files(checkout, {"inventories/prod/more": "web9 php=8.10\n"})
    assert "lossy_number" in run(["bash", "-c", text], checkout, **ENV).stderr


@runs("inventories.md", "ln -s")
def test_the_script_for_declared_order(checkout, text):
    tasks = [{"debug": {"msg": "{{ groups.prod | join(' ') }} {{ http_port }}"}}]
    write_files(checkout, {"site.yml": json.dumps([{"hosts": "web1", "gather_facts": False, "tasks": tasks}])})
    assert "web1 web2 web3 web4 db1 db2 db3 8443" in shell(text, checkout)


@runs("projects.md", "hostorder inventory --vault-password-file")
def test_a_password_from_a_program(checkout, text):
    project = checkout / "examples/project"
    write_files(project, {"get-password.sh": "#!/bin/sh\necho right\n", "host_vars/web1.yml": "pin: MARKER\n"})
    (project / "get-password.sh").chmod(0o755)
    shell("ansible-vault encrypt --vault-password-file get-password.sh host_vars/web1.yml", project)
    assert json.loads(shell(text, project))["hostvars"]["web1"]["pin"] == "MARKER"


@runs("migrate-dist-sort.md", "rm library")
def test_replacing_the_module(checkout, text):
    write_files(checkout, {"examples/library/dist_sort.py": "raise SystemExit(1)\n"})
    output = shell(f"{text}ansible-playbook -i inventory module.yml", checkout / "examples")
    assert "web2 tries db2,db3,db1" in output


@runs("migrate-terraform-py.md", "ln -sf")
def test_replacing_the_script(checkout, text):
    folder = checkout / "examples/terraform"
    site = "- {hosts: www, gather_facts: false, tasks: [debug: {msg: 'PORT {{ http_port }}'}]}"
    write_files(folder, {"site.yml": site, "terraform.py": ""})
    assert "PORT 8080" in shell(text, folder)


@runs("migrate-terraform-py.md", "[inventory]")
def test_a_failed_script_stops_ansible(tmp_path, text):
    write_files(tmp_path, {"ansible.cfg": text})
    (tmp_path / "terraform.py").symlink_to(BINARY)
    assert run(["ansible-inventory", "-i", "terraform.py", "--list"], tmp_path).returncode != 0


@runs("diff.md", "terraform show")
def test_reviewing_a_plan(tmp_path, text):
    write_files(tmp_path, {"main.tf": 'resource "terraform_data" "other" {}\n'})
    assert "No host is affected" in shell(f"terraform plan -out plan >/dev/null\n{text}", tmp_path)


@runs("diff.md", "examples/review/roll-out-changes.sh")
def test_rolling_out_what_has_changed(checkout, server, text):
    shutil.copytree(ROOT / "examples/cluster", checkout, dirs_exist_ok=True)
    commit(checkout)
    write_files(checkout, {"host_vars/zk2.yml": "heap: 2g\n"})
    command = f"{text.strip().replace('DEPLOYED_REVISION', 'HEAD')} -e hostorder_url={server.url}"
    assert re.findall(r'Restarting (.*)"', shell(command, checkout)) == ["zk2"]


@runs("diff.md", "repos:")
def test_the_hook(checkout, text):
    (wanted,) = yaml.safe_load(text)["repos"][0]["hooks"]
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert wanted["id"] == hook["id"]
    assert shell(" ".join([hook["entry"], *wanted["args"]]), checkout) == ""


def test_every_block_is_run():
    assert [f"{page}:\n{textwrap.indent(text, '  ')}" for page, text in BLOCKS - CLAIMED] == []
