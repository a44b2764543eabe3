//! A question about a playbook.

use crate::inventory::Pattern;
use crate::value::Value;

/// All that decides the answer, besides the project.
#[derive(Clone, Debug)]
pub struct PlaybookSpec {
    /// From the top of the project.
    pub path: String,
    /// Ansible's `-e`, in order.
    pub extra_vars: Vec<ExtraVars>,
    /// Ansible's `--limit`.
    pub limit: Option<Pattern>,
    /// The host whose variables are wanted, if any are.
    pub host: Option<String>,
    /// They are then those that a task of this role sees, in the plays that have it.
    pub role: Option<String>,
    /// Only this variable, or a part of it such as `db.port`.
    pub variable: Option<String>,
    /// Also explain what each template is made from, and answer for the plays that may run on the host.
    pub is_thorough: bool,
}

impl PlaybookSpec {
    /// The hosts of each play, and no variables.
    pub fn new(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            extra_vars: Vec::new(),
            limit: None,
            host: None,
            role: None,
            variable: None,
            is_thorough: false,
        }
    }
}

/// One `-e`.
#[derive(Clone, Debug)]
pub enum ExtraVars {
    /// As it is written after the flag: `a=1 b=2`, JSON, YAML in braces, or `@FILE`.
    Written(String),
    /// A mapping.
    Given(Value),
}
