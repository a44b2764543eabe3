//! No client, and no reader of the log, can keep the server from the others.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use serde_json::json;

use crate::{Folder, Server, eventually, post_head, rest_of};

const OK: &str = "HTTP/1.1 200";

fn batch_of(hosts: usize) -> String {
    json!({"ref_list": (0..hosts).map(|number| format!("host{number}")).collect::<Vec<_>>(), "src_list": "a"})
        .to_string()
}

/// A request for `/hosts` that is short, and under a raised `--max-steps` runs for minutes.
fn endless_request() -> String {
    let body = json!({"sources": [{"content": "h[1:50000]"}], "pattern": "*x*y,".repeat(100_000)})
        .to_string();
    post_head("/hosts", body.len()) + &body
}

fn in_flight(server: &Server) -> usize {
    let metrics = server.call("/metrics", "");
    let line = metrics
        .lines()
        .find_map(|line| line.strip_prefix("hostorder_http_requests_in_flight "))
        .unwrap();
    line.parse::<usize>().unwrap() - 1
}

#[test]
fn an_unread_log_loses_lines_and_nothing_else() {
    let (mut server, _unread) =
        Server::start_with_unread_log("exec hostorder serve --drain-seconds 0 1>&2");
    for _ in 0..60 {
        let requests = "GET /nowhere HTTP/1.1\r\n\r\n".repeat(100)
            + "GET /health HTTP/1.1\r\nConnection: close\r\n\r\n";
        assert!(rest_of(server.connect(&requests)).ends_with(r#"{"status":"ok"}"#));
    }
    let metrics = server.call("/metrics", "");
    assert!(
        metrics.contains("hostorder_log_lines_dropped_total")
            && !metrics.contains("dropped_total 0\n")
    );
    server.signal("TERM");
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_declared_size_takes_no_memory() {
    let server = Server::start("exec hostorder serve --queue-timeout 0.2");
    let sizes = [4 << 20; 20].into_iter().chain([64 << 20; 5]);
    let _silent: Vec<_> = sizes
        .map(|size| server.connect(&post_head("/hosts", size)))
        .collect();
    eventually(|| in_flight(&server) == 25);
    assert!(
        server
            .call("/dist-sort/batch", &batch_of(10_000))
            .starts_with(OK)
    );
    assert!(
        server
            .call("/dist-sort/batch", &(batch_of(1) + &" ".repeat(5 << 20)))
            .starts_with(OK)
    );
}

#[test]
fn a_stalled_body_gives_its_memory_to_one_that_waits() {
    let server = Server::start(
        "exec hostorder serve --max-body 8MiB --max-body-memory 8MiB --queue-timeout 20",
    );
    let stalled = server.connect(&(post_head("/hosts", 8 << 20) + &" ".repeat((8 << 20) - 1)));
    // The kernel may still hold the last few megabytes.
    std::thread::sleep(Duration::from_millis(500));
    assert!(
        server
            .call("/dist-sort/batch", &(batch_of(1) + &" ".repeat(7 << 20)))
            .starts_with(OK)
    );
    assert!(rest_of(stalled).contains("came too slowly"));
}

#[test]
fn brief_jobs_pass_long_ones_and_a_job_stops_with_its_client() {
    let folder = Folder::with(&[("hosts", "web[1:20000]")]);
    let server = Server::mounting(
        &folder,
        "hosts --max-steps 1000000000000 --queue-timeout 20",
    );
    let cores = std::thread::available_parallelism().unwrap().get().max(2);
    let long: Vec<_> = (0..cores + 2)
        .map(|_| server.connect(&with_token(&endless_request())))
        .collect();
    eventually(|| in_flight(&server) == long.len());

    let regex = json!({"sources": [{"content": "web1\nweb2"}], "pattern": "~web\\d"}).to_string();
    assert!(server.call("/hosts", &regex).starts_with(OK));
    assert!(
        server
            .call("/inventories/p/hosts?pattern=web1", "")
            .starts_with(OK)
    );
    assert!(
        server
            .call("/dist-sort/batch", &batch_of(10_000))
            .starts_with(OK)
    );
    assert_eq!(in_flight(&server), long.len());

    drop(long);
    eventually(|| in_flight(&server) == 0);
    let longer = json!({"sources": [{"content": "h[1:500000]"}], "pattern": "h1"}).to_string();
    assert!(server.call("/hosts", &longer).starts_with(OK));
}

fn with_token(request: &str) -> String {
    request.replacen("\r\n", "\r\nAuthorization: Bearer token\r\n", 1)
}

#[test]
fn a_client_that_half_closes_gets_its_whole_reply() {
    let server = Server::start("exec hostorder serve");
    let slow =
        json!({"sources": [{"content": "h[1:20000]"}], "pattern": "*x*y,".repeat(300) + "h1"})
            .to_string();
    let quick = std::iter::repeat_n(("/dist-sort/batch", batch_of(10_000)), 10);
    for (path, body) in quick.chain([("/hosts", slow)]) {
        let stream = server.connect(&(post_head(path, body.len()) + &body));
        stream.shutdown(Shutdown::Write).unwrap();
        let response = rest_of(stream);
        assert!(
            response.starts_with(OK) && response.ends_with('}'),
            "{response:.200}"
        );
    }
}

#[test]
fn connections_that_do_nothing_make_room() {
    let kept_alive = |server: &Server| {
        let mut stream = server.connect("GET /health HTTP/1.1\r\n\r\n");
        stream.read_exact(&mut [0]).unwrap();
        stream
    };
    let kinds: [fn(&Server) -> TcpStream; 4] = [
        kept_alive,
        |server| server.connect(""),
        |server| server.connect("GET /hea"),
        |server| server.connect(&post_head("/hosts", 10)),
    ];
    for occupy in kinds {
        let server = Server::start(
            "exec hostorder serve --max-connections 4 --header-timeout 600 --body-timeout 600",
        );
        let _occupants: Vec<_> = (0..4).map(|_| occupy(&server)).collect();
        assert!(server.call("/health", "").starts_with(OK));
    }
}

#[test]
fn a_low_limit_on_descriptors_is_raised_or_reported() {
    let raised = Server::start("ulimit -Sn 100 && exec hostorder serve --max-connections 200");
    assert!(raised.log().contains("raised ulimit -n"));
    let server = Server::start("ulimit -n 100 && exec hostorder serve --header-timeout 600");
    assert!(server.log().contains("ulimit -n is too low"));
    let _idle: Vec<_> = (0..150).map(|_| server.connect("")).collect();
    assert!(server.call("/health", "").starts_with(OK));
}

#[test]
fn headers_may_have_64_kib_and_no_more() {
    let server = Server::start("exec hostorder serve");
    for (size, status) in [(60_000, "200"), (66_000, "431"), (100_000, "431")] {
        let mut stream = server.connect("GET /health HTTP/1.1\r\nConnection: close\r\nX-Padding: ");
        // The server may close the connection before it has read all of this.
        _ = stream.write_all(("x".repeat(size) + "\r\n\r\n").as_bytes());
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        assert_eq!(&start[9..], status.as_bytes(), "{size}");
    }
}
