"""What Ansible has read, as a source for hostorder."""

from collections.abc import Mapping
from typing import Any


def as_source(groups: Mapping[str, Any], hostvars: Mapping[str, object]) -> dict[str, object]:
    """In the form of an inventory script's output, which keeps the order of hosts and of children."""
    content: dict[str, object] = {
        name: {"hosts": [host.name for host in group.hosts], "children": [child.name for child in group.child_groups]}
        for name, group in groups.items()
    }
    return {"name": "inventory.json", "content": content | {"_meta": {"hostvars": hostvars}}}
