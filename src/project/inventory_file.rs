//! Picks the reader for one inventory file.

use super::file_names::{VARS_DIRECTORIES, YAML_EXTENSIONS, extension, is_stray};
use super::location::Location;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode};
use crate::formats::document::{Attempt, Document, is_encrypted};
use crate::formats::text::Text;
use crate::formats::{Level, ini, script_output, terraform, yaml_inventory};
use crate::inventory::InventoryBuilder;

/// How the loader came by a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    ByName,
    InDirectory,
    Piped,
}

pub fn read(file: &Location, found: Found, inventory: &mut InventoryBuilder) -> Result<()> {
    let name = file.name.as_str();
    let (contents, _memory) = file.read(inventory.budget)?;
    if contents.is_executable
        && (contents.bytes.starts_with(b"#!") || contents.bytes.starts_with(b"\x7fELF"))
    {
        let error = Error::new(
            Code::InvalidSource,
            "this is an inventory script, and hostorder runs nothing",
        )
        .with_hint(
            "pass its output for --list instead; for terraform.py, that of `terraform state pull`",
        );
        return Err(file.blame(error));
    }
    let text = Text::decode(&contents.bytes);
    if found == Found::InDirectory && is_stray(name) && ini::lines(text.as_str()).next().is_some() {
        let msg = format_args!(
            "Ansible reads this file as inventory; move it, or give it the ending .bak or .txt"
        );
        inventory
            .warnings
            .add(WarningCode::StrayFile, Place::file(name), msg);
    }
    read_text(&text, name, found, inventory)
        .map_err(|error| file.blame(text.blame_merge_conflict(error)))
}

fn read_text(
    text: &Text,
    name: &str,
    found: Found,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let (budget, extension) = (inventory.budget, extension(name));
    if extension == ".tfstate" || terraform::looks_like_state(text.as_str(), budget) {
        inventory.begin_file(name)?;
        return terraform::read_text(text, name, inventory);
    }
    check_readable(text, name)?;
    if text.as_str().trim().is_empty() && !(found == Found::InDirectory && is_stray(name)) {
        // Where a program's output is expected, nothing means that the program failed.
        if found == Found::Piped || (found == Found::ByName && extension == ".json") {
            let hint = "check the command that wrote it; `terraform state pull` prints nothing in the wrong directory or workspace";
            return Err(Error::new(Code::InvalidSource, "this source is empty").with_hint(hint));
        }
        inventory.warnings.add(
            WarningCode::EmptySource,
            Place::file(name),
            format_args!("this source is empty"),
        );
    }

    let may_be_yaml = YAML_EXTENSIONS.contains(&extension);
    let (document, is_json) = match Document::try_json(text, name, Level::Groups, budget)? {
        Attempt::Read(document) => (document, true),
        Attempt::OtherFormat(_) if !may_be_yaml => return read_as_ini(text, name, None, inventory),
        Attempt::OtherFormat(not_json) => {
            match Document::try_yaml(text, name, Level::Groups, not_json, budget)? {
                Attempt::Read(document) => (document, false),
                Attempt::OtherFormat(not_yaml) => {
                    return read_as_ini(text, name, Some(not_yaml), inventory);
                }
            }
        }
    };
    let groups = document.value.as_map().unwrap_or_default();
    if is_json && script_output::matches(groups) {
        inventory.warnings.absorb(document.warnings);
        return script_output::read(groups, name, inventory);
    }
    if may_be_yaml && !groups.is_empty() {
        inventory.warnings.absorb(document.warnings);
        return yaml_inventory::read(groups, name, inventory);
    }
    let kind = if document.value.is_falsy() {
        "an empty document"
    } else {
        document.value.kind()
    };
    let cause = format!("a YAML or JSON inventory must be a mapping of groups, not {kind}");
    let not_yaml = may_be_yaml.then(|| Error::new(Code::InvalidSource, cause).at_line(1));
    drop(document);
    read_as_ini(text, name, not_yaml, inventory)
}

fn check_readable(text: &Text, name: &str) -> Result<()> {
    let refuse = |cause, hint| Err(Error::new(Code::InvalidSource, cause).with_hint(hint));
    if is_encrypted(text) {
        let error = Error::new(
            Code::EncryptedFile,
            "this inventory file is encrypted, and hostorder decrypts nothing",
        );
        return Err(error.with_hint("send the output of `ansible-vault view` instead"));
    }
    match (extension(name), name.rsplit('/').nth(1)) {
        (".toml", _) => refuse(
            "hostorder does not read TOML inventories",
            "send the output of `ansible-inventory --list` instead",
        ),
        (".tf", _) => refuse(
            "this is Terraform configuration, not state",
            "send the output of `terraform state pull` instead",
        ),
        (_, Some(parent)) if VARS_DIRECTORIES.contains(&parent) => refuse(
            "this is a vars file, not an inventory",
            "give the directory that holds group_vars and host_vars as a source; in a request, with `files`",
        ),
        _ => text.check_not_binary(),
    }
}

/// INI is Ansible's last resort. If that fails as well, the error is about the format that the author meant.
fn read_as_ini(
    text: &Text,
    name: &str,
    not_yaml: Option<Error>,
    inventory: &mut InventoryBuilder,
) -> Result<()> {
    let mut lines = ini::lines(text.as_str()).map(|(_, line)| line);
    let first = lines.next().unwrap_or_default();
    // Cut-off JSON on one line would pass for a host's name.
    if first.starts_with("{\"") {
        let hint = "if this is a JSON inventory, give it a name that ends in .json";
        return Err(not_yaml.unwrap_or_else(|| {
            Error::new(
                Code::InvalidSource,
                "this is JSON, but the file is read as INI",
            )
            .with_hint(hint)
        }));
    }
    let named_yaml = not_yaml.is_some() && !extension(name).is_empty();
    let first_word = first.split_whitespace().next().unwrap_or_default();
    let looks_like_yaml =
        matches!(first_word, "---" | "-" | "{" | "%YAML") || first_word.ends_with(':');
    let meant_as_yaml = looks_like_yaml
        || (named_yaml && !lines.chain([first]).any(|line| ini::header(line).is_some()));
    if let Err(not_ini) = ini::read(text, name, inventory) {
        return Err(match not_yaml {
            Some(not_yaml) if meant_as_yaml && not_ini.code() == Code::InvalidSource => not_yaml,
            _ => not_ini,
        });
    }
    if !first.is_empty() && (named_yaml || first == "{}") {
        let msg = format_args!(
            "this is no YAML inventory, so Ansible reads it as INI, where each line is a host"
        );
        inventory
            .warnings
            .add(WarningCode::ReadAsIni, Place::file(name), msg);
    }
    Ok(())
}
