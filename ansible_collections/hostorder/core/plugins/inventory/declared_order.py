"""The inventory plugin `declared_order`."""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.inventory import BaseInventoryPlugin

from ..plugin_utils.binary import ask, encode
from ..plugin_utils.inventory_source import as_source

DOCUMENTATION = """
name: declared_order
short_description: Puts the hosts of every group in declared order, at any depth
description:
  - Where groups nest two deep, Ansible lists their hosts in an order that can differ from run to run.
  - As the last source, this plugin gives whatever Ansible has read the order in which it was declared.
  - It changes no variable. C(ansible-inventory) then lists under each group all its hosts, those of its children too.
  - If hostorder is missing or fails, the run stops.
options:
  plugin:
    description: Marks the file as one for this plugin.
    type: str
    required: true
    choices: [hostorder.core.declared_order]
"""

EXAMPLES = """
# inventory/zz.hostorder.yml, which sorts after the other files
plugin: hostorder.core.declared_order
"""


class InventoryModule(BaseInventoryPlugin):  # type: ignore[misc]
    NAME = "hostorder.core.declared_order"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith((".yml", ".yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        self._read_config_data(path)
        try:
            put_in_declared_order(inventory)
        except Exception as error:
            # Ansible takes any ordinary exception for a warning, and would go on in another order.
            self.display.error(f"{path}: {error}")
            raise SystemExit(1) from None


def put_in_declared_order(inventory: Any) -> None:
    if not inventory.processed_sources:
        raise AnsibleError("hostorder: no source was read before this one, which must be the last")
    # This gives `all` and `ungrouped` their members.
    inventory.reconcile_inventory()
    reply = ask("inventory", encode({"sources": [as_source(inventory.groups, {})]}))
    for name, group in inventory.groups.items():
        # Ansible lists a group's own hosts first and in order, so with all of them there nothing is left to chance.
        if group.child_groups:
            ordered = [inventory.hosts[host] for host in reply["groups"][name]]
            for host in ordered:
                group.add_host(host)
            group.hosts[:] = ordered
            group.clear_hosts_cache()
