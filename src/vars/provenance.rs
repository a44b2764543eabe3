//! Where a definition comes from.

use std::num::NonZeroU32;

use smol_str::SmolStr;

use crate::ids::ProvenanceId;

/// A file, or one Terraform resource.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provenance {
    /// An INI, YAML or JSON inventory, whose variables are called inline.
    InventoryFile {
        /// As its source names it.
        name: SmolStr,
        /// Counts the inventory files and states. A later one wins.
        document: u32,
    },
    /// A file in the `group_vars` or `host_vars` beside a source.
    VarsFile {
        /// As its source names it.
        name: SmolStr,
        /// The position of the source that it belongs to. A later one wins.
        source: u32,
    },
    /// A file in those of the playbook directory.
    PlaybookVarsFile {
        /// As the project names it.
        name: SmolStr,
    },
    /// A Terraform resource.
    Resource(ResourceProvenance),
}

/// A resource of one of the four Ansible types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceProvenance {
    /// The name of its state or plan, unless it came in a request itself.
    pub state: Option<SmolStr>,
    /// Such as `module.site.ansible_host.www`.
    pub address: SmolStr,
    /// Counts the inventory files and states. Priorities compete within one, and a later one beats them all.
    pub document: u32,
    /// Its `variable_priority`.
    pub priority: i64,
}

impl Provenance {
    /// The name of the file, or of the resource's state.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::InventoryFile { name, .. }
            | Self::VarsFile { name, .. }
            | Self::PlaybookVarsFile { name } => Some(name),
            Self::Resource(resource) => resource.state.as_deref(),
        }
    }

    /// Whether it is in a `group_vars` or a `host_vars`.
    pub fn is_vars_file(&self) -> bool {
        matches!(self, Self::VarsFile { .. } | Self::PlaybookVarsFile { .. })
    }

    /// The resource, if it is one.
    pub fn resource(&self) -> Option<&ResourceProvenance> {
        match self {
            Self::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    /// How it ranks among those that define a variable on one host or group, in one tier. Higher wins.
    pub(crate) fn standing(&self) -> Standing {
        match *self {
            Self::InventoryFile { document, .. } => Standing {
                document,
                priority: 0,
            },
            Self::VarsFile { source, .. } => Standing {
                document: source,
                priority: 0,
            },
            Self::PlaybookVarsFile { .. } => Standing {
                document: 0,
                priority: 0,
            },
            Self::Resource(ResourceProvenance {
                document, priority, ..
            }) => Standing { document, priority },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub document: u32,
    pub priority: i64,
}

/// Where something was written. Origins sort in the order in which they were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub provenance: ProvenanceId,
    line: Option<NonZeroU32>,
}

impl Origin {
    pub fn new(provenance: ProvenanceId) -> Self {
        Self {
            provenance,
            line: None,
        }
    }

    pub fn on_line(self, line: u32) -> Self {
        Self {
            line: NonZeroU32::new(line),
            ..self
        }
    }

    pub fn line(self) -> Option<u32> {
        self.line.map(NonZeroU32::get)
    }
}
