//! Applies a `constructed` source to what has been read before it.

use super::file_names::has_plugin_ending;
use super::keyring::Keyring;
use super::location::Location;
use super::settings::Settings;
use super::vars_files::{Beside, VarsLoader};
use super::vault_values;
use crate::diagnostics::{Code, Error, Result};
use crate::formats::constructed::{self, Constructed};
use crate::inventory::{InventoryBuilder, Scope};
use crate::value::Entry;

/// `directories` are those of the inventory files so far.
pub fn read(
    options: &[Entry],
    name: &str,
    directories: &[Location],
    settings: &Settings,
    keyring: &Keyring,
    builder: &mut InventoryBuilder,
) -> Result<()> {
    let (plugins, budget) = (&settings.inventory_plugins, builder.budget);
    if !plugins.names("constructed") {
        plugins.require("auto", name)?;
        if !has_plugin_ending(name) {
            return Err(Error::new(
                Code::InvalidSource,
                "Ansible finds the plugin of this file only if its name ends in .yml or .yaml",
            ));
        }
    }
    let Constructed {
        mut construction,
        reads_vars_files,
        reads_extra_vars,
    } = constructed::read(options)?;
    construction.allows_broken_conditionals = settings.play.allows_broken_conditionals;
    construction.may_have_cached_facts = settings.play.caches_facts;
    builder.graph.rules.depends_on_extra_vars |=
        reads_extra_vars.unwrap_or(settings.play.constructs_with_extra_vars);

    let mut so_far = builder.so_far()?;
    let scope = Scope::new(&so_far.graph, so_far.graph.host_names.ids());
    if reads_vars_files && settings.vars_plugins.reads_files()? {
        let mut loader = VarsLoader::new(&mut so_far, &scope, &settings.names, keyring, budget);
        for (directory, position) in directories.iter().zip(0..) {
            loader.read(directory, Beside::Source(position))?;
        }
    }
    vault_values::decrypt(&mut so_far, &scope, keyring, budget)?;
    if let Some(locked) = so_far.locked.first() {
        return Err(locked
            .error
            .clone()
            .with_hint(format!("{name} needs it to construct groups")));
    }
    construction.apply(so_far, builder.begin_file(name)?, builder)
}
