//! `src_list`, with the ways of passing it that the module garbles.

use super::{DELIMITER, SRC_LIST};
use crate::base::{Budget, Code, Error, Result};
use crate::jobs::wire::Listed;

/// The servers, and the form that the answer takes.
pub struct Servers<'a> {
    pub names: Vec<&'a str>,
    /// `None` if the answer is a list.
    pub delimiter: Option<&'a str>,
}

impl<'a> Servers<'a> {
    pub(super) fn parse(listed: &'a Listed, delimiter: &'a str, budget: &Budget) -> Result<Self> {
        if delimiter.is_empty() {
            return Err(
                Error::new(Code::EmptyDelimiter, "empty separator").in_field(DELIMITER.name)
            );
        }
        listed.check_not_spelt(&SRC_LIST)?;
        let names = listed.split(delimiter, budget)?;
        budget.hold_items::<usize>(2 * names.len())?;
        let delimiter = matches!(listed, Listed::Text(_)).then_some(delimiter);
        if let (Some(_), [first, others @ ..]) = (delimiter, &names[..])
            && first.contains("://")
            && !others.is_empty()
            && !others.iter().any(|other| other.contains("://"))
        {
            let error = Error::new(
                Code::UrlAsList,
                "src_list is one URL with several servers, and reordering would scramble it",
            );
            return Err(error
                .in_field(SRC_LIST.name)
                .with_hint("pass only the servers, and build the URL around the answer"));
        }
        Ok(Self { names, delimiter })
    }

    /// The length of one answer as JSON, or a little less.
    pub(super) fn bytes(&self) -> usize {
        let between = self.delimiter.map_or("\",\"".len(), str::len);
        self.names.iter().map(|name| name.len()).sum::<usize>()
            + between.saturating_mul(self.names.len().saturating_sub(1))
            + 2
    }
}
