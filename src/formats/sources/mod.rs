//! Reads a list of sources, as repeated `-i` options are read.

mod document;
mod file;
mod node;
mod vars_files;

pub use node::{File, Node, VARS_DIRECTORIES, check_path_length, is_inventory_name, is_vars_name};

use self::node::join;
use crate::base::{Budget, Code, Error, Result, WarningCode};
use crate::inventory::{Draft, Inventory};

/// The name of a source that was piped in.
pub const PIPED: &str = "<stdin>";

/// One `-i` option.
#[derive(PartialEq)]
pub struct Source<F> {
    /// Labels messages, and for a file picks the parser.
    pub name: String,
    pub node: Node<F>,
    /// The directory whose `group_vars` and `host_vars` apply, with its name, if it is not `node` itself.
    pub beside: Option<(String, Node<F>)>,
}

impl<F> Source<F> {
    fn vars_directory(&self) -> (&str, &Node<F>) {
        self.beside.as_ref().map_or((&self.name, &self.node), |(name, node)| (name, node))
    }
}

/// Reads hosts, groups and inline variables, and no vars file.
pub fn read<F: File>(sources: &[Source<F>], budget: &Budget) -> Result<Inventory> {
    let mut draft = Draft::new(budget)?;
    let counts = sources.iter().map(|source| read_node(&source.node, &source.name, true, &mut draft));
    let counts = counts.collect::<Result<Vec<_>>>()?;
    // Beside a source with hosts, a directory may well hold nothing but vars files.
    let has_hosts = counts.iter().any(|&files| files > 0);
    let adds_vars =
        |source: &Source<F>| VARS_DIRECTORIES.iter().any(|name| source.vars_directory().1.get(name).is_some());
    if let Some((empty, _)) =
        sources.iter().zip(counts).find(|(source, files)| *files == 0 && !(has_hosts && adds_vars(source)))
    {
        let hint = "hidden files, group_vars, host_vars, and endings such as .md, .txt and .cfg do not count";
        let error = Error::new(Code::InvalidSource, "this directory holds no inventory file");
        return Err(error.in_source(&empty.name).with_hint(hint));
    }
    draft.finish()
}

/// Reads everything, `group_vars` and `host_vars` included.
pub fn read_with_vars_files<F: File>(sources: &[Source<F>], budget: &Budget) -> Result<Inventory> {
    let mut inventory = read(sources, budget)?;
    for (position, source) in (0..).zip(sources) {
        let (name, directory) = source.vars_directory();
        vars_files::read(directory, name, position, &mut inventory, budget)?;
        if source.beside.is_none() {
            warn_of_nested_vars(directory, name, true, &mut inventory);
        }
    }
    Ok(inventory)
}

/// Returns the number of files read.
fn read_node<F: File>(node: &Node<F>, name: &str, is_top: bool, draft: &mut Draft) -> Result<usize> {
    match node {
        Node::File(file) => file::read(file, name, is_top, draft).map(|()| 1).map_err(|error| error.in_source(name)),
        Node::Directory(entries) => (entries.iter().filter(|(entry, _)| is_inventory_name(entry)))
            .map(|(entry, node)| read_node(node, &join(name, entry), false, draft))
            .sum(),
    }
}

fn warn_of_nested_vars<F>(node: &Node<F>, name: &str, is_top: bool, inventory: &mut Inventory) {
    for (entry, node) in node.entries() {
        if is_inventory_name(entry) {
            warn_of_nested_vars(node, &join(name, entry), false, inventory);
        } else if !is_top && VARS_DIRECTORIES.contains(&entry.as_str()) {
            let msg =
                format_args!("Ansible reads {entry} only at the top of a directory source, so this one is ignored");
            inventory.warnings.add(WarningCode::UnreadVars, &join(name, entry), 0, msg);
        }
    }
}
