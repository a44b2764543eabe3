//! Python's `str` and `repr`.

use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::machine::Machine;
use super::object::Object;
use super::stop::{Eval, require};
use crate::value::{Value, python_float, python_quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As `~` and the filter `string` print.
    Python,
    /// As `{{ }}` prints beside other text: tuples become lists, and what is omitted goes.
    Output,
}

impl Machine<'_> {
    pub fn string(&mut self, object: &Object) -> Eval<SmolStr> {
        if let Object::Text(text) = object {
            self.scan(text)?;
            return Ok(text.clone());
        }
        let mut text = String::new();
        self.print(&mut text, object, Style::Python)?;
        Ok(text.into())
    }

    /// For the filters that print a list or a mapping in a way of their own.
    pub fn scalar_string(&mut self, object: &Object) -> Eval<SmolStr> {
        match object {
            Object::None
            | Object::Bool(_)
            | Object::Int(_)
            | Object::Float(_)
            | Object::Text(_) => self.string(object),
            other => Err(other.refusal()),
        }
    }

    /// A float with so many decimals, correctly rounded. That takes long for a huge one, or for many decimals.
    pub fn fixed_point(&mut self, float: f64, decimals: usize) -> Eval<SmolStr> {
        require(float.abs() < 1e18 && decimals <= 20)?;
        self.work(200 + 30 * decimals)?;
        Ok(format_smolstr!("{float:.decimals$}"))
    }

    pub fn print(&mut self, buffer: &mut String, object: &Object, style: Style) -> Eval<()> {
        match object {
            Object::Text(text) => self.write(buffer, text),
            Object::Blank => Ok(()),
            Object::Omit if style == Style::Output => Ok(()),
            Object::Opaque(Value::Printed(date)) if is_plain_date(date) => self.write(buffer, date),
            other => self.represent(buffer, other, style),
        }
    }

    fn represent(&mut self, buffer: &mut String, object: &Object, style: Style) -> Eval<()> {
        match object {
            Object::None => self.write(buffer, "None"),
            Object::Bool(flag) => self.write(buffer, if *flag { "True" } else { "False" }),
            Object::Int(int) => self.write(buffer, &int.to_smolstr()),
            Object::Float(float) => {
                self.work(40)?;
                self.write(buffer, &python_float(*float))
            }
            Object::Text(text) => {
                self.work(
                    text.len()
                        .saturating_mul(if text.is_ascii() { 1 } else { 16 }),
                )?;
                self.budget.check_room_for(text.len().saturating_mul(8))?;
                self.write(buffer, &python_quoted(text))
            }
            Object::List(_) | Object::Tuple(_) | Object::Dict(_) => {
                self.deeper(|machine| machine.represent_container(buffer, object, style))
            }
            Object::Gap(_) if style == Style::Output => object.clone().present().map(drop),
            other => Err(other.refusal()),
        }
    }

    fn represent_container(
        &mut self,
        buffer: &mut String,
        container: &Object,
        style: Style,
    ) -> Eval<()> {
        let (open, close) = match container {
            Object::Dict(_) => ("{", "}"),
            Object::Tuple(items) if style == Style::Python => {
                ("(", if items.len() == 1 { ",)" } else { ")" })
            }
            _ => ("[", "]"),
        };
        let parts: Vec<(Option<Object>, Object)> = match container.as_collection() {
            Some(list) => {
                self.spend_on_items(list.len())?;
                list.iter().map(|item| (None, item)).collect()
            }
            None => {
                let entries = self.entries(container)?.into_iter();
                entries
                    .map(|(key, value)| (Some(key.into()), value))
                    .collect()
            }
        };
        self.write(buffer, open)?;
        let mut separator = "";
        for (key, value) in parts {
            let value = self.force(value)?;
            if style == Style::Output && matches!(value, Object::Omit) {
                continue;
            }
            self.write(buffer, separator)?;
            separator = ", ";
            if let Some(key) = key {
                self.represent(buffer, &key, style)?;
                self.write(buffer, ": ")?;
            }
            self.represent(buffer, &value, style)?;
        }
        self.write(buffer, close)
    }
}

/// Python prints a time otherwise than JSON does, but a date alike.
fn is_plain_date(printed: &str) -> bool {
    matches!(
        printed.as_bytes(),
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _]
    )
}
