//! The interactive documentation: Swagger UI, from inside the binary.

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{IntoResponse, Response};

use super::response::typed;

const PAGE: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hostorder</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js"></script>
</html>
"#;

/// Without `validatorUrl: null`, the page would send the spec's address to an outside service.
const START: &str = r##"SwaggerUIBundle({
  url: "openapi.yaml", dom_id: "#docs", validatorUrl: null, tryItOutEnabled: true, deepLinking: true,
});
"##;

pub fn page() -> Response {
    let policy = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'";
    (
        [(CONTENT_SECURITY_POLICY, policy)],
        typed("text/html; charset=utf-8", PAGE),
    )
        .into_response()
}

pub fn asset(name: &str) -> Option<Response> {
    let content_type = match name {
        "start.js" => return Some(typed("text/javascript", START)),
        "swagger-ui-bundle.js" => "text/javascript; charset=utf-8",
        "swagger-ui.css" => "text/css; charset=utf-8",
        _ => return None,
    };
    let file =
        utoipa_swagger_ui::serve(name, utoipa_swagger_ui::Config::default().into()).ok()??;
    Some(typed(content_type, file.bytes))
}
