//! Which files Ansible reads, by their names.

pub const GROUP_VARS: &str = "group_vars";
pub const HOST_VARS: &str = "host_vars";
pub const VARS_DIRECTORIES: [&str; 2] = [GROUP_VARS, HOST_VARS];

/// In the order in which Ansible tries them.
pub const YAML_EXTENSIONS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// Whether Ansible reads an entry of a directory source as inventory.
pub fn is_inventory_name(name: &str) -> bool {
    const IGNORED_ENDINGS: [&str; 12] = [
        ".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg",
        ".retry",
    ];
    !(name.starts_with('.')
        || name == "vars_plugins"
        || is_state_backup(name)
        || VARS_DIRECTORIES.contains(&name)
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

/// Terraform keeps earlier states beside the current one, where they would be read later and win. One is
/// `terraform.tfstate.backup`, and each `state rm` or `state mv` leaves a `terraform.tfstate.TIME.backup`.
fn is_state_backup(name: &str) -> bool {
    name.ends_with(".backup") && name.contains(".tfstate.")
}

/// Whether Ansible looks at an entry inside a group's or host's directory of vars files.
pub fn is_vars_name(name: &str) -> bool {
    !name.starts_with('.') && !name.ends_with('~')
}

/// Whether Ansible reads this file of a directory as inventory, although its author cannot have meant that.
pub fn is_stray(path: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        ".old", ".backup", ".save", ".copy", ".tmp", ".rej", ".sh", ".py", ".j2",
    ];
    file_name(path).starts_with("README") || ENDINGS.contains(&extension(path))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// With its dot, or empty.
pub fn extension(path: &str) -> &str {
    let name = file_name(path).trim_start_matches('.');
    name.rfind('.').map_or("", |dot| &name[dot..])
}
