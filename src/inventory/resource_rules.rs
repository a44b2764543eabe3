//! What a Terraform resource adds to an inventory that is being read.

use smol_str::SmolStr;

use super::builder::InventoryBuilder;
use super::resource::{Resource, ResourceType, ResourceVariable};
use crate::diagnostics::{Result, WarningCode};
use crate::ids::GroupId;
use crate::vars::{Knowledge, Origin, Provenance, ResourceProvenance, Target};

impl InventoryBuilder<'_> {
    /// Adds a resource of `state`, or of the request itself.
    pub fn add_resource(&mut self, resource: Resource, state: Option<&SmolStr>) -> Result<()> {
        resource.check_names()?;
        let priority = resource
            .priority
            .unwrap_or(resource.kind.default_priority());
        let Resource {
            kind,
            address,
            target: name,
            links,
            variables,
            ..
        } = resource;
        let provenance = ResourceProvenance {
            state: state.cloned(),
            address,
            document: self.document,
            priority,
        };
        let origin = self
            .variables
            .add_provenance(Provenance::Resource(provenance), self.budget)?;

        // A play needs the names, so the graph holds them all and knows which a message may not have.
        let target = self.resource_target(kind, name.expose(), origin)?;
        if name.is_secret() {
            self.graph.sensitive_names.insert(target);
        }
        if let Target::Group(group) = target {
            self.resource_groups.push(group);
        }
        for link in links {
            let group = self.resource_group(link.expose(), origin)?;
            if link.is_secret() {
                self.graph.sensitive_names.insert(Target::Group(group));
            }
            match target {
                Target::Host(host) => self.add_member(group, host)?,
                Target::Group(parent) => self.add_child(parent, group, origin)?,
            }
        }
        for ResourceVariable {
            key,
            value,
            knowledge,
        } in variables
        {
            self.variables.has_unknowns |= knowledge != Knowledge::Known;
            self.define_maybe_secret(target, &key, value, origin)?
                .knowledge = knowledge;
        }
        Ok(())
    }

    /// A `*_var` resource creates its host or group if it must, but that does not count as declaring it.
    fn resource_target(
        &mut self,
        kind: ResourceType,
        name: &str,
        origin: Origin,
    ) -> Result<Target> {
        let known = match kind {
            ResourceType::HostVar => self.graph.host_names.find(name).map(Target::Host),
            ResourceType::GroupVar => self.graph.group_names.find(name).map(Target::Group),
            ResourceType::Host | ResourceType::Group => None,
        };
        if let Some(target) = known {
            return Ok(target);
        }
        let target = if kind.is_about_host() {
            Target::Host(self.host(name, origin)?)
        } else {
            Target::Group(self.resource_group(name, origin)?)
        };
        if kind.is_single_variable() {
            self.undeclared.insert(target, origin);
        }
        Ok(target)
    }

    fn resource_group(&mut self, name: &str, origin: Origin) -> Result<GroupId> {
        if name.contains(',') && self.graph.group_names.find(name).is_none() {
            self.warn_of_comma("group", origin);
        }
        self.group(name)
    }

    pub(super) fn warn_of_undeclared_targets(&mut self) {
        let mut undeclared: Vec<_> = self.undeclared.drain().collect();
        undeclared.sort_unstable_by_key(|&(_, origin)| origin);
        for (target, origin) in undeclared {
            let Some(ResourceProvenance { address, .. }) =
                self.variables.provenance(origin).resource()
            else {
                continue;
            };
            let target = self.graph.describe(target);
            let msg = format_args!(
                "{address} creates {target}, which nothing else mentions; is the name misspelt?"
            );
            self.warnings.add(
                WarningCode::UndeclaredTarget,
                self.variables.place(origin),
                msg,
            );
        }
    }
}
