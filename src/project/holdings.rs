//! Tells a file that is meant to name no host from one that a failed command wrote.

use crate::formats::ini;
use crate::inventory::Holds;

/// `names_hosts` is whether reading `text` has mentioned any.
pub fn classify(text: &str, names_hosts: bool) -> Holds {
    let has_content = ini::lines(text).next().is_some();
    let is_empty_document = |(_, line)| matches!(line, "{}" | "null" | "---" | "...");
    if has_content && ini::lines(text).all(is_empty_document) {
        Holds::EmptyDocument
    } else if names_hosts {
        Holds::Hosts
    } else if (!has_content && !text.trim().is_empty()) || text.lines().any(says_no_hosts) {
        Holds::NoHostsOnPurpose
    } else if text.trim_start().starts_with('{') && text.contains(r#""_meta""#) {
        Holds::EmptyDump
    } else {
        Holds::NoHosts
    }
}

fn says_no_hosts(line: &str) -> bool {
    let comment = line.trim_start().strip_prefix('#');
    comment.is_some_and(|comment| comment.trim().eq_ignore_ascii_case("no hosts"))
}
