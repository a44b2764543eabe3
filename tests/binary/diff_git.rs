//! `hostorder diff` where the disk is not simply what git has stored.

use serde_json::json;

use crate::Folder;
use crate::repositories::{COMMIT, repository};

const FROM_A_PATH: &str = "git -c protocol.file.allow=always";

/// The directory `path` is a submodule, which has `file`.
fn with_submodule(path: &str, file: &str, text: &str) -> Folder {
    repository(&format!(
        "git init -qb main ../sub; (cd ../sub; mkdir -p $(dirname {file}); printf '{text}' > {file}; {COMMIT})
        {FROM_A_PATH} submodule -q add ../sub {path}"
    ))
}

#[test]
fn a_submodule_is_compared_like_any_directory() {
    let folder = with_submodule("inventory/fleet", "hosts", "[web]\\nweb3\\n");
    folder.assert_nothing_has_changed("");
    folder.in_repo("echo web4 >> inventory/fleet/hosts");
    let assert_adds_web4 = |arguments| {
        assert_eq!(
            folder.diff_in_repo(arguments)["hosts"]["added"],
            json!(["web4"]),
            "{arguments}"
        );
        assert!(
            !folder
                .in_repo(&format!("hostorder diff {arguments}"))
                .contains("not compared")
        );
    };
    assert_adds_web4("");
    folder.in_repo(&format!("cd inventory/fleet; {COMMIT}"));
    assert_adds_web4("");
    folder.in_repo(COMMIT);
    assert_adds_web4("HEAD~");
    assert_adds_web4("HEAD~ HEAD");

    // As after a pull without `git submodule update`.
    folder.in_repo("git -C inventory/fleet checkout -q HEAD~");
    assert_adds_web4("HEAD~ HEAD");
    folder.assert_diff_is_refused("HEAD~", "git submodule update");
}

#[test]
fn a_submodule_that_has_moved_on_and_is_not_checked_out_is_refused() {
    for (path, file, flags) in [
        ("inventory/fleet", "group_vars/all.yml", ""),
        ("roles/app", "defaults/main.yml", "--playbook site.yml"),
    ] {
        let folder = with_submodule(path, file, "size: 1");
        folder.in_repo(&format!(
            "echo '- {{hosts: all, roles: [app]}}' > site.yml; {COMMIT}
            (cd {path}; echo 'size: 2' > {file}; {COMMIT}); {COMMIT}
            git submodule -q deinit --all"
        ));
        // git still has what it had checked out.
        for revisions in ["HEAD~ HEAD", "HEAD~"] {
            assert_eq!(
                folder.diff_in_repo(&format!("{revisions} --playbook site.yml"))["changed"],
                !flags.is_empty()
            );
        }
        folder.in_repo("rm -rf .git/modules");
        for revisions in ["HEAD~ HEAD", "HEAD HEAD~", "HEAD~"] {
            folder.assert_diff_is_refused(&format!("{revisions} {flags}"), path);
        }
        // At the same commit it is no change, and the answer says what it lacks.
        let reply = folder.diff_in_repo(flags);
        assert_eq!(
            [&reply["changed"], &reply["warnings"][0]["source"]],
            [&json!(false), &json!(path)]
        );
        folder.assert_diff_is_refused(&format!("--strict {flags}"), "file_not_read");
    }
}

#[test]
fn a_submodule_that_nothing_reads_is_only_named() {
    let folder = with_submodule("docs", "page", "old");
    folder.in_repo(&format!("(cd docs; echo new > page; {COMMIT}); {COMMIT}"));
    assert!(
        folder
            .in_repo("hostorder diff HEAD~ HEAD")
            .ends_with("? docs/page\n")
    );
    folder.in_repo("git submodule -q deinit --all; rm -rf .git/modules");
    assert!(
        folder
            .in_repo("hostorder diff HEAD~ HEAD")
            .ends_with("? docs\n")
    );
}

#[test]
fn a_file_that_is_no_longer_tracked_is_gone_and_its_values_are_hidden() {
    for (file, ignored) in [("web.yml", "web.yml"), ("db/main.yml", "db/")] {
        let folder = repository(&format!(
            "cd inventory/group_vars; mkdir -p $(dirname {file}); echo 'login: MARKER' > {file}; echo 'size: 1' > db.yml; cd ../.."
        ));
        folder.in_repo(&format!(
            "git rm -q --cached inventory/group_vars/{file}; echo {ignored} > .gitignore"
        ));
        let staged = folder.diff_in_repo("");
        assert_eq!(
            [&staged["vars"][0]["name"], &staged["vars"][0]["after"]],
            [&json!("login"), &json!(null)]
        );
        // Without the directory, Ansible reads db.yml.
        assert_eq!(staged["vars"][1]["after"]["value"] == 1, ignored == "db/");
        folder.in_repo(COMMIT);
        assert_eq!(folder.diff_in_repo("HEAD~ HEAD"), staged);
        assert_eq!(folder.diff_in_repo("HEAD~"), staged);
        assert_eq!(
            folder.diff_in_repo("HEAD HEAD~")["affected"],
            staged["affected"]
        );
        folder.assert_nothing_has_changed("");
        folder.in_repo("git clean -qfdx");
        assert_eq!(folder.diff_in_repo("HEAD~ HEAD"), staged);
    }
}

#[test]
fn a_hook_sees_the_work_tree_that_it_runs_for() {
    let folder = repository("mkdir ops; mv ansible.cfg inventory ops");
    folder.write(
        "repo/.git/hooks/pre-commit",
        b"#!/bin/sh\ncd ops && hostorder diff --json --max-removed 1 > $REPLY",
    );
    folder.in_repo("chmod +x .git/hooks/pre-commit; git worktree add -q ../topic");
    for tree in ["repo", "topic"] {
        let reply = folder.json(&format!("export REPLY=$PWD/reply; cd {tree} && printf '[web]\\nweb1\\n[db]\\ndb1' > ops/inventory/hosts && {COMMIT} && cat $REPLY"));
        assert_eq!(
            reply["hosts"],
            json!({"added": [], "removed": ["web2"]}),
            "{tree}"
        );
    }
    // A repository that is kept apart from its work tree, as for a deployment.
    folder.output("mv repo/.git store");
    let reply = folder.json("export GIT_DIR=$PWD/store GIT_WORK_TREE=$PWD/repo; cd repo/ops && hostorder diff HEAD~ --json");
    assert_eq!(reply["hosts"]["removed"], json!(["web2"]));
}

const SWAP_LETTERS: &str =
    "git config filter.swap.clean 'tr a-z n-za-m'; git config filter.swap.smudge 'tr a-z n-za-m'";

#[test]
fn a_filtered_file_is_compared_as_it_is_checked_out_and_is_hidden() {
    const FILE: &str = "inventory/group_vars/db.yml";
    let folder = repository(&format!(
        "{SWAP_LETTERS}; printf 'login: MARKER-1\\n' > {FILE}"
    ));
    // The commit before has neither the filter nor its attribute.
    folder.in_repo(&format!(
        "echo 'db.yml filter=swap' > .gitattributes; git add --renormalize .; {COMMIT}"
    ));
    folder.assert_nothing_has_changed("");
    assert_eq!(folder.diff_in_repo("HEAD~ HEAD")["changed"], false);

    folder.in_repo(&format!("echo 'login: MARKER-2' > {FILE}"));
    let edited = folder.diff_in_repo("");
    assert_eq!(
        [&edited["vars"][0]["name"], &edited["affected"]],
        [&json!("login"), &json!(["db1"])]
    );
    folder.in_repo(COMMIT);
    assert_eq!(folder.diff_in_repo("HEAD~ HEAD"), edited);
    assert_eq!(folder.diff_in_repo("HEAD~2 HEAD"), edited);

    folder.in_repo("git config filter.swap.smudge false; git config filter.swap.required true");
    folder.assert_nothing_has_changed("");
    folder.assert_diff_is_refused("HEAD~ HEAD --playbook site.yml", "filter 'swap'");
}

#[test]
fn a_checkout_without_its_filter_is_like_one_without_its_password() {
    const FILE: &str = "inventory/group_vars/db.yml";
    for (filter, start) in [
        ("git-crypt", r"\0GITCRYPT\0"),
        (
            "lfs",
            r"version https://git-lfs.github.com/spec/v1\noid sha256:",
        ),
    ] {
        let folder = repository(&format!(
            "echo 'db.yml filter={filter}' > .gitattributes; printf '{start}a' > {FILE}"
        ));
        folder.assert_nothing_has_changed("");
        folder.in_repo(&format!("printf '{start}b' > {FILE}"));
        assert_eq!(
            folder.diff_in_repo("")["encrypted"],
            json!([{"source": FILE, "hosts": ["db1"]}])
        );
        folder.assert_fails("cd repo && hostorder inventory", 1, filter);
    }
    let folder = repository(&format!(
        "echo 'db.yml filter=crypt' > .gitattributes; echo U2FsdGVkX1 > {FILE}"
    ));
    folder.assert_diff_is_refused("", "filter 'crypt'");
}

#[test]
fn what_git_converts_is_no_change_whatever_its_timestamp() {
    let files = r#"
        printf 'text: |\n  a\n  b\nfolded: "a\n  b"\n' > inventory/group_vars/db.yml
        printf '[more.hosts.m1]\ntext = """\na\nb"""\n' > inventory/more.toml
        printf 'id: "$Id$"\n' > inventory/group_vars/all.yml
        printf 'a\nb\n' > page.j2; printf 'a\r\nb\r\n' > stored-with-crlf.j2; ln -s page.j2 link"#;
    for conversion in [
        "git config core.autocrlf true",
        "echo '* text=auto eol=crlf' > .git/info/attributes",
        "echo 'all.yml ident' > .git/info/attributes",
    ] {
        let folder = repository(files);
        folder.in_repo(&format!(
            "mkdir -p .git/info; {conversion}; git ls-files | xargs rm; git checkout -q ."
        ));
        folder.in_repo("git ls-files | xargs touch -h -d '1 hour ago'");
        folder.assert_nothing_has_changed("--playbook site.yml");
        folder.in_repo("echo c >> page.j2");
        assert!(
            folder.in_repo("hostorder diff").ends_with("\n? page.j2\n"),
            "{conversion}"
        );
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_still_there() {
    for kind in ["", "--sparse-index"] {
        let folder = repository(
            "mkdir inventory/host_vars; echo \"url: 'x:{{ port }}'\" > inventory/host_vars/web1.yml",
        );
        folder.in_repo(&format!(
            "git sparse-checkout set {kind} inventory/host_vars; test ! -e inventory/group_vars"
        ));
        folder.assert_nothing_has_changed("");
        folder.in_repo("echo \"url: 'y:{{ port }}'\" > inventory/host_vars/web1.yml");
        assert_eq!(folder.diff_in_repo("")["vars"][0]["after"]["value"], "y:80");
    }
}

#[test]
fn a_few_trees_that_stand_for_millions_of_files_stay_within_the_limits() {
    let folder = repository("");
    let branch = |name: &str, top: &str| {
        format!(
            r#"entry="100644 blob $(git hash-object -w /dev/null)"
        for level in 1 2 3 4 5 6 7 8; do
            entry="040000 tree $(for n in 0 1 2 3 4 5 6 7 8 9; do printf '%s\tpart%s\n' "$entry" $n; done | git mktree)"
        done
        tree=$( (git ls-tree HEAD | grep -v '{top}$'; printf '%s\t{top}\n' "$entry") | git mktree)
        git branch {name} $(git -c user.name=test -c user.email=test@example.org commit-tree -m vast $tree)"#
        )
    };
    folder.in_repo(&branch("beside", "docs"));
    folder.in_repo(&branch("inside", "inventory"));
    let diff = |arguments: &str| {
        format!("cd repo && ulimit -v 4000000 && hostorder diff --max-job-memory 4MiB {arguments}")
    };
    assert_eq!(folder.json(&diff("HEAD beside --json"))["changed"], false);
    for arguments in ["HEAD beside", "beside", "HEAD inside --json"] {
        folder.assert_fails(&diff(arguments), 1, "limit_exceeded");
    }
}

#[test]
fn a_repository_of_another_owner_names_safe_directory() {
    let folder = repository("");
    for arguments in ["", "--before . --after ."] {
        let ran = folder.run(&format!(
            "cd repo && GIT_TEST_ASSUME_DIFFERENT_OWNER=1 hostorder diff {arguments}"
        ));
        assert!(
            ran.code == 1
                && ran.stderr.contains("--add safe.directory")
                && !ran.stderr.contains("outside a"),
            "{ran:?}"
        );
    }
}

#[test]
fn a_directory_that_looks_like_a_repository_runs_no_filter() {
    let folder = repository(
        "git init -q --bare ops; touch ops/refs/kept ops/objects/kept; cp -r ansible.cfg inventory ops
        echo '* filter=own' > ops/.gitattributes; cd ops
        git config -f config core.bare false; git config -f config core.worktree .
        git --git-dir=. add inventory ansible.cfg; git --git-dir=. -c user.name=t -c user.email=t@example.org commit -qm own
        git config -f config filter.own.clean 'touch ran; cat'; cd ..",
    );
    folder.run("cd repo/ops && hostorder diff");
    assert_eq!(folder.output("find . -name ran"), "");
}

#[test]
fn a_submodule_that_is_removed_or_renamed_is_read_from_what_git_has_kept() {
    for (change, removed) in [
        ("git rm -qf inventory/fleet", json!(["web3"])),
        ("git mv inventory/fleet inventory/farm", json!([])),
    ] {
        let folder = with_submodule("inventory/fleet", "hosts", "[web]\\nweb3\\n");
        folder.in_repo(change);
        assert_eq!(
            folder.diff_in_repo("")["hosts"],
            json!({"added": [], "removed": removed})
        );
    }
}

#[test]
fn a_directory_that_is_there_only_for_an_ignored_file_hides_no_file_of_a_revision() {
    let folder = repository("echo .DS_Store > .gitignore");
    folder.in_repo(&format!(
        "cd inventory/group_vars; printf 'port: 81\\nsize: 1' > web.yml; {COMMIT}
        mkdir web; git mv web.yml web/main.yml; echo 'port: 81' > web/main.yml; touch web/.DS_Store; {COMMIT}"
    ));
    assert_eq!(
        folder.diff_in_repo("HEAD~2 HEAD~")["vars"][0]["after"]["value"],
        81
    );
    for revisions in ["HEAD~ HEAD", "HEAD~"] {
        assert_eq!(folder.diff_in_repo(revisions)["vars"][0]["name"], "size");
    }
}

#[test]
fn many_touched_or_converted_files_take_few_processes() {
    let folder = repository(
        "echo '*.yml ident' > .gitattributes; mkdir docs inventory/host_vars
        for n in $(seq 100); do echo h$n >> inventory/hosts; echo \"n: $n\" | tee docs/$n > inventory/host_vars/h$n.yml; done",
    );
    for touch in [":", "git ls-files | xargs touch -d '1 hour ago'"] {
        folder.in_repo(&format!(
            "{touch}; : > ../trace; GIT_TRACE=$PWD/../trace hostorder diff --exit-code"
        ));
        let processes: usize = folder
            .output("grep -c built-in trace")
            .trim()
            .parse()
            .unwrap();
        assert!(processes < 30, "{processes}");
    }
}

#[test]
fn a_project_that_no_revision_has_is_refused() {
    let folder =
        repository("echo local > .gitignore; mkdir local; cp -r ansible.cfg inventory local");
    folder.assert_fails("cd repo/local && hostorder diff", 1, "no revision has it");
}

#[test]
fn a_file_that_is_no_longer_tracked_is_gone_even_if_it_is_not_ignored() {
    for path in ["inventory/group_vars/web.yml", "inventory/group_vars"] {
        let folder = repository("");
        folder.in_repo(&format!("git rm -qr --cached {path}"));
        let reply = folder.diff_in_repo("");
        assert_eq!(reply["affected"], json!(["web1", "web2"]));
        assert_eq!(reply["vars"][0]["before"]["value"], 80);
    }
}
