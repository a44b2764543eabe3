//! One INI host line or YAML host key: ranges, a port, and variables for all the hosts that it names.

use crate::base::{Result, Value, WarningCode};
use crate::inventory::{Draft, assignment_sign, expand_ranges, split_port};
use crate::merge::{Definition, Origin};

pub fn add_hosts<'v>(
    draft: &mut Draft,
    group: usize,
    written: &str,
    variables: impl ExactSizeIterator<Item = (&'v str, &'v Value, u32)> + Clone,
    origin: Origin,
) -> Result<()> {
    let (names, port) = split_port(written);
    let port = port
        .and_then(|digits| Value::integer(false, digits, 10))
        .filter(|port| !port.is_falsy());
    let count = expand_ranges(
        names,
        variables.len() * size_of::<Definition>(),
        draft.budget,
        |name| draft.mention_host(name, port.as_ref(), group, variables.clone(), origin),
    )?;
    if let Some(sign) = assignment_sign(names) {
        let msg = format_args!(
            "this host's name holds '{sign}'; a variable goes on its host's line, or under :vars"
        );
        draft.warn(WarningCode::VariableAsHost, origin, msg);
    }
    if count == 0 {
        draft.warn(
            WarningCode::EmptyRange,
            origin,
            format_args!("this host range runs backwards and yields no hosts"),
        );
    }
    Ok(())
}
