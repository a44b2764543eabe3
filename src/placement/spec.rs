//! All that decides a placement.

use super::fleet::Fleet;
use super::previous::Previous;
use super::rules::Rules;
use crate::inventory::Inventory;

/// All that decides a placement.
#[derive(Clone, Copy, Debug)]
pub struct PlacementSpec<'a> {
    /// The hosts that ask.
    pub fleet: &'a Fleet,
    /// The servers that they choose among.
    pub servers: &'a [&'a str],
    /// The strategy and its options.
    pub rules: &'a Rules<'a>,
    /// The lists in use. `balanced` changes as few of them as it can.
    pub previous: Option<&'a Previous>,
    /// What the labels of the rules are read from.
    pub inventory: Option<&'a Inventory>,
}

impl<'a> PlacementSpec<'a> {
    /// With no previous lists and no inventory.
    pub fn new(fleet: &'a Fleet, servers: &'a [&'a str], rules: &'a Rules<'a>) -> Self {
        Self {
            fleet,
            servers,
            rules,
            previous: None,
            inventory: None,
        }
    }
}
