//! Finds ansible.cfg as Ansible does, and looks a setting up in the environment and in that file.

use std::path::{Path, PathBuf};

use super::file_names::extension;
use super::root::Root;
use super::source::Source;
use super::tree::{FileKind, Purpose};
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings, did_you_mean};
use crate::formats::config::{self, Options};
use crate::formats::key_values::unquoted;
use crate::formats::text::Text;
use crate::limits::Budget;
use crate::value::is_true_word;

const FILE_NAME: &str = "ansible.cfg";
const FILE_VARIABLE: &str = "ANSIBLE_CONFIG";

pub struct Config<'r, 'a> {
    pub root: &'r Root<'a>,
    file: Option<File>,
}

struct File {
    name: String,
    /// Absolute, or relative to the root.
    directory: PathBuf,
    options: Options,
}

impl<'r, 'a> Config<'r, 'a> {
    pub fn find(root: &'r Root<'a>, warnings: &mut Warnings, budget: &Budget) -> Result<Self> {
        let Some((source, directory)) = find_file(root, warnings)? else {
            return Ok(Self { root, file: None });
        };
        let location = source.location();
        let loaded = location.read(Purpose::Other, budget)?;
        let text = Text::decode(&loaded.contents.bytes);
        text.warn_of_byte_order_mark(&location.name, warnings);
        let options = text
            .check_not_binary()
            .and_then(|()| config::read(text.as_str(), budget));
        let options = options.map_err(|error| location.blame(text.blame_merge_conflict(error)))?;
        Ok(Self {
            root,
            file: Some(File {
                name: location.name,
                directory,
                options,
            }),
        })
    }

    pub fn file_name(&self) -> Option<&str> {
        self.file.as_ref().map(|file| file.name.as_str())
    }

    /// A setting that has one variable, and one option in `[defaults]`.
    pub fn get(&self, variable: &'static str, option: &'static str) -> Option<Setting> {
        self.get_any(&[variable], &[("defaults", option)])
    }

    /// A variable beats an option, and among either the last one that is set wins.
    pub fn get_any(
        &self,
        variables: &[&'static str],
        options: &[(&str, &'static str)],
    ) -> Option<Setting> {
        for &name in variables.iter().rev() {
            if let Some(text) = self.root.variable(name) {
                return Some(Setting {
                    name,
                    text: text.to_owned(),
                    file: None,
                    base: PathBuf::new(),
                });
            }
        }
        let file = self.file.as_ref()?;
        options.iter().rev().find_map(|&(section, name)| {
            let value = file.options.get(section, name)?;
            let place = (file.name.clone(), value.line);
            Some(Setting {
                name,
                text: value.text.clone(),
                file: Some(place),
                base: file.directory.clone(),
            })
        })
    }
}

/// The first of Ansible's candidates that exists, with its directory.
fn find_file<'a>(
    root: &Root<'a>,
    warnings: &mut Warnings,
) -> Result<Option<(Source<'a>, PathBuf)>> {
    // Where git or a limit keeps one from being looked at, reading it names the fault.
    let is_file = |source: &Source| match source.location().kind() {
        Ok(kind) => kind == FileKind::File,
        Err(error) => !error.is_fault_of_input(),
    };
    let with_directory = |source: Source<'a>| {
        let directory = source
            .path()
            .parent()
            .map(Path::to_owned)
            .unwrap_or_default();
        Some((source, directory))
    };
    if let Some(mut named) = root
        .variable(FILE_VARIABLE)
        .and_then(|path| root.resolve(path, Path::new("")))
    {
        if named.location().kind()? == FileKind::Directory {
            named = root.at(&named.path().join(FILE_NAME));
        }
        if is_file(&named) {
            if ![".cfg", ".ini"].contains(&extension(&named.path().to_string_lossy())) {
                let cause = format!("{FILE_VARIABLE} must name a file that ends in .cfg or .ini");
                return Err(Error::new(Code::InvalidSetting, cause));
            }
            return Ok(with_directory(named));
        }
        let msg = format_args!("{FILE_VARIABLE} names no file, so it is ignored");
        warnings.add(WarningCode::SettingIgnored, Place::NOWHERE, msg);
    }

    let own = root.at(Path::new(FILE_NAME));
    match &root.environment {
        _ if !is_file(&own) => {}
        Some(environment) if environment.is_directory_public => {
            let msg = format_args!(
                "this is ignored, because everyone may write to its directory; to use it, set {FILE_VARIABLE}"
            );
            warnings.add(WarningCode::SettingIgnored, Place::file(FILE_NAME), msg);
        }
        _ => return Ok(Some((own, PathBuf::new()))),
    }
    let others = ["~/.ansible.cfg", "/etc/ansible/ansible.cfg"].into_iter();
    Ok(others
        .filter_map(|path| root.resolve(path, Path::new("")))
        .find(is_file)
        .and_then(with_directory))
}

/// A setting that is set, and where.
#[derive(Clone)]
pub struct Setting {
    /// That of the variable or the option.
    pub name: &'static str,
    text: String,
    file: Option<(String, u32)>,
    /// Where its relative paths start.
    base: PathBuf,
}

impl Setting {
    /// As one string. In a file it may have quotes around it.
    pub fn word(&self) -> &str {
        if self.file.is_some() {
            unquoted(&self.text)
        } else {
            &self.text
        }
    }

    pub fn list(&self) -> impl Iterator<Item = &str> {
        self.text.split(',').map(|item| unquoted(item.trim()))
    }

    pub fn choice(&self, choices: &[&str]) -> Result<&str> {
        let word = self.word();
        if choices.contains(&word) {
            return Ok(word);
        }
        let error = self.fault(&format!("must be one of: {}", choices.join(", ")));
        Err(error.or_hint(did_you_mean(word, choices.iter().copied())))
    }

    /// As one path, in which quotes are part of the name.
    pub fn path<'a>(&self, root: &Root<'a>) -> Result<Source<'a>> {
        self.resolve(&self.text, root)
    }

    pub fn paths(&self, separator: char) -> impl Iterator<Item = &str> {
        self.text.split(separator).map(str::trim)
    }

    /// Where one of its paths leads. `None` if that is outside a confined project.
    pub fn locate(&self, path: &str, root: &Root) -> Option<PathBuf> {
        root.locate(path, &self.base)
    }

    pub fn is_true(&self) -> bool {
        is_true_word(self.word())
    }

    pub fn starting_at_root(self) -> Self {
        Self {
            base: PathBuf::new(),
            ..self
        }
    }

    pub fn resolve<'a>(&self, path: &str, root: &Root<'a>) -> Result<Source<'a>> {
        let outside = || {
            self.fault("leads outside the project, or needs `~` or a variable, which only the command line allows")
        };
        // Every file's name would start with it.
        let without_dot = path
            .strip_prefix("./")
            .filter(|rest| rest.starts_with(char::is_alphanumeric));
        root.resolve(without_dot.unwrap_or(path), &self.base)
            .ok_or_else(outside)
    }

    /// `complaint` completes the sentence "NAME ...".
    pub fn fault(&self, complaint: &str) -> Error {
        Error::new(Code::InvalidSetting, format!("{} {complaint}", self.name))
            .at(self.place())
            .or_hint(self.slip().map(str::to_owned))
    }

    pub fn place(&self) -> Place<'_> {
        self.file
            .as_ref()
            .map_or(Place::NOWHERE, |(file, line)| Place::line(file, *line))
    }

    /// What people most often get wrong in this format.
    fn slip(&self) -> Option<&'static str> {
        self.file.as_ref()?;
        if self.text.contains('#') {
            Some("after a value, a comment must start with ' ;' and not with '#'")
        } else if self.text.contains('\n') {
            Some("an indented line continues the one above it; items need commas between them")
        } else {
            None
        }
    }
}
