//! Options that may take their names from `@FILE`, or from standard input as `-`, with one name on each line.

use std::path::Path;

use super::input::{self, STDIN};
use crate::api::wire::lenient::NameList;
use crate::diagnostics::{Code, Error, Result};
use crate::formats::text::Text;
use crate::inventory::Pattern;
use crate::limits::Budget;

/// A list that has `separator` between its names.
pub fn names<'a>(value: &'a str, separator: &str, budget: &Budget) -> Result<NameList<'a>> {
    Ok(NameList::Text(match file_named_by(value) {
        Some(path) => joined_lines(path, separator, budget)?.into(),
        None => value.into(),
    }))
}

/// A pattern, any term of which may name a file.
pub fn limit(value: Option<String>, budget: &Budget) -> Result<Option<NameList<'static>>> {
    let Some(value) = value else { return Ok(None) };
    if !value.contains('@') && value != STDIN {
        return Ok(Some(NameList::Text(value.into())));
    }
    let mut pattern = String::new();
    for term in Pattern::split(&value) {
        match file_named_by(term) {
            Some(path) => pattern += &joined_lines(path, ",", budget)?,
            None => pattern += &format!("{term},"),
        }
    }
    Ok(Some(NameList::Text(pattern.into())))
}

fn file_named_by(value: &str) -> Option<&Path> {
    if value == STDIN {
        Some(Path::new(STDIN))
    } else {
        value.trim().strip_prefix('@').map(Path::new)
    }
}

/// Each line with `separator` after it. The last one keeps a pattern of one line from being cut at its colons.
fn joined_lines(path: &Path, separator: &str, budget: &Budget) -> Result<String> {
    let in_file = |error: Error| error.in_file(&input::label(path));
    let bytes = input::read(path, budget)?;
    let text = Text::decode(&bytes);
    let text = text.whole(Code::InvalidSource).map_err(in_file)?;
    if text.trim().is_empty() {
        return Err(in_file(Error::new(
            Code::InvalidSource,
            "this holds no names",
        )));
    }
    Ok(text
        .split(['\n', '\r'])
        .flat_map(|line| [line, separator])
        .collect())
}
