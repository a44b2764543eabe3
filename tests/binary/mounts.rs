//! A mount is current, or says that it is not.

mod no_hosts;
#[cfg(target_os = "linux")]
mod open_files;
mod passwords;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::Value;

use crate::{Folder, Server, eventually};

const FILES: [(&str, &str); 3] = [
    ("inv/10-web", "[web]\nw1\nw2\n[frozen]"),
    ("inv/20-frozen", "[frozen]\nw2"),
    ("inv/group_vars/all", "k: 1"),
];
const NOT_FROZEN: &str = "/inventories/p/hosts?pattern=web:!frozen";

fn is_stale(server: &Server) -> bool {
    server
        .call(NOT_FROZEN, "")
        .contains("x-inventory-stale: true")
}

fn get(server: &Server, path: &str) -> Value {
    let response = server.call(path, "");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// All hosts that are served, with spaces between them.
fn hosts(server: &Server) -> String {
    let hosts = get(server, "/inventories/p/hosts")["hosts"].take();
    let hosts: Vec<String> = serde_json::from_value(hosts).unwrap();
    hosts.join(" ")
}

#[track_caller]
fn becomes_current(server: &Server, expected: &str) {
    eventually(|| hosts(server) == expected && !is_stale(server));
}

/// Waits for the mount to be stale for this `cause`, in this `file`.
#[track_caller]
fn becomes_stale(server: &Server, file: &str, cause: &str) {
    eventually(|| {
        let error = &get(server, "/inventories")["inventories"][0]["error"];
        error["source"] == file && error["stderr"].as_str().unwrap().contains(cause)
    });
    let strict = server.call("/inventories/p/hosts?strict", "");
    assert!(is_stale(server) && strict.contains("stale_inventory"));
}

/// Puts a whole file in the place of `name`.
fn replace(folder: &Folder, name: &str, text: &str) {
    folder.write(".next", text.as_bytes());
    folder.output(&format!("mv .next {name}"));
}

/// Runs `check` while `name` is rewritten twenty times a second with what `content` gives.
fn while_rewriting(
    folder: &Folder,
    name: &str,
    content: fn(usize) -> String,
    check: impl FnOnce(),
) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for round in (0..1000).take_while(|_| !is_done.load(Relaxed)) {
                folder.write(name, content(round).as_bytes());
                std::thread::sleep(Duration::from_millis(50));
            }
        });
        check();
        is_done.store(true, Relaxed);
    });
}

#[test]
fn a_truncated_file_of_a_directory_makes_the_mount_stale() {
    let folder = Folder::with(&FILES);
    let server = Server::mounting(&folder, "inv --expose-vars p");
    for (name, text) in &FILES[1..] {
        folder.write(name, b"");
        eventually(|| {
            server
                .call("/inventories", "")
                .contains(&name.replace("inv", "p"))
        });
        assert!(is_stale(&server) && server.call(NOT_FROZEN, "").contains(r#""hosts":["w1"]"#));
        assert!(
            server
                .call(&format!("{NOT_FROZEN}&strict"), "")
                .contains("stale_inventory")
        );
        folder.write(name, text.as_bytes());
        eventually(|| !is_stale(&server));
    }
    folder.write("inv/20-frozen", b"# nobody");
    eventually(|| {
        server
            .call(&format!("{NOT_FROZEN}&strict"), "")
            .contains(r#""hosts":["w1","w2"]"#)
    });
}

#[test]
fn a_replica_that_starts_on_a_truncated_file_fails_under_strict() {
    let folder = Folder::with(&[FILES[0], ("inv/20-frozen", "")]);
    let server = Server::mounting(&folder, "inv");
    assert!(
        server
            .call(&format!("{NOT_FROZEN}&strict"), "")
            .contains("empty_source")
    );
}

#[test]
fn a_file_that_keeps_changing_makes_the_mount_stale_until_it_stops() {
    let folder = Folder::with(&FILES);
    let server = Server::mounting(&folder, "inv");
    while_rewriting(
        &folder,
        "inv/30-churn",
        |round| format!("# {round}"),
        || {
            folder.write("inv/10-web", b"[web]\nw2\nw3");
            eventually(|| is_stale(&server));
            assert!(server.call("/inventories", "").contains("not stood still"));
            assert!(
                server
                    .call("/metrics", "")
                    .contains(r#"inventory_stale{inventory="p"} 1"#)
            );
        },
    );
    eventually(|| {
        server
            .call(&format!("{NOT_FROZEN}&strict"), "")
            .contains(r#""hosts":["w3"]"#)
    });
}

#[test]
fn a_file_that_is_written_again_unchanged_holds_nothing_up() {
    let folder = Folder::with(&FILES);
    let server = Server::mounting(&folder, "inv");
    while_rewriting(
        &folder,
        "inv/20-frozen",
        |_| FILES[1].1.to_owned(),
        || {
            folder.write("inv/10-web", b"[web]\nw2\nw3");
            eventually(|| {
                server
                    .call(&format!("{NOT_FROZEN}&strict"), "")
                    .contains(r#""hosts":["w3"]"#)
            });
        },
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_passing_read_error_is_tried_again() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let folder = Folder::with(&[("hosts", "old")]);
    let server = Server::mounting(&folder, "hosts");
    let pid = Pid::from_raw(server.child.id() as i32);
    let no_descriptors = Rlimit {
        current: Some(0),
        ..getrlimit(Resource::Nofile)
    };
    let usual = prlimit(pid, Resource::Nofile, no_descriptors).unwrap();
    folder.write("hosts", b"new");
    eventually(|| server.log().contains("Too many open files"));
    prlimit(pid, Resource::Nofile, usual).unwrap();
    eventually(|| {
        server
            .call("/inventories/p/hosts?strict", "")
            .contains(r#"["new"]"#)
    });
}

#[test]
fn a_request_is_judged_alike_whether_or_not_its_patterns_are_cached() {
    let folder = Folder::with(&[("hosts", "w[1:3000]\nd[1:30]")]);
    let costly_pattern = "?*,".repeat(25) + "!d*";
    let query =
        format!("value_to_lookup=w1&ref_pattern={costly_pattern}&src_pattern=d*&strategy=balanced");
    // The placement takes 300,000 steps.
    for (steps, status) in [(290_000, "422"), (310_000, "200")] {
        let server = Server::mounting(&folder, &format!("hosts --max-steps {steps}"));
        let ask =
            |()| server.call(&format!("/inventories/p/dist-sort?{query}"), "")[9..12].to_owned();
        assert_eq!([(); 3].map(ask), [status; 3]);
    }
}
