//! `strict`: which warnings fail a job.

use super::wire::{Field, Given, Kind, Request};
use crate::base::{Code, Error, Result, Warning, WarningCode, Warnings};

pub const STRICT: Field = Field {
    name: "strict",
    kind: Kind::FlagOrCodes(WarningCode::NAMES),
    help: "Fail on any warning, or only on those with the listed codes",
};

#[derive(Default)]
pub struct Strict(Vec<WarningCode>);

impl Strict {
    pub fn take(request: &mut Request) -> Result<Option<Self>> {
        request.take(&STRICT).map(Self::read).transpose()
    }

    pub fn read(given: Given) -> Result<Self> {
        if let Ok(all) = given.flag() {
            return Ok(Self(if all {
                WarningCode::ALL.to_vec()
            } else {
                Vec::new()
            }));
        }
        let names = given.names().map_err(|found| STRICT.mismatch(found))?;
        let codes = names
            .iter()
            .flat_map(|names| names.split(','))
            .map(|name| STRICT.position_of(name).map(|at| WarningCode::ALL[at]));
        codes.collect::<Result<_>>().map(Self)
    }

    /// The warnings to report, if none of them is fatal.
    pub fn check(&self, warnings: Warnings) -> Result<Vec<Warning>> {
        let (fatal, others): (Vec<_>, Vec<_>) = warnings
            .into_list()
            .into_iter()
            .partition(|warning| self.0.contains(&warning.code));
        let Some(first) = fatal.first() else {
            return Ok(others);
        };
        let more = if fatal.len() > 1 {
            format!(" (and {} more)", fatal.len() - 1)
        } else {
            String::new()
        };
        let error = Error::new(
            Code::StrictWarning,
            format!("{}: {}{more}", first.code.name(), first.msg),
        );
        let error = error.at_line(first.line.unwrap_or(0)).with_warnings(&fatal);
        Err(first
            .source
            .iter()
            .fold(error, |error, source| error.in_source(source)))
    }
}
