//! The strategy and its options.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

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
    /// For `balanced`: the shares of servers. Any other has 1, and 0 drains one.
    pub weights: Vec<(Cow<'a, str>, u64)>,
    /// For `balanced`: the zones of hosts and servers. A blank one is none.
    pub zones: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

impl Rules<'_> {
    pub(crate) fn into_owned(self) -> Rules<'static> {
        let owned = |text: Cow<str>| Cow::Owned(text.into_owned());
        Rules {
            strategy: self.strategy,
            modifier: self.modifier,
            weights: self
                .weights
                .into_iter()
                .map(|(server, weight)| (owned(server), weight))
                .collect(),
            zones: self
                .zones
                .into_iter()
                .map(|(name, zone)| (owned(name), owned(zone)))
                .collect(),
        }
    }
}
