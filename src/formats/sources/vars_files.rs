//! `group_vars` and `host_vars`.

use smol_str::SmolStr;

use super::document::{Document, is_encrypted};
use super::node::{YAML_EXTENSIONS, extension, is_vars_name, join};
use super::{File, Node};
use crate::base::{Budget, Code, Error, Result, WarningCode};
use crate::formats::doubt::Level;
use crate::formats::text::Text;
use crate::inventory::{GROUP_PRIORITY, Inventory, Walker};
use crate::merge::{Provenance, Target};

/// Reads the vars files in `directory`, which belongs to the source at `position`.
pub fn read<F: File>(
    directory: &Node<F>,
    name: &str,
    position: u32,
    inventory: &mut Inventory,
    budget: &Budget,
) -> Result<()> {
    let mut loader = Loader { inventory, budget, position };
    if let Some(group_vars) = directory.get("group_vars") {
        // Ansible opens a group's files on behalf of a host, so never those of an empty group.
        let graph = &loader.inventory.graph;
        let with_hosts = (0..graph.groups.len()).filter(|&id| !graph.groups[id].hosts.is_empty());
        let mut groups = Walker::new(graph, budget)?.with_ancestors(with_hosts)?.to_vec();
        groups.sort_unstable();
        let path = join(name, "group_vars");
        groups.into_iter().try_for_each(|group| loader.look_up(group_vars, &path, Target::Group(group)))?;
    }
    if let Some(host_vars) = directory.get("host_vars") {
        let path = join(name, "host_vars");
        (0..loader.inventory.graph.host_names.len())
            .try_for_each(|host| loader.look_up(host_vars, &path, Target::Host(host)))?;
    }
    Ok(())
}

struct Loader<'a> {
    inventory: &'a mut Inventory,
    budget: &'a Budget<'a>,
    position: u32,
}

impl Loader<'_> {
    /// An Ansible quirk: of `name`, `name.yml`, `name.yaml` and `name.json`, only the first that exists is read.
    fn look_up<F: File>(&mut self, directory: &Node<F>, path: &str, target: Target) -> Result<()> {
        self.budget.work(60, "looking for vars files")?;
        let name = self.inventory.graph.name(target);
        let entries = YAML_EXTENSIONS.iter().map(|extension| [name, extension].concat());
        let found: Vec<_> = entries.filter_map(|entry| directory.get(&entry).map(|node| (entry, node))).collect();
        let Some(((first, node), others)) = found.split_first() else { return Ok(()) };
        for (other, _) in others {
            let msg = format_args!("this is never read, because Ansible finds '{first}' beside it first");
            self.inventory.warnings.add(WarningCode::UnreadVars, &join(path, other), 0, msg);
        }
        self.read_node(node, &join(path, first), target)
    }

    fn read_node<F: File>(&mut self, node: &Node<F>, path: &str, target: Target) -> Result<()> {
        if let Node::File(file) = node {
            return self.read_file(file, path, target).map_err(|error| error.in_source(path));
        }
        for (entry, node) in node.entries().filter(|(entry, _)| is_vars_name(entry)) {
            let extensions = if let Node::File(_) = node { &YAML_EXTENSIONS[..] } else { &[""] };
            if extensions.contains(&extension(entry)) {
                self.read_node(node, &join(path, entry), target)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: &impl File, path: &str, target: Target) -> Result<()> {
        let Inventory { variables, warnings, encrypted_files, .. } = self.inventory;
        let bytes = file.read(self.budget)?;
        let text = Text::decode(&bytes);
        if is_encrypted(&text) {
            self.budget.hold(path.len())?;
            encrypted_files.push(path.to_owned());
            return Ok(());
        }
        text.check_not_binary()?;
        let document = Document::from_json(&text, path, Level::Variables, self.budget)?
            .or_else(|not_json| Document::from_yaml(&text, path, Level::Variables, not_json, self.budget))?;
        if document.value.is_falsy() {
            return Ok(());
        }
        let entries = document.value.as_map().ok_or_else(|| {
            let error = Error::new(
                Code::InvalidSource,
                format!("a vars file must be a mapping, not {}", document.value.kind()),
            );
            error.at_line(1).with_hint("vars files are YAML: write `key: value`, not key=value")
        })?;
        warnings.absorb(document.warnings);

        let source = Provenance {
            file: path.into(),
            address: SmolStr::default(),
            document: 0,
            priority: 0,
            beside: Some(self.position),
        };
        let origin = variables.add_source(source, self.budget)?;
        for entry in entries {
            entry.check_depth()?;
            if entry.key == GROUP_PRIORITY {
                let msg = format_args!("{GROUP_PRIORITY} has no effect in a vars file; set it in the inventory itself");
                warnings.add(WarningCode::PriorityIgnored, path, entry.line, msg);
            }
            variables.define(target, &entry.key, entry.value.clone(), origin.on_line(entry.line), self.budget)?;
        }
        Ok(())
    }
}
