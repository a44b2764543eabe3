//! One INI host line or YAML host key: ranges, a port, and variables for all the hosts that it names.

use crate::address::{assignment_sign, split_port};
use crate::diagnostics::{Result, WarningCode};
use crate::ids::GroupId;
use crate::inventory::{InventoryBuilder, expand_ranges};
use crate::value::{Entry, Value};
use crate::vars::{Definition, Origin};

pub fn add_hosts(
    inventory: &mut InventoryBuilder,
    group: GroupId,
    written: &str,
    variables: &[Entry],
    origin: Origin,
) -> Result<()> {
    if memchr::memchr3(b':', b'[', b'=', written.as_bytes()).is_none() {
        return inventory.mention_host(written, None, group, variables, origin);
    }
    let (names, port) = split_port(written);
    let port = port.and_then(port_number);
    let bytes_per_host = variables.len() * size_of::<Definition>();
    let count = expand_ranges(names, bytes_per_host, inventory.budget, |name| {
        inventory.mention_host(name, port.as_ref(), group, variables, origin)
    })?;
    if let Some(sign) = assignment_sign(names) {
        let msg = format_args!(
            "this host's name holds '{sign}'; a variable goes on its host's line, or under :vars"
        );
        inventory.warn(WarningCode::VariableAsHost, origin, msg);
    }
    if count == 0 {
        inventory.warn(
            WarningCode::EmptyRange,
            origin,
            format_args!("this host range runs backwards and yields no hosts"),
        );
    }
    Ok(())
}

/// Port 0 is no port.
pub fn port_number(digits: &str) -> Option<Value> {
    Value::integer(false, digits, 10).filter(|port| !port.is_falsy())
}
