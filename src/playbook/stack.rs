//! All that a play adds to the variables of the inventory.

use std::rc::Rc;

use super::var_set::VarSet;
use crate::inventory::is_magic;
use crate::template::Binding;

#[derive(Default)]
pub struct Stack {
    /// False where the question is about the inventory alone.
    pub is_of_play: bool,
    /// What ranks below the inventory, from the lowest up.
    pub below: Vec<Rc<VarSet>>,
    /// What ranks above it, but for the extra vars.
    pub above: Vec<Rc<VarSet>>,
    pub extra_vars: Rc<VarSet>,
    /// The magic variables that are known for this play.
    pub magic: Vec<(&'static str, Binding)>,
    /// What could not be read and may set variables.
    pub unread: Vec<String>,
    /// The names in `vars_files` that could not be filled in, and the choices after each, as written.
    pub unnamed_files: Vec<String>,
}

impl Stack {
    /// False for the variables that Ansible sets itself, whatever the files say.
    pub fn leaves_to_users(&self, name: &str) -> bool {
        const SET_BY_A_PLAY: [&str; 4] = [
            "ansible_check_mode",
            "ansible_local",
            "ansible_play_name",
            "vars",
        ];
        !(is_magic(name) || self.is_of_play && SET_BY_A_PLAY.contains(&name))
    }

    pub fn above_and_extra(&self) -> impl Iterator<Item = &Rc<VarSet>> {
        self.above.iter().chain([&self.extra_vars])
    }
}
