//! Python literals, as `ast.literal_eval` reads them from one line.

mod number;
mod string;

use self::number::Number;
use super::invalid;
use crate::base::{Budget, Entry, Error, Result, Value};
use crate::formats::doubt::Doubt;

/// The value that `text` spells, or `None` if it is not a literal.
pub fn parse(text: &str, budget: &Budget) -> Result<Option<(Value, Option<Doubt>)>> {
    let mut parser = Parser {
        rest: text,
        budget,
        depth: 0,
        doubt: None,
        refusal: None,
    };
    match (parser.line(), parser.refusal) {
        (Err(Stop::NotLiteral), _) => Ok(None),
        (Err(Stop::Failed(error)), _) | (Ok(_), Some(error)) => Err(error),
        (Ok(value), None) => Ok(Some((value, parser.doubt))),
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

struct Parser<'a> {
    rest: &'a str,
    budget: &'a Budget<'a>,
    depth: usize,
    doubt: Option<Doubt>,
    /// A fault that counts only if the whole text turns out to be a literal.
    refusal: Option<Error>,
}

impl Parser<'_> {
    fn line(&mut self) -> Parsed<Value> {
        let mut value = self.expression()?;
        if self.eat(",") {
            value = Value::List(self.items(vec![value], None)?.into());
            self.doubt = Some(Doubt::CommaList);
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
                self.refusal = self
                    .refusal
                    .take()
                    .or(self.budget.check_depth(self.depth, "values").err());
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
        self.doubt = self.doubt.or(Doubt::of_float(written, &value));
        Ok(value)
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
            b'[' => Ok(Value::List(self.items(Vec::new(), Some("]"))?.into())),
            b'(' if self.eat(")") => Ok(Value::List([].into())),
            b'(' => match self.expression()? {
                inner if self.eat(")") => Ok(inner),
                first if self.eat(",") => {
                    Ok(Value::List(self.items(vec![first], Some(")"))?.into()))
                }
                _ => Err(Stop::NotLiteral),
            },
            _ if self.eat("}") => Ok(Value::Map([].into())),
            _ => self.dict_or_set(),
        }
    }

    /// The rest of a sequence, up to `close` or the end of the line.
    fn items(&mut self, mut items: Vec<Value>, close: Option<&str>) -> Parsed<Vec<Value>> {
        let mut may_go_on = true;
        while !close.map_or(self.at_end(), |close| self.eat(close)) {
            if !may_go_on {
                return Err(Stop::NotLiteral);
            }
            self.budget.hold(4 * size_of::<Value>())?;
            items.push(self.expression()?);
            may_go_on = self.eat(",");
        }
        Ok(items)
    }

    fn dict_or_set(&mut self) -> Parsed<Value> {
        let (mut entries, mut is_dict) = (Vec::new(), None);
        loop {
            self.budget.hold(4 * size_of::<Entry>())?;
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
                Some(entry) => entries.push(entry),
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
        let dict = Entry::collect(&mut entries, 0, |_| {});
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
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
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
    use crate::base::{Budget, Limits};

    fn json(text: &str) -> Option<String> {
        let parsed = super::parse(text, &Budget::new(Limits::DEFAULT)).unwrap();
        parsed.map(|(value, _)| serde_json::to_string(&value).unwrap())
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
        assert!(super::parse("{{1}}", &Budget::new(Limits::DEFAULT)).is_err());
    }
}
