//! Headers, encodings and metrics.

use super::*;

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
