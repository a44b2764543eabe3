//! The parser's syntax errors: the two that PyYAML does not share, and advice for the common ones.

use granit_parser::{ErrorKind, ScanError};

use super::invalid;
use crate::base::{Budget, Error};

/// Where a space would make YAML 1.2 read the text as PyYAML does: in `'x'#comment` and in `*alias: value`.
pub fn missing_space(source: &str, fault: &ScanError) -> Option<usize> {
    let at = fault.marker().byte_offset()?;
    let (before, rest) = source.split_at_checked(at)?;
    match fault.kind() {
        ErrorKind::UnknownAnchor => {
            let alias = rest.strip_prefix('*')?.split_whitespace().next()?;
            Some(at + 1 + alias.strip_suffix(':').filter(|name| !name.is_empty())?.len())
        }
        _ => (rest.starts_with('#') && !before.ends_with(char::is_whitespace)).then_some(at),
    }
}

pub fn explain(source: &str, fault: &ScanError) -> Error {
    let (line, column) = (fault.marker().line(), fault.marker().col() + 1);
    let cause = match fault.kind() {
        ErrorKind::RecursionLimitExceeded => return Budget::too_deep("values").at_line(line as u32),
        // The library's own words would quote the file.
        ErrorKind::UnexpectedCharacter { .. } => "a value cannot start with this character".to_owned(),
        _ => fault.info(),
    };
    let written = source.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let indentation = &written[..written.len() - written.trim_start().len()];
    let hint = match fault.kind() {
        _ if indentation.contains('\t') => Some("indent with spaces, not tabs"),
        _ if source.lines().skip(line.saturating_sub(2)).take(2).any(|near| near.contains('\u{a0}')) => {
            Some("this line or the one above has a no-break space; make it an ordinary one")
        }
        _ if written.starts_with("```") => Some("remove this Markdown fence"),
        _ if written.contains(": {{") || written.contains("- {{") => Some("quote a value that starts with '{{'"),
        ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
            Some("check the indentation and that the line above ends in ':'; quote a value that holds ': '")
        }
        ErrorKind::UnexpectedCharacter { .. } | ErrorKind::UnknownAnchor => {
            Some("quote a value that starts with a symbol")
        }
        _ => None,
    };
    invalid(&format!("{cause} (column {column})")).at_line(line as u32).or_hint(hint.map(str::to_owned))
}
