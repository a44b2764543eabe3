plugin: hostorder.core.declared_order
