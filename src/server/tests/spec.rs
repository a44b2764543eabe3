//! The spec and the manual agree with the service.

use super::*;

#[test]
fn openapi_yaml_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(path, openapi::yaml()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == openapi::yaml(),
        "stale; run `UPDATE_OPENAPI=1 cargo test openapi`"
    );
}

#[test]
fn no_comment_for_rust_readers_is_in_the_spec() {
    let is_for_rust = |line: &&str| line.contains("[`") || line.contains("::");
    assert_eq!(openapi::yaml().lines().find(is_for_rust), None);
}

#[test]
fn the_manual_lists_every_code() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/errors.md")).unwrap();
    let errors = Code::ALL.iter().map(|code| {
        let status = if code.is_served() {
            code.status().to_string()
        } else {
            "none".into()
        };
        format!("| `{}` | {status} | {} |", code.name(), code.meaning())
    });
    let warnings = WarningCode::ALL
        .iter()
        .map(|code| format!("| `{}` | {} |", code.name(), code.meaning()));
    let missing: Vec<_> = errors
        .chain(warnings)
        .filter(|row| !page.contains(row))
        .collect();
    assert!(
        missing.is_empty(),
        "docs/errors.md lacks:\n{}",
        missing.join("\n")
    );
}

#[tokio::test]
async fn every_example_gets_the_reply_shown_and_only_public_routes_skip_the_token() {
    let server = Server::new(EXAMPLE_INVENTORY, &[]);
    let document = openapi::document();
    let paths = document["paths"].as_object().unwrap();
    let posts = ROUTES
        .iter()
        .filter(|route| matches!(route.target, Target::Job(_)));
    assert_eq!(posts.count(), Job::ALL.len(), "the library lacks a job");
    let mut ids = HashSet::new();
    for (path, item) in paths {
        let (method, operation) = item.as_object().unwrap().iter().next().unwrap();
        assert!(
            ids.insert(&operation["operationId"]),
            "{path} has the id of another"
        );
        let mut line = format!(
            "{} {}?",
            method.to_uppercase(),
            path.replace("{name}", "prod")
        );
        for parameter in operation["parameters"].as_array().into_iter().flatten() {
            if parameter["in"] == "query"
                && let Some(value) = parameter["example"].as_str()
            {
                write!(line, "{}={value}&", parameter["name"].as_str().unwrap()).unwrap();
            }
        }
        let body = operation["requestBody"]["content"]["application/json"]["example"].to_string();
        let content = operation["responses"]["200"]["content"]
            .as_object()
            .unwrap();
        let (media_type, expected) = content.iter().next().unwrap();

        let reply = server.send(&line, &[TOKEN], body.clone()).await;
        assert_eq!(reply.status, 200, "{line}");
        assert!(
            reply
                .header("content-type")
                .unwrap()
                .starts_with(media_type),
            "{line}"
        );
        if let Some(example) = expected.get("example") {
            assert_eq!(reply.text(), example.to_string());
        }
        let is_public = !path.starts_with("/inventories") && method == "get";
        assert_eq!(operation["security"] == json!([]), is_public, "{line}");
        let anonymous = server.send(&line, &[], body).await;
        assert_eq!(
            anonymous.status,
            if is_public { 200 } else { 401 },
            "{line}"
        );
    }
}

#[tokio::test]
async fn the_docs_are_whole_and_the_root_leads_there() {
    let server = Server::new("h", &[]);
    assert_eq!(server.get("/").await.header("location"), Some("docs"));
    for asset in server
        .get("/docs")
        .await
        .text()
        .split('"')
        .filter(|part| part.starts_with("docs/"))
    {
        assert_eq!(
            server.send(&format!("GET /{asset}"), &[], ()).await.status,
            200,
            "{asset}"
        );
    }
}
