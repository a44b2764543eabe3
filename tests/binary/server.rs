//! What only a real socket or a real signal can show.

use std::io::{Read, Write};

use crate::{Folder, Server, eventually, post_head, rest_of};

const BATCH: &str = r#"{"ref_list": "a", "src_list": "x"}"#;

#[test]
fn sigterm_fails_readiness_and_a_second_signal_lets_running_requests_finish() {
    let mut server = Server::start("exec hostorder serve --drain-seconds 600");
    let (mut running, idle) = (
        server.connect(&post_head("/dist-sort/batch", BATCH.len())),
        server.connect(""),
    );
    server.signal("TERM");
    eventually(|| server.call("/ready", "").starts_with("HTTP/1.1 503"));
    let response = rest_of(server.connect("GET /health HTTP/1.1\r\n\r\n"));
    assert!(
        response.starts_with("HTTP/1.1 200") && response.contains("connection: close"),
        "{response}"
    );

    server.signal("TERM");
    assert_eq!(rest_of(idle), "");
    running.write_all(BATCH.as_bytes()).unwrap();
    assert!(rest_of(running).starts_with("HTTP/1.1 200"));
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_stuck_request_cannot_hold_up_the_exit() {
    let mut server =
        Server::start("exec hostorder serve --drain-seconds 600 --shutdown-seconds 0.2");
    let _stuck = server.connect(&post_head("/hosts", 10));
    eventually(|| server.call("/metrics", "").contains("in_flight 2"));
    server.signal("INT");
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn slow_and_idle_clients_are_let_go() {
    let server = Server::start(
        "exec hostorder serve --header-timeout 0.2 --body-timeout 0.2 --idle-timeout 600",
    );
    let request = "GET /health HTTP/1.1\r\n\r\n";
    let mut kept_alive = server.connect(request);
    assert_eq!(rest_of(server.connect("")), "");
    assert_eq!(rest_of(server.connect("GET /health HTT")), "");
    assert!(rest_of(server.connect(&post_head("/hosts", 10))).starts_with("HTTP/1.1 408"));
    // It has outlived the header timeout, which applies again once a second request begins.
    kept_alive.write_all(request.as_bytes()).unwrap();
    let mut responses = Vec::new();
    while responses
        .windows(4)
        .filter(|bytes| bytes == b"\"ok\"")
        .count()
        < 2
    {
        let mut byte = [0];
        kept_alive.read_exact(&mut byte).unwrap();
        responses.extend(byte);
    }
    kept_alive.write_all(b"GET /hea").unwrap();
    assert_eq!(rest_of(kept_alive), "}");

    let impatient = Server::start("exec hostorder serve --idle-timeout 0.2");
    assert!(rest_of(impatient.connect(request)).ends_with(r#"{"status":"ok"}"#));
}

#[test]
fn a_client_that_never_reads_gives_its_memory_back() {
    let server = Server::start(
        "exec hostorder serve --max-job-memory 48MiB --body-timeout 3 --queue-timeout 0",
    );
    let body = format!(
        r#"{{"ref_list": "{}", "src_list": "{}"}}"#,
        (0..1000).map(|n| format!("{n},")).collect::<String>(),
        "x".repeat(30_000)
    );
    let mut hoarder = server.connect(&(post_head("/dist-sort/batch", body.len()) + &body));
    hoarder.read_exact(&mut [0]).unwrap();
    assert!(
        server
            .call("/dist-sort/batch", &body)
            .starts_with("HTTP/1.1 503")
    );
    assert!(
        server
            .call("/dist-sort/batch", BATCH)
            .starts_with("HTTP/1.1 200")
    );
    eventually(|| {
        server
            .call("/dist-sort/batch", &body)
            .starts_with("HTTP/1.1 200")
    });
}

#[test]
fn a_refusal_reaches_a_client_that_is_still_sending() {
    let server = Server::start("exec hostorder serve --max-body 1KiB");
    let large = " ".repeat(20 << 20);
    for (path, status) in [("/hosts", "413"), ("/nowhere", "404"), ("/health", "405")] {
        assert!(
            server
                .call(path, &large)
                .starts_with(&format!("HTTP/1.1 {status}"))
        );
    }
    let chunked = |body: &str| {
        let head =
            "POST /dist-sort/batch HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked";
        rest_of(server.connect(&format!(
            "{head}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
            body.len()
        )))
    };
    assert!(chunked(BATCH).starts_with("HTTP/1.1 200"));
    assert!(chunked(&large).starts_with("HTTP/1.1 413"));
}

#[test]
fn a_mount_reloads_and_survives_a_broken_or_empty_file() {
    let folder = Folder::with(&[("hosts", "old"), ("token", "\u{feff}token\r\n")]);
    let server = Server::start(&format!(
        "cd {} && exec hostorder serve --inventory p=$PWD/hosts --token-file token",
        folder.0.path().display()
    ));
    for (broken, cause) in [
        ("[a", "not closed"),
        ("", "this source is empty"),
        ("h\npassword=x", "holds '='"),
    ] {
        folder.write("hosts", broken.as_bytes());
        eventually(|| server.call("/inventories", "").contains(cause));
        let response = server.call("/inventories/p/hosts", "");
        assert!(response.contains(r#"["old"]"#) && response.contains("x-inventory-stale: true"));
        assert!(
            server
                .call("/inventories/p/hosts?strict", "")
                .contains("stale_inventory")
        );
    }
    folder.output("rm hosts");
    eventually(|| {
        server
            .call("/inventories", "")
            .contains(r#"(os error 2)","code":"invalid_source","source":"hosts""#)
    });
    folder.write("hosts", b"new");
    eventually(|| {
        server
            .call("/inventories/p/hosts", "")
            .contains(r#"["new"]"#)
    });
    assert!(server.call("/inventories", "").contains(r#""error":null"#));
}

#[test]
fn unsafe_settings_stop_the_server_from_starting() {
    let folder = Folder::with(&[("hosts", "h"), ("broken", "[a")]);
    folder.assert_fails(
        "hostorder serve --inventory p=hosts",
        1,
        "--inventory needs a token",
    );
    folder.assert_fails("HOSTORDER_TOKEN= hostorder serve", 1, "not empty");
    folder.assert_fails(
        "HOSTORDER_TOKEN=t hostorder serve --inventory p=broken",
        1,
        "broken:1:",
    );
    folder.assert_fails(
        "HOSTORDER_TOKEN=t hostorder serve --inventory p=hosts --expose-vars q",
        1,
        "not mounted",
    );
    folder.assert_fails("hostorder serve --token t", 2, "unexpected argument");
}

#[test]
fn health_probes_a_running_server() {
    let (server, folder) = (Server::start("exec hostorder serve"), Folder::with(&[]));
    let probe = format!(
        "HOSTORDER_LISTEN={} hostorder health",
        server.address.replace("127.0.0.1", "0.0.0.0")
    );
    folder.output(&probe);
    drop(server);
    folder.assert_fails(&probe, 1, "no healthy server");
}
