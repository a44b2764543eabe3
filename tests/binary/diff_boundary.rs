//! `hostorder diff` on a stranger's change, and on files that are no part of the repository.

use serde_json::json;

use crate::Folder;
use crate::repositories::{COMMIT, repository};
use crate::sealing::sealed;

fn beside_secrets(setup: &str) -> Folder {
    let folder = repository(setup);
    for (name, text) in [
        ("home/credentials.yml", "MARKER_key: {auth: MARKER}"),
        ("home/cookie", "MARKER-cookie"),
        ("home/plays.yml", "- {name: MARKER, hosts: all}"),
        ("home/settings.cfg", "[defaults]\ninventory = MARKER"),
        ("home/role/defaults/main.yml", "MARKER_key: MARKER"),
        ("home/directory/MARKER.yml", "MARKER-host"),
    ] {
        folder.write(name, text.as_bytes());
    }
    folder
}

#[test]
fn a_change_that_newly_leads_outside_is_refused() {
    let inventory =
        |more: &str| format!("printf '[defaults]\\ninventory = inventory,{more}' > ansible.cfg");
    let play = |more: &str| format!("echo \"- {{hosts: all, {more}}}\" > site.yml");
    for change in [
        "ln -s ../../../home/credentials.yml inventory/group_vars/db.yml",
        "ln -s $PWD/../home/cookie inventory/more",
        "ln -s ../../home/directory inventory/more",
        "ln -s ../../home inventory/host_vars",
        "ln -s .. up; ln -s ../up/home/cookie inventory/more",
        "ln -sf ../home/settings.cfg ansible.cfg",
        &play("vars_files: [/dev/zero]"),
        &inventory("../home/cookie"),
        &inventory("../home/directory"),
        &play("vars_files: [../home/credentials.yml]"),
        &play("vars_files: ['{{ playbook_dir }}/../home/credentials.yml']"),
        &play("tasks: [include_vars: $PWD/../home/credentials.yml]"),
        &play("roles: [../home/role]"),
        &(play("roles: [role]") + "; echo 'roles_path = ../home' >> ansible.cfg"),
        "echo '- import_playbook: ../home/plays.yml' >> site.yml",
    ] {
        let folder = beside_secrets("cp -r . ../base");
        folder.in_repo(change);
        let assert_refused = |sides| {
            folder.assert_diff_is_refused(
                &format!("{sides} --playbook site.yml"),
                "outside_repository",
            )
        };
        assert_refused("");
        folder.in_repo(COMMIT);
        assert_refused("HEAD~ HEAD");
        assert_refused("--before ../base --after .");
        folder.output("rm -rf repo/.git base/.git");
        assert_refused("--before ../base --after .");
    }
}

#[test]
fn no_change_makes_hosts_of_a_password_or_of_what_git_keeps_to_itself() {
    for (setting, change) in [
        ("../home/cookie", "ln -s ../../home/cookie inventory/more"),
        ("pw", "ln -s ../pw inventory/more"),
        (
            "pw",
            "printf '[defaults]\\ninventory = inventory,pw' > ansible.cfg",
        ),
        (
            "pw",
            "printf '[defaults]\\ninventory = inventory,pw' > ansible.cfg; : > .gitignore",
        ),
        (
            "pw",
            "printf '[defaults]\\ninventory = inventory,pw' > ansible.cfg; echo '!pw' >> .gitignore",
        ),
        ("pw", "ln -s ../.git/description inventory/more"),
    ] {
        let folder = beside_secrets(&format!(
            "echo 'vault_password_file = {setting}' >> ansible.cfg; echo pw > .gitignore; echo MARKER | tee pw > .git/description
            echo '{}' > inventory/group_vars/db.yml",
            sealed("a: 1")
        ));
        folder.in_repo(change);
        folder.assert_diff_is_refused("", "outside_repository");
    }
}

#[test]
fn what_git_ignores_or_both_sides_find_outside_is_compared_and_hidden() {
    const PLAIN: &str = "inventory/group_vars/db/main.yml";
    for private in [
        "echo local.yml > .gitignore; echo 'login: MARKER' > inventory/group_vars/db/local.yml",
        "echo 'login: MARKER' > ../local.yml; ln -s ../../../../local.yml inventory/group_vars/db/local.yml",
    ] {
        let folder = repository(&format!(
            "mkdir inventory/group_vars/db; {private}; echo \"dsn: '{{{{ login }}}}@old'\" > {PLAIN}"
        ));
        folder.assert_nothing_has_changed("");
        folder.in_repo(&format!(
            "cp -a . ../base; printf \"dsn: '{{{{ login }}}}@new'\\nsize: 1\" > {PLAIN}; {COMMIT}"
        ));
        for sides in [
            "HEAD~",
            "HEAD~ HEAD",
            "HEAD~ --playbook site.yml",
            "--before ../base --after .",
        ] {
            let changes = &folder.diff_in_repo(sides)["vars"];
            assert_eq!(
                [
                    &changes[0]["after"]["sensitive"],
                    &changes[1]["after"]["value"]
                ],
                [&json!(true), &json!(1)],
                "{sides}"
            );
        }
    }
}

#[test]
fn a_change_cannot_print_a_file_by_no_longer_ignoring_it() {
    let folder =
        repository("echo db.yml > .gitignore; echo 'login: MARKER' > inventory/group_vars/db.yml");
    folder.in_repo(": > .gitignore; echo 'size: 1' > inventory/group_vars/all.yml; git add inventory/group_vars/all.yml");
    let reply = folder.diff_in_repo("");
    assert_eq!(reply["vars"][0]["after"]["value"], 1, "{reply}");
}

#[test]
fn a_change_may_use_what_the_user_has_installed_or_named() {
    let folder = repository(
        "printf 'roles/linked\\nroles/fetched\\ngenerated' > .gitignore; mkdir -p roles/fetched; ln -s ../../own roles/linked; echo g1 > inventory/generated",
    );
    for (position, role) in [
        "home/.ansible/roles/installed",
        "own",
        "repo/roles/fetched",
        "elsewhere",
    ]
    .iter()
    .enumerate()
    {
        folder.write(
            &format!("{role}/defaults/main.yml"),
            format!("v{position}: MARKER").as_bytes(),
        );
    }
    folder.write("fleet/hosts", b"[web]\nfar1");
    folder.write("fleet/host_vars/web3.yml", b"login: MARKER");
    folder.in_repo(
        "ln -s ../../../elsewhere ../home/.ansible/roles/developed; echo web3 >> inventory/hosts",
    );
    folder.in_repo(
        "echo '- {hosts: all, roles: [installed, linked, fetched, developed]}' > site.yml",
    );
    let diff = "cd repo && HOME=$(cd ../home && pwd) hostorder diff --playbook site.yml -i inventory -i ../fleet/hosts --json";
    folder.assert_hides(diff);
    let reply = folder.json(diff);
    assert_eq!(
        reply["affected"],
        json!(["g1", "web1", "web2", "db1", "web3", "far1"])
    );
    assert_eq!(reply["vars"].as_array().unwrap().len(), 4);
}

#[test]
fn sources_that_the_user_names_as_the_sides_are_shown() {
    let folder = repository("echo '*.ini' > .gitignore");
    folder.in_repo("echo 'a port=1' | tee old.ini > ../old.ini; echo 'a port=2' > new.ini");
    for sides in [
        "--before old.ini --after new.ini",
        "--before ../old.ini --after new.ini",
    ] {
        assert_eq!(folder.diff_in_repo(sides)["vars"][0]["after"]["value"], 2);
    }
    let piped = folder.in_repo("cat new.ini | hostorder diff --before old.ini --after /dev/stdin");
    assert!(piped.contains("+ port: 2"), "{piped}");
}

#[test]
fn other_edits_of_gitignore_hide_and_refuse_nothing() {
    let folder = repository("printf '*.retry\\n*.pyc\\n' > .gitignore");
    folder.in_repo("echo '*.pyc' > .gitignore; echo 'size: 1' > inventory/group_vars/db.yml; echo new1 > inventory/more");
    let reply = folder.diff_in_repo("");
    assert_eq!(
        [
            &reply["vars"][0]["after"]["value"],
            &reply["hosts"]["added"]
        ],
        [&json!(1), &json!(["new1"])]
    );
}

#[test]
fn a_clone_inside_a_side_keeps_what_it_ignores_to_itself() {
    let folder = repository("cp -r . ../base");
    folder.in_repo("git init -q inventory/group_vars/db; cd inventory/group_vars/db; echo own.yml > .gitignore; echo 'login: MARKER' > own.yml; echo 'size: 1' > main.yml");
    assert_eq!(folder.diff_in_repo("")["vars"][1]["after"]["value"], 1);
    folder.output("rm -rf repo/.git base/.git");
    assert_eq!(
        folder.diff_in_repo("--before ../base --after .")["vars"][1]["after"]["value"],
        1
    );
}
