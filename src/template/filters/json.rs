//! JSON as Python writes and reads it.

use jiter::JsonValue;
use smol_str::format_smolstr;

use crate::template::arguments::Arguments;
use crate::template::machine::Machine;
use crate::template::object::{Entries, Key, Object};
use crate::template::printing::Style;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

struct Writer {
    text: String,
    indent: Option<usize>,
    sorts_keys: bool,
    is_ascii: bool,
}

pub fn to_json(
    machine: &mut Machine,
    name: &str,
    input: Object,
    mut arguments: Arguments,
) -> Eval<Object> {
    let is_nice = name == "to_nice_json";
    let indent = match arguments.take("indent").0 {
        Some(Object::Int(indent @ 0..=64)) => usize::try_from(indent).ok(),
        Some(_) => return Err(Stop::Unchecked),
        None => is_nice.then_some(4),
    };
    let mut writer = Writer {
        text: String::new(),
        indent,
        sorts_keys: arguments.take("sort_keys").flag_or(is_nice)?,
        is_ascii: arguments.take("ensure_ascii").flag_or(true)?,
    };
    arguments.none()?;
    writer.value(machine, &input, 0)?;
    Ok(Object::Text(writer.text.into()))
}

impl Writer {
    fn value(&mut self, machine: &mut Machine, value: &Object, level: usize) -> Eval<()> {
        match value {
            Object::None => machine.write(&mut self.text, "null"),
            Object::Bool(flag) => {
                machine.write(&mut self.text, if *flag { "true" } else { "false" })
            }
            Object::Int(_) | Object::Float(_) => {
                machine.print(&mut self.text, value, Style::Python)
            }
            Object::Text(text) => self.string(machine, text),
            Object::List(_) | Object::Tuple(_) | Object::Dict(_) => {
                machine.deeper(|machine| self.container(machine, value, level))
            }
            other => Err(other.refusal()),
        }
    }

    fn container(&mut self, machine: &mut Machine, container: &Object, level: usize) -> Eval<()> {
        let (open, close) = if container.is_mapping() {
            ("{", "}")
        } else {
            ("[", "]")
        };
        let mut parts = Vec::new();
        if container.is_mapping() {
            for (key, value) in machine.evaluated_entries(container)? {
                parts.push((Some(Object::from(key).as_text()?.clone()), value));
            }
            if self.sorts_keys {
                machine.work(20 * parts.len())?;
                parts.sort_by(|(left, _), (right, _)| left.cmp(right));
            }
        } else {
            parts.extend(
                machine
                    .items(container)?
                    .into_iter()
                    .map(|item| (None, item)),
            );
        }
        machine.write(&mut self.text, open)?;
        for (at, (key, value)) in parts.iter().enumerate() {
            if at > 0 {
                machine.write(
                    &mut self.text,
                    if self.indent.is_some() { "," } else { ", " },
                )?;
            }
            self.new_line(machine, level + 1)?;
            if let Some(key) = key {
                self.string(machine, key)?;
                machine.write(&mut self.text, ": ")?;
            }
            self.value(machine, value, level + 1)?;
        }
        if !parts.is_empty() {
            self.new_line(machine, level)?;
        }
        machine.write(&mut self.text, close)
    }

    fn new_line(&mut self, machine: &mut Machine, level: usize) -> Eval<()> {
        let Some(indent) = self.indent else {
            return Ok(());
        };
        machine.write(&mut self.text, "\n")?;
        machine.write_repeated(&mut self.text, " ", indent * level)
    }

    fn string(&mut self, machine: &mut Machine, text: &str) -> Eval<()> {
        machine.spend(4 + text.len().saturating_mul(18))?;
        for letter in serde_json::to_string(text).or_unchecked()?.chars() {
            if letter <= '~' || !self.is_ascii {
                self.text.push(letter);
                continue;
            }
            machine.work(10)?;
            for unit in letter.encode_utf16(&mut [0; 2]) {
                self.text.push_str(&format_smolstr!("\\u{unit:04x}"));
            }
        }
        Ok(())
    }
}

pub fn from_json(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = input.as_text()?;
    machine.spend_on_items(text.len())?;
    read(
        machine,
        &JsonValue::parse(text.as_bytes(), false).or_unchecked()?,
    )
}

fn read(machine: &mut Machine, value: &JsonValue) -> Eval<Object> {
    machine.deeper(|machine| match value {
        JsonValue::Null => Ok(Object::None),
        JsonValue::Bool(flag) => Ok(Object::Bool(*flag)),
        JsonValue::Int(int) => Ok(Object::Int(*int)),
        JsonValue::Float(float) => Object::float(*float),
        JsonValue::Str(text) => machine.text(text),
        JsonValue::Array(items) => machine
            .gather(items.iter(), read)
            .and_then(|items| machine.list(items)),
        JsonValue::Object(pairs) => {
            let mut entries = Entries::default();
            for (key, value) in pairs.iter() {
                // Ansible reads some of these as tags.
                require(!key.starts_with("__ansible"))?;
                let value = read(machine, value)?;
                machine.insert(&mut entries, Key::Text(key.as_ref().into()), value)?;
            }
            machine.dict(entries)
        }
    })
}

/// Ansible passes on what is already data.
pub fn from_yaml(_: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    require(matches!(
        input,
        Object::None | Object::List(_) | Object::Dict(_)
    ))?;
    Ok(input)
}
