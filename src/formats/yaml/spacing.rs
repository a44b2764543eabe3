//! Two spellings that PyYAML reads and YAML 1.2 does not: `'x'#comment` and `*alias: value`. A space mends each.
//!
//! Only a parser can tell them from the same letters inside a string, and it stops at the first. So one lenient
//! pass finds them all, which keeps a large file with many of them linear.

use std::cell::RefCell;

use granit_parser::input::{SkipTabs, WhitespaceResult};
use granit_parser::{BorrowedInput, ErrorKind, Event, Input, Options, Parser, ScanError, StrInput};

/// Whether a space might mend `fault`.
pub fn may_lack_space(source: &str, fault: &ScanError) -> bool {
    let rest = fault
        .marker()
        .byte_offset()
        .and_then(|at| source.get(at..))
        .unwrap_or_default();
    matches!(fault.kind(), ErrorKind::UnknownAnchor) || rest.starts_with('#')
}

/// `source` with every missing space put in, or `None` if none is missing.
pub fn with_missing_spaces(source: &str, options: Options) -> Option<String> {
    // A space before a colon changes no structure wherever it stands, so it can be tried at every likely place.
    let guesses = colons_after_aliases(source);
    let trial = with_spaces_at(source, &guesses);
    let guesses_in_trial: Vec<_> = guesses
        .iter()
        .enumerate()
        .map(|(earlier, at)| at + earlier)
        .collect();

    let gaps = RefCell::new(Vec::new());
    let input = LenientInput {
        inner: StrInput::new(&trial),
        text: &trial,
        gaps: &gaps,
    };
    for (event, span) in Parser::with_options(input, options).map_while(Result::ok) {
        if let (Event::Alias { .. }, Some(end)) = (event, span.end.byte_offset())
            && guesses_in_trial.binary_search(&end).is_ok()
        {
            gaps.borrow_mut().push(end);
        }
    }

    let in_source = |at: usize| at - guesses_in_trial.partition_point(|&guess| guess < at);
    let mut gaps: Vec<_> = gaps.into_inner().into_iter().map(in_source).collect();
    gaps.sort_unstable();
    gaps.dedup();
    (!gaps.is_empty()).then(|| with_spaces_at(source, &gaps))
}

/// The offset of each colon that follows `*name` and ends a word.
fn colons_after_aliases(source: &str) -> Vec<usize> {
    let mut colons = Vec::new();
    for (star, _) in source.match_indices('*') {
        let name = &source[star + 1..];
        let rest = name.trim_start_matches(|letter: char| {
            letter.is_ascii_alphanumeric() || "-_".contains(letter)
        });
        let ends_word = |after: &str| after.chars().next().is_none_or(char::is_whitespace);
        if rest.len() < name.len() && rest.strip_prefix(':').is_some_and(ends_word) {
            colons.push(source.len() - rest.len());
        }
    }
    colons
}

fn with_spaces_at(source: &str, offsets: &[usize]) -> String {
    let mut spaced = String::with_capacity(source.len() + offsets.len());
    let mut copied = 0;
    for &offset in offsets {
        spaced.push_str(&source[copied..offset]);
        spaced.push(' ');
        copied = offset;
    }
    spaced + &source[copied..]
}

/// Tells the parser that every comment has a space before it, and records where that was untrue.
struct LenientInput<'a> {
    inner: StrInput<'a>,
    text: &'a str,
    gaps: &'a RefCell<Vec<usize>>,
}

impl Input for LenientInput<'_> {
    fn skip_ws_to_eol_blanks(&mut self, skip_tabs: SkipTabs) -> (usize, WhitespaceResult) {
        let (skipped, whitespace) = self.inner.skip_ws_to_eol_blanks(skip_tabs);
        let at = self.inner.byte_offset().unwrap_or_default();
        let (before, rest) = self.text.split_at_checked(at).unwrap_or_default();
        if rest.starts_with('#') && before.ends_with(|letter: char| !letter.is_whitespace()) {
            self.gaps.borrow_mut().push(at);
            return (skipped, WhitespaceResult::new(false, true));
        }
        (skipped, whitespace)
    }

    fn lookahead(&mut self, count: usize) {
        self.inner.lookahead(count);
    }

    fn buflen(&self) -> usize {
        self.inner.buflen()
    }

    fn bufmaxlen(&self) -> usize {
        self.inner.bufmaxlen()
    }

    fn raw_read_ch(&mut self) -> char {
        self.inner.raw_read_ch()
    }

    fn raw_read_non_breakz_ch(&mut self) -> Option<char> {
        self.inner.raw_read_non_breakz_ch()
    }

    fn skip(&mut self) {
        self.inner.skip();
    }

    fn skip_n(&mut self, count: usize) {
        self.inner.skip_n(count);
    }

    fn peek(&self) -> char {
        self.inner.peek()
    }

    fn peek_nth(&self, n: usize) -> char {
        self.inner.peek_nth(n)
    }

    fn byte_offset(&self) -> Option<usize> {
        self.inner.byte_offset()
    }

    fn slice_bytes(&self, start: usize, end: usize) -> Option<&str> {
        self.inner.slice_bytes(start, end)
    }
}

impl<'a> BorrowedInput<'a> for LenientInput<'a> {
    fn slice_borrowed(&self, start: usize, end: usize) -> Option<&'a str> {
        self.inner.slice_borrowed(start, end)
    }
}
