//! The action of a task and its arguments, in any of the ways that they are written.

use super::files::{items, text_of};
use super::name_pattern::NamePattern;
use crate::formats::key_values::{self, BARE_WORDS};
use crate::value::{Entry, Value, entry};

/// The actions that bring in other tasks or set variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    ImportTasks,
    IncludeTasks,
    ImportRole,
    IncludeRole,
    IncludeVars,
    SetFact,
    GroupBy,
    AddHost,
}

impl Action {
    fn named(name: &str) -> Option<Self> {
        Some(match short_name(name) {
            "import_tasks" => Self::ImportTasks,
            "include_tasks" => Self::IncludeTasks,
            "import_role" => Self::ImportRole,
            "include_role" => Self::IncludeRole,
            "include_vars" => Self::IncludeVars,
            "set_fact" => Self::SetFact,
            "group_by" => Self::GroupBy,
            "add_host" => Self::AddHost,
            _ => return None,
        })
    }
}

/// The name of one of Ansible's own actions, without its collection.
pub fn short_name(action: &str) -> &str {
    let short = action
        .strip_prefix("ansible.builtin.")
        .or_else(|| action.strip_prefix("ansible.legacy."));
    short.unwrap_or(action)
}

pub struct Task<'v> {
    pub keywords: &'v [Entry],
    pub action: Action,
    /// Where the action stands.
    pub line: u32,
    pub arguments: Vec<Entry>,
}

impl<'v> Task<'v> {
    /// `None` if its action is none of those that matter here.
    pub fn read(keywords: &'v [Entry]) -> Option<Self> {
        let (action, line, own_arguments) = keywords.iter().find_map(|keyword| {
            let (action, arguments) = match (keyword.key.as_str(), &keyword.value) {
                ("action" | "local_action", written) => read_in_one(written, keyword.line)?,
                (name, written) => (Action::named(name)?, read_arguments(written, keyword.line)),
            };
            Some((action, keyword.line, arguments))
        })?;
        let mut arguments = entry(keywords, "args")
            .map_or(Vec::new(), |args| read_arguments(&args.value, args.line));
        arguments.extend(own_arguments);
        Some(Self {
            keywords,
            action,
            line,
            arguments,
        })
    }

    /// The first of these arguments that it has.
    pub fn argument(&self, names: &[&str]) -> Option<&Value> {
        names
            .iter()
            .find_map(|name| entry(&self.arguments, name))
            .map(|entry| &entry.value)
    }

    pub fn text(&self, names: &[&str]) -> Option<String> {
        self.argument(names).and_then(text_of)
    }

    /// The file that an include or an import names.
    pub fn file(&self) -> Option<String> {
        self.text(&["file", BARE_WORDS])
    }

    /// What `text` may come to. `{{ item }}` is filled in if the task loops over a list of texts that is written out.
    pub fn spellings(&self, text: &str) -> Vec<String> {
        const MOST_BYTES: usize = 1 << 20;
        const ITEM: &str = "{{ item }}";
        let looped = ["loop", "with_items", "with_list"]
            .iter()
            .find_map(|name| entry(self.keywords, name));
        let Some(Entry {
            value: Value::List(looped),
            ..
        }) = looped
        else {
            return vec![text.to_owned()];
        };
        let texts: Option<Vec<_>> = looped.iter().map(text_of).collect();
        let is_small = |texts: &Vec<String>| {
            texts
                .iter()
                .map(|item| 1 + item.len())
                .sum::<usize>()
                .saturating_mul(text.len())
                < MOST_BYTES
        };
        match texts.filter(is_small) {
            Some(texts) if text.contains(ITEM) => {
                texts.iter().map(|item| text.replace(ITEM, item)).collect()
            }
            _ => vec![text.to_owned()],
        }
    }

    /// The groups that these arguments name, in lists or with commas.
    pub fn groups(&self, names: &[&str]) -> Vec<NamePattern> {
        let mut groups = Vec::new();
        for written in names
            .iter()
            .filter_map(|name| self.argument(&[name]))
            .flat_map(items)
            .filter_map(text_of)
        {
            for text in self.spellings(&written) {
                match NamePattern::of_template(&text) {
                    NamePattern::Exact(_) => {
                        groups.extend(
                            text.split(',').map(|name| {
                                NamePattern::Exact(name.trim().replace(' ', "-").into())
                            }),
                        );
                    }
                    _ if text
                        .split(['{', '}'])
                        .step_by(4)
                        .any(|outside| outside.contains(',')) =>
                    {
                        groups.push(NamePattern::ANY)
                    }
                    pattern => groups.push(pattern),
                }
            }
        }
        groups
    }
}

/// `action: set_fact a=1`, or `action: {module: set_fact, a: 1}`.
fn read_in_one(written: &Value, line: u32) -> Option<(Action, Vec<Entry>)> {
    let text = written
        .as_str()
        .or_else(|| written.get("module")?.as_str())?
        .trim();
    let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let action = Action::named(name)?;
    let mut arguments = read_arguments(&Value::text(rest), line);
    arguments.extend(
        written
            .as_map()
            .unwrap_or_default()
            .iter()
            .filter(|entry| entry.key != "module")
            .cloned(),
    );
    Some((action, arguments))
}

fn read_arguments(written: &Value, line: u32) -> Vec<Entry> {
    match written.as_str() {
        // Ansible refuses what cannot be split, so there is then no answer to get wrong.
        Some(text) => key_values::read(text, line).unwrap_or_default(),
        None => written.as_map().unwrap_or_default().to_vec(),
    }
}
