"""A template that hostorder resolves must have the value that a task of a real play sees."""

import json

from harness import BINARY, output_of, write_files
from random_expression import RandomTemplates

TEMPLATES_PER_PLAY = 1000
LEAST_SHARE_ANSWERED = 0.85

PLAYBOOK = """
- hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - record_values:
"""

# One task for each template would take a hundred times as long.
RECORD_VALUES = """
import json, re
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        values = {}
        for name in filter(re.compile(r"t\\d+").fullmatch, task_vars):
            try:
                values[name] = json.dumps(self._templar.template(task_vars[name]), default=str)
            except Exception:
                pass
        with open("values.json", "w") as file:
            json.dump(values, file)
        return {}
"""


def test_random_templates_have_the_values_of_a_real_play(request, tmp_path):
    total = request.config.getoption("--expressions")
    wrong, resolved_by_ansible, answered = [], 0, 0
    for seed, done in enumerate(range(0, total, TEMPLATES_PER_PLAY)):
        generated = RandomTemplates(seed, min(TEMPLATES_PER_PLAY, total - done))
        files = {"hosts.yml": generated.inventory(), "play.yml": PLAYBOOK}
        write_files(tmp_path, files | {"action_plugins/record_values.py": RECORD_VALUES})
        output_of(["ansible-playbook", "-i", "hosts.yml", "play.yml"], tmp_path)
        theirs = json.loads((tmp_path / "values.json").read_text())
        reply = json.loads(output_of([BINARY, "inventory", "-i", "hosts.yml", "--resolve", "--json"], tmp_path))
        ours, unknown = reply["resolved"]["localhost"], reply["unknown"]["localhost"]
        resolved_by_ansible += len(theirs)
        for name, template in generated.templates.items():
            assert (name in ours) != (name in unknown), template
            answered += name in ours
            # As text, since 1 == 1.0 == True in Python, and the order of keys counts.
            if name in ours and json.dumps(ours[name]) != theirs.get(name):
                wrong.append(f"{template!r} is {theirs.get(name, 'an error')}, not {json.dumps(ours[name])}")
    print(f"{total} templates: Ansible resolves {resolved_by_ansible}, we answer {answered}, {len(wrong)} wrongly")
    assert not wrong, "\n".join(sorted(wrong, key=len)[:40])
    assert answered >= LEAST_SHARE_ANSWERED * resolved_by_ansible
