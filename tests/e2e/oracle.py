"""Asks the real ansible-core what it makes of inventories. Reads questions and writes answers, one JSON line each.

Nothing is run against the hosts.
"""

import json
import sys
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from ansible import constants
from ansible.errors import AnsibleError
from ansible.executor.playbook_executor import PlaybookExecutor
from ansible.inventory.manager import InventoryManager
from ansible.module_utils.common.json import get_encoder
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.utils.display import Display
from ansible.vars.manager import VariableManager


def batches(inventory: Any, play: dict[str, Any]) -> list[list[str]] | None:
    inventory.subset(play.get("limit"))
    inventory.clear_caches()
    asked = SimpleNamespace(hosts=play["pattern"], order=play["order"], serial=play["serial"])
    try:
        found = PlaybookExecutor._get_serialized_batches(SimpleNamespace(_inventory=inventory), asked)
    except AnsibleError:
        return None
    return [[host.name for host in batch] for batch in found]


def answer(question: dict[str, Any]) -> dict[str, Any]:
    loader = DataLoader()
    loader.set_basedir("/nonexistent")
    inventory = InventoryManager(loader, question["sources"])
    manager = VariableManager(loader, inventory)
    hostvars = {
        host.name: {
            key: value
            for key, value in manager.get_vars(host=host, include_hostvars=False, stage="all").items()
            if key not in constants.INTERNAL_STATIC_VARS
        }
        for host in inventory.get_hosts("all")
    }
    # Only under this key does the encoder mark unsafe strings.
    printed = json.dumps({"_meta": {"hostvars": hostvars}}, cls=get_encoder("inventory_legacy"))
    return {
        "groups": dict(inventory.get_groups_dict()),
        "children": {name: [child.name for child in group.child_groups] for name, group in inventory.groups.items()},
        "hostvars": json.loads(printed)["_meta"]["hostvars"],
        "plays": [batches(inventory, play) for play in question["plays"]],
    }


def main() -> None:
    def silence(*_: object, **__: object) -> None:
        pass

    init_plugin_loader()
    with patch.multiple(Display, warning=silence, deprecated=silence, error_as_warning=silence):
        for line in sys.stdin:
            try:
                print(json.dumps(answer(json.loads(line))))
            except AnsibleError as error:
                print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    main()
