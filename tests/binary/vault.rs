//! Ansible Vault. The files in `vaults` were made by ansible-vault, and every secret in them holds `MARKER`.

use serde_json::json;

use crate::sealing::sealed;
use crate::{Folder, Server};

const VARS: &str = include_str!("vaults/vars.yml");

fn inline(key: &str, encrypted: &str) -> String {
    format!(
        "{key}: !vault |\n  {}",
        encrypted.trim().replace('\n', "\n  ")
    )
}

/// The password of `prod-value` is `other`, and that of the rest is `right`.
fn project() -> Folder {
    let values = inline("token", include_str!("vaults/value"))
        + "\n"
        + &inline("prod", include_str!("vaults/prod-value"));
    Folder::with(&[
        ("ansible.cfg", "[defaults]\ninventory = hosts"),
        (
            "hosts",
            "[lab]\nlab1 colour=green\n[live]\nlive1\n[app]\napp1",
        ),
        ("group_vars/live.yml", VARS),
        ("host_vars/app1.yml", &values),
        ("right", "right\r\n"),
        ("other", "other"),
    ])
}

#[test]
fn an_encrypted_file_matters_only_to_the_hosts_that_it_applies_to() {
    let folder = project();
    let ran = folder.run("hostorder explain lab1 colour --strict");
    assert!(
        ran.code == 0
            && ran.stdout.starts_with("colour = \"green\"")
            && !ran.stderr.contains("warning"),
        "{ran:?}"
    );
    assert_eq!(
        folder.json("hostorder inventory -l lab")["hostvars"],
        json!({"lab1": {"colour": "green"}})
    );
    for command in ["explain live1", "inventory"] {
        folder.assert_fails(
            &format!("hostorder {command}"),
            1,
            "group_vars/live.yml: this file is encrypted, and there is no password",
        );
    }
    let skipped = folder.json("hostorder inventory --skip-encrypted --strict");
    assert_eq!(skipped["warnings"][0]["code"], "encrypted_skipped");
    assert!(skipped["hostvars"]["app1"]["token"]["__ansible_vault"].is_string());
}

#[test]
fn a_password_comes_from_a_flag_a_pipe_or_a_setting() {
    let folder = project();
    folder.write(
        "with.cfg",
        b"[defaults]\ninventory = hosts\nvault_identity_list = a@other, b@~/right",
    );
    for command in [
        "hostorder inventory --vault-password-file right --vault-id prod@other",
        "cat right | hostorder inventory --vault-password-file /dev/stdin --vault-id other",
        "ANSIBLE_VAULT_PASSWORD_FILE=right hostorder inventory --vault-password-file other",
        "HOME=$PWD ANSIBLE_CONFIG=with.cfg hostorder inventory",
    ] {
        let hostvars = &folder.json(command)["hostvars"];
        assert_eq!(
            hostvars["live1"],
            json!({"password": "MARKER-1"}),
            "{command}"
        );
        assert_eq!(
            hostvars["app1"],
            json!({"token": "MARKER-2", "prod": "MARKER-3"}),
            "{command}"
        );
    }
    // A value for another vault id stays encrypted, as it would in a play that does not use it.
    let one_id = folder.json("hostorder inventory --vault-password-file right");
    assert!(one_id["hostvars"]["app1"]["prod"]["__ansible_vault"].is_string());
    let matched = "ANSIBLE_VAULT_ID_MATCH=1 hostorder inventory --vault-id dev@right";
    folder.assert_fails(matched, 1, "for the vault id 'default'");
}

#[test]
fn a_wrong_password_or_a_damaged_file_is_named() {
    let folder = project();
    let wrong = "cannot be decrypted: the password is wrong";
    folder.assert_fails(
        "hostorder explain live1 --vault-id other",
        1,
        &format!("group_vars/live.yml: this file {wrong}"),
    );
    folder.assert_fails(
        "hostorder explain app1 --vault-id other",
        1,
        &format!("host_vars/app1.yml:1: this value {wrong}"),
    );
    let last_digit_changed = format!(
        "{}{}",
        &VARS.trim()[..VARS.trim().len() - 2],
        if VARS.trim().ends_with("30") { 31 } else { 30 }
    );
    for (text, complaint) in [
        (&VARS[..200], "is damaged"),
        (&VARS.replace("AES256", "AES"), "is damaged"),
        (&last_digit_changed, wrong),
    ] {
        folder.write("group_vars/live.yml", text.as_bytes());
        folder.assert_fails("hostorder explain live1 --vault-id right", 1, complaint);
    }
    folder.write(
        "group_vars/live.yml",
        format!("\u{feff}{}", VARS.replace('\n', " \r\n")).as_bytes(),
    );
    assert_eq!(
        folder.json("hostorder inventory -l live --vault-id right")["hostvars"]["live1"]["password"],
        "MARKER-1"
    );
}

#[test]
fn a_password_program_is_never_run() {
    let folder = project();
    folder.write("get.sh", b"#!/bin/sh\ntouch ran; echo right");
    folder.output(
        "chmod +x get.sh; echo vault_password_file = get.sh | sed 's/^/\\n/' >> ansible.cfg",
    );
    for command in [
        "hostorder inventory",
        "hostorder explain lab1 --vault-password-file get.sh",
    ] {
        folder.assert_fails(command, 1, "--vault-password-file <(program)");
    }
    folder.output("hostorder explain lab1 && hostorder hosts && test ! -e ran");
}

#[test]
fn what_was_decrypted_is_in_hostvars_and_nowhere_else() {
    let folder = project();
    folder.write("secret.ini", include_bytes!("vaults/hosts.ini"));
    let flags = "-i hosts -i secret.ini --vault-id right --vault-id other";
    let mut reply = folder.json(&format!("hostorder inventory --explain {flags}"));
    assert_eq!(reply["hostvars"].take()["db1"]["key"], "MARKER-4");
    assert_eq!(
        reply["explain"]["hostvars"]["app1"]["token"][0]["sensitive"],
        true
    );
    let mut shown = reply.to_string();
    for host in ["live1", "app1", "db1"] {
        let explained = folder.output(&format!("hostorder explain {host} {flags} 2>&1"));
        assert!(explained.contains("= (sensitive)"), "{explained}");
        shown +=
            &(explained + &folder.output(&format!("hostorder explain {host} {flags} --json 2>&1")));
    }
    folder.write("group_vars/live.yml", include_bytes!("vaults/broken.yml"));
    let broken = folder.run(&format!("hostorder inventory {flags}")).stderr;
    assert!(broken.contains("group_vars/live.yml:"), "{broken}");
    assert!(!(shown + &broken).contains("MARKER"));
}

#[test]
fn the_servers_passwords_open_its_mounts_and_no_request() {
    let folder = project();
    let mounts = "--project p=. --project locked=. --expose-vars p --vault-password-file right";
    let directory = folder.0.path().display();
    let server = Server::start(&format!(
        "cd {directory} && HOSTORDER_TOKEN=token exec hostorder serve {mounts}"
    ));
    assert!(
        server
            .call("/inventories/p?limit=live", "")
            .contains("MARKER-1")
    );
    assert!(!server.call("/inventories/locked", "").contains("MARKER"));
    let files = json!({"ansible.cfg": "[defaults]\nvault_password_file = right", "right": "right", "hosts": "h", "group_vars/all": VARS});
    let reply = server.call(
        "/inventory",
        &json!({"project": {"files": files, "inventory": ["hosts"]}}).to_string(),
    );
    assert!(
        reply.contains("there is no password") && !reply.contains("MARKER"),
        "{reply}"
    );
}

#[test]
fn a_password_file_may_itself_be_encrypted() {
    let folder = project();
    folder.write("team", sealed("other\r\n").as_bytes());
    for command in [
        "hostorder inventory --vault-password-file right --vault-password-file team",
        "hostorder inventory --vault-id prod@team --vault-password-file right",
        "ANSIBLE_VAULT_PASSWORD_FILE=team hostorder inventory --vault-password-file right",
    ] {
        let prod = &folder.json(command)["hostvars"]["app1"]["prod"];
        assert!(
            prod.as_str().is_some_and(|text| text.contains("MARKER")),
            "{command}: {prod}"
        );
    }
    for flags in ["", "--vault-password-file other"] {
        folder.assert_fails(
            &format!("hostorder inventory --vault-password-file team {flags}"),
            1,
            "is itself encrypted",
        );
    }
}
