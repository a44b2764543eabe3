//! The OpenAPI document, made from the table of routes and from the types of their requests and responses.

mod operations;
mod schemas;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

use self::schemas::Schemas;
use super::routes::ROUTES;
use crate::diagnostics::{Code, Error, ErrorBody};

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

pub fn document() -> Value {
    let mut schemas = Schemas::new();
    let mut paths = Map::new();
    for route in ROUTES {
        if let Some(item) = operations::path_item(route, &mut schemas) {
            paths.insert(route.path.to_owned(), item);
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "hostorder",
            "version": env!("CARGO_PKG_VERSION"),
            "description": DESCRIPTION,
            "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
        },
        "servers": [{"url": "."}],
        "tags": operations::tags(),
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": error_responses(&mut schemas),
            "schemas": schemas.into_named(),
        },
    })
}

/// One for each status, which lists the codes that it carries.
fn error_responses(schemas: &mut Schemas) -> Map<String, Value> {
    let schema = schemas.of_response(SchemaGenerator::subschema_for::<ErrorBody>);
    let mut by_status = BTreeMap::<u16, Vec<Code>>::new();
    for &code in Code::ALL.iter().filter(|code| code.is_served()) {
        by_status.entry(code.status()).or_default().push(code);
    }
    let mut responses = Map::new();
    for (status, codes) in by_status {
        let lines: Vec<_> = codes
            .iter()
            .map(|code| format!("- `{}`: {}", code.name(), code.meaning()))
            .collect();
        let example = Error::new(codes[0], "the cause");
        let mut response = json!({
            "description": lines.join("\n"),
            "content": {"application/json": {"schema": schema, "example": example}},
        });
        if codes.contains(&Code::Overloaded) {
            response["headers"] = json!({
                "Retry-After": {"description": "Seconds to wait", "required": true, "schema": {"type": "integer"}},
            });
        }
        responses.insert(format!("Error{status}"), response);
    }
    responses
}
