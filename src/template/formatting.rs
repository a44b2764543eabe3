//! The common part of Python's `%` and `str.format`.

use smol_str::{SmolStr, format_smolstr};

use super::arguments::Arguments;
use super::machine::Machine;
use super::object::Object;
use super::stop::{Eval, OrUnchecked, Stop, require};

/// How to print one value.
struct Field {
    align: Option<char>,
    pads_with_zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// `s`, `d`, `f`, `x` or `o`.
    kind: Option<char>,
}

impl Field {
    /// Reads what follows the alignment, and gives what is left.
    fn parse(align: Option<char>, spec: &str) -> Eval<(Self, &str)> {
        let (width, rest) = leading_number(spec)?;
        let (precision, rest) = match rest.strip_prefix('.').map(leading_number).transpose()? {
            Some((precision, rest)) => (Some(precision.or_unchecked()?), rest),
            None => (None, rest),
        };

        let mut letters = rest.chars();
        let field = Self {
            align,
            pads_with_zeros: spec.starts_with('0'),
            width: width.unwrap_or(0),
            precision,
            kind: letters.next(),
        };
        Ok((field, letters.as_str()))
    }

    fn digits(&self, machine: &mut Machine, number: &Object) -> Eval<SmolStr> {
        if self.kind == Some('f') {
            return machine.fixed_point(number.as_float()?, self.precision.unwrap_or(6));
        }
        let int = number.as_int()?;
        require(self.precision.is_none())?;
        match self.kind {
            Some('d') => Ok(format_smolstr!("{int}")),
            Some('x') if int >= 0 => Ok(format_smolstr!("{int:x}")),
            Some('o') if int >= 0 => Ok(format_smolstr!("{int:o}")),
            _ => Err(Stop::Unchecked),
        }
    }
}

fn leading_number(text: &str) -> Eval<(Option<usize>, &str)> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = Some(&text[..text.len() - rest.len()]).filter(|digits| !digits.is_empty());
    Ok((digits.map(str::parse).transpose().or_unchecked()?, rest))
}

impl Machine<'_> {
    pub fn percent_format(&mut self, format: &str, values: &Object) -> Eval<Object> {
        let mut values = match values {
            Object::Tuple(_) => self.items(values)?.into_iter(),
            one => vec![one.clone()].into_iter(),
        };
        let mut result = String::new();
        let mut rest = format;
        while let Some((plain, spec)) = rest.split_once('%') {
            self.write(&mut result, plain)?;
            if let Some(after) = spec.strip_prefix('%') {
                self.write(&mut result, "%")?;
                rest = after;
                continue;
            }
            let (field, after) = match spec.strip_prefix('-') {
                Some(spec) => Field::parse(Some('<'), spec)?,
                None => Field::parse(None, spec)?,
            };
            require(field.kind.is_some())?;
            self.write_field(&mut result, &values.next().or_unchecked()?, &field, '>')?;
            rest = after;
        }
        require(values.next().is_none())?;
        self.write(&mut result, rest)?;
        Ok(Object::Text(result.into()))
    }

    pub fn brace_format(&mut self, format: &str, arguments: &Arguments) -> Eval<Object> {
        let mut result = String::new();
        let mut rest = format;
        let (mut unnumbered, mut has_numbered) = (0, false);
        while let Some(at) = rest.find(['{', '}']) {
            self.write(&mut result, &rest[..at])?;
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                self.write(&mut result, brace)?;
                rest = after;
                continue;
            }
            require(brace == "{")?;
            let (inside, after) = after.split_once('}').or_unchecked()?;
            let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
            let value = match leading_number(name)? {
                (None, "") => {
                    unnumbered += 1;
                    arguments.positional.get(unnumbered - 1)
                }
                (Some(number), "") => {
                    has_numbered = true;
                    arguments.positional.get(number)
                }
                _ => {
                    self.work(arguments.named.len())?;
                    let named = arguments.named.iter().find(|(given, _)| given == name);
                    named.map(|(_, value)| value)
                }
            };
            require(unnumbered == 0 || !has_numbered)?;
            self.write_braced(&mut result, value.or_unchecked()?, spec)?;
            rest = after;
        }
        self.write(&mut result, rest)?;
        Ok(Object::Text(result.into()))
    }

    fn write_braced(&mut self, result: &mut String, value: &Object, spec: &str) -> Eval<()> {
        let align = spec
            .chars()
            .next()
            .filter(|first| matches!(first, '<' | '>'));
        let (mut field, rest) = Field::parse(align, &spec[usize::from(align.is_some())..])?;
        require(rest.is_empty())?;
        match (value, field.kind) {
            _ if spec.is_empty() => {}
            (Object::Text(_), None | Some('s')) => {}
            (Object::Int(_), None) => field.kind = Some('d'),
            (Object::Int(_) | Object::Float(_), Some(kind)) if kind != 's' => {}
            _ => return Err(Stop::Unchecked),
        }
        self.write_field(
            result,
            value,
            &field,
            if value.is_number() { '>' } else { '<' },
        )
    }

    fn write_field(
        &mut self,
        result: &mut String,
        value: &Object,
        field: &Field,
        usual_align: char,
    ) -> Eval<()> {
        self.work(40)?;
        let is_text = matches!(field.kind, None | Some('s'));
        require(!field.pads_with_zeros || (!is_text && field.align.is_none()))?;
        let text = if is_text {
            require(field.precision.is_none())?;
            self.string(value)?
        } else {
            field.digits(self, value)?
        };
        let missing = field.width.saturating_sub(text.chars().count());
        if field.pads_with_zeros {
            let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
            self.write(result, sign)?;
            self.write_repeated(result, "0", missing)?;
            return self.write(result, digits);
        }
        let before = if field.align.unwrap_or(usual_align) == '>' {
            missing
        } else {
            0
        };
        self.write_repeated(result, " ", before)?;
        self.write(result, &text)?;
        self.write_repeated(result, " ", missing - before)
    }
}
