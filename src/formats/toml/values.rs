//! Builds values from the library's tree.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostics::Result;
use crate::formats::faults::invalid;
use crate::formats::json::MAX_DOCUMENT_DEPTH;
use crate::formats::lint::{FileWarnings, KeyPath, Level, ValueLint};
use crate::formats::timestamp::timestamp;
use crate::limits::{Budget, too_deep};
use crate::value::{Entry, Value, ValueBuilder};

pub fn read_document(
    text: &str,
    builder: &mut ValueBuilder,
    warnings: &mut FileWarnings,
    budget: &Budget,
) -> Result<Value> {
    // The library builds all its tokens and its whole tree at once. Each of these signs may add a node.
    const BYTES_PER_SIGN: usize = 400;
    budget.work(text.len(), "reading TOML")?;
    let signs = text
        .bytes()
        .filter(|byte| b"=,.[{\n".contains(byte))
        .count();
    let _tree = budget.reserve(text.len() + signs * BYTES_PER_SIGN)?;
    // Python's reader does so inside a string of several lines too, and this library does not.
    let text = &text.replace("\r\n", "\n");
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut loader = Loader {
        builder,
        warnings,
        line_ends,
    };
    match DeTable::parse(text) {
        Ok(table) => Ok(loader
            .table(table.get_ref(), KeyPath::top(Level::Groups), 0)?
            .value),
        Err(fault) => {
            let line = loader.line_at(fault.span().map_or(0, |span| span.start));
            Err(invalid(format!("not valid TOML: {}", fault.message())).at_line(line))
        }
    }
}

struct Loader<'l, 'b, 'w> {
    builder: &'l mut ValueBuilder<'b>,
    warnings: &'l mut FileWarnings<'w>,
    line_ends: Vec<usize>,
}

/// A value, and the offset at which anything in it is first mentioned.
struct Mentioned {
    value: Value,
    first_offset: usize,
}

impl Loader<'_, '_, '_> {
    fn line_at(&self, offset: usize) -> u32 {
        1 + self.line_ends.partition_point(|&end| end < offset) as u32
    }

    fn value(&mut self, node: &Spanned<DeValue>, path: KeyPath, depth: usize) -> Result<Mentioned> {
        let first_offset = node.span().start;
        let line = self.line_at(first_offset);
        if depth > MAX_DOCUMENT_DEPTH {
            return Err(too_deep("values").at_line(line));
        }
        let value = match node.get_ref() {
            DeValue::Table(table) => return self.table(table, path, depth + 1),
            DeValue::Array(items) => {
                let mark = self.builder.begin_list();
                for item in items.iter() {
                    let item = self.value(item, path, depth + 1)?;
                    self.builder.push_item(item.value)?;
                }
                self.builder.end_list(mark, path.lifetime())?
            }
            other => {
                let value = scalar(other).ok_or_else(|| {
                    invalid("Python has no such number, date or time").at_line(line)
                })?;
                if let DeValue::Float(float) = other
                    && let Some(lint) = ValueLint::of_float(float.as_str(), &value)
                {
                    self.warnings.add(lint, path.name, line);
                }
                self.builder.scalar(value, path.lifetime())?
            }
        };
        Ok(Mentioned {
            value,
            first_offset,
        })
    }

    /// In Python, `[a.b]` fixes the place of `a`. The library moves it to a later `[a]`.
    fn table(&mut self, table: &DeTable, path: KeyPath, depth: usize) -> Result<Mentioned> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, node) in table {
            let Mentioned {
                value,
                first_offset,
            } = self.value(node, path.under(key.get_ref()), depth)?;
            let line = self.line_at(key.span().start);
            let entry = Entry {
                key: self.builder.key(key.get_ref(), path.lifetime())?,
                key_is_text: true,
                line,
                value,
            };
            entries.push((first_offset.min(key.span().start), entry));
        }
        entries.sort_by_key(|&(offset, _)| offset);
        let first_offset = entries.first().map_or(usize::MAX, |&(offset, _)| offset);
        let mark = self.builder.begin_map();
        for (_, entry) in entries {
            self.builder.push_entry(entry)?;
        }
        Ok(Mentioned {
            value: self.builder.end_map(mark, path.lifetime(), |_| {})?,
            first_offset,
        })
    }
}

fn scalar(node: &DeValue) -> Option<Value> {
    match node {
        DeValue::String(text) => Some(Value::text(text)),
        DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
        DeValue::Integer(integer) => {
            let digits = integer.as_str().trim_start_matches(['+', '-']);
            Value::integer(integer.as_str().starts_with('-'), digits, integer.radix())
        }
        DeValue::Float(float) => float.as_str().parse().ok().map(Value::Float),
        DeValue::Datetime(moment) if moment.date.is_some() => {
            timestamp(&moment.to_string()).ok()?
        }
        DeValue::Datetime(time) => {
            const ANY_DAY: &str = "2000-01-01T";
            let Value::Printed(moment) = timestamp(&format!("{ANY_DAY}{time}")).ok()?? else {
                return None;
            };
            Some(Value::Printed(moment.strip_prefix(ANY_DAY)?.into()))
        }
        DeValue::Array(_) | DeValue::Table(_) => None,
    }
}
