"""`hostorder diff` on real plans, and the examples that are built on it."""

import json
import shlex
import shutil

import pytest
import yaml

from harness import BINARY, PATH, ROOT, commit, output_of, run, write_files

CONFIGURATION = """
variable "port" {}
variable "secret" { sensitive = true }
variable "names" { type = set(string) }
variable "spares" { default = 0 }

resource "terraform_data" "named" {
  for_each = var.names
  input    = { name = each.key, groups = ["web"], variables = { port = var.port, password = var.secret } }
}
resource "terraform_data" "spare" {
  count = var.spares
  input = { name = uuid(), groups = ["web"], variables = {} }
}
"""


def as_hosts(part):
    """Renames the built-in resource, which needs no registry, to `ansible_host`, and lifts its input to the top."""
    if isinstance(part, list):
        return [as_hosts(item) for item in part]
    if isinstance(part, dict):
        return as_hosts(part["input"]) if "input" in part else {key: as_hosts(value) for key, value in part.items()}
    return part.replace("terraform_data", "ansible_host") if isinstance(part, str) else part


@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_a_real_plan(tmp_path, program):
    def plan(*flags):
        output_of([program, "plan", "-out=plan", *flags], tmp_path)
        shown = as_hosts(json.loads(output_of([program, "show", "-json", "plan"], tmp_path)))
        (tmp_path / "plan.json").write_text(json.dumps(shown))
        return json.loads(output_of([BINARY, "diff", "--plan", "plan.json", "--json"], tmp_path))

    (tmp_path / "main.tf").write_text(CONFIGURATION)
    first = ["-var=port=80", "-var=secret=MARKER-1", '-var=names=["web1","web2"]']
    assert plan(*first)["hosts"]["added"] == ["web1", "web2"]
    output_of([program, "apply", "plan"], tmp_path)
    assert plan(*first)["changed"] is False

    reply = plan("-var=port=8080", "-var=secret=MARKER-2", '-var=names=["web1","web3"]', "-var=spares=1")
    assert reply["hosts"] == {"added": ["web3"], "removed": ["web2"], "unknown": ["ansible_host.spare[0]"]}
    password, port = reply["vars"]
    assert (port["hosts"], port["before"]["value"], port["after"]["value"]) == (["web1"], "80", "8080")
    assert password["before"]["sensitive"] and password["after"]["sensitive"]
    assert "MARKER" in (tmp_path / "plan.json").read_text()
    for flags in [[], ["--format=markdown"], ["--format=limit"], ["--json", "--explain"]]:
        done = run([BINARY, "diff", "--plan", "plan.json", *flags], tmp_path)
        assert "MARKER" not in done.stdout + done.stderr
        assert done.returncode == (1 if flags == ["--format=limit"] else 0)


@pytest.fixture
def repository(tmp_path):
    folder = shutil.copytree(ROOT / "examples/cluster", tmp_path / "cluster")
    write_files(folder, {"ansible.cfg": "[defaults]\ninventory = hosts\n"})
    commit(folder)
    return folder


def test_the_workflow_writes_the_markdown_and_stops_an_accident(repository):
    steps = yaml.safe_load((ROOT / "examples/review/github-workflow.yml").read_text())["jobs"]["diff"]["steps"]
    write_files(repository, {"hosts": "[web]\nweb1\n"})
    commit(repository)
    write, guard = (
        run(["sh", "-ec", step["run"]], repository, PATH=PATH, GITHUB_STEP_SUMMARY="summary") for step in steps[-2:]
    )
    assert (write.returncode, guard.returncode) == (0, 1)
    assert "11 hosts removed" in (repository / "summary").read_text()
    assert "change_too_large" in guard.stderr


def test_the_hook_shows_faults_and_no_values(repository):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert output_of(shlex.split(hook["entry"]), repository, PATH=PATH) == ""
    write_files(repository, {"group_vars/web.yml": "port: 1\nport: 2\n"})
    done = run(shlex.split(hook["entry"]), repository, PATH=PATH)
    assert done.returncode == 1
    assert "group_vars/web.yml:2" in done.stderr


def test_only_the_affected_hosts_are_rolled_out(repository, server):
    script = ROOT / "examples/review/roll-out-changes.sh"
    command = [script, "HEAD", "hosts", "rollout.yml", "-e", f"hostorder_url={server.url}"]
    assert output_of(command, repository, PATH=PATH) == "No host is affected.\n"
    write_files(repository, {f"host_vars/{host}.yml": "heap: 2g\n" for host in ["zk1", "zk2", "web5"]})
    lines = output_of(command, repository, PATH=PATH).splitlines()
    batches = [line.split("Restarting ")[1].strip('"').split() for line in lines if "Restarting " in line]
    assert sorted(host for batch in batches for host in batch) == ["web5", "zk1", "zk2"]
    assert len(batches) == 2


def test_the_diff_of_a_rollout_gets_the_flags_of_the_play(repository):
    play = [{"hosts": "all", "gather_facts": False, "vars_files": ["{{ site }}.yml"], "tasks": [{"debug": {}}]}]
    write_files(repository, {"play.yml": json.dumps(play), "prod.yml": "heap: 1g\n", "stage.yml": "heap: 1g\n"})
    commit(repository)
    write_files(repository, {"prod.yml": "heap: 2g\n"})
    command = [ROOT / "examples/review/roll-out-changes.sh", "HEAD", "hosts", "play.yml"]
    assert output_of([*command, "-e", "site=stage"], repository, PATH=PATH) == "No host is affected.\n"
    assert output_of([*command, "--extra-vars=site=prod"], repository, PATH=PATH).count("ok: ") == 12
    for limit in ["-l", "--limit", "--lim", "-vl"]:
        assert run([*command, "-e", "site=prod", limit, "zk1"], repository, PATH=PATH).returncode == 2


def test_the_limit_of_no_change_runs_on_no_host(repository):
    play = "- {hosts: 'all,localhost', gather_facts: false, tasks: [debug: {msg: RAN}]}"
    write_files(repository, {"play.yml": play, "limit": output_of([BINARY, "diff", "--format=limit"], repository)})
    done = run(["ansible-playbook", "play.yml", "--limit", "@limit"], repository)
    assert "no hosts to target" in done.stderr
    assert "RAN" not in done.stdout
