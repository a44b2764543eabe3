//! The grammar of literals.

use super::number::{self, Number};
use super::string::StringReader;
use crate::diagnostics::{Error, Result};
use crate::formats::faults::invalid;
use crate::formats::lint::ValueLint;
use crate::limits::check_depth;
use crate::value::{Entry, Lifetime, Value, ValueBuilder};

pub struct Literal {
    pub value: Value,
    pub lint: Option<ValueLint>,
}

/// What `text` spells, or `None` if it is not a literal.
pub fn parse(text: &str, values: &mut ValueBuilder) -> Result<Option<Literal>> {
    let mut parser = Parser {
        rest: text,
        values,
        depth: 0,
        lint: None,
        refusal: None,
    };
    match (parser.line(), parser.refusal) {
        (Err(Stop::NotLiteral), _) => {
            parser.values.abandon();
            Ok(None)
        }
        (Err(Stop::Failed(error)), _) | (Ok(_), Some(error)) => Err(error),
        (Ok(value), None) => Ok(Some(Literal {
            value,
            lint: parser.lint,
        })),
    }
}

enum Stop {
    NotLiteral,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Parsed<T> = Result<T, Stop>;

struct Parser<'a, 'b> {
    rest: &'a str,
    values: &'a mut ValueBuilder<'b>,
    depth: usize,
    lint: Option<ValueLint>,
    /// A fault that counts only if the whole text turns out to be a literal.
    refusal: Option<Error>,
}

impl<'a> Parser<'a, '_> {
    fn line(&mut self) -> Parsed<Value> {
        let mut value = self.expression()?;
        if self.eat(",") {
            value = self.list(Some(value), None)?;
            self.lint = Some(ValueLint::CommaList);
        }
        if self.at_end() {
            Ok(value)
        } else {
            Err(Stop::NotLiteral)
        }
    }

    fn expression(&mut self) -> Parsed<Value> {
        self.skip_spaces();
        match self.rest.bytes().next() {
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') if !self.rest.starts_with("...") => {
                self.arithmetic()
            }
            Some(open @ (b'(' | b'[' | b'{')) => {
                self.rest = &self.rest[1..];
                self.depth += 1;
                // Python gives up on brackets at this depth, and then the text is kept.
                const PYTHON_DEPTH: usize = 200;
                if self.depth > PYTHON_DEPTH {
                    return Err(Stop::NotLiteral);
                }
                if let Err(too_deep) = check_depth(self.depth, "values") {
                    self.refusal.get_or_insert(too_deep);
                }
                let value = self.collection(open);
                self.depth -= 1;
                value
            }
            Some(b'T') if self.eat("True") => Ok(Value::Bool(true)),
            Some(b'F') if self.eat("False") => Ok(Value::Bool(false)),
            Some(b'N') if self.eat("None") => Ok(Value::Null),
            Some(b'.') if self.eat("...") => Ok(Value::text("...")),
            Some(b's') if self.eat("set") && self.eat("(") && self.eat(")") => {
                Ok(Value::List([].into()))
            }
            Some(b's') => Err(Stop::NotLiteral),
            _ => self.strings(),
        }
    }

    /// A signed number, or the one sum that is a literal: a real and an imaginary part.
    fn arithmetic(&mut self) -> Parsed<Value> {
        let negative = self.sign() == Some(true);
        let (left, written) = self.number()?;
        let value = match (left, self.sign()) {
            (Number::Imaginary(part), None) if negative => number::complex(-0.0, -part),
            (Number::Imaginary(part), None) => number::complex(0.0, part),
            (real, None) => real.value(negative).ok_or(Stop::NotLiteral)?,
            (real, Some(subtract)) => match (real.as_float(negative), self.number()?.0) {
                (Some(real), Number::Imaginary(part)) => {
                    number::complex(real, if subtract { 0.0 - part } else { part })
                }
                _ => return Err(Stop::NotLiteral),
            },
        };
        self.lint = self.lint.or(ValueLint::of_float(written, &value));
        Ok(self.values.scalar(value, Lifetime::Job)?)
    }

    /// An unsigned number, perhaps in parentheses, and how it was written.
    fn number(&mut self) -> Parsed<(Number<'a>, &'a str)> {
        let mut parentheses = 0;
        while self.eat("(") {
            parentheses += 1;
        }
        let (number, length) = number::scan(self.rest).ok_or(Stop::NotLiteral)?;
        let (written, rest) = self.rest.split_at(length);
        self.rest = rest;
        for _ in 0..parentheses {
            if !self.eat(")") {
                return Err(Stop::NotLiteral);
            }
        }
        Ok((number, written))
    }

    fn strings(&mut self) -> Parsed<Value> {
        let mut reader = StringReader {
            rest: self.rest,
            has_named_escape: false,
        };
        let value = reader.strings().ok_or(Stop::NotLiteral)?;
        self.rest = reader.rest;
        if reader.has_named_escape {
            let error = invalid("a \\N{...} escape is not supported");
            self.refusal = Some(error.with_hint("write the character itself, or a \\u escape"));
        }
        Ok(self.values.scalar(value, Lifetime::Job)?)
    }

    /// Whether the next sign, if there is one, is a minus.
    fn sign(&mut self) -> Option<bool> {
        if self.eat("-") {
            Some(true)
        } else {
            self.eat("+").then_some(false)
        }
    }

    fn collection(&mut self, open: u8) -> Parsed<Value> {
        match open {
            b'[' => self.list(None, Some("]")),
            b'(' if self.eat(")") => Ok(Value::List([].into())),
            b'(' => match self.expression()? {
                inner if self.eat(")") => Ok(inner),
                first if self.eat(",") => self.list(Some(first), Some(")")),
                _ => Err(Stop::NotLiteral),
            },
            _ if self.eat("}") => Ok(Value::Map([].into())),
            _ => self.dict_or_set(),
        }
    }

    /// A list or a tuple, up to `close` or else the end of the line. Its `first` item may have been read already.
    fn list(&mut self, first: Option<Value>, close: Option<&str>) -> Parsed<Value> {
        let mark = self.values.begin_list();
        if let Some(first) = first {
            self.values.push_item(first)?;
        }
        let mut may_go_on = true;
        loop {
            let is_closed = match close {
                Some(close) => self.eat(close),
                None => self.at_end(),
            };
            if is_closed {
                return Ok(self.values.end_list(mark, Lifetime::Job)?);
            }
            if !may_go_on {
                return Err(Stop::NotLiteral);
            }
            let item = self.expression()?;
            self.values.push_item(item)?;
            may_go_on = self.eat(",");
        }
    }

    fn dict_or_set(&mut self) -> Parsed<Value> {
        let mark = self.values.begin_map();
        let mut is_dict = None;
        loop {
            let key = self.expression()?;
            let has_value = self.eat(":");
            if *is_dict.get_or_insert(has_value) != has_value {
                return Err(Stop::NotLiteral);
            }
            let value = if has_value {
                self.expression()?
            } else {
                key.clone()
            };
            match Entry::new(key, 0, value) {
                Some(entry) => self.values.push_entry(entry)?,
                None => {
                    self.refusal = Some(
                        invalid("a Python set or dict here has a list, set or dict as a key")
                            .with_hint("quote the value"),
                    )
                }
            }
            match (self.eat(","), self.eat("}")) {
                (_, true) => break,
                (true, false) => {}
                (false, false) => return Err(Stop::NotLiteral),
            }
        }
        let dict = self.values.end_map(mark, Lifetime::Job, |_| {})?;
        if is_dict == Some(true) {
            return Ok(dict);
        }
        // Python keeps small integers in order. For the rest it has no order to follow.
        let mut members: Vec<_> = dict
            .as_map()
            .unwrap_or_default()
            .iter()
            .map(|entry| entry.value.clone())
            .collect();
        members.sort_by_key(|member| {
            if let Value::Int(int) = member {
                *int
            } else {
                i64::MAX
            }
        });
        Ok(Value::List(members.into()))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_spaces();
        let Some(rest) = self.rest.strip_prefix(token) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn at_end(&mut self) -> bool {
        self.skip_spaces();
        self.rest.is_empty() || self.rest.starts_with('#')
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
    }
}

#[cfg(test)]
mod tests {
    use crate::limits::Budget;
    use crate::value::ValueBuilder;

    fn json(text: &str) -> Option<String> {
        let parsed = super::parse(text, &mut ValueBuilder::new(&Budget::default())).unwrap();
        parsed.map(|literal| serde_json::to_string(&literal.value).unwrap())
    }

    #[test]
    fn reads_literals() {
        for (text, want) in [
            ("1_000", "1000"),
            ("-0x1f", "-31"),
            ("0_0", "0"),
            ("- (1)", "-1"),
            ("01.5", "1.5"),
            ("1e3", "1000.0"),
            (
                "123456789012345678901234567890",
                "123456789012345678901234567890",
            ),
            ("1+2j", r#""(1+2j)""#),
            ("1 # one", "1"),
            ("1,", "[1]"),
            ("{3,1,2,1}", "[1,2,3]"),
            ("set()", "[]"),
            ("{1: 2, True: 3, None: ('a',)}", r#"{"1":3,"null":["a"]}"#),
            (r#""a\n" 'b\q' r'\n' """c"d""""#, r#""a\nb\\q\\nc\"d""#),
            (r"b'x\101'", r#"{"__ansible_unsafe":"xA"}"#),
        ] {
            assert_eq!(json(text).as_deref(), Some(want), "{text}");
        }
    }

    #[test]
    fn leaves_other_text_alone() {
        let texts = [
            "", "true", "010", "1.2.3", "1+2", "02,06", "{{x}}", "--1", "1if", "f'a'", "'a' b'b'",
            "[,]", "Nones", "set",
        ];
        for text in texts.into_iter().chain([
            r"'\x4'",
            r"'C:\Notepad'",
            "{\"a\": true}",
            "set'a'",
            "1__0",
            "0x",
            "1e",
            ".",
        ]) {
            assert_eq!(json(text), None, "{text}");
        }
    }

    #[test]
    fn an_unhashable_key_is_an_error() {
        assert!(super::parse("{{1}}", &mut ValueBuilder::new(&Budget::default())).is_err());
    }
}
