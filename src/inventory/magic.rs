//! What Ansible itself knows of a host, and what it learns only as a play runs.

use std::net::IpAddr;

use super::graph::Graph;
use super::precedence::is_magic;
use super::trust::inert;
use crate::ids::{GroupId, HostId};
use crate::template::Binding;
use crate::value::{MaybeSecret, Value};
use crate::vars::Target;

/// The magic variables that follow from the name of `host` and from its `groups`, which include all above it.
pub fn of_host(
    graph: &Graph,
    host: HostId,
    name: &str,
    groups: impl FnOnce() -> Vec<GroupId>,
) -> Option<Binding> {
    let host_name = &graph.host_names[host];
    let text = match name {
        "inventory_hostname" => host_name,
        "inventory_hostname_short" if host_name.parse::<IpAddr>().is_ok() => host_name,
        "inventory_hostname_short" => host_name.split('.').next().unwrap_or_default(),
        "group_names" => {
            let mut groups = groups();
            groups.retain(|&group| group != GroupId::ALL);
            groups.sort_unstable_by_key(|&group| &graph.group_names[group]);
            return Some(names_of(graph, groups.into_iter().map(Target::Group)));
        }
        _ => return None,
    };
    let is_secret = graph.sensitive_names.contains(&Target::Host(host));
    Some(Binding::Value(MaybeSecret::new(inert(text), is_secret)))
}

/// A list of hosts or groups.
pub fn names_of(graph: &Graph, targets: impl Iterator<Item = Target> + Clone) -> Binding {
    let is_secret = targets
        .clone()
        .any(|target| graph.sensitive_names.contains(&target));
    let names = Value::List(targets.map(|target| inert(graph.name(target))).collect());
    Binding::Value(MaybeSecret::new(names, is_secret))
}

/// Why `name`, which nobody defines, may still have a value while a play runs.
pub fn set_by_ansible(name: &str) -> Option<String> {
    const OF_THE_CONNECTION: &str = "ansible_become ansible_become_user ansible_connection ansible_host ansible_password \
        ansible_port ansible_ssh_host ansible_ssh_port ansible_ssh_user ansible_user";
    const OTHER_FACTS: &str = "discovered_interpreter_python gather_subset module_setup";
    let is_in = |names: &str| names.split_whitespace().any(|other| other == name);
    if is_in(OF_THE_CONNECTION) {
        Some(format!(
            "needs {name}, which Ansible fills in as it connects"
        ))
    } else if name == "ansible_facts" {
        Some("needs the facts in ansible_facts".to_owned())
    } else if name == "item" {
        Some("needs item, which a loop sets".to_owned())
    } else if depends_on_the_run(name) || is_magic(name) {
        Some(format!("needs {name}, which depends on how Ansible is run"))
    } else if is_in(OTHER_FACTS)
        || ["ansible_", "facter_", "ohai_"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    {
        Some(format!("needs the fact {name}"))
    } else {
        None
    }
}

/// Whether Ansible may set `name` whatever the host is, to something that the files do not tell.
pub fn depends_on_the_run(name: &str) -> bool {
    let is_of_host = name.starts_with("inventory_")
        || ["ansible_facts", "group_names", "groups", "hostvars"].contains(&name);
    (is_magic(name) && !is_of_host)
        || [
            "ansible_check_mode",
            "ansible_play_name",
            "environment",
            "vars",
        ]
        .contains(&name)
}
