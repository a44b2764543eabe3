//! Rollouts on the command line and on a mount.

use crate::{Folder, Server};

fn racks() -> Folder {
    Folder::with(&[
        (
            "hosts",
            "[data]\nd1 rack=r1\nd2 rack=r2\nd3 rack=r1\nd4\nd5 rack=r2\nd6 rack=r1 password=MARKER",
        ),
        ("host_vars/d4.yml", "rack: r3"),
    ])
}

#[test]
fn the_terminal_shows_each_batch_and_what_limits_them() {
    let shown = "1  rack r1  d1 d3 d6
2  rack r2  d2 d5
3  rack r3  d4

6 hosts in 3 batches, which is the fewest possible
limited by var:rack: 3 values, one after another
";
    assert_eq!(
        racks().output("hostorder rollout -i hosts data --by var:rack"),
        shown
    );
}

#[test]
fn flags_add_to_the_rules_of_a_file_and_a_broken_file_is_named() {
    let folder = racks();
    folder.write(
        "rules.yml",
        b"\xef\xbb\xbfserial: 1\r\nmax_down:\r\n  - {per: 'var:rack', max: 50%}\r\nlast: [d1]\r\n",
    );
    let reply = folder.json("hostorder rollout -i hosts --rules rules.yml --serial 9 --max-down d2,d4=1 --last d6 --json");
    assert_eq!(
        reply["batches"].to_string(),
        r#"[["d2","d3"],["d4","d5"],["d1"],["d6"]]"#
    );
    for (text, complaint) in [
        (
            "max_down: [{max: 1}]\nmax_down: []",
            "rules.yml:2: this key is repeated",
        ),
        ("# nothing", "rules.yml: this must be a mapping"),
        ("maxdown: [{max: 1}]", "did you mean 'max_down'"),
        ("max_down: [{max: 1.5}]", "(at max_down[0].max)"),
    ] {
        folder.write("rules.yml", text.as_bytes());
        folder.assert_fails("hostorder rollout -i hosts --rules rules.yml", 1, complaint);
    }
    folder.assert_fails(
        "hostorder rollout -i hosts --max-down data",
        2,
        "the MAX of --max-down PATTERN=MAX must be",
    );
}

#[test]
fn a_label_that_was_decrypted_is_used_and_not_shown() {
    let folder = racks();
    folder.write("group_vars/all.yml", include_bytes!("vaults/vars.yml"));
    folder.write("password", b"right");
    folder.output("hostorder rollout -i hosts --serial 2");
    folder.assert_fails(
        "hostorder rollout -i hosts --by var:rack",
        1,
        "there is no password",
    );
    folder.output("hostorder rollout -i hosts --by var:rack --skip-encrypted --strict");
    let shown = folder.output("hostorder rollout -i hosts '!d6' --by var:password --max-down-per var:password=2 --vault-id password");
    assert!(
        shown.contains("5 hosts of password (sensitive), 2 at a time") && !shown.contains("MARKER"),
        "{shown}"
    );
}

#[test]
fn a_mount_lets_labels_read_only_the_variables_that_it_names() {
    let folder = racks();
    let server = Server::mounting(&folder, "hosts -i q=hosts --label-vars p=zone,rack");
    let by = |mount, label| {
        server.call(
            &format!("/inventories/{mount}/rollout"),
            &format!(r#"{{"by": "{label}"}}"#),
        )
    };
    assert!(by("p", "var:rack").contains(r#"[["d1","d3","d6"],["d2","d5"],["d4"]]"#));
    assert!(by("q", "group:d*").starts_with("HTTP/1.1 200"));
    for refused in [
        by("p", "var:password"),
        by("p", "var:pasword"),
        by("q", "var:rack"),
        server.call("/inventories/p?explain", ""),
    ] {
        assert!(
            refused.starts_with("HTTP/1.1 403") && !refused.contains("mean 'password'"),
            "{refused}"
        );
    }
    assert!(!server.call("/inventories/p", "").contains("r1"));
}

#[test]
fn a_fault_in_the_flags_is_not_blamed_on_the_rules() {
    let folder = Folder::with(&[("serial.yml", "serial: 1"), ("order.yml", "order: shuffle")]);
    let command = "hostorder rollout -i web1,";
    let alone = folder.run(&format!("{command} --order shuffle"));
    let with_rules = folder.run(&format!("{command} --order shuffle --rules serial.yml"));
    assert_eq!((with_rules.code, with_rules.stderr), (2, alone.stderr));
    folder.assert_fails(&format!("{command} --rules order.yml"), 1, "order.yml");
}

#[test]
fn the_hint_for_no_room_fits_the_rule() {
    let folder = Folder::with(&[]);
    for (max, hint) in [("0", "allow at least 1"), ("minority", "has no minority")] {
        folder.assert_fails(
            &format!("hostorder rollout -i web1, --max-down all={max}"),
            1,
            hint,
        );
    }
}

#[test]
fn rules_that_protect_less_than_they_seem_to_are_pointed_out() {
    let folder = Folder::with(&[(
        "hosts",
        "[etcd_prod:children]\nrack\n[rack]\np[1:3]\n[etcd_stage]\ns[1:3]\n[etcd:children]\nrack\netcd_stage",
    )]);
    let rollout = "hostorder rollout -i hosts etcd_prod";
    let wrong_group = folder.output(&format!("{rollout} --max-down etcd_stage=minority"));
    assert!(
        wrong_group.ends_with("under no rule: p1, p2, p3\n"),
        "{wrong_group}"
    );

    let joined = format!("{rollout} --max-down 'etcd_*=minority'");
    let complaint = "2 of the 3 in 'etcd_prod' are down at once";
    assert!(folder.run(&joined).stderr.contains(complaint));
    folder.assert_fails(&format!("{joined} --strict"), 1, "minority_of_several");
    for right in [
        "--max-down etcd_prod=minority",
        "--max-down etcd=minority",
        "--max-down 'etcd_*=minority' --max-down-per 'group:etcd_*=minority'",
        "--max-down-per 'group:etcd_*=minority'",
        "--max-down 'etcd_*=minority' -l p1",
    ] {
        let ran = folder.run(&format!("{rollout} {right} --strict"));
        assert_eq!(
            (ran.code, ran.stdout.contains("no rule")),
            (0, false),
            "{ran:?}"
        );
    }
}
