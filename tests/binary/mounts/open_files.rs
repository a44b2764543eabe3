//! A file is not taken while its writer has it open.

use std::fs::File;
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use super::{becomes_current, becomes_stale, get, hosts, is_stale, replace};
use crate::{Folder, Server, eventually};

const STILL_OPEN: &str = "still has this file open";

/// Long enough for a file that has stood still to be taken.
const SEVERAL_POLLS: Duration = Duration::from_millis(1200);

fn begin(folder: &Folder, name: &str, text: &str) -> File {
    let mut file = File::create(folder.0.path().join(name)).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

fn append_to(folder: &Folder, name: &str) -> File {
    let path = folder.0.path().join(name);
    File::options().append(true).open(path).unwrap()
}

fn finish(mut file: File, text: &str) {
    file.write_all(text.as_bytes()).unwrap();
}

#[test]
fn a_half_written_file_is_not_taken_even_at_sighup() {
    let folder = Folder::with(&[("hosts", "old")]);
    let server = Server::mounting(&folder, "hosts");
    let file = begin(&folder, "hosts", "w1\n");
    becomes_stale(&server, "hosts", STILL_OPEN);
    server.signal("HUP");
    sleep(SEVERAL_POLLS);
    assert!(hosts(&server) == "old" && is_stale(&server));
    assert_eq!(server.log().matches(STILL_OPEN).count(), 1);
    finish(file, "w2\n");
    becomes_current(&server, "w1 w2");
}

#[test]
fn closing_is_enough_and_so_is_writing_the_old_content() {
    let folder = Folder::with(&[("hosts", "old")]);
    let server = Server::mounting(&folder, "hosts");
    for rest in ["2", ""] {
        let file = begin(&folder, "hosts", "w1");
        becomes_stale(&server, "hosts", STILL_OPEN);
        finish(file, rest);
        becomes_current(&server, &format!("w1{rest}"));
    }
    let file = begin(&folder, "hosts", "w");
    becomes_stale(&server, "hosts", STILL_OPEN);
    finish(file, "1");
    becomes_current(&server, "w1");
}

#[test]
fn new_files_vars_files_and_links_are_waited_for_too() {
    let folder = Folder::with(&[
        ("inv/a", "w1"),
        ("elsewhere/b", "w2"),
        ("elsewhere/c", "w3"),
    ]);
    folder.output("ln -s ../elsewhere/b inv/b && ln elsewhere/c inv/c");
    let server = Server::mounting(&folder, "inv --expose-vars p");
    folder.output("mkdir inv/group_vars");
    for (written, read, first, rest) in [
        ("inv/d", "p/d", "w4", "4"),
        ("inv/group_vars/all", "p/group_vars/all", "k: 1", "1"),
        ("elsewhere/b", "p/b", "w2", "2"),
        ("elsewhere/c", "p/c", "w", "33"),
    ] {
        let before = get(&server, "/inventories/p");
        let file = begin(&folder, written, &format!("\n{first}"));
        becomes_stale(&server, read, STILL_OPEN);
        assert_eq!(get(&server, "/inventories/p"), before, "{written}");
        finish(file, rest);
        eventually(|| !is_stale(&server));
    }
    becomes_current(&server, "w1 w22 w33 w44");
    assert_eq!(get(&server, "/inventories/p")["hostvars"]["w1"]["k"], 11);
}

#[test]
fn the_last_of_two_writers_is_waited_for() {
    let folder = Folder::with(&[("hosts", "w1\n")]);
    let server = Server::mounting(&folder, "hosts");
    let [first, second] = [(); 2].map(|()| append_to(&folder, "hosts"));
    finish(first, "w2\n");
    becomes_stale(&server, "hosts", STILL_OPEN);
    assert_eq!(hosts(&server), "w1");
    finish(second, "w3\n");
    becomes_current(&server, "w1 w2 w3");
}

#[test]
fn a_server_that_starts_on_an_open_file_waits_and_then_is_stale() {
    let folder = Folder::with(&[]);
    let file = begin(&folder, "hosts", "w1\n");
    std::thread::spawn(|| {
        sleep(SEVERAL_POLLS);
        finish(file, "w2\n");
    });
    assert_eq!(hosts(&Server::mounting(&folder, "hosts")), "w1 w2");

    let file = begin(&folder, "hosts", "w1\n");
    let server = Server::mounting(&folder, "hosts");
    assert!(is_stale(&server));
    sleep(SEVERAL_POLLS);
    becomes_stale(&server, "hosts", STILL_OPEN);
    finish(file, "w2\n");
    eventually(|| !is_stale(&server));
    assert_eq!(hosts(&server), "w1 w2");
}

#[test]
fn a_reader_or_the_writer_of_a_replaced_file_holds_nothing_up() {
    let folder = Folder::with(&[("hosts", "old")]);
    let server = Server::mounting(&folder, "hosts");
    let _reader = File::open(folder.0.path().join("hosts")).unwrap();
    folder.write("hosts", b"w1");
    becomes_current(&server, "w1");
    assert!(!server.log().contains(STILL_OPEN));

    let _abandoned = begin(&folder, "hosts", "w2");
    replace(&folder, "hosts", "w3");
    becomes_current(&server, "w3");
}
