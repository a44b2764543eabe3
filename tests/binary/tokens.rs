//! Rotating a token, and the signals around it.

use crate::{Folder, Server, eventually, rest_of};

fn start(folder: &Folder) -> Server {
    let directory = folder.0.path().display();
    Server::start(&format!(
        "cd {directory} && exec hostorder serve --token-file tokens --inventory p=hosts"
    ))
}

fn accepts(server: &Server, token: &str) -> bool {
    let request = format!(
        "GET /inventories HTTP/1.1\r\nAuthorization: Bearer {token}\r\nConnection: close\r\n\r\n"
    );
    rest_of(server.connect(&request)).starts_with("HTTP/1.1 200")
}

#[test]
fn a_token_file_is_followed_and_a_broken_one_keeps_the_last_good_set() {
    let folder = Folder::with(&[("hosts", "h"), ("tokens", "old-MARKER")]);
    let server = start(&folder);
    folder.write(
        "tokens",
        "\u{feff}# January\r\nold-MARKER\r\n\r\n  new-MARKER \r\n".as_bytes(),
    );
    eventually(|| accepts(&server, "new-MARKER"));
    assert!(
        accepts(&server, "old-MARKER") && !accepts(&server, "# January") && !accepts(&server, "")
    );

    for (broken, complaint) in [
        ("", "holds no token"),
        ("new-MARKER\ntwo MARKER", "tokens:2: a token must be"),
    ] {
        folder.write("tokens", broken.as_bytes());
        eventually(|| server.log().contains(complaint));
        assert!(accepts(&server, "old-MARKER") && accepts(&server, "new-MARKER"));
        assert!(
            server
                .call("/metrics", "")
                .contains("hostorder_token_file_stale 1")
        );
    }
    folder.write("tokens", b"new-MARKER\n");
    eventually(|| !accepts(&server, "old-MARKER"));
    assert!(accepts(&server, "new-MARKER") && !server.log().contains("MARKER"));
}

#[cfg(target_os = "linux")]
#[test]
fn half_of_a_token_is_not_accepted_while_its_writer_pauses() {
    use std::io::Write;

    let folder = Folder::with(&[("hosts", "h"), ("tokens", "old")]);
    let server = start(&folder);
    let mut file = std::fs::File::create(folder.0.path().join("tokens")).unwrap();
    file.write_all(b"ne").unwrap();
    server.signal("HUP");
    std::thread::sleep(std::time::Duration::from_millis(1200));
    assert!(accepts(&server, "old") && !accepts(&server, "ne"));
    file.write_all(b"w").unwrap();
    drop(file);
    eventually(|| accepts(&server, "new"));
}

#[test]
fn sighup_rereads_and_does_not_stop_the_server() {
    let folder = Folder::with(&[("hosts", "old"), ("tokens", "first")]);
    let server = start(&folder);
    folder.write("tokens", b"token");
    folder.write("hosts", b"new");
    server.signal("HUP");
    eventually(|| {
        server
            .call("/inventories/p/hosts", "")
            .contains(r#"["new"]"#)
    });
    eventually(|| server.log().contains("rereading"));
}

#[test]
fn sigterm_is_handled_while_the_mounts_are_still_loading() {
    // Opening a named pipe waits for the other side, so the signal comes while the server is reading it.
    let script = "mkfifo hosts; HOSTORDER_TOKEN=t hostorder serve --inventory p=hosts & exec 3> hosts; kill $!; wait $!";
    assert_eq!(Folder::with(&[]).run(script).code, 0);
}
