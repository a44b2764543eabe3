//! One place that sets a variable, in the inventory or in a playbook.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use smol_str::SmolStr;

use crate::inventory::{Assignment, Shown, Tier};
use crate::value::{MaybeSecret, Value};
use crate::vars::ResourceProvenance;

/// The kinds of place that set a variable in a play, from the lowest rank up. Those of the inventory interleave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// `defaults` of a role.
    RoleDefaults,
    /// An inventory file, or a resource.
    Inventory,
    /// `group_vars` beside a source.
    GroupVars,
    /// `group_vars` in the playbook directory.
    PlaybookGroupVars,
    /// `host_vars` beside a source.
    HostVars,
    /// `host_vars` in the playbook directory.
    PlaybookHostVars,
    /// As a play runs: the variables of a group that `group_by` may put the host in.
    GroupBy,
    /// As a play runs: `add_host`.
    AddHost,
    /// `vars` of the play, or of an `import_playbook`.
    PlayVars,
    /// `vars_prompt` of the play.
    VarsPrompt,
    /// `vars_files` of the play.
    VarsFiles,
    /// `vars` of a role: its directory of that name, or that keyword where the role is used.
    RoleVars,
    /// As a play runs: the variables of a role that `include_role` brings.
    IncludeRole,
    /// `vars` of a block or an import around the role.
    TaskVars,
    /// As a play runs: `include_vars`.
    IncludeVars,
    /// As a play runs: `set_fact`.
    SetFact,
    /// As a play runs: `register`.
    Register,
    /// A parameter of a role.
    RoleParams,
    /// `vars` of an `include_role` or an `include_tasks`.
    IncludeParams,
    /// `-e`.
    ExtraVars,
}

impl Layer {
    fn of_tier(tier: Tier) -> Self {
        match tier {
            Tier::InlineAll | Tier::InlineGroup | Tier::InlineHost => Self::Inventory,
            Tier::FileAll | Tier::FileGroup => Self::GroupVars,
            Tier::PlaybookAll | Tier::PlaybookGroup => Self::PlaybookGroupVars,
            Tier::FileHost => Self::HostVars,
            Tier::PlaybookHost => Self::PlaybookHostVars,
        }
    }

    /// Whether it is one of the inventory's.
    pub fn is_of_inventory(self) -> bool {
        (Self::Inventory..=Self::PlaybookHostVars).contains(&self)
    }
}

/// As a person would name it.
impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RoleDefaults => "role defaults",
            Self::Inventory => "the inventory",
            Self::GroupVars | Self::PlaybookGroupVars => "group_vars",
            Self::HostVars | Self::PlaybookHostVars => "host_vars",
            Self::GroupBy => "group_by",
            Self::AddHost => "add_host",
            Self::PlayVars => "play vars",
            Self::VarsPrompt => "vars_prompt",
            Self::VarsFiles => "vars_files",
            Self::RoleVars => "role vars",
            Self::IncludeRole => "include_role",
            Self::TaskVars => "task vars",
            Self::IncludeVars => "include_vars",
            Self::SetFact => "set_fact",
            Self::Register => "register",
            Self::RoleParams => "role parameters",
            Self::IncludeParams => "include parameters",
            Self::ExtraVars => "extra vars",
        })
    }
}

/// One place that sets a variable, or that may do so.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// Its kind.
    pub layer: Layer,
    /// The file, or `-e`.
    pub source: SmolStr,
    /// The line in that file.
    pub line: Option<u32>,
    /// In the inventory, the group that it is set on.
    pub group: Option<SmolStr>,
    /// The role that it belongs to.
    pub role: Option<SmolStr>,
    /// In a state, the resource.
    pub resource: Option<Box<ResourceProvenance>>,
    /// `None` if it is not known yet.
    pub value: Option<MaybeSecret<Value>>,
}

impl Definition {
    /// With no value.
    pub(super) fn at(layer: Layer, source: &str, line: Option<u32>) -> Self {
        Self {
            layer,
            source: source.into(),
            line,
            group: None,
            role: None,
            resource: None,
            value: None,
        }
    }

    /// Its value, as far as it may be shown to people.
    pub fn shown(&self) -> Shown<'_> {
        Shown::new(self.value.as_ref())
    }

    /// Drops its value, and marks it as sensitive.
    pub(crate) fn hide(&mut self) {
        self.value = Some(withheld());
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.value.as_ref().is_some_and(MaybeSecret::is_secret)
    }

    /// Such as `site.yml:12`.
    pub fn place(&self) -> String {
        match (&self.resource, self.line) {
            (Some(resource), _) => format!(
                "{}: {}, priority {}",
                self.source, resource.address, resource.priority
            ),
            (None, Some(line)) => format!("{}:{line}", self.source),
            (None, None) => self.source.to_string(),
        }
    }
}

impl From<&Assignment<'_>> for Definition {
    fn from(assignment: &Assignment) -> Self {
        let source = assignment.provenance.file().unwrap_or_default();
        Self {
            group: assignment.group.map(SmolStr::new),
            resource: assignment.provenance.resource().cloned().map(Box::new),
            value: match assignment.value {
                Shown::Value(value) => Some(MaybeSecret::Plain(value.clone())),
                Shown::Sensitive => Some(withheld()),
                Shown::Unknown => None,
            },

            ..Self::at(Layer::of_tier(assignment.tier), source, assignment.line)
        }
    }
}

/// Stands for a secret that no answer needs.
fn withheld() -> MaybeSecret<Value> {
    MaybeSecret::new(Value::Null, true)
}
