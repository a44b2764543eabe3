//! A source such as `-i web1,web2:2222,`.

use super::host_entry::port_number;
use crate::address::split_port;
use crate::diagnostics::Result;
use crate::ids::GroupId;
use crate::inventory::InventoryBuilder;

/// What origins call it.
const NAME: &str = "(host list)";

/// It has no ranges, and leaves alone a host that an earlier source has.
pub fn read(list: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    let origin = inventory.begin_file(NAME)?;
    for written in list
        .split(',')
        .map(str::trim)
        .filter(|written| !written.is_empty())
    {
        let (name, port) = match split_port(written) {
            (name, _) if name.contains('[') => (written, None),
            plain => plain,
        };
        if inventory.graph.host_names.find(name).is_none() {
            let port = port.and_then(port_number);
            inventory.mention_host(name, port.as_ref(), GroupId::UNGROUPED, &[], origin)?;
        }
    }
    Ok(())
}
