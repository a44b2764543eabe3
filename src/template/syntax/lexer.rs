//! Cuts a template into tokens, and applies its whitespace control.

use smol_str::SmolStr;

use crate::limits::Budget;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};
use crate::template::world::OPENERS;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    /// What stands between tags.
    Data(&'s str),
    OpenOutput,
    OpenBlock,
    Close,
    /// A name, a keyword or punctuation.
    Word(&'s str),
    Text(SmolStr),
    Int(i64),
    Float(f64),
}

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Output,
    Block,
    /// An expression without delimiters.
    Bare,
}

/// Python's idea of white space, which has four separators that Unicode's lacks.
pub fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\x1c'..='\x1f')
}

pub struct Lexer<'s, 'b> {
    rest: &'s str,
    tokens: Vec<Token<'s>>,
    budget: &'b Budget,
}

impl<'s, 'b> Lexer<'s, 'b> {
    /// A token, and its share of the tree that is kept.
    const BYTES_PER_TOKEN: usize = 160;
    /// Names are compared and copied without being paid for.
    const MOST_NAME_BYTES: usize = 200;

    pub fn new(source: &'s str, budget: &'b Budget) -> Self {
        Self {
            rest: source,
            tokens: Vec::new(),
            budget,
        }
    }

    pub fn expression(mut self) -> Eval<Vec<Token<'s>>> {
        self.tag(Tag::Bare)?;
        Ok(self.tokens)
    }

    pub fn template(mut self) -> Eval<Vec<Token<'s>>> {
        while let Some(at) = find_opener(self.rest) {
            let kind = self.rest.as_bytes()[at + 1];
            self.data_before_tag(at)?;
            match kind {
                b'{' => {
                    self.push(Token::OpenOutput)?;
                    self.tag(Tag::Output)?;
                }
                b'#' => self.comment()?,
                _ if self.opens_raw() => self.raw()?,
                _ => {
                    self.push(Token::OpenBlock)?;
                    self.tag(Tag::Block)?;
                }
            }
        }
        self.data(self.rest)?;
        Ok(self.tokens)
    }

    fn push(&mut self, token: Token<'s>) -> Eval<()> {
        self.budget.keep(Self::BYTES_PER_TOKEN)?;
        self.tokens.push(token);
        Ok(())
    }

    fn data(&mut self, data: &'s str) -> Eval<()> {
        if data.is_empty() {
            return Ok(());
        }
        self.push(Token::Data(data))
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let after = self.rest.strip_prefix(prefix);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest.len() - self.rest.trim_start_matches(is_wanted).len())
    }

    /// Moves past the opening delimiter at `at`, and its sign.
    fn data_before_tag(&mut self, at: usize) -> Eval<()> {
        let data = self.take(at);
        self.take(2);
        if self.skip("-") {
            return self.data(data.trim_end_matches(is_space));
        }
        self.skip("+");
        self.data(data)
    }

    /// Moves past a closing delimiter. Ansible sets `trim_blocks`, so all but `}}` take a line feed with them.
    fn closes(&mut self, delimiter: &str) -> bool {
        let is_block = delimiter != "}}";
        let unsigned = self.rest.strip_prefix(['-', '+']).unwrap_or(self.rest);
        let Some(after) = unsigned.strip_prefix(delimiter) else {
            return false;
        };
        self.rest = match self.rest.as_bytes()[0] {
            b'-' => after.trim_start_matches(is_space),
            b'+' if is_block => after,
            b'+' => return false,
            _ if is_block => after.strip_prefix('\n').unwrap_or(after),
            _ => after,
        };
        true
    }

    fn comment(&mut self) -> Eval<()> {
        let end = self.rest.find("#}").or_unchecked()?;
        let has_sign = self.rest[..end].ends_with(['-', '+']);
        self.take(end - usize::from(has_sign));
        require(self.closes("#}"))
    }

    fn opens_raw(&mut self) -> bool {
        let Some(after) = after_keyword(self.rest, "raw") else {
            return false;
        };
        let trimmed = after.strip_prefix("-%}");
        let trimmed = trimmed.map(|body| body.trim_start_matches(is_space));
        let body = trimmed.or(after.strip_prefix("%}"));
        self.rest = body.unwrap_or(self.rest);
        body.is_some()
    }

    fn raw(&mut self) -> Eval<()> {
        let body = self.rest;
        let end = body.match_indices("{%").find_map(|(at, _)| {
            let inside = &body[at + 2..];
            let unsigned = inside.strip_prefix(['-', '+']).unwrap_or(inside);
            Some((at, after_keyword(unsigned, "endraw")?))
        });
        let (at, after) = end.or_unchecked()?;
        self.data_before_tag(at)?;
        self.rest = after;
        require(self.closes("%}"))
    }

    fn tag(&mut self, tag: Tag) -> Eval<()> {
        let mut open_brackets = 0_usize;
        loop {
            self.take_while(is_space);
            let is_closed = open_brackets == 0
                && match tag {
                    Tag::Output => self.closes("}}"),
                    Tag::Block => self.closes("%}"),
                    Tag::Bare => self.rest.is_empty(),
                };
            if is_closed {
                return self.push(Token::Close);
            }
            let token = self.token(tag)?;
            match token {
                Token::Word("(" | "[" | "{") => open_brackets += 1,
                Token::Word(")" | "]" | "}") => {
                    open_brackets = open_brackets.checked_sub(1).or_unchecked()?;
                }
                _ => {}
            }
            self.push(token)?;
        }
    }

    fn token(&mut self, tag: Tag) -> Eval<Token<'s>> {
        match self.rest.as_bytes() {
            [b'0'..=b'9', ..] => self.number(),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let name = self.take_while(is_in_name);
                require(name.len() <= Self::MOST_NAME_BYTES).map(|()| Token::Word(name))
            }
            [quote @ (b'\'' | b'"'), ..] => {
                let written = self.quoted(*quote)?;
                // A quirk: Ansible keeps every backslash inside `{{ }}`, even one before a quote.
                if tag == Tag::Output {
                    Ok(Token::Text(written.into()))
                } else {
                    unescape(written).map(Token::Text)
                }
            }
            [b'/', b'/', ..] | [b'*', b'*', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => {
                Ok(Token::Word(self.take(2)))
            }
            [symbol, ..] if b"+-*/%~[](){}<>=.:|,".contains(symbol) => {
                Ok(Token::Word(self.take(1)))
            }
            _ => Err(Stop::Unchecked),
        }
    }

    fn quoted(&mut self, quote: u8) -> Eval<&'s str> {
        let mut end = 1;
        loop {
            match *self.rest.as_bytes().get(end).or_unchecked()? {
                b'\\' => end += 2,
                byte if byte == quote => return Ok(&self.take(end + 1)[1..end]),
                _ => end += 1,
            }
        }
    }

    fn number(&mut self) -> Eval<Token<'s>> {
        let start = self.rest;
        let is_digit = |letter: char| letter.is_ascii_digit();
        let whole = self.take_while(is_digit);
        // `a.0.1` is two subscripts.
        if self.tokens.last() != Some(&Token::Word(".")) {
            if matches!(self.rest.as_bytes(), [b'.', b'0'..=b'9', ..]) {
                self.take(1);
                self.take_while(is_digit);
            }
            if self.skip("e") || self.skip("E") {
                _ = self.skip("+") || self.skip("-");
                self.take_while(is_digit);
            }
        }
        require(!self.rest.starts_with(is_in_name))?;
        let written = &start[..start.len() - self.rest.len()];
        if written.len() > whole.len() {
            return written.parse().map(Token::Float).or_unchecked();
        }
        require(whole == "0" || !whole.starts_with('0'))?;
        whole.parse().map(Token::Int).or_unchecked()
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn find_opener(text: &str) -> Option<usize> {
    let mut braces = memchr::memchr_iter(b'{', text.as_bytes());
    braces.find(|at| OPENERS.iter().any(|opener| text[*at..].starts_with(opener)))
}

fn after_keyword<'s>(text: &'s str, keyword: &str) -> Option<&'s str> {
    let after = text.trim_start_matches(is_space).strip_prefix(keyword)?;
    Some(after.trim_start_matches(is_space))
}

fn unescape(written: &str) -> Eval<SmolStr> {
    let mut text = String::with_capacity(written.len());
    let mut letters = written.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            text.push(letter);
            continue;
        }
        match letters.next().or_unchecked()? {
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            plain @ ('\\' | '\'' | '"') => text.push(plain),
            '0'..='7' | 'a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | 'N' => {
                return Err(Stop::Unchecked);
            }
            kept @ ' '..='~' => text.extend(['\\', kept]),
            _ => return Err(Stop::Unchecked),
        }
    }
    Ok(text.into())
}
