//! The kinds of definition that Ansible's precedence ranks.

use std::fmt;

use crate::ids::GroupId;
use crate::vars::Provenance;

/// From lowest to highest, by default. Any `group_vars` file, even `all`, beats every inline group variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tier {
    /// Set on `all` in an inventory file or by a resource.
    InlineAll,
    /// The same, on another group.
    InlineGroup,
    /// `group_vars/all` beside a source.
    FileAll,
    /// `group_vars/all` in the playbook directory.
    PlaybookAll,
    /// Another group's `group_vars` beside a source.
    FileGroup,
    /// Another group's `group_vars` in the playbook directory.
    PlaybookGroup,
    /// Set on the host in an inventory file or by a resource.
    InlineHost,
    /// `host_vars` beside a source.
    FileHost,
    /// `host_vars` in the playbook directory.
    PlaybookHost,
}

impl Tier {
    pub(crate) const COUNT: usize = Self::OF_GROUPS.len() + Self::OF_HOSTS.len();
    pub(crate) const OF_GROUPS: [Self; 6] = [
        Self::InlineAll,
        Self::InlineGroup,
        Self::FileAll,
        Self::PlaybookAll,
        Self::FileGroup,
        Self::PlaybookGroup,
    ];
    pub(crate) const OF_HOSTS: [Self; 3] = [Self::InlineHost, Self::FileHost, Self::PlaybookHost];

    /// `group` is the one that the definition is set on, or `None` for a host.
    #[inline]
    pub(crate) fn of(provenance: &Provenance, group: Option<GroupId>) -> Self {
        let [of_all, of_group, of_host] = match provenance {
            Provenance::VarsFile { .. } => [Self::FileAll, Self::FileGroup, Self::FileHost],
            Provenance::PlaybookVarsFile { .. } => {
                [Self::PlaybookAll, Self::PlaybookGroup, Self::PlaybookHost]
            }
            _ => [Self::InlineAll, Self::InlineGroup, Self::InlineHost],
        };
        match group {
            Some(GroupId::ALL) => of_all,
            Some(_) => of_group,
            None => of_host,
        }
    }
}

/// As a person would name it.
impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InlineAll => "an inline variable of all",
            Self::InlineGroup => "an inline group variable",
            Self::FileAll => "group_vars/all",
            Self::PlaybookAll => "group_vars/all in the playbook directory",
            Self::FileGroup => "a group's group_vars",
            Self::PlaybookGroup => "a group's group_vars in the playbook directory",
            Self::InlineHost => "an inline host variable",
            Self::FileHost => "host_vars",
            Self::PlaybookHost => "host_vars in the playbook directory",
        })
    }
}
