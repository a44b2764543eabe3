//! Ansible refuses a tab at the start of a line even if the line is blank or a comment. YAML 1.2 does not.

use granit_parser::{Event, ScalarStyle, Span, StructureStyle};

use crate::diagnostics::Result;
use crate::formats::faults::invalid_yaml;
use crate::formats::text::count_lines;

/// Looks at the text between one event and the next.
pub struct Tabs<'a> {
    source: &'a str,
    checked_to: usize,
    /// Open `[` and `{`, between which tabs are fine.
    brackets: usize,
    /// After plain text, a tab that is indented far enough is taken as part of it.
    is_after_plain_text: bool,
}

impl<'a> Tabs<'a> {
    /// `None` for a file without tabs, which is nearly every one.
    pub fn of(source: &'a str) -> Option<Self> {
        memchr::memchr(b'\t', source.as_bytes()).map(|_| Self {
            source,
            checked_to: 0,
            brackets: 0,
            is_after_plain_text: false,
        })
    }

    pub fn check(&mut self, event: &Event, span: Span) -> Result<()> {
        let Some(range) = span.byte_range() else {
            return Ok(());
        };
        let gap = self
            .source
            .get(self.checked_to..range.start)
            .filter(|_| self.brackets == 0)
            .unwrap_or_default();
        let ends_text = if self.is_after_plain_text {
            gap.len() - gap.trim_start().len()
        } else {
            0
        };
        for (at, _) in gap.match_indices('\n') {
            let line = &gap[at + 1..];
            let checked_part = if at < ends_text {
                line
            } else {
                line.trim_start_matches(' ')
            };
            if checked_part.starts_with('\t') {
                let number = 2 + count_lines(&self.source.as_bytes()[..self.checked_to + at]);
                return Err(invalid_yaml("this line starts with a tab")
                    .at_line(number)
                    .with_hint("use spaces, even on a blank line"));
            }
        }
        match event {
            Event::MappingStart { style, .. } | Event::SequenceStart { style, .. } => {
                self.brackets +=
                    usize::from(self.brackets > 0 || matches!(style, StructureStyle::Flow));
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                self.brackets = self.brackets.saturating_sub(1)
            }
            _ => {}
        }
        if range.end > self.checked_to {
            self.checked_to = range.end;
            self.is_after_plain_text = matches!(
                event,
                Event::Scalar {
                    style: ScalarStyle::Plain {
                        implicit: false,
                        ..
                    },
                    ..
                }
            );
        }
        Ok(())
    }
}
