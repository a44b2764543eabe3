//! What the tests of git share.

use serde_json::Value;

use crate::Folder;

pub const COMMIT: &str = "git add -A 2>/dev/null && git -c user.name=test -c user.email=test@example.org commit -qm change";

/// A project in the directory `repo`, after `setup` has been run there and all has been committed.
pub fn repository(setup: &str) -> Folder {
    let folder = Folder::with(&[
        ("repo/ansible.cfg", "[defaults]\ninventory = inventory\n"),
        ("repo/inventory/hosts", "[web]\nweb1\nweb2\n[db]\ndb1\n"),
        ("repo/inventory/group_vars/web.yml", "port: 80\n"),
        ("repo/site.yml", "- hosts: all\n"),
    ]);
    folder.in_repo(&format!("git init -qb main\n{setup}\n{COMMIT}"));
    folder
}

impl Folder {
    /// Each line of `script` must succeed.
    pub fn in_repo(&self, script: &str) -> String {
        self.output(&format!("set -e; cd repo\n{script}"))
    }

    /// The reply, after a check that no format shows a secret.
    #[track_caller]
    pub fn diff_in_repo(&self, arguments: &str) -> Value {
        let diff = format!("cd repo && hostorder diff {arguments}");
        for format in ["", "--format markdown", "--json --explain"] {
            self.assert_hides(&format!("{diff} {format}"));
        }
        self.json(&format!("{diff} --json"))
    }

    #[track_caller]
    pub fn assert_diff_is_refused(&self, arguments: &str, complaint: &str) {
        for format in ["", "--format markdown", "--json"] {
            let diff = format!("cd repo && hostorder diff {arguments} {format}");
            self.assert_fails(&diff, 1, complaint);
            self.assert_hides(&diff);
        }
    }

    #[track_caller]
    pub fn assert_nothing_has_changed(&self, arguments: &str) {
        let ran = self.run(&format!(
            "cd repo && hostorder diff --exit-code {arguments}"
        ));
        assert_eq!(
            (ran.code, ran.stdout.as_str()),
            (0, "No host is affected.\n"),
            "{ran:?}"
        );
    }
}
