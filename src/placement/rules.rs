//! The strategy and its options.

use std::borrow::Cow;
use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostics::{Code, Error, Result};
use crate::inventory::Label;
use crate::value::Integer;

/// How hosts are spread over servers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// The rule of the `dist_sort` module: the servers are turned left by the host's position.
    #[default]
    Rotate,
    /// Even first choices, even second choices, and few moves when the fleet changes.
    Balanced,
}

/// How to order the servers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules<'a> {
    /// `rotate` by default.
    pub strategy: Strategy,
    /// `rotate` adds it to each host's position, and for `balanced` it picks the arrangement.
    pub modifier: Integer,
    /// How many servers a list keeps. All by default.
    pub count: Option<NonZeroUsize>,
    /// For `balanced` with previous lists: by what percentage a load may miss its share before a host is moved for it.
    pub slack: u8,
    /// For `balanced`: the shares of servers. Any other has 1, and 0 drains one.
    pub weights: Assigned<'a, u64>,
    /// For `balanced`: the zones of hosts and servers. A blank one is none.
    pub zones: Assigned<'a, Cow<'a, str>>,
    /// Whether a `var:` label passes over what could not be decrypted, with a warning, instead of failing.
    pub skips_encrypted: bool,
}

/// Where the weights or the zones come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assigned<'a, T> {
    /// Hosts or servers, each with its value.
    ByName(Vec<(Cow<'a, str>, T)>),
    /// The inventory.
    ByLabel(Label),
}

impl<T> Default for Assigned<'_, T> {
    fn default() -> Self {
        Self::ByName(Vec::new())
    }
}

impl<T> Assigned<'_, T> {
    fn is_given(&self) -> bool {
        !matches!(self, Self::ByName(entries) if entries.is_empty())
    }

    fn label(&self) -> Option<&Label> {
        match self {
            Self::ByName(_) => None,
            Self::ByLabel(label) => Some(label),
        }
    }

    fn into_owned<Owned>(self, own: impl Fn(T) -> Owned) -> Assigned<'static, Owned> {
        match self {
            Self::ByName(entries) => {
                let own_entry = |(name, value)| (owned(name), own(value));
                Assigned::ByName(entries.into_iter().map(own_entry).collect())
            }
            Self::ByLabel(label) => Assigned::ByLabel(label),
        }
    }
}

impl Rules<'_> {
    /// The variables that its labels read.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.labels().filter_map(Label::variable)
    }

    /// Those of its weights and zones.
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.weights.label().into_iter().chain(self.zones.label())
    }

    /// How much text it holds in its modifier and its labels.
    pub(crate) fn text_bytes(&self) -> usize {
        let label_bytes: usize = self.labels().map(|label| label.to_string().len()).sum();
        self.modifier.as_str().len() + label_bytes
    }

    /// How long each list is, out of so many servers.
    pub(crate) fn list_length(&self, servers: usize) -> usize {
        self.count.map_or(servers, |count| count.get().min(servers))
    }

    /// `rotate` would ignore these options, and send hosts to a server that was meant to be drained.
    pub(super) fn check_none_needs_balanced(&self) -> Result<()> {
        for (is_given, field, code) in [
            (self.weights.is_given(), "weights", Code::InvalidWeights),
            (self.zones.is_given(), "zones", Code::InvalidZones),
            (self.slack > 0, "slack", Code::InvalidField),
        ] {
            if is_given {
                let cause = format!("{field} works only with the balanced strategy");
                return Err(Error::new(code, cause).in_field(field));
            }
        }
        Ok(())
    }

    pub(crate) fn into_owned(self) -> Rules<'static> {
        Rules {
            weights: self.weights.into_owned(|weight| weight),
            zones: self.zones.into_owned(owned),
            strategy: self.strategy,
            modifier: self.modifier,
            count: self.count,
            slack: self.slack,
            skips_encrypted: self.skips_encrypted,
        }
    }
}

fn owned(text: Cow<str>) -> Cow<'static, str> {
    Cow::Owned(text.into_owned())
}
