//! Placement from an inventory and from earlier lists, on the command line and on a mount.

use serde_json::{Value, json};

use crate::{Folder, Server};

const HOSTS: &str = "\
[east]
web[1:4]
db1 weight=3
db2
[west]
web[5:8]
db3
db4 weight=0 password=MARKER
[sites:children]
east
west
[east:vars]
site=east
[west:vars]
site=west";

const FROM_INVENTORY: &str = "hostorder dist-sort -i hosts --src-pattern 'db*' --strategy balanced";

fn body_of(response: &str) -> Value {
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn labels_give_the_answer_of_the_same_zones_and_weights_by_name() {
    let folder = Folder::with(&[("hosts", HOSTS)]);
    let by_name = folder.json(
        "hostorder dist-sort --ref-list web1,web2,web3,web4,web5,web6,web7,web8 -i hosts --src-pattern 'db*' --json \
         --strategy balanced --count 3 --weights db1=3,db4=0 --zones web1=e,web2=e,web3=e,web4=e,db1=e,db2=e \
         --zones web5=w,web6=w,web7=w,web8=w,db3=w,db4=w",
    );
    assert_eq!(
        by_name["first_choices"],
        json!({"db1": 3, "db2": 1, "db3": 4, "db4": 0})
    );
    let server = Server::mounting(&folder, "hosts --label-vars p=site,weight");
    for zones in ["var:site", "children:sites", "group:*st"] {
        let command = format!(
            "{FROM_INVENTORY} --ref-pattern 'web*' --count 3 --weights var:weight --zones '{zones}' --json"
        );
        assert_eq!(folder.json(&command), by_name);
        let request = json!({
            "ref_pattern": "web*", "src_pattern": "db*", "strategy": "balanced", "count": 3, "weights": "var:weight", "zones": zones,
        });
        assert_eq!(
            body_of(&server.call("/inventories/p/dist-sort/batch", &request.to_string())),
            by_name
        );
        for (host, list) in by_name["sorted_lists"].as_object().unwrap() {
            let query = format!(
                "ref_pattern=web*&src_pattern=db*&strategy=balanced&count=3&weights=var:weight&zones={zones}"
            );
            let one = body_of(&server.call(
                &format!("/inventories/p/dist-sort?value_to_lookup={host}&{query}"),
                "",
            ));
            assert_eq!(&one["sorted_list"], list);
            assert_eq!(
                folder.json(&format!("{command} --value-to-lookup {host}")),
                one
            );
        }
    }
}

#[test]
fn a_zone_is_idle_only_if_no_host_of_the_inventory_is_in_it() {
    let folder = Folder::with(&[("hosts", HOSTS)]);
    let narrowed = format!(
        "{FROM_INVENTORY} --ref-pattern web1 --zones var:site --count 2 --weights db2=0 --strict"
    );
    assert!(folder.output(&narrowed).starts_with("web1  db1,"));
    folder.write("host_vars/web8.yml", b"site: '{{ not_known }}'");
    folder.output(&narrowed);
    folder.write("host_vars/web8.yml", b"site: west");
    folder.write("host_vars/db3.yml", b"site: wets");
    folder.assert_fails(
        &narrowed,
        1,
        "the zone 'wets' of 'db3' has servers and no hosts",
    );
    let server = Server::mounting(&folder, "hosts --label-vars p=site");
    let path = "/inventories/p/dist-sort?value_to_lookup=web1&ref_pattern=web*&src_pattern=db*&strategy=balanced&zones=var:site";
    assert!(server.call(path, "").starts_with("HTTP/1.1 200"));
    assert_eq!(
        body_of(&server.call(&format!("{path}&strict"), ""))["code"],
        "strict_warning"
    );
}

#[test]
fn every_door_warns_of_zones_that_stand_alone_or_are_uneven() {
    let hosts = "[web]\nweb[1:90] zone=a\nweb[91:100] zone=b\n[db]\ndb[1:2] zone=a\ndb[3:6] zone=b";
    let folder = Folder::with(&[("hosts", hosts)]);
    let command = format!("{FROM_INVENTORY} --ref-pattern web --zones var:zone --count 2");
    let reply = folder.json(&format!("{command} --json"));
    assert_eq!(
        reply["warnings"],
        json!([
            {
                "code": "no_zone_fallback",
                "msg": "no list of the zone 'a' of 'web1' (and 1 more) reaches another zone, so losing its servers \
                        leaves its hosts none; a count of 5 reaches one from every zone",
            },
            {
                "code": "uneven_zones",
                "msg": "the servers of the zone 'a' of 'web1' carry 18 times as much for their weight as those of \
                        'b' of 'web91': 45 hosts a server against 2.5",
            },
        ])
    );
    let one = folder
        .run(&format!("{command} --value-to-lookup web1"))
        .stderr;
    assert!(one.contains("[no_zone_fallback]") && one.contains("[uneven_zones]"));

    let server = Server::mounting(&folder, "hosts --label-vars p=zone");
    let request = json!({"ref_pattern": "web", "src_pattern": "db", "strategy": "balanced", "count": 2, "zones": "var:zone"});
    let batch = server.call("/inventories/p/dist-sort/batch", &request.to_string());
    assert_eq!(body_of(&batch), reply);
    let path = "/inventories/p/dist-sort?value_to_lookup=web1&ref_pattern=web&src_pattern=db&strategy=balanced\
                &count=2&zones=var:zone&strict=no_zone_fallback,uneven_zones";
    assert_eq!(
        body_of(&server.call(path, ""))["warnings"],
        reply["warnings"]
    );
}

#[test]
fn a_label_that_cannot_be_used_is_refused_with_its_place() {
    let folder = Folder::with(&[("hosts", HOSTS), ("host_vars/db2.yml", "site: East")]);
    for (flags, code, complaint) in [
        (
            "--zones var:site",
            1,
            "'east' of 'web1' and 'East' of 'db2' differ only in case",
        ),
        ("--zones var:sight", 1, "var:sight gives no host a value"),
        (
            "--zones 'group:*s*'",
            1,
            "of host 'web1' is both east and sites",
        ),
        (
            "--weights var:password",
            1,
            "var:password of host 'db4' must be an integer from 0 up",
        ),
        (
            "--weights group:east",
            2,
            "weights must be a label of the form var:NAME",
        ),
        ("--ref-list web1", 2, "cannot be used with"),
    ] {
        folder.assert_fails(
            &format!("{FROM_INVENTORY} --ref-pattern 'web*' {flags}"),
            code,
            complaint,
        );
    }
    folder.assert_fails(
        "hostorder dist-sort -i hosts --ref-list web1 --src-list db1,db4:5432 --strategy balanced --weights var:weight",
        1,
        "src_list has 'db4:5432', which is not in the inventory",
    );
    let server = Server::mounting(&folder, "hosts --label-vars p=site");
    for refused in [
        server.call("/inventories/p/dist-sort?value_to_lookup=web1&ref_pattern=web*&src_pattern=db*&zones=var:password", ""),
        server.call("/inventories/p/dist-sort/batch", r#"{"ref_list": "web1", "src_list": "db4", "weights": "var:password"}"#),
    ] {
        assert!(refused.starts_with("HTTP/1.1 403"), "{refused}");
    }
}

#[test]
fn what_is_encrypted_matters_only_where_it_applies_and_is_not_shown() {
    let folder = Folder::with(&[("hosts", HOSTS), ("password", "right")]);
    folder.write("host_vars/web8.yml", include_bytes!("vaults/vars.yml"));
    let command = format!("{FROM_INVENTORY} --ref-pattern 'web*'");
    folder.output(&format!(
        "{command} --weights var:weight --zones children:sites"
    ));
    folder.assert_fails(
        &format!("{command} --zones var:site"),
        1,
        "there is no password",
    );
    folder.output(&format!(
        "{command} --zones var:site --skip-encrypted --strict"
    ));
    let ran = folder.run(
        "hostorder dist-sort -i hosts --ref-list web1 --src-list web8 --strategy balanced --zones var:password --vault-id password",
    );
    assert!(
        ran.stderr.contains("the zone '(sensitive)' of 'web8'"),
        "{ran:?}"
    );
}

#[test]
fn a_saved_reply_names_the_hosts_to_restart() {
    let folder = Folder::with(&[("empty.json", ""), ("cut.json", "{\n\"a\": [")]);
    folder.output("hostorder dist-sort --ref-list a,b --src-list x,y --json > lists.json");
    let ran = folder.run(
        "hostorder dist-sort --ref-list a,c,d,b --src-list x,z --count 1 --previous lists.json",
    );
    assert_eq!(
        ran.stdout,
        "a  x  restart\nc  z  new\nd  x  new\nb  z  restart\n"
    );
    assert_eq!(ran.stderr, "note: 2 of 4 hosts must restart\n");
    let command = "hostorder dist-sort --ref-list b,a --src-list x,y --strategy balanced --slack 10 --previous";
    assert_eq!(
        folder.output(&format!("{command} - < lists.json")),
        "b  y,x\na  x,y\n"
    );
    folder.assert_fails(
        &format!("{command} empty.json"),
        1,
        "empty.json: previous must be an object",
    );
    folder.assert_fails(
        &format!("{command} cut.json"),
        1,
        "cut.json:2: not valid JSON",
    );
    folder.assert_fails(&format!("{command} none.json"), 1, "none.json");
}

#[test]
fn the_delimiter_separates_the_servers_of_a_pattern() {
    let folder = Folder::with(&[("hosts", "w1\n[db]\nd1\nd2")]);
    let command = "hostorder dist-sort -i hosts --ref-list w1 --src-pattern db --delimiter ';'";
    assert_eq!(folder.output(command), "w1  d1;d2\n");
    assert_eq!(
        folder.output(&format!("{command} --value-to-lookup w1")),
        "d1;d2\n"
    );
}
