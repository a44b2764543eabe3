//! Every error, provoked through the service.

use super::*;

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
