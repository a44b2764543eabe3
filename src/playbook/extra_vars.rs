//! `-e`, in all of Ansible's spellings.

use std::path::Path;
use std::rc::Rc;

use super::definition::{Definition, Layer};
use super::files::Files;
use super::playbook_file::PlaybookFile;
use super::spec::ExtraVars;
use super::var_set::{Combiner, VarSet};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::document::Document;
use crate::formats::text::Text;
use crate::formats::{Level, key_values};
use crate::limits::Budget;
use crate::value::Value;

const SOURCE: &str = "-e";

/// They beat all else, so one that cannot be read is an error.
pub fn read(all: &[ExtraVars], files: &Files, combiner: Combiner) -> Result<Rc<VarSet>> {
    let mut sets = Vec::new();
    for (position, extra_vars) in all.iter().enumerate() {
        let read = match extra_vars {
            ExtraVars::Given(mapping) => set_of(mapping, files),
            ExtraVars::Written(text) => read_written(text, files, combiner.budget),
        };
        sets.extend(read.map_err(|error| error.in_field(format!("extra_vars[{position}]")))?);
    }
    combiner.combine(&sets)
}

fn read_written(text: &str, files: &Files, budget: &Budget) -> Result<Vec<Rc<VarSet>>> {
    if let Some(written) = text.strip_prefix('@') {
        let Some(path) = files.tree.locate(Path::new(""), written) else {
            return Err(Error::new(
                Code::InvalidField,
                "a file of extra vars must be inside the project",
            ));
        };
        return files.read_variables(&path, &Definition::at(Layer::ExtraVars, "", Some(1)))?;
    }
    if text.starts_with(['/', '.']) {
        let error = Error::new(
            Code::InvalidField,
            "these extra vars look like the name of a file",
        );
        return Err(error.with_hint("write @ before it"));
    }
    let mapping = if text.starts_with(['{', '[']) {
        Document::read(
            &Text::decode(text.as_bytes()),
            SOURCE,
            Level::Variables,
            budget,
        )
        .map(|document| document.value)
    } else {
        key_values::read(text, 1).map(|entries| Value::Map(entries.into()))
    };
    set_of(
        &mapping.map_err(|error| error.recode(Code::InvalidSource, Code::InvalidField))?,
        files,
    )
}

fn set_of(mapping: &Value, files: &Files) -> Result<Vec<Rc<VarSet>>> {
    let Some(entries) = mapping.as_map() else {
        return Err(Error::new(
            Code::InvalidField,
            format!("extra vars must be a mapping, not {}", mapping.kind()),
        ));
    };
    Ok(vec![files.set_of(
        entries,
        &PlaybookFile::plain(SOURCE),
        &Definition::at(Layer::ExtraVars, SOURCE, None),
    )?])
}
