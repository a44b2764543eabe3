//! The settings of Ansible that change what an inventory means once its files have been found.

use std::borrow::Cow;

use super::tier::Tier;
use crate::vars::HashBehaviour;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub hash_behaviour: HashBehaviour,
    pub ranking: Ranking,
    /// `force_valid_group_names`.
    pub renames_groups: bool,
    /// `host_pattern_mismatch = error`.
    pub refuses_unmatched_terms: bool,
    /// Whether a `constructed` source would read `-e`.
    pub depends_on_extra_vars: bool,
}

impl Rules {
    /// The name under which Ansible keeps a group that is written so.
    #[inline]
    pub fn group_name<'n>(&self, written: &'n str) -> Cow<'n, str> {
        if self.renames_groups {
            valid_group_name(written).into()
        } else {
            written.into()
        }
    }
}

/// With `_` for each letter that the name of a variable could not have.
pub fn valid_group_name(written: &str) -> String {
    let is_valid = |at, letter: char| letter.is_alphanumeric() && (at > 0 || !letter.is_numeric());
    written
        .char_indices()
        .map(|(at, letter)| if is_valid(at, letter) { letter } else { '_' })
        .collect()
}

/// The `precedence` setting, which can reorder the tiers of groups and leave some out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranking([Option<u32>; Tier::COUNT]);

impl Default for Ranking {
    fn default() -> Self {
        Self::new(&Tier::OF_GROUPS)
    }
}

impl Ranking {
    /// From lowest to highest. A tier that is listed twice counts where it is last.
    pub fn new(group_tiers: &[Tier]) -> Self {
        let mut ranks = [None; Tier::COUNT];
        for (&tier, rank) in group_tiers.iter().chain(&Tier::OF_HOSTS).zip(0..) {
            ranks[tier as usize] = Some(rank);
        }
        Self(ranks)
    }

    /// `None` if Ansible does not use this tier at all.
    #[inline]
    pub fn of(&self, tier: Tier) -> Option<u32> {
        self.0[tier as usize]
    }
}
