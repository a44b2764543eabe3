//! The OpenAPI document, made from the tables that the server itself runs on: routes, forms and codes.

mod operations;
mod schemas;

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use self::operations::Operation;
use super::routes::{Action, ROUTES};
use crate::base::Code;
use crate::jobs::mounted::MountedJob;
use crate::jobs::wire::Form;

#[cfg(test)]
pub use self::operations::{EXAMPLE_INVENTORY, describe};

const DESCRIPTION: &str = "Deterministic server order, variable priority and host order for Ansible inventories.\n\n\
    Equal requests get byte-identical replies. A body is JSON whatever its Content-Type says, and null means \"not given\". \
    Every failure has the shape of Ansible's `fail_json`. The token is needed only if the server was started with one.";

pub fn yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| {
        let options = serde_saphyr::ser_options! { folded_wrap_chars: 110 };
        serde_saphyr::to_string_with_options(&document(), options).unwrap_or_default()
    });
    &YAML
}

fn document() -> Value {
    let paths = ROUTES.into_iter().filter_map(|(path, action)| {
        let method = if action.is_post() { "post" } else { "get" };
        Some((
            path.to_owned(),
            json!({method: operation(action, operations::describe(action)?)}),
        ))
    });
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "hostorder",
            "version": env!("CARGO_PKG_VERSION"),
            "description": DESCRIPTION,
            "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
        },
        "servers": [{"url": "."}],
        "paths": paths.collect::<Map<_, _>>(),
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": error_responses(),
            "schemas": schemas::shared(),
        },
    })
}

fn operation(action: Action, operation: Operation) -> Value {
    let Operation {
        id,
        summary,
        request,
        reply_type,
        reply,
        reply_example,
    } = operation;
    let (tag, form, mut statuses) = match action {
        Action::Job(job) => ("Jobs", Some(job.form()), vec![400, 401, 422, 500, 503]),
        Action::Mounted(job) => (
            "Mounted inventories",
            Some(job.form()),
            vec![400, 401, 404, 422, 500, 503],
        ),
        Action::ListMounts => ("Mounted inventories", None, vec![401]),
        _ => (
            "Operations",
            None,
            Vec::from_iter((action == Action::Ready).then_some(503)),
        ),
    };
    statuses.push(405);
    statuses.extend(if form.is_some() {
        &[408, 413, 415][..]
    } else {
        &[]
    });
    statuses.extend((action == Action::Mounted(MountedJob::Inventory)).then_some(403));
    statuses.sort_unstable();

    let mut content = json!({"schema": reply});
    if !reply_example.is_null() {
        content["example"] = reply_example;
    }
    let mut responses =
        json!({"200": {"description": "The answer.", "content": {reply_type: content}}});
    if matches!(action, Action::Mounted(_) | Action::ListMounts) {
        let etag =
            json!({"description": "The same on every replica.", "schema": {"type": "string"}});
        let stale = json!({"description": "Present while an older version than the files is served.", "schema": {"type": "string"}});
        responses["200"]["headers"] = json!({"ETag": etag, "X-Inventory-Stale": stale});
        responses["304"] = json!({"description": "`If-None-Match` holds the current ETag."});
    }
    for status in statuses {
        responses[status.to_string()] =
            json!({"$ref": format!("#/components/responses/Error{status}")});
    }

    let mut entry = json!({"operationId": id, "tags": [tag], "summary": summary});
    let mut parameters = Vec::new();
    if let Action::Mounted(_) = action {
        let about = "The name given to `--inventory`";
        parameters.push(json!({"name": "name", "in": "path", "required": true, "description": about, "schema": {"type": "string"}, "example": "prod"}));
    }
    match form {
        Some(form) if action.is_post() => {
            entry["requestBody"] = json!({"required": true, "content": {"application/json": {"schema": schemas::body(form), "example": request}}});
        }
        Some(form) => parameters.extend(query(form, &request)),
        None => {}
    }
    if !parameters.is_empty() {
        entry["parameters"] = parameters.into();
    }
    if !action.is_public() {
        entry["security"] = json!([{"token": []}, {}]);
    }
    entry["responses"] = responses;
    entry
}

fn query(form: &Form, example: &Value) -> impl Iterator<Item = Value> {
    form.fields().enumerate().map(|(at, field)| {
        let mut parameter = json!({
            "name": field.name,
            "in": "query",
            "required": at < form.required.len(),
            "description": field.help,
            "schema": schemas::in_query(field.kind),
        });
        if let Some(value) = example.get(field.name) {
            parameter["example"] = value.clone();
        }
        parameter
    })
}

fn error_responses() -> Map<String, Value> {
    let by_status = Code::ALL.chunk_by(|a, b| a.status() == b.status());
    let responses = by_status.filter_map(|codes| {
        let (first, status) = codes.first().map(|first| (first, first.status()))?;
        let served = codes.iter().filter(|code| code.is_served());
        let lines: Vec<_> = served.map(|code| format!("- `{}`: {}", code.name(), code.meaning())).collect();
        let example = crate::base::Error::new(*codes.iter().find(|code| code.is_served()).unwrap_or(first), "the cause");
        let content = json!({"application/json": {"schema": schemas::reference("Error"), "example": example}});
        let mut response = json!({"description": lines.join("\n"), "content": content});
        if status == 503 {
            response["headers"] = json!({"Retry-After": {"description": "Seconds to wait.", "required": true, "schema": {"type": "integer"}}});
        }
        Some((format!("Error{status}"), response))
    });
    responses.collect()
}
