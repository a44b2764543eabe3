//! The inventory files and states that an inventory was read from.

use std::path::PathBuf;

#[derive(Debug)]
pub struct SourceFile {
    /// In its tree. Unlike the name, it tells any two files of one tree apart.
    pub path: PathBuf,
    pub name: String,
    pub holds: Holds,
}

/// Ansible reads all of these without a complaint, though some are what a failed command leaves behind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holds {
    /// At least one, even if an earlier file has named it too.
    Hosts,
    /// None, as a comment in it says.
    NoHostsOnPurpose,
    /// The JSON of `ansible-inventory --list`, without a host.
    EmptyDump,
    /// Such as `{}`, which Ansible reads as INI, and so as the name of a host.
    EmptyDocument,
    /// Groups, variables, other resources, or nothing.
    NoHosts,
}
