//! The parser's syntax errors, with advice for the common ones.

use granit_parser::{ErrorKind, ScanError};

use crate::diagnostics::Error;
use crate::formats::faults::invalid_yaml;
use crate::limits::too_deep;

pub fn explain(source: &str, fault: &ScanError) -> Error {
    let (line, column) = (fault.marker().line(), fault.marker().col() + 1);
    let cause = match fault.kind() {
        ErrorKind::RecursionLimitExceeded => {
            return too_deep("values").at_line(line as u32);
        }
        // The library's own words would quote the file.
        ErrorKind::UnexpectedCharacter { .. } => {
            "a value cannot start with this character".to_owned()
        }
        _ => fault.info(),
    };
    let written = source
        .lines()
        .nth(line.saturating_sub(1))
        .unwrap_or_default();
    let indentation = &written[..written.len() - written.trim_start().len()];
    let hint = match fault.kind() {
        _ if indentation.contains('\t') => Some("indent with spaces, not tabs"),
        _ if source
            .lines()
            .skip(line.saturating_sub(2))
            .take(2)
            .any(|near| near.contains('\u{a0}')) =>
        {
            Some("this line or the one above has a no-break space; make it an ordinary one")
        }
        _ if written.starts_with("```") => Some("remove this Markdown fence"),
        _ if written.contains(": {{") || written.contains("- {{") => {
            Some("quote a value that starts with '{{'")
        }
        ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => Some(
            "check the indentation and that the line above ends in ':'; quote a value that holds ': '",
        ),
        ErrorKind::UnexpectedCharacter { .. } | ErrorKind::UnknownAnchor => {
            Some("quote a value that starts with a symbol")
        }
        _ => None,
    };
    invalid_yaml(&format!("{cause} (column {column})"))
        .at_line(line as u32)
        .or_hint(hint.map(str::to_owned))
}
