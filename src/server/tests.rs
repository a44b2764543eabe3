//! The service in process, with no socket.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderMap;
use clap::{Args, FromArgMatches};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::app::App;
use super::metrics::Metrics;
use super::routes::{self, ROUTES, Target};
use super::service::Service;
use super::tokens::Tokens;
use super::{Settings, openapi};
use crate::api::endpoint::{EXAMPLE_INVENTORY, PostEndpoint};
use crate::api::{Job, dist_sort};
use crate::diagnostics::{Code, WarningCode};
use crate::limits::Limits;

const TOKEN: (&str, &str) = ("authorization", "Bearer MARKER-token");

const PANICS: PostEndpoint = PostEndpoint {
    reply: |_, _| panic!("on purpose"),
    ..dist_sort::POST
};

struct Server {
    service: Service,
    _directory: TempDir,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    bytes: Vec<u8>,
}

impl Reply {
    fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

impl Server {
    /// With a token, and `inventory` mounted twice: as `prod`, and with its variables exposed as `open`.
    fn new(inventory: &str, flags: &[&str]) -> Self {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("hosts.ini");
        std::fs::write(&path, inventory).unwrap();
        let mounts = format!("--inventory=prod={0},open={0}", path.display());
        let arguments = ["serve", &mounts, "--expose-vars=open"]
            .into_iter()
            .chain(flags.iter().copied());
        let settings = Settings::from_arg_matches(
            &Settings::augment_args(clap::Command::new("serve")).get_matches_from(arguments),
        )
        .unwrap();
        let app = App::new(
            settings,
            Tokens::fixed(b"MARKER-token").ok(),
            Limits::DEFAULT,
            Metrics::new(),
        )
        .unwrap();
        Self {
            service: Service::new(
                Arc::new(app),
                &[ROUTES, &[routes::post("/panic", &PANICS)]].concat(),
            ),
            _directory: directory,
        }
    }

    async fn send(&self, line: &str, headers: &[(&str, &str)], body: impl Into<Body>) -> Reply {
        let (method, uri) = line.split_once(' ').unwrap();
        let request = headers.iter().fold(
            Request::builder().method(method).uri(uri),
            |request, &(name, value)| request.header(name, value),
        );
        let (head, body) = self
            .service
            .handle(request.body(body.into()).unwrap())
            .await
            .into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            bytes: body.collect().await.unwrap().to_bytes().into(),
        }
    }

    async fn get(&self, uri: &str) -> Reply {
        self.send(&format!("GET {uri}"), &[TOKEN], ()).await
    }

    async fn post(&self, uri: &str, body: Value) -> Reply {
        self.send(&format!("POST {uri}"), &[TOKEN], body.to_string())
            .await
    }
}

/// A body that never arrives.
struct Stalled;

impl hyper::body::Body for Stalled {
    type Data = bytes::Bytes;
    type Error = std::convert::Infallible;

    fn poll_frame(
        self: std::pin::Pin<&mut Self>,
        _: &mut std::task::Context<'_>,
    ) -> std::task::Poll<Option<Result<hyper::body::Frame<Self::Data>, Self::Error>>> {
        std::task::Poll::Pending
    }
}

/// One reply for each code that HTTP can carry, in their order. Every secret in the requests holds `MARKER`.
async fn provoke_every_error() -> (Server, Vec<Reply>) {
    let server = Server::new(
        "[web]\nweb1 password=MARKER",
        &[
            "--max-body=1MiB",
            "--body-timeout=0.05",
            "--queue-timeout=0",
            "--log-requests",
        ],
    );
    let servers = "u:MARKER@a,u:MARKER@b";
    let one = |field: &str, value: Value| json!({"value_to_lookup": "db08", "ref_list": ["db08", "db09"], "src_list": servers, field: value});
    let batch = |field: &str, value: Value| json!({"ref_list": "h", "src_list": servers, "strategy": "balanced", field: value});
    let group = |name, child| json!({"resources": [{"type": "ansible_group", "inventory_group_name": name, "children": [child], "vars": {"k": "MARKER"}}]});
    let source = |content: &str, field: &str, value: Value| json!({"sources": [{"name": "hosts", "content": content}], field: value});
    let planned = json!({"address": "ansible_host.h", "mode": "managed", "type": "ansible_host", "name": "h", "change": {"after_unknown": {"name": true}}});
    let plan = json!({"planned_values": {"root_module": {"resources": [planned]}}, "resource_changes": [planned]});
    let vault = json!({"sources": [{"name": "prod", "files": {"hosts": "h", "group_vars/all": "$ANSIBLE_VAULT;1.1;AES256\nMARKER"}}]});

    let mut replies = vec![
        server.send("POST /dist-sort", &[TOKEN], "src_list=MARKER").await,
        server.send("POST /dist-sort", &[TOKEN, ("content-encoding", "gzip")], "MARKER MARKER").await,
        server.post("/dist-sort", json!({"src_list": servers})).await,
        server.post("/dist-sort", one("src_list", json!([servers, true]))).await,
        server.post("/dist-sort", one("delimeter", json!("MARKER"))).await,
        server.send("POST /dist-sort", &[("authorization", "Bearer MARKER-wrong")], ()).await,
        server.get("/inventories/prod?explain=true").await,
        server.get("/dist_sort?MARKER").await,
        server.get("/inventories/MARKER").await,
        server.get("/dist-sort?src_list=MARKER").await,
        server.send("POST /dist-sort", &[TOKEN], Body::new(Stalled)).await,
        server.send("POST /dist-sort", &[TOKEN], "MARKER".repeat(200_000)).await,
        server.send("POST /dist-sort", &[TOKEN, ("content-encoding", "MARKER")], "MARKER").await,
        server.post("/dist-sort", one("sort_modifier", json!("x"))).await,
        server.post("/dist-sort", one("value_to_lookup", json!("db9"))).await,
        server.post("/dist-sort", one("delimiter", json!(""))).await,
        server.post("/dist-sort/batch", batch("src_list", json!("['MARKER', 'b']"))).await,
        server.post("/dist-sort/batch", batch("src_list", json!("amqp://MARKER,b/x"))).await,
        server.post("/dist-sort/batch", batch("src_list", json!("MARKER,MARKER"))).await,
        server.post("/dist-sort/batch", batch("weights", json!({"u:MARKER@c": 1}))).await,
        server.post("/dist-sort/batch", batch("zones", json!({"db9": "a"}))).await,
        server.post("/merge-vars", group("a", "a")).await,
        server.post("/merge-vars", group("_meta", "a")).await,
        server.post("/merge-vars", json!({"states": [{"encrypted_data": "MARKER"}]})).await,
        server.post("/merge-vars", json!({"states": [plan]})).await,
        server.post("/inventory", source("[web]\nh k=a MARKER", "strict", json!(null))).await,
        server.post("/inventory", vault).await,
        server.post("/hosts", json!({"project": {"files": {"ansible.cfg": "[defaults]\nhash_behaviour = MARKER"}}})).await,
        server.post("/hosts", source("h k=MARKER", "pattern", json!("all[1]"))).await,
        server.get("/inventories/open/dist-sort?value_to_lookup=MARKER&ref_pattern=web&src_pattern=wbe").await,
        server.post("/rollout", source("h k=[MARKER] j=[1]", "by", json!("var:j"))).await,
        server.post("/rollout", source("h k=MARKER", "first", json!("i"))).await,
        server.post("/rollout", source("h k=MARKER", "max_down", json!([{"max": "minority"}]))).await,
        server.post("/diff", json!({"before": source("h k=MARKER", "project", json!(null)), "after": source("i", "project", json!(null)), "max_removed": 0})).await,
        server.post("/hosts", source("h[0:1000000] k=MARKER", "strict", json!(null))).await,
        server.post("/inventory", source("h k=MARKER#MARKER", "strict", json!(true))).await,
        server.post("/panic", json!({})).await,
    ];
    let mut all_memory = server.service.app.capacity.body_memory(1 << 20).share(0);
    all_memory.grow_to(64 << 20).await.unwrap();
    replies.push(
        server
            .send("POST /dist-sort", &[TOKEN], "MARKER".repeat(100_000))
            .await,
    );
    server.service.app.is_draining.store(true, Relaxed);
    replies.push(server.get("/ready").await);
    (server, replies)
}

#[tokio::test]
async fn every_error_has_its_whole_body_pinned_and_leaks_nothing() {
    let log = Arc::new(tempfile::NamedTempFile::new().unwrap());
    let subscriber = tracing_subscriber::fmt()
        .json()
        .with_writer(Arc::new(log.reopen().unwrap()))
        .finish();
    tracing::subscriber::set_global_default(subscriber).unwrap();
    let (server, replies) = provoke_every_error().await;

    let codes: Vec<_> = Code::ALL.iter().filter(|code| code.is_served()).collect();
    assert_eq!(replies.len(), codes.len());
    let (metrics, log) = (
        server.get("/metrics").await,
        std::fs::read_to_string(log.path()).unwrap(),
    );
    let mut bodies = String::new();
    for (reply, code) in replies.iter().zip(codes) {
        assert_eq!(
            (reply.status, &reply.json()["code"]),
            (code.status(), &json!(code.name())),
            "{}",
            reply.text()
        );
        assert_eq!(reply.header("retry-after").is_some(), reply.status == 503);
        assert!(metrics.text().contains(&format!(
            "hostorder_errors_total{{code=\"{}\"}} 1",
            code.name()
        )));
        assert!(log.contains(&format!(
            "\"request_id\":\"{}\"",
            reply.header("x-request-id").unwrap()
        )));
        writeln!(bodies, "{} {:#}", reply.status, reply.json()).unwrap();
    }
    for text in [&bodies, &log, metrics.text()] {
        assert!(!text.contains("MARKER"), "{text}");
    }
    insta::assert_snapshot!("errors", bodies);
}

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
async fn options_in_the_wrong_place_are_refused_and_not_ignored() {
    let server = Server::new("h", &[]);
    let in_body = server
        .send("GET /inventories/prod/hosts", &[TOKEN], r#"{"serial": 1}"#)
        .await;
    let in_query = server
        .post(
            "/dist-sort/batch?strategy=balanced",
            json!({"ref_list": "h", "src_list": "a"}),
        )
        .await;
    assert_eq!([in_body.status, in_query.status], [400; 2]);
    assert_eq!(
        server
            .send("GET /inventories/prod/hosts", &[TOKEN], "null")
            .await
            .status,
        200
    );
    assert!(
        server
            .get("/inventories/prod/hosts?pattern=all:&h")
            .await
            .text()
            .contains("%26")
    );
}

#[tokio::test]
async fn strict_catches_a_misspelt_exclusion_in_a_server_pattern() {
    let server = Server::new("[db]\ndb[1:2]", &[]);
    let uri = "/inventories/prod/dist-sort?value_to_lookup=db1&ref_pattern=db&src_pattern=db:!dbb1";
    assert_eq!(
        server.get(uri).await.json()["sorted_list"],
        json!(["db1", "db2"])
    );
    let cause = "no_match: 'dbb1' matches no host or group; did you mean 'db1'?";
    assert_eq!(
        server.get(&format!("{uri}&strict")).await.json()["stderr"],
        cause
    );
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

#[tokio::test]
async fn a_mount_shows_variables_only_where_they_are_exposed() {
    let server = Server::new("h version=1.10", &[]);
    assert_eq!(
        server.get("/inventories/prod?strict").await.json(),
        json!({"groups": {"all": ["h"], "ungrouped": ["h"]}})
    );
    assert_eq!(
        server.get("/inventories/prod/hosts").await.json()["warnings"],
        json!([])
    );
    let open = server.get("/inventories/open?explain=yes").await.json();
    assert_eq!(
        open["explain"]["hostvars"]["h"]["version"],
        json!([{"source": "hosts.ini", "line": 1, "group": null, "value": 1.1}])
    );
    assert_eq!(open["warnings"][0]["code"], "lossy_number");
}

#[tokio::test]
async fn a_mount_orders_as_the_plain_route_does() {
    let server = Server::new("[web]\nw[1:5000]\n[db]\nd[1:4]", &[]);
    let hosts: Vec<_> = (1..=5000).map(|number| format!("w{number}")).collect();
    for (strategy, modifier) in [
        ("rotate", 2),
        ("balanced", 0),
        ("balanced", 1),
        ("balanced", 0),
    ] {
        let plain = json!({"value_to_lookup": "w77", "ref_list": hosts, "src_list": ["d1", "d2", "d3", "d4"], "strategy": strategy, "sort_modifier": modifier});
        let query = format!(
            "value_to_lookup=w77&ref_pattern=web&src_pattern=db&strategy={strategy}&sort_modifier={modifier}"
        );
        assert_eq!(
            server
                .get(&format!("/inventories/prod/dist-sort?{query}"))
                .await
                .text(),
            server.post("/dist-sort", plain).await.text()
        );
    }
    let mixed = server
        .post(
            "/inventories/prod/dist-sort/batch",
            json!({"ref_pattern": "web[0:1]", "src_list": "x|y", "delimiter": "|"}),
        )
        .await;
    assert_eq!(
        mixed.json()["sorted_lists"],
        json!({"w1": "x|y", "w2": "y|x"})
    );
    for serial in ["serial=1&serial=75%25", "serial=1,75%25"] {
        let batches = json!([["d1"], ["d2", "d3", "d4"]]);
        assert_eq!(
            server
                .get(&format!("/inventories/prod/hosts?pattern=db&{serial}"))
                .await
                .json()["batches"],
            batches
        );
    }
}

#[tokio::test]
async fn an_etag_stands_for_one_reply_on_any_replica() {
    let [a, b, edited] = ["h", "h", "i"].map(|inventory| Server::new(inventory, &[]));
    let etag = a
        .get("/inventories/prod")
        .await
        .header("etag")
        .unwrap()
        .to_owned();
    let status = async |server: &Server, uri: &str| {
        server
            .send(
                &format!("GET {uri}"),
                &[TOKEN, ("if-none-match", &format!("\"x\", W/{etag}"))],
                (),
            )
            .await
            .status
    };
    assert_eq!(status(&b, "/inventories/prod").await, 304);
    assert_eq!(status(&edited, "/inventories/prod").await, 200);
    assert_eq!(status(&a, "/inventories/open").await, 200);
    assert_eq!(status(&a, "/inventories/prod/hosts").await, 200);
    assert_eq!(status(&a, "/inventories/prod?limit=h").await, 200);
}

#[tokio::test]
async fn gzip_works_both_ways_but_never_on_an_error() {
    let server = Server::new("h", &[]);
    let hosts: Vec<_> = (0..20_000).map(|number| format!("host{number}")).collect();
    let request = json!({"ref_list": hosts, "src_list": "a,b"});
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(request.to_string().as_bytes()).unwrap();
    let headers = [
        TOKEN,
        ("content-encoding", "gzip"),
        ("accept-encoding", "br, gzip;q=0.5"),
    ];
    let reply = server
        .send("POST /dist-sort/batch", &headers, encoder.finish().unwrap())
        .await;
    let mut text = String::new();
    GzDecoder::new(&reply.bytes[..])
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(
        (reply.header("content-encoding"), text.as_str()),
        (
            Some("gzip"),
            server
                .post("/dist-sort/batch", request.clone())
                .await
                .text()
        )
    );

    let declined = server
        .send(
            "POST /dist-sort/batch",
            &[TOKEN, ("accept-encoding", "gzip;q=0")],
            request.to_string(),
        )
        .await;
    assert_eq!(declined.text(), text);
    let unknown_host =
        json!({"value_to_lookup": "x", "ref_list": hosts, "src_list": "a"}).to_string();
    assert_eq!(
        server
            .send("POST /dist-sort", &[TOKEN, headers[2]], unknown_host)
            .await
            .json()["ref_list"][19_999],
        "host19999"
    );
}

#[tokio::test]
async fn a_request_id_is_passed_through_if_it_is_fit_for_a_log() {
    let server = Server::new("h", &[]);
    assert_eq!(
        server
            .send("GET /health", &[("x-request-id", "abc-1")], ())
            .await
            .header("x-request-id"),
        Some("abc-1")
    );
    let made = server
        .send("GET /health", &[("x-request-id", "a b")], ())
        .await;
    assert!(
        made.header("x-request-id")
            .unwrap()
            .bytes()
            .all(|byte| byte.is_ascii_digit())
    );
}

#[tokio::test]
async fn metrics_are_labelled_by_route_template() {
    let server = Server::new("h", &[]);
    for uri in [
        "/inventories/prod/hosts",
        "/inventories/open/hosts",
        "/anything",
    ] {
        server.get(uri).await;
    }
    let metrics = server.get("/metrics").await;
    for line in [
        r#"hostorder_http_requests_total{route="/inventories/{name}/hosts",status="200"} 2"#,
        r#"hostorder_http_requests_total{route="unmatched",status="404"} 1"#,
        r#"hostorder_http_request_duration_seconds_count{route="unmatched"} 1"#,
        r#"hostorder_http_requests_in_flight 1"#,
        r#"hostorder_inventory_hosts{inventory="prod"} 1"#,
    ] {
        assert!(metrics.text().lines().any(|found| found == line), "{line}");
    }
}

#[tokio::test]
async fn caches_are_told_what_varies_and_what_not_to_keep() {
    let server = Server::new("h k=1", &[]);
    for (uri, cache_control) in [
        ("/inventories/open", Some("no-store")),
        ("/inventories/prod", None),
    ] {
        let fresh = server.get(uri).await;
        let known = [TOKEN, ("if-none-match", fresh.header("etag").unwrap())];
        let unchanged = server.send(&format!("GET {uri}"), &known, ()).await;
        assert_eq!([fresh.status, unchanged.status], [200, 304]);
        for reply in [&fresh, &unchanged] {
            assert_eq!(
                (reply.header("vary"), reply.header("cache-control")),
                (Some("accept-encoding"), cache_control)
            );
        }
    }
    for (uri, body) in [
        ("/inventory", json!({"sources": [{"content": "h"}]})),
        ("/merge-vars", json!({"states": []})),
    ] {
        assert_eq!(
            server.post(uri, body).await.header("cache-control"),
            Some("no-store")
        );
    }
}

#[tokio::test]
async fn an_unknown_content_encoding_is_told_which_one_is_read() {
    let server = Server::new("h", &[]);
    for coding in ["br", "gzip, br", "gzip, gzip"] {
        let reply = server
            .send("POST /hosts", &[TOKEN, ("content-encoding", coding)], "{}")
            .await;
        assert_eq!(
            (reply.status, reply.header("accept-encoding")),
            (415, Some("gzip"))
        );
    }
}
