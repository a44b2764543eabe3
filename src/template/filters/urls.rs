//! The filters of URLs.

use smol_str::format_smolstr;

use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

pub fn encode(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = machine.scalar_string(&input)?;
    machine.spend(text.len().saturating_mul(6))?;
    machine.work(text.len().saturating_mul(4))?;
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"_.-~/".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format_smolstr!("%{byte:02X}"));
        }
    }
    Ok(Object::Text(encoded.into()))
}

/// One part of a plain `scheme://host:port/path?query#fragment`. Crates for URLs normalise them, which Python does not.
pub fn split(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [part] = arguments.bind(["query"])?;
    let url = input.as_text()?;
    machine.work(2 * url.len())?;
    require(url.bytes().all(|byte| byte.is_ascii_graphic()))?;
    let (scheme, rest) = url.split_once("://").or_unchecked()?;
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (location, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match location.split_once(':') {
        Some((host, port)) => {
            require(!port.starts_with('+'))?;
            (
                host,
                Object::Int(port.parse::<u16>().or_unchecked()?.into()),
            )
        }
        None => (location, Object::None),
    };
    require(!scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    require(!host.is_empty() && !host.contains(['@', '[', ']', '%']))?;
    match part.text()?.as_str() {
        "scheme" => machine.text(scheme),
        "netloc" => machine.text(location),
        "hostname" => machine.text(&host.to_ascii_lowercase()),
        "port" => Ok(port),
        "path" => machine.text(path),
        "query" => machine.text(query),
        "fragment" => machine.text(fragment),
        _ => Err(Stop::Unchecked),
    }
}
