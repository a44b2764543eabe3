//! The sections and the lines of an INI inventory.

use std::borrow::Cow;

use foldhash::HashMap;

use super::lines::{self, lines};
use super::literal::{self, Literal};
use super::words::Words;
use crate::diagnostics::{Result, did_you_mean, quoted};
use crate::formats::faults::invalid;
use crate::formats::host_entry::add_hosts;
use crate::formats::lint::{FileWarnings, ValueLint};
use crate::formats::text::Text;
use crate::ids::GroupId;
use crate::inventory::InventoryBuilder;
use crate::limits::Reservation;
use crate::value::{Entry, Lifetime, Value, ValueBuilder};
use crate::vars::{Origin, Target};

pub fn read(text: &Text, file: &str, inventory: &mut InventoryBuilder) -> Result<()> {
    let budget = inventory.budget;
    budget.work(text.as_str().len() / 2, "reading INI")?;
    let mut ini = Ini {
        text,
        file_origin: inventory.begin_file(file)?,
        inventory,
        warnings: FileWarnings::new(file),
        values: ValueBuilder::new(budget),
        memory: budget.empty_reservation(),
        line: 0,
        group: GroupId::UNGROUPED,
        section: Section::Hosts,
        undeclared: HashMap::default(),
        host_variables: Vec::new(),
    };
    ini.warnings.is_on_host_line = true;
    for (number, line) in lines(text.as_str()) {
        ini.line = number;
        ini.read_line(line).map_err(|error| error.at_line(number))?;
    }
    ini.check_all_declared()?;
    ini.inventory.warnings.absorb(ini.warnings.found);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Hosts,
    Children,
    Vars,
}

/// A group that was used before a section declared it.
struct Undeclared {
    line: u32,
    /// The groups that wait for it as a child; none if it only has a `:vars` section.
    parents: Vec<(GroupId, Origin)>,
}

struct Ini<'a, 'b> {
    text: &'a Text<'a>,
    inventory: &'a mut InventoryBuilder<'b>,
    warnings: FileWarnings<'a>,
    values: ValueBuilder<'b>,
    /// For `undeclared` and `host_variables`.
    memory: Reservation<'b>,
    file_origin: Origin,
    line: u32,
    /// The group and the kind of the open section.
    group: GroupId,
    section: Section,
    undeclared: HashMap<Cow<'a, str>, Undeclared>,
    /// Those of the current host line.
    host_variables: Vec<Entry>,
}

impl<'a> Ini<'a, '_> {
    fn origin(&self) -> Origin {
        self.file_origin.on_line(self.line)
    }

    fn read_line(&mut self, line: &'a str) -> Result<()> {
        if let Some((name, suffix)) = header(line) {
            return self.open_section(name, suffix);
        }
        if line.starts_with('[') && line.ends_with(']') {
            return Err(invalid(
                "a section header must be [group], [group:children] or [group:vars], without spaces",
            ));
        }
        if line.starts_with('[') && !line.contains(']') {
            return Err(invalid("this section header is not closed with ']'"));
        }
        match self.section {
            Section::Hosts => self.host_line(self.group, line),
            Section::Children => self.child_line(self.group, line),
            Section::Vars => self.variable_line(self.group, line),
        }
    }

    fn open_section(&mut self, name: &'a str, suffix: &str) -> Result<()> {
        self.text.check(name)?;
        let section = match suffix {
            "hosts" => Section::Hosts,
            "children" => Section::Children,
            "vars" => Section::Vars,
            _ => {
                let error = invalid(format!(
                    "section '{name}' has a suffix other than :hosts, :children or :vars"
                ));
                return Err(error.or_hint(did_you_mean(suffix, ["hosts", "children", "vars"])));
            }
        };
        // An Ansible quirk: the names under `:children` are not changed alike.
        let name = self.inventory.graph.rules.group_name(name);
        if section == Section::Vars && self.inventory.graph.group_names.find(&name).is_none() {
            self.undeclared.entry(name.clone()).or_insert(Undeclared {
                line: self.line,
                parents: Vec::new(),
            });
        }
        let group = self.inventory.group(&name)?;
        if section != Section::Vars
            && let Some(Undeclared { parents, .. }) = self.undeclared.remove(&name)
        {
            for (parent, origin) in parents {
                self.inventory.add_child(parent, group, origin)?;
                self.inventory.groups_with_late_children.push(parent);
            }
        }
        self.group = group;
        self.section = section;
        self.warnings.is_on_host_line = section == Section::Hosts;
        Ok(())
    }

    fn child_line(&mut self, parent: GroupId, line: &'a str) -> Result<()> {
        let (name, rest) = take_name(line);
        // A name may hold a '#', so `a#b c` is the name `a` and a comment only as a last resort.
        let name = if is_blank_or_comment(rest) {
            Some(name)
        } else {
            name.rsplit_once('#').map(|(name, _)| name)
        };
        let Some(name) = name.filter(|name| !name.is_empty()) else {
            return Err(invalid(
                "a line under :children must hold one group name and nothing else",
            )
            .or_hint(comment_hint(line)));
        };
        self.text.check(name)?;
        if let Some(child) = self.inventory.graph.group_names.find(name) {
            return self.inventory.add_child(parent, child, self.origin());
        }
        let origin = self.origin();
        let waiting = self.undeclared.entry(name.into()).or_insert(Undeclared {
            line: self.line,
            parents: Vec::new(),
        });
        self.memory.push(&mut waiting.parents, (parent, origin))
    }

    fn variable_line(&mut self, group: GroupId, line: &str) -> Result<()> {
        let (key, written) = line
            .split_once('=')
            .ok_or_else(|| invalid("a line under :vars must be key=value"))?;
        let (key, written) = (lines::trim(key), lines::trim(written));
        let value = self.typed(key, written)?;
        if value.as_str() == Some(written)
            && [" # ", "\t#", "  #"]
                .iter()
                .any(|comment| written.contains(comment))
        {
            self.warnings.add(ValueLint::CommentKept, key, self.line);
        }
        self.inventory
            .define(Target::Group(group), key, value, self.origin())?;
        Ok(())
    }

    fn host_line(&mut self, group: GroupId, line: &'a str) -> Result<()> {
        let mut words = Words::new(line);
        let name = words.next().transpose()?.unwrap_or_default().text;
        self.text.check(&name)?;
        if name == "---" || name.ends_with(':') {
            let hint = "if this is YAML, give the file a name that ends in .yml, in lower case";
            return Err(invalid(
                "the file is read as INI, where a host cannot be '---' or end in ':'",
            )
            .with_hint(hint));
        }
        self.host_variables.clear();
        for (position, word) in (2..).zip(words) {
            let word = word?;
            let Some((key, written)) = split_assignment(&word.text) else {
                let hint = comment_hint(&word.text)
                    .unwrap_or("quote a value that has spaces, and put none around '='".into());
                return Err(invalid(format!(
                    "word {position} of this host line is not key=value"
                ))
                .with_hint(hint));
            };
            let value = self.typed(key, written)?;
            if let Some(lint) = word.lint {
                self.warnings.add(lint, key, self.line);
            }
            let variable = Entry {
                key: key.into(),
                key_is_text: true,
                line: self.line,
                value,
            };
            self.memory.push(&mut self.host_variables, variable)?;
        }
        let origin = self.origin();
        add_hosts(self.inventory, group, &name, &self.host_variables, origin)
    }

    /// Ansible tries every value as a Python literal, and keeps the text if it is not one.
    fn typed(&mut self, key: &str, written: &str) -> Result<Value> {
        let Literal { value, lint } = match literal::parse(written, &mut self.values)? {
            Some(literal) => literal,
            None => Literal {
                value: self.values.scalar(Value::text(written), Lifetime::Job)?,
                lint: None,
            },
        };
        if let Some(lint) = lint {
            self.warnings.add(lint, key, self.line);
        }
        self.text.check(key)?;
        self.text
            .check(value.as_str().unwrap_or_else(|| code_of(written)))?;
        Ok(value)
    }

    fn check_all_declared(&self) -> Result<()> {
        let Some((name, first)) = self
            .undeclared
            .iter()
            .min_by_key(|(name, first)| (first.line, *name))
        else {
            return Ok(());
        };
        let graph = &self.inventory.graph;
        let cause = match first.parents.first() {
            Some(&(parent, _)) => {
                format!(
                    "[{}:children] lists {}, which no section declares",
                    &graph.group_names[parent],
                    quoted(name)
                )
            }
            None => format!("[{name}:vars] is for a group that no section declares"),
        };
        let renamed = graph.rules.group_name(name);
        if renamed != *name {
            let hint = format!(
                "force_valid_group_names renames the section, so list it as {}",
                quoted(&renamed)
            );
            return Err(invalid(cause).at_line(first.line).with_hint(hint));
        }
        let groups = graph.public_names(graph.group_targets());
        let hint = did_you_mean(name, groups.filter(|group| group != name))
            .or(name
                .contains('=')
                .then(|| "variables belong under a :vars header".into()))
            .unwrap_or(
                "give it a section of its own, in this file or in one that is read before it"
                    .into(),
            );
        Err(invalid(cause).at_line(first.line).with_hint(hint))
    }
}

/// On a short word this is quicker than `split_once`.
#[inline]
fn split_assignment(word: &str) -> Option<(&str, &str)> {
    let sign = word.bytes().position(|byte| byte == b'=')?;
    Some((&word[..sign], &word[sign + 1..]))
}

/// A literal without the comment that may follow it.
fn code_of(literal: &str) -> &str {
    let after_strings = literal.rfind(['"', '\'']).unwrap_or(0);
    literal[after_strings..]
        .find('#')
        .map_or(literal, |comment| &literal[..after_strings + comment])
}

/// The name and the suffix of a section header.
pub fn header(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = take_name(line.strip_prefix('[')?);
    let (suffix, rest) = rest.split_once(']')?;
    let suffix = if suffix.is_empty() {
        "hosts"
    } else {
        suffix.strip_prefix(':')?
    };
    let is_word = !suffix.is_empty()
        && suffix
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    (!name.is_empty() && is_word && is_blank_or_comment(rest)).then_some((name, suffix))
}

fn take_name(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|letter| matches!(letter, ':' | ']') || lines::is_space(letter))
            .unwrap_or(text.len()),
    )
}

fn is_blank_or_comment(rest: &str) -> bool {
    matches!(lines::trim(rest).bytes().next(), None | Some(b'#'))
}

fn comment_hint(text: &str) -> Option<String> {
    text.contains(';').then(|| {
        "a comment after other text must start with '#'; ';' works only at the start of a line"
            .into()
    })
}
