//! Ansible's idea of a network address, which decides whether a colon starts a port.

use std::net::Ipv6Addr;

/// Splits `name:port` or `[address]:port`. Text that is no valid address is all name.
pub fn split_port(text: &str) -> (&str, Option<&str>) {
    if text.contains(':') {
        parse(text).unwrap_or((text, None))
    } else {
        (text, None)
    }
}

/// Whether `text` is a name or an address, perhaps with a port: too plain to hold a password.
pub fn is_plain_address(text: &str) -> bool {
    let is_port = |port: &str| is_digits(port) && port.parse::<u16>().is_ok();
    let is_name = |name: &str| {
        name.chars()
            .all(|letter| letter.is_alphanumeric() || "-_.".contains(letter))
    };
    let is_host = |host: &str| match host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
    {
        Some(bracketed) => bracketed.parse::<Ipv6Addr>().is_ok(),
        None => is_name(host),
    };
    is_host(text)
        || text.parse::<Ipv6Addr>().is_ok()
        || text
            .rsplit_once(':')
            .is_some_and(|(host, port)| is_host(host) && is_port(port))
}

/// The sign by which a host entry, without its port, looks like `key=value` or `key:value`.
pub fn assignment_sign(entry: &str) -> Option<char> {
    if entry.contains('=') {
        return Some('=');
    }
    if !entry.contains(':') {
        return None;
    }
    // The colons of a range are not part of any name, and those of an IPv6 address are no sign.
    let name = without_ranges(entry, |_, _| true).unwrap_or_else(|| entry.to_owned());
    let without_zone = name.split('%').next().unwrap_or_default();
    (name.contains(':') && without_zone.parse::<Ipv6Addr>().is_err()).then_some(':')
}

pub fn is_address(text: &str) -> bool {
    parse(text).is_some()
}

fn parse(text: &str) -> Option<(&str, Option<&str>)> {
    let (host, port) = match text.rsplit_once(':').filter(|(_, port)| is_digits(port)) {
        Some((host, port)) => match host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'))
        {
            Some(bracketed) => (bracketed, Some(port)),
            None if is_host_name(host) => (host, Some(port)),
            None => (text, None),
        },
        None => (text, None),
    };
    (is_host_name(host) || is_ipv6(host)).then_some((host, port))
}

fn is_host_name(text: &str) -> bool {
    let is_letter =
        |bound: &str| bound.len() == 1 && bound.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_label = |label: &str| {
        let allowed = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
        !label.is_empty()
            && !label.starts_with('-')
            && !label.ends_with(['-', '_'])
            && label.chars().all(allowed)
    };
    without_ranges(text, |from, to| {
        (is_digits(from) && is_digits(to)) || (is_letter(from) && is_letter(to))
    })
    .is_some_and(|plain| plain.split('.').all(is_label))
}

fn is_ipv6(text: &str) -> bool {
    let is_hex =
        |bound: &str| !bound.is_empty() && bound.bytes().all(|byte| byte.is_ascii_hexdigit());
    without_ranges(text, |from, to| is_hex(from) && is_hex(to))
        .is_some_and(|plain| plain.parse::<Ipv6Addr>().is_ok())
}

/// `text` with a `0` for each range, if `valid` takes the bounds of them all.
fn without_ranges(text: &str, valid: impl Fn(&str, &str) -> bool) -> Option<String> {
    let mut pieces = text.split('[');
    let mut plain = pieces.next()?.to_owned();
    for piece in pieces {
        let (range, rest) = piece.split_once(']')?;
        let mut bounds = range.splitn(3, ':');
        if !valid(bounds.next()?, bounds.next()?) || !bounds.next().is_none_or(is_digits) {
            return None;
        }
        plain.extend(["0", rest]);
    }
    Some(plain)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::split_port;

    #[test]
    fn a_port_needs_a_valid_address_before_it() {
        assert_eq!(
            split_port("web[1:3].example.com:22"),
            ("web[1:3].example.com", Some("22"))
        );
        assert_eq!(split_port("[2001:db8::1]:22"), ("2001:db8::1", Some("22")));
        for whole in [
            "2001:db8::1:22",
            "w_:22",
            "a/b:22",
            "web:ssh",
            "web[:3]:22",
            "[1:3]:22",
        ] {
            assert_eq!(split_port(whole), (whole, None));
        }
    }
}
