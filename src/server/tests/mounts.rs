//! Mounted inventories.

use super::*;

#[tokio::test]
async fn options_in_the_wrong_place_are_refused_and_not_ignored() {
    let server = Server::new("h", &[]);
    let in_body = server
        .send("GET /inventories/prod/hosts", &[TOKEN], r#"{"serial": 1}"#)
        .await;
    let in_query = server
        .post(
            "/dist-sort/batch?strategy=balanced",
            json!({"ref_list": "h", "src_list": "a"}),
        )
        .await;
    assert_eq!([in_body.status, in_query.status], [400; 2]);
    assert_eq!(
        server
            .send("GET /inventories/prod/hosts", &[TOKEN], "null")
            .await
            .status,
        200
    );
    assert!(
        server
            .get("/inventories/prod/hosts?pattern=all:&h")
            .await
            .text()
            .contains("%26")
    );
}

#[tokio::test]
async fn strict_catches_a_misspelt_exclusion_in_a_server_pattern() {
    let server = Server::new("[db]\ndb[1:2]", &[]);
    let uri = "/inventories/prod/dist-sort?value_to_lookup=db1&ref_pattern=db&src_pattern=db:!dbb1";
    assert_eq!(
        server.get(uri).await.json()["sorted_list"],
        json!(["db1", "db2"])
    );
    let cause = "no_match: 'dbb1' matches no host or group; did you mean 'db1'?";
    assert_eq!(
        server.get(&format!("{uri}&strict")).await.json()["stderr"],
        cause
    );
}

#[tokio::test]
async fn a_mount_shows_variables_only_where_they_are_exposed() {
    let server = Server::new("h version=1.10", &[]);
    assert_eq!(
        server.get("/inventories/prod?strict").await.json(),
        json!({"groups": {"all": ["h"], "ungrouped": ["h"]}})
    );
    assert_eq!(
        server.get("/inventories/prod/hosts").await.json()["warnings"],
        json!([])
    );
    let open = server.get("/inventories/open?explain=yes").await.json();
    assert_eq!(
        open["explain"]["hostvars"]["h"]["version"],
        json!([{"source": "hosts.ini", "line": 1, "group": null, "value": 1.1}])
    );
    assert_eq!(open["warnings"][0]["code"], "lossy_number");
}

#[tokio::test]
async fn a_mount_orders_as_the_plain_route_does() {
    let server = Server::new("[web]\nw[1:5000]\n[db]\nd[1:4]", &[]);
    let hosts: Vec<_> = (1..=5000).map(|number| format!("w{number}")).collect();
    for (strategy, modifier) in [
        ("rotate", 2),
        ("balanced", 0),
        ("balanced", 1),
        ("balanced", 0),
    ] {
        let plain = json!({"value_to_lookup": "w77", "ref_list": hosts, "src_list": ["d1", "d2", "d3", "d4"], "strategy": strategy, "sort_modifier": modifier});
        let query = format!(
            "value_to_lookup=w77&ref_pattern=web&src_pattern=db&strategy={strategy}&sort_modifier={modifier}"
        );
        assert_eq!(
            server
                .get(&format!("/inventories/prod/dist-sort?{query}"))
                .await
                .text(),
            server.post("/dist-sort", plain).await.text()
        );
    }
    let mixed = server
        .post(
            "/inventories/prod/dist-sort/batch",
            json!({"ref_pattern": "web[0:1]", "src_list": "x|y", "delimiter": "|"}),
        )
        .await;
    assert_eq!(
        mixed.json()["sorted_lists"],
        json!({"w1": "x|y", "w2": "y|x"})
    );
    for serial in ["serial=1&serial=75%25", "serial=1,75%25"] {
        let batches = json!([["d1"], ["d2", "d3", "d4"]]);
        assert_eq!(
            server
                .get(&format!("/inventories/prod/hosts?pattern=db&{serial}"))
                .await
                .json()["batches"],
            batches
        );
    }
}
