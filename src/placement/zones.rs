//! The zones of one placement. A misspelt one would quietly become a zone of its own, so their names are checked.

use crate::diagnostics::{Code, Error, Result};
use crate::ids::{IdVec, ZoneId};
use crate::limits::Budget;
use crate::names::Names;

#[derive(Default)]
pub struct Zones {
    as_written: Names<ZoneId>,
    without_case_and_spaces: Names<ZoneId>,
    /// Such as `'east' of 'web1'`, for a message.
    descriptions: IdVec<ZoneId, String>,
}

impl Zones {
    /// `describe` is called at the zone's first mention.
    pub fn intern(
        &mut self,
        name: &str,
        describe: impl FnOnce() -> String,
        budget: &Budget,
    ) -> Result<Option<ZoneId>> {
        // A template's `default('')` means no zone, and not one zone for all who have none.
        if name.trim().is_empty() {
            return Ok(None);
        }
        let (zone, is_new) = self.as_written.insert(name, budget)?;
        if !is_new {
            return Ok(Some(zone));
        }
        let description = describe();
        let (alike, is_distinct) = self.without_case_and_spaces.insert(&folded(name), budget)?;
        if !is_distinct {
            let cause = format!(
                "the zones {} and {description} differ only in case or spaces",
                self.descriptions[alike]
            );
            let error = Error::new(Code::InvalidZones, cause).in_field("zones");
            return Err(
                error.with_hint("spell them alike, or give two zones clearly different names")
            );
        }
        budget.keep(description.len())?;
        self.descriptions.push(description, budget).map(Some)
    }

    pub fn find(&self, name: &str) -> Option<ZoneId> {
        self.as_written.find(name)
    }

    pub fn len(&self) -> usize {
        self.as_written.len()
    }

    pub fn describe(&self, zone: ZoneId) -> &str {
        &self.descriptions[zone]
    }
}

fn folded(name: &str) -> String {
    name.replace(char::is_whitespace, "").to_lowercase()
}
