//! One route as an OpenAPI operation.

use schemars::SchemaGenerator;
use serde_json::{Value, json};

use super::schemas::Schemas;
use crate::api::endpoint::About;
use crate::diagnostics::Code;
use crate::server::mounts::Listing;
use crate::server::response::JSON;
use crate::server::routes::{Method, Page, Route, Target};

const JOBS: &str = "Jobs";
const MOUNTS: &str = "Mounted inventories";
const OPERATIONS: &str = "Operations";

/// One code for each status that any job may fail with.
const FAILURES_OF_JOBS: [Code; 7] = [
    Code::InvalidField,
    Code::BodyTimeout,
    Code::BodyTooLarge,
    Code::UnsupportedEncoding,
    Code::LimitExceeded,
    Code::Internal,
    Code::Overloaded,
];

pub fn tags() -> Value {
    json!([
        {"name": JOBS, "description": "The request holds all of the input"},
        {"name": MOUNTS, "description": "The server has read the files, and follows them"},
        {"name": OPERATIONS, "description": "For load balancers, monitoring and people"},
    ])
}

/// `None` for the parts of the docs page.
pub fn path_item(route: &Route, schemas: &mut Schemas) -> Option<Value> {
    let mut operation = match route.target {
        Target::Job(endpoint) => Operation::of_job(JOBS, &endpoint.about, route.method, schemas),
        Target::MountedJob(endpoint) => {
            Operation::of_mounted_job(&endpoint.about, route.method, schemas)
        }
        Target::Page(page) => Operation::of_page(page, schemas)?,
    };
    operation.failures.push(Code::MethodNotAllowed);
    let mut security = json!([]);
    if route.needs_token() {
        operation.failures.push(Code::Unauthorized);
        security = json!([{"token": []}, {}]);
    }
    let method = match route.method {
        Method::Get => "get",
        Method::Post => "post",
    };
    Some(json!({method: operation.into_json(security)}))
}

#[derive(Default)]
struct Operation {
    id: &'static str,
    tag: &'static str,
    summary: &'static str,
    parameters: Vec<Value>,
    body: Option<Value>,
    /// By media type.
    reply: Value,
    has_etag: bool,
    failures: Vec<Code>,
}

impl Operation {
    fn of_job(tag: &'static str, about: &About, method: Method, schemas: &mut Schemas) -> Self {
        let example = (about.example)();
        let mut operation = Self {
            id: about.id,
            tag,
            summary: about.summary,
            reply: json!({JSON: {"schema": schemas.of_response(about.response), "example": example.reply}}),
            failures: FAILURES_OF_JOBS.to_vec(),
            ..Self::default()
        };
        match method {
            Method::Get => {
                operation.parameters = schemas.query_parameters(about.request, &example.request)
            }
            Method::Post => {
                let content = json!({JSON: {"schema": schemas.of_body(about.request), "example": example.request}});
                operation.body = Some(json!({"required": true, "content": content}));
            }
        }
        operation
    }

    fn of_mounted_job(about: &About, method: Method, schemas: &mut Schemas) -> Self {
        let mut operation = Self {
            has_etag: true,
            ..Self::of_job(MOUNTS, about, method, schemas)
        };
        let name = json!({
            "name": "name",
            "in": "path",
            "required": true,
            "description": "The name given to `--inventory`",
            "schema": {"type": "string"},
            "example": "prod",
        });
        operation.parameters.insert(0, name);
        operation
            .failures
            .extend([Code::UnknownInventory, Code::VarsNotExposed]);
        operation
    }

    fn of_page(page: Page, schemas: &mut Schemas) -> Option<Self> {
        let plain = |id, summary, reply| Self {
            id,
            tag: OPERATIONS,
            summary,
            reply,
            ..Self::default()
        };
        let text = json!({"schema": {"type": "string"}});
        let status = json!({JSON: {
            "schema": {"type": "object", "required": ["status"], "properties": {"status": {"const": "ok"}}},
            "example": {"status": "ok"},
        }});
        Some(match page {
            Page::Mounts => Self {
                id: "list_mounts",
                tag: MOUNTS,
                summary: "The mounted inventories, each with its last reload error",
                reply: json!({JSON: {"schema": schemas.of_response(SchemaGenerator::subschema_for::<Listing>)}}),
                has_etag: true,
                ..Self::default()
            },
            Page::Health => plain("health", "Whether the server is alive", status),
            Page::Ready => Self {
                failures: vec![Code::Draining],
                ..plain(
                    "ready",
                    "Whether it wants requests; fails once it is draining",
                    status,
                )
            },
            Page::Metrics => plain(
                "metrics",
                "Metrics for Prometheus",
                json!({"application/openmetrics-text": text}),
            ),
            Page::OpenApi => plain(
                "openapi",
                "This document",
                json!({"application/yaml": {"schema": {}}}),
            ),
            Page::Docs => plain(
                "docs",
                "This document as an interactive page",
                json!({"text/html": text}),
            ),
            Page::DocsAsset | Page::Redirect(_) => return None,
        })
    }

    fn into_json(mut self, security: Value) -> Value {
        let mut responses = json!({"200": {"description": "The answer", "content": self.reply}});
        if self.has_etag {
            let header = |description: &str| json!({"description": description, "schema": {"type": "string"}});
            responses["200"]["headers"] = json!({
                "ETag": header("The same on every replica"),
                "X-Inventory-Stale": header("Present while an older version than the files is served"),
            });
            responses["304"] = json!({"description": "`If-None-Match` holds the current ETag"});
            self.parameters.push(json!({
                "name": "If-None-Match",
                "in": "header",
                "description": "The ETag of a reply that the caller has kept",
                "schema": {"type": "string"},
            }));
        }
        self.failures.sort_by_key(|code| code.status());
        for status in self.failures.into_iter().map(Code::status) {
            responses[status.to_string()] =
                json!({"$ref": format!("#/components/responses/Error{status}")});
        }

        let mut operation = json!({"operationId": self.id, "tags": [self.tag], "summary": self.summary, "security": security});
        if !self.parameters.is_empty() {
            operation["parameters"] = self.parameters.into();
        }
        if let Some(body) = self.body {
            operation["requestBody"] = body;
        }
        operation["responses"] = responses;
        operation
    }
}
