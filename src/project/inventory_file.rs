//! Picks the reader for one inventory file.

use super::constructed;
use super::file_names::{VARS_DIRECTORIES, extension, has_plugin_ending, is_stray};
use super::holdings::classify;
use super::keyring::{Keyring, LockedFile};
use super::location::Location;
use super::settings::Settings;
use super::tree::Purpose;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode};
use crate::formats::constructed::plugin_name;
use crate::formats::document::{Attempt, Document};
use crate::formats::text::Text;
use crate::formats::{
    self, Level, host_list, ini, invalid, script_output, terraform, toml, yaml_inventory,
};
use crate::inventory::{InventoryBuilder, PlanSide, SourceFile};
use crate::value::Entry;

/// How the loader came by a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    ByName,
    InDirectory,
    Piped,
}

/// Reads one source after another into an inventory.
pub struct Reader<'r, 't, 'b> {
    pub settings: &'r Settings<'r>,
    pub keyring: &'r Keyring<'r>,
    pub inventory: InventoryBuilder<'b>,
    /// Those of the files that have been read.
    pub directories: Vec<Location<'t>>,
}

impl<'t> Reader<'_, 't, '_> {
    pub fn read_host_list(&mut self, list: &str) -> Result<()> {
        self.settings.inventory_plugins.check_host_list(list)?;
        self.inventory.graph.has_declared_order = false;
        host_list::read(list, &mut self.inventory)
    }

    pub fn read_file(&mut self, file: &Location<'t>, found: Found) -> Result<()> {
        let budget = self.inventory.budget;
        let loaded = file.read(Purpose::Inventory, budget)?;
        let contents = &loaded.contents;
        if contents.is_executable
            && (contents.bytes.starts_with(b"#!") || contents.bytes.starts_with(b"\x7fELF"))
        {
            let hint = "pass its output for --list instead; for terraform.py, that of `terraform state pull`";
            return Err(file.blame(
                invalid("this is an inventory script, and hostorder runs nothing").with_hint(hint),
            ));
        }
        self.inventory.graph.has_declared_order = false;
        let read = self.keyring.with_text(&loaded, budget, |text, is_secret| {
            self.inventory.is_reading_secrets = is_secret;
            let read = self.read_and_list(text, file, found);
            self.inventory.is_reading_secrets = false;
            read.map_err(|error| text.blame_merge_conflict(error))
        });
        if let Err(LockedFile { error, .. }) = read.map_err(|error| file.blame(error))? {
            let hint =
                "give --vault-password-file; in a request, send the output of `ansible-vault view`";
            let error = Text::decode(&contents.bytes).blame_merge_conflict(error.with_hint(hint));
            return Err(file.blame(error));
        }
        match (file.parent(), self.directories.last()) {
            (Some(directory), last) if last.is_none_or(|last| last.name != directory.name) => {
                budget.push(&mut self.directories, directory)
            }
            _ => Ok(()),
        }
    }

    fn read_and_list(&mut self, text: &Text, file: &Location, found: Found) -> Result<()> {
        let (budget, mentions_before) = (self.inventory.budget, self.inventory.host_mentions);
        self.read_text(text, &file.name, found)?;
        budget.keep(file.path.as_os_str().len() + file.name.len())?;
        let listed = SourceFile {
            path: file.path.clone(),
            name: file.name.clone(),
            holds: classify(
                text.as_str(),
                self.inventory.host_mentions > mentions_before,
            ),
        };
        budget.push(&mut self.inventory.source_files, listed)
    }

    fn read_text(&mut self, text: &Text, name: &str, found: Found) -> Result<()> {
        let is_stray = found == Found::InDirectory && is_stray(name);
        if is_stray && first_line(text).is_some() {
            self.warn(
                WarningCode::StrayFile,
                name,
                "Ansible reads this file as inventory; move it, or give it the ending .bak or .txt",
            );
        }
        let extension = extension(name);
        if extension == ".tfstate"
            || self.inventory.plan_side != PlanSide::Outcome
            || terraform::looks_like_state(text.as_str(), self.inventory.budget)
        {
            self.inventory.begin_file(name)?;
            return terraform::read_text(text, name, &mut self.inventory);
        }
        check_readable(text, name)?;
        if text.as_str().trim().is_empty() && !is_stray {
            // Where a program's output is expected, nothing means that the program failed.
            if found == Found::Piped || (found == Found::ByName && extension == ".json") {
                let hint = "check the command that wrote it; `terraform state pull` prints nothing in the wrong directory or workspace";
                return Err(invalid("this source is empty").with_hint(hint));
            }
            self.warn(WarningCode::EmptySource, name, "this source is empty");
        }
        if extension == ".toml" {
            self.settings.inventory_plugins.require("toml", name)?;
            return toml::read(text, name, &mut self.inventory);
        }
        self.read_as_json_yaml_or_ini(text, name)
    }

    fn read_as_json_yaml_or_ini(&mut self, text: &Text, name: &str) -> Result<()> {
        let budget = self.inventory.budget;
        let may_be_yaml = self.settings.names.may_be_yaml_inventory(name);
        let (document, is_json) = match Document::try_json(text, name, Level::Groups, budget)? {
            Attempt::Read(document) => (document, true),
            Attempt::OtherFormat(_) if !may_be_yaml => return self.read_as_ini(text, name, None),
            Attempt::OtherFormat(not_json) => {
                match Document::try_yaml(text, name, Level::Groups, not_json, budget)? {
                    Attempt::Read(document) => (document, false),
                    Attempt::OtherFormat(not_yaml) => {
                        return self.read_as_ini(text, name, Some(not_yaml));
                    }
                }
            }
        };
        let groups = document.value.as_map().unwrap_or_default();
        if may_be_yaml && formats::constructed::matches(groups) {
            self.inventory.warnings.absorb(document.warnings);
            return constructed::read(
                groups,
                name,
                &self.directories,
                self.settings,
                self.keyring,
                &mut self.inventory,
            );
        }
        if may_be_yaml && is_declared_order(groups) {
            // Our order is the declared one anyway. What matters is whether Ansible will find the plugin.
            self.inventory.graph.has_declared_order =
                self.settings.inventory_plugins.has("auto") && has_plugin_ending(name);
            return Ok(());
        }
        if is_json && script_output::matches(groups) {
            self.inventory.warnings.absorb(document.warnings);
            return script_output::read(groups, name, &mut self.inventory);
        }
        if may_be_yaml && !groups.is_empty() {
            let first_word = first_word(text);
            self.settings
                .inventory_plugins
                .check_yaml(name, first_word == "---" || first_word.ends_with(':'))?;
            self.inventory.warnings.absorb(document.warnings);
            return yaml_inventory::read(groups, name, &mut self.inventory);
        }
        let kind = if document.value.is_falsy() {
            "an empty document"
        } else {
            document.value.kind()
        };
        let cause = format!("a YAML or JSON inventory must be a mapping of groups, not {kind}");
        drop(document);
        self.read_as_ini(text, name, may_be_yaml.then(|| invalid(cause).at_line(1)))
    }

    /// INI is Ansible's last resort. If that fails as well, the error is about the format that the author meant.
    fn read_as_ini(&mut self, text: &Text, name: &str, not_yaml: Option<Error>) -> Result<()> {
        let first = first_line(text).unwrap_or_default();
        // Cut-off JSON on one line would pass for a host's name.
        if first.starts_with("{\"") {
            let hint = "if this is a JSON inventory, give it a name that ends in .json";
            return Err(not_yaml.unwrap_or_else(|| {
                invalid("this is JSON, but the file is read as INI").with_hint(hint)
            }));
        }
        let named_yaml = not_yaml.is_some() && !extension(name).is_empty();
        let first_word = first_word(text);
        let looks_like_yaml =
            matches!(first_word, "---" | "-" | "{" | "%YAML") || first_word.ends_with(':');
        let has_sections =
            || ini::lines(text.as_str()).any(|(_, line)| ini::header(line).is_some());
        let meant_as_yaml = looks_like_yaml || (named_yaml && !has_sections());
        if let Err(not_ini) = ini::read(text, name, &mut self.inventory) {
            return Err(match not_yaml {
                Some(not_yaml) if meant_as_yaml && not_ini.code() == Code::InvalidSource => {
                    not_yaml
                }
                _ => not_ini,
            });
        }
        if first.is_empty() {
            return Ok(());
        }
        if named_yaml || first == "{}" {
            self.warn(
                WarningCode::ReadAsIni,
                name,
                "this is no YAML inventory, so Ansible reads it as INI, where each line is a host",
            );
        }
        self.settings.inventory_plugins.check_ini(name)
    }

    fn warn(&mut self, code: WarningCode, file: &str, msg: &str) {
        self.inventory
            .warnings
            .add(code, Place::file(file), format_args!("{msg}"));
    }
}

fn is_declared_order(options: &[Entry]) -> bool {
    plugin_name(options) == Some("hostorder.core.declared_order")
}

/// The first that is neither blank nor a comment.
fn first_line<'t>(text: &'t Text) -> Option<&'t str> {
    ini::lines(text.as_str()).next().map(|(_, line)| line)
}

fn first_word<'t>(text: &'t Text) -> &'t str {
    first_line(text)
        .and_then(|line| line.split_whitespace().next())
        .unwrap_or_default()
}

fn check_readable(text: &Text, name: &str) -> Result<()> {
    if extension(name) == ".tf" {
        return Err(invalid("this is Terraform configuration, not state")
            .with_hint("send the output of `terraform state pull` instead"));
    }
    if name
        .rsplit('/')
        .nth(1)
        .is_some_and(|parent| VARS_DIRECTORIES.contains(&parent))
    {
        let hint = "give the directory that holds group_vars and host_vars as a source; in a request, with `files`";
        return Err(invalid("this is a vars file, not an inventory").with_hint(hint));
    }
    text.check_not_binary()
}
