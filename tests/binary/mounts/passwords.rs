//! Vaults that are rekeyed under a mount, and passwords that change with them.

use super::{becomes_current, becomes_stale, get, is_stale, replace};
use crate::{Folder, Server, eventually};

/// `password: MARKER-1` for the password `right`, and `password: MARKER-5` for `other`.
const FILE: &str = include_str!("../vaults/vars.yml");
const REKEYED_FILE: &str = include_str!("../vaults/other-vars.yml");
/// For the password `right`, for `other`, and for `other` under the vault id `prod`.
const VALUE: &str = include_str!("../vaults/value");
const REKEYED_VALUE: &str = include_str!("../vaults/other-value");
const PROD_VALUE: &str = include_str!("../vaults/prod-value");

const VARS: &str = "inv/group_vars/all.yml";
const SHOWN_VARS: &str = "p/group_vars/all.yml";
const EXPOSED: &str = "inv --expose-vars p --vault-password-file pw";

fn inline(encrypted: &str) -> String {
    format!("password: !vault {encrypted:?}")
}

fn with_vars(vars: &str) -> Folder {
    Folder::with(&[("inv/hosts", "h rack=1"), (VARS, vars), ("pw", "right")])
}

fn shows(server: &Server, secret: &str) -> bool {
    get(server, "/inventories/p")["hostvars"]["h"]["password"] == secret
}

fn etag(server: &Server) -> String {
    let response = server.call("/inventories/p?skip_encrypted", "");
    let header = response.lines().find(|line| line.starts_with("etag"));
    header.unwrap().to_owned()
}

#[test]
fn a_rekeyed_file_makes_the_mount_stale_until_the_password_follows() {
    let folder = with_vars(FILE);
    let server = Server::mounting(&folder, EXPOSED);
    replace(&folder, VARS, REKEYED_FILE);
    becomes_stale(&server, SHOWN_VARS, "the password is wrong");
    assert!(shows(&server, "MARKER-1"));
    replace(&folder, "pw", "other");
    server.signal("HUP");
    eventually(|| shows(&server, "MARKER-5") && !is_stale(&server));

    // The other way round, and with no signal.
    replace(&folder, "pw", "right");
    becomes_stale(&server, SHOWN_VARS, "the password is wrong");
    assert!(shows(&server, "MARKER-5"));
    replace(&folder, VARS, FILE);
    eventually(|| shows(&server, "MARKER-1") && !is_stale(&server));
    assert!(!server.log().contains("MARKER") && !server.log().contains("right"));
}

#[test]
fn so_does_a_value_whatever_the_mount_exposes() {
    for exposure in ["--expose-vars p", "--label-vars p=rack"] {
        let folder = with_vars(&inline(VALUE));
        let server = Server::mounting(&folder, &format!("inv {exposure} --vault-id dev@pw"));
        for (rekeyed, cause) in [
            (REKEYED_VALUE, "the password is wrong"),
            (PROD_VALUE, "no password fits it"),
        ] {
            replace(&folder, VARS, &inline(rekeyed));
            becomes_stale(&server, SHOWN_VARS, cause);
            let rollout = server.call("/inventories/p/rollout", r#"{"by": "var:rack"}"#);
            assert!(rollout.starts_with("HTTP/1.1 200"), "{rollout}");
        }
        replace(&folder, "pw", "other");
        becomes_current(&server, "h");
    }
}

#[test]
fn what_never_opened_holds_nothing_up_and_hides_no_rekeying() {
    let folder = with_vars(FILE);
    folder.write("inv/host_vars/h", REKEYED_FILE.as_bytes());
    let server = Server::mounting(&folder, EXPOSED);
    folder.write("inv/host_vars/new", REKEYED_FILE.as_bytes());
    folder.write("inv/group_vars/ungrouped", inline(PROD_VALUE).as_bytes());
    replace(&folder, "inv/hosts", "h\nnew");
    becomes_current(&server, "h new");
    replace(&folder, VARS, REKEYED_FILE);
    becomes_stale(&server, SHOWN_VARS, "the password is wrong");
}

#[test]
fn a_mount_without_a_password_takes_an_encrypted_value_but_not_a_first_encrypted_file() {
    let folder = with_vars("password: plain");
    let server = Server::mounting(&folder, "inv --label-vars p=rack");
    replace(&folder, VARS, &inline(VALUE));
    replace(&folder, "inv/hosts", "new");
    becomes_current(&server, "new");
    replace(&folder, VARS, FILE);
    becomes_stale(&server, SHOWN_VARS, "there is no password");
}

#[test]
fn a_broken_password_file_keeps_the_last_good_password() {
    let folder = with_vars(FILE);
    let server = Server::mounting(&folder, EXPOSED);
    for (breaking, complaint) in [(": > pw", "is empty"), ("rm pw", "does not exist")] {
        folder.output(breaking);
        eventually(|| server.log().contains(complaint));
    }
    replace(&folder, "inv/hosts", "h\nnew");
    becomes_current(&server, "h new");
    assert!(shows(&server, "MARKER-1"));
    let gauge = |value| format!("hostorder_password_files_stale {value}");
    assert!(server.call("/metrics", "").contains(&gauge(1)));
    replace(&folder, "pw", "right");
    eventually(|| server.call("/metrics", "").contains(&gauge(0)));
}

#[test]
fn a_password_from_a_pipe_is_read_once() {
    let folder = with_vars(FILE);
    folder.output("mkfifo pipe; timeout 20 sh -c 'echo right > pipe' > /dev/null 2>&1 &");
    let server = Server::mounting(&folder, "inv --expose-vars p --vault-password-file pipe");
    server.signal("HUP");
    replace(&folder, "inv/hosts", "h\nnew");
    becomes_current(&server, "h new");
    assert!(shows(&server, "MARKER-1"));
}

#[test]
fn the_etag_changes_when_a_new_password_opens_something() {
    for (vars, secret) in [
        (REKEYED_FILE, "MARKER-5"),
        (&inline(PROD_VALUE), "MARKER-3"),
    ] {
        let folder = with_vars(vars);
        let server = Server::mounting(&folder, EXPOSED);
        let before = etag(&server);
        replace(&folder, "pw", "other");
        eventually(|| shows(&server, secret));
        assert_ne!(etag(&server), before);
    }
}

#[test]
fn no_digest_or_etag_tells_one_wrong_password_from_another() {
    for settings in ["vault_password_file = pw", "vault_identity_list = dev@./pw"] {
        let folder = with_vars(FILE);
        let config = format!("[defaults]\ninventory = inv\n{settings}");
        folder.write("ansible.cfg", config.as_bytes());
        let [one, another, right] = ["one", "another", "right"].map(|password| {
            folder.write("pw", password.as_bytes());
            let server = Server::mounting(&folder, "inv --project p=. --expose-vars p");
            (get(&server, "/inventories"), etag(&server))
        });
        assert_eq!(one, another);
        assert!(one.0 != right.0 && one.1 != right.1);
    }
}
