//! What a document holds besides Ansible resources, so that one without hosts can say why it has none.

use super::header::Header;
use crate::diagnostics::{Place, WarningCode, Warnings};

#[derive(Clone, Copy, Default)]
pub struct Contents {
    has_other_resources: bool,
    /// `data "ansible_inventory"`, of the official provider.
    has_inventory_data: bool,
}

impl Contents {
    pub fn note(&mut self, header: &Header) {
        self.has_other_resources |= header.kind().is_none();
        self.has_inventory_data |= header.type_name.as_deref() == Some("ansible_inventory");
    }

    pub fn absorb(&mut self, other: Self) {
        self.has_other_resources |= other.has_other_resources;
        self.has_inventory_data |= other.has_inventory_data;
    }

    pub fn is_empty(self) -> bool {
        !self.has_other_resources
    }

    /// For a document that gave no Ansible resource.
    pub fn explain_lack_of_hosts(self, file: &str, warnings: &mut Warnings) {
        if self.is_empty() {
            return warnings.add(
                WarningCode::EmptySource,
                Place::file(file),
                format_args!("this state has no resources"),
            );
        }
        let instead = if self.has_inventory_data {
            "`data \"ansible_inventory\"` is skipped, so send its `json` attribute instead, as a source named hosts.json"
        } else {
            "declare the hosts as ansible_host resources, or send the output of `ansible-inventory --list`"
        };
        let msg = format_args!(
            "this state has resources, but none is an Ansible host, group or variable; {instead}"
        );
        warnings.add(WarningCode::NoAnsibleResources, Place::file(file), msg);
    }
}
