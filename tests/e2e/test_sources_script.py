"""Through HOSTORDER_SOURCES, a real play sees declared order, and the variables that it would see without it."""

import json
import textwrap

import pytest

from harness import BINARY, output_of, run, write_files

NESTED = """
solo
[oak]
oak[1:2] tier=host
[elm]
elm1:2222
[cod]
cod1 raw='b"{{ 1 + 1 }}"' sum="{{ 1 + 1 }}"
[eel]
eel1
[ant]
ant1
[rock]
rock1
[all]
loner
[trees:children]
oak
elm
[fish:children]
cod
eel
[bugs:children]
ant
[world:children]
trees
rock
fish
bugs
[world:vars]
tier=world
inline=world
[oak:vars]
inline=oak
[elm:vars]
ansible_group_priority=9
[all:vars]
ansible_connection=local
"""
NAMES = [
    "tier",
    "inline",
    "layer",
    "sum",
    "raw",
    "careful",
    "secret",
    "locked",
    "own",
    "ansible_port",
    "group_names",
    "inventory_dir",
    "inventory_file",
]
# The wildcard gets a play of its own: the inventory_hostnames lookup follows `groups`, which Ansible leaves unordered.
PLAY = """
- hosts: "*1"
  gather_facts: false
  tasks:
    - set_fact:
        wild: "{{ ansible_play_hosts_all }}"
- hosts: all
  gather_facts: false
  tasks:
    - copy:
        dest: "{{ out }}"
        content: "{{ {'groups': groups, 'wild': hostvars.oak1.wild, 'seen': seen} | to_json }}"
      run_once: true
      vars:
        seen: >-
          {%% set found = {} %%}{%% for host in groups.all %%}{%% for name in %s if name in hostvars[host] %%}
          {%%- set _ = found.update({host ~ ' ' ~ name: hostvars[host][name] | string}) %%}{%% endfor %%}{%% endfor %%}
          {{- found }}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "password").write_text("test")
    vault = ["ansible-vault", "encrypt_string", "--vault-password-file=password", "inline secret", "--name=secret"]
    inline = textwrap.indent(output_of(vault, tmp_path), " " * 4)
    files = {
        "prod/10-hosts.ini": NESTED,
        "prod/20-more.yml": f"fish:\n  vars:\n    careful: !unsafe '{{{{ x }}}}'\n{inline}\n",
        "prod/group_vars/all.yml": "layer: inventory all\ninline: inventory all\n",
        "prod/group_vars/trees.yml": "layer: inventory trees\n",
        "prod/group_vars/elm/vault.yml": "locked: whole file\n",
        "prod/host_vars/ant1.yml": "own: 1\n",
        "group_vars/all.yml": "layer: playbook all\n",
        "group_vars/oak.yml": "tier: playbook oak\nlayer: playbook oak\n",
        "play.yml": PLAY % NAMES,
    }
    write_files(tmp_path, files)
    output_of(["ansible-vault", "encrypt", "--vault-password-file=password", "prod/group_vars/elm/vault.yml"], tmp_path)
    return tmp_path


def seen_by_play(project, inventory, **env):
    out = project / "seen.json"
    command = ["ansible-playbook", "-i", inventory, "--vault-password-file=password", "-e", f"out={out}", "play.yml"]
    done = run(command, project, ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED="1", **env)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return json.loads(out.read_text())


def test_same_variables_in_declared_order(project):
    direct = seen_by_play(project, "prod")
    (project / "prod/.ordered").symlink_to(BINARY)
    ordered = seen_by_play(project, "prod/.ordered", HOSTORDER_SOURCES="prod")

    assert ordered["groups"]["world"] == ["rock1", "oak1", "oak2", "elm1", "cod1", "eel1", "ant1"]
    assert (
        ordered["groups"]
        == json.loads(output_of([BINARY, "inventory", "-i", "prod", "--skip-encrypted"], project))["groups"]
    )
    assert list(ordered["groups"]) == list(direct["groups"])
    assert ordered["wild"] == direct["wild"] == ["oak1", "elm1", "cod1", "eel1", "ant1", "rock1"]
    assert ordered["seen"] == direct["seen"]
    wanted = {"cod1 secret": "inline secret", "elm1 locked": "whole file", "cod1 careful": "{{ x }}", "cod1 sum": "2"}
    assert wanted.items() <= ordered["seen"].items()


def test_a_link_that_would_lose_the_vars_files_fails(project):
    (project / "elsewhere").mkdir()
    (project / "elsewhere/ordered").symlink_to(BINARY)
    done = run(["elsewhere/ordered", "--list"], project, HOSTORDER_SOURCES="prod")
    assert (done.returncode, done.stdout) == (1, "")
    assert "put the link beside it" in done.stderr
