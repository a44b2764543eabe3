//! `ansible.cfg`, as Python's `configparser` reads it for Ansible. No INI crate has its rules for comments and
//! continued lines, or gives the line of an option.

use foldhash::{HashMap, HashSet};

use crate::diagnostics::{Code, Error, Result, quoted};
use crate::limits::Budget;

/// Its options hold in every other section too.
const DEFAULT_SECTION: &str = "DEFAULT";

#[derive(Default)]
pub struct Options {
    sections: HashSet<String>,
    /// By section and lower-case name.
    values: HashMap<(String, String), OptionValue>,
}

pub struct OptionValue {
    pub text: String,
    pub line: u32,
}

impl Options {
    pub fn get(&self, section: &str, name: &str) -> Option<&OptionValue> {
        let find = |section: &str| self.values.get(&(section.to_owned(), name.to_owned()));
        find(section).or_else(|| find(DEFAULT_SECTION).filter(|_| self.sections.contains(section)))
    }
}

pub fn read(text: &str, budget: &Budget) -> Result<Options> {
    budget.work(text.len(), "reading the settings")?;
    let mut reader = Reader {
        options: Options::default(),
        section: None,
        open_option: None,
        budget,
    };
    for (line, number) in text.split('\n').zip(1..) {
        reader
            .read_line(line, number)
            .map_err(|error| error.at_line(number))?;
    }
    reader.close_option();
    Ok(reader.options)
}

struct Reader<'a> {
    options: Options,
    section: Option<&'a str>,
    open_option: Option<OpenOption>,
    budget: &'a Budget,
}

/// An option that a line with more indentation would continue.
struct OpenOption {
    key: (String, String),
    value: OptionValue,
    indentation: usize,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: &'a str, number: u32) -> Result<()> {
        let content = without_comment(line).trim();
        if line.trim_end().contains('\r') {
            return Err(invalid(
                "lines end in a carriage return alone, so Ansible takes them for one line",
            )
            .with_hint("save the file with LF or CRLF line ends"));
        }
        if content.is_empty() {
            if let Some(open) = &mut self.open_option
                && line.trim().is_empty()
            {
                open.value.text.push('\n');
            }
            return Ok(());
        }
        let indentation = line
            .chars()
            .take_while(|letter| letter.is_whitespace())
            .count();
        if let Some(open) = &mut self.open_option
            && indentation > open.indentation
        {
            open.value.text.extend(["\n", content]);
            return self.budget.keep(2 * content.len());
        }
        self.close_option();
        match section_name(content) {
            Some(name) => self.open_section(name),
            None => self.open_option(content, indentation, number),
        }
    }

    fn open_section(&mut self, name: &'a str) -> Result<()> {
        self.budget.keep(2 * size_of::<String>() + name.len())?;
        if !self.options.sections.insert(name.to_owned()) && name != DEFAULT_SECTION {
            return Err(invalid(format!(
                "the section {} is given twice, which Ansible refuses",
                quoted(name)
            )));
        }
        self.section = Some(name);
        Ok(())
    }

    fn open_option(&mut self, content: &str, indentation: usize, line: u32) -> Result<()> {
        let Some(section) = self.section else {
            return Err(
                invalid("this line stands before any section").with_hint("put [defaults] above it")
            );
        };
        let Some((name, text)) = content
            .split_once(['=', ':'])
            .filter(|(name, _)| !name.is_empty())
        else {
            return Err(invalid(
                "this line is neither a [section] nor `name = value`",
            ));
        };
        self.budget
            .keep(2 * size_of::<OpenOption>() + section.len() + content.len())?;
        let key = (section.to_owned(), name.trim_end().to_lowercase());
        if let Some(earlier) = self.options.values.get(&key) {
            let cause = format!(
                "{} is already set on line {}, which Ansible refuses",
                quoted(&key.1),
                earlier.line
            );
            return Err(invalid(cause));
        }
        let value = OptionValue {
            text: text.trim_start().to_owned(),
            line,
        };
        self.open_option = Some(OpenOption {
            key,
            value,
            indentation,
        });
        Ok(())
    }

    fn close_option(&mut self) {
        if let Some(OpenOption { key, mut value, .. }) = self.open_option.take() {
            value.text.truncate(value.text.trim_end().len());
            self.options.values.insert(key, value);
        }
    }
}

/// A `#` starts a comment only at the start of a line, and a `;` also after white space.
fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') {
        return "";
    }
    let starts_comment = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let comment = line
        .match_indices(';')
        .map(|(at, _)| at)
        .find(starts_comment);
    &line[..comment.unwrap_or(line.len())]
}

/// Whatever follows the last `]` is ignored.
fn section_name(content: &str) -> Option<&str> {
    let (name, _) = content.strip_prefix('[')?.rsplit_once(']')?;
    (!name.is_empty()).then_some(name)
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidSetting, cause)
}
