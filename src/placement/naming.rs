//! Hosts and servers in messages.

use crate::address::is_plain_address;

/// A key for a message: by its position, unless it is too plain a name to hold a password.
pub fn describe_key(name: &str, position: usize) -> String {
    if is_plain_address(name) {
        format!("'{name}'")
    } else {
        format!("something at item {position}")
    }
}
