//! What each route is for, with an example. A test sends every example and compares the reply.

use serde_json::{Value, json};

use super::schemas::{definitions, list_of, map_of, object, of_type, reference};
use crate::http::routes::Action;
use crate::jobs::Job;
use crate::jobs::mounted::MountedJob;

/// The inventory of the examples, sent as a source or mounted as `prod`.
pub const EXAMPLE_INVENTORY: &str =
    "[web]\nweb2\nweb1 port=8080\n\n[db]\ndb[1:2]\n\n[web:vars]\nport=80\n";

pub struct Operation {
    pub id: &'static str,
    pub summary: &'static str,
    /// An example of the body or of the query.
    pub request: Value,
    pub reply_type: &'static str,
    pub reply: Value,
    pub reply_example: Value,
}

/// `None` for the parts of the docs page.
pub fn describe(action: Action) -> Option<Operation> {
    let sources = json!([{"name": "hosts.ini", "content": EXAMPLE_INVENTORY}]);
    let groups = json!({"all": ["web2", "web1", "db1", "db2"], "ungrouped": [], "web": ["web2", "web1"], "db": ["db1", "db2"]});
    let play = json!({"hosts": ["web2", "web1"], "batches": [["web2"], ["web1"]], "warnings": []});
    let (id, summary, request, reply_example) = match action {
        Action::Job(Job::DistSort) => (
            "dist_sort",
            "The order in which one host should try the servers",
            json!({"value_to_lookup": "web2", "ref_list": ["web1", "web2", "web3"], "src_list": "db1,db2,db3"}),
            json!({"changed": true, "sorted_list": "db2,db3,db1"}),
        ),
        Action::Job(Job::DistSortBatch) => (
            "dist_sort_batch",
            "The same for every host, in one call",
            json!({"ref_list": ["web1", "web2"], "src_list": "db1,db2"}),
            json!({"changed": true, "sorted_lists": {"web1": "db1,db2", "web2": "db2,db1"}, "first_choices": {"db1": 1, "db2": 1}}),
        ),
        Action::Job(Job::MergeVars) => (
            "merge_vars",
            "The winning value of each variable, by Terraform's variable_priority",
            json!({"resources": [
                {"type": "ansible_host", "name": "www", "inventory_hostname": "www", "vars": {"foo": "aaa", "bar": "bbb"}},
                {"type": "ansible_host_var", "name": "override", "inventory_hostname": "www", "key": "foo", "value": "ccc"},
            ]}),
            json!({"hostvars": {"www": {"foo": "ccc", "bar": "bbb"}}, "groupvars": {}, "groups": {"all": ["www"], "ungrouped": ["www"]}, "warnings": []}),
        ),
        Action::Job(Job::Inventory) => (
            "inventory",
            "An inventory's groups in declared order, and each host's effective variables",
            json!({"sources": sources, "limit": "web"}),
            json!({"groups": groups, "hostvars": {"web2": {"port": 80}, "web1": {"port": 8080}}, "warnings": []}),
        ),
        Action::Job(Job::Hosts) => (
            "hosts",
            "The hosts that a play would run on, in order and in batches",
            json!({"sources": sources, "pattern": "web", "serial": "50%"}),
            play,
        ),
        Action::ListMounts => (
            "list_mounts",
            "The mounted inventories, each with its last reload error",
            Value::Null,
            Value::Null,
        ),
        Action::Mounted(MountedJob::Inventory) => (
            "mounted_inventory",
            "As /inventory, but only `groups` unless --expose-vars names the mount",
            json!({}),
            json!({"groups": groups}),
        ),
        Action::Mounted(MountedJob::Hosts) => (
            "mounted_hosts",
            "As /hosts",
            json!({"pattern": "web", "serial": "1"}),
            play,
        ),
        Action::Mounted(MountedJob::DistSort) => (
            "mounted_dist_sort",
            "As /dist-sort, with patterns for the lists",
            json!({"value_to_lookup": "web1", "ref_pattern": "web", "src_pattern": "db"}),
            json!({"changed": true, "sorted_list": ["db2", "db1"]}),
        ),
        Action::Mounted(MountedJob::DistSortBatch) => (
            "mounted_dist_sort_batch",
            "As /dist-sort/batch, where a pattern may stand for either list",
            json!({"ref_pattern": "web", "src_pattern": "db"}),
            json!({"changed": true, "sorted_lists": {"web2": ["db1", "db2"], "web1": ["db2", "db1"]}, "first_choices": {"db1": 1, "db2": 1}}),
        ),
        Action::Health => (
            "health",
            "Whether the server is alive",
            Value::Null,
            json!({"status": "ok"}),
        ),
        Action::Ready => (
            "ready",
            "Whether it wants requests; fails once it is draining",
            Value::Null,
            json!({"status": "ok"}),
        ),
        Action::Metrics => (
            "metrics",
            "Metrics for Prometheus",
            Value::Null,
            Value::Null,
        ),
        Action::OpenApi => ("openapi", "This document", Value::Null, Value::Null),
        Action::Docs => (
            "docs",
            "This document as an interactive page",
            Value::Null,
            Value::Null,
        ),
        Action::DocsAsset | Action::ToDocs => return None,
    };
    let (reply_type, reply) = match action {
        Action::Metrics => ("application/openmetrics-text", of_type("string")),
        Action::OpenApi => ("application/yaml", json!({})),
        Action::Docs => ("text/html", of_type("string")),
        _ => ("application/json", reply_schema(action)),
    };
    Some(Operation {
        id,
        summary,
        request,
        reply_type,
        reply,
        reply_example,
    })
}

fn reply_schema(action: Action) -> Value {
    let [text, integer, flag] = ["string", "integer", "boolean"].map(of_type);
    let [servers, groups, variables, warnings] =
        ["Servers", "Groups", "Variables", "Warnings"].map(reference);
    match action {
        Action::Job(Job::DistSort) | Action::Mounted(MountedJob::DistSort) => {
            object(json!({"changed": flag, "sorted_list": servers}), &[])
        }
        Action::Job(Job::DistSortBatch) | Action::Mounted(MountedJob::DistSortBatch) => object(
            json!({"changed": flag, "sorted_lists": map_of(servers), "first_choices": map_of(integer)}),
            &[],
        ),
        Action::Job(Job::MergeVars) => {
            let definitions = definitions(
                json!({"source": text, "state": text, "priority": integer}),
                &["state"],
            );
            let explain = object(
                json!({"hostvars": definitions, "groupvars": definitions}),
                &[],
            );
            object(
                json!({"hostvars": variables, "groupvars": variables, "groups": groups, "warnings": warnings, "explain": explain}),
                &["explain"],
            )
        }
        Action::Job(Job::Inventory) | Action::Mounted(MountedJob::Inventory) => {
            let (line, group) = (
                json!({"type": ["integer", "null"]}),
                json!({"type": ["string", "null"]}),
            );
            let origin = json!({"source": text, "line": line, "group": group, "resource": text, "priority": integer});
            let explain = object(
                json!({"hostvars": definitions(origin, &["resource", "priority"])}),
                &[],
            );
            let optional: &[_] = if let Action::Job(_) = action {
                &["explain"]
            } else {
                &["hostvars", "warnings", "explain"]
            };
            object(
                json!({"groups": groups, "hostvars": variables, "warnings": warnings, "explain": explain}),
                optional,
            )
        }
        Action::Job(Job::Hosts) | Action::Mounted(MountedJob::Hosts) => object(
            json!({"hosts": list_of(text.clone()), "batches": list_of(list_of(text)), "warnings": warnings}),
            &[],
        ),
        Action::ListMounts => {
            let error = json!({"oneOf": [of_type("null"), reference("Error")]});
            let mount = object(
                json!({"name": text, "digest": text, "hosts": integer, "exposes_vars": flag, "error": error}),
                &[],
            );
            object(json!({"inventories": list_of(mount)}), &[])
        }
        _ => object(json!({"status": {"const": "ok"}}), &[]),
    }
}
