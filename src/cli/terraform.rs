//! Gets a state from Terraform or OpenTofu.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::diagnostics::{Code, Error, Result, did_you_mean};
use crate::formats::terraform::is_absent;
use crate::formats::text::Text;
use crate::limits::Budget;

const DEFAULT_WORKSPACE: &str = "default";

/// The state of the workspace asked for. `TF_WORKSPACE` picks it without changing the one that the user has selected.
pub fn pull_state(budget: &Budget) -> Result<Vec<u8>> {
    let workspace = setting("ANSIBLE_TF_WS_NAME")
        .or_else(|| setting("TF_WORKSPACE"))
        .unwrap_or(DEFAULT_WORKSPACE.into());
    // Pulling from an unknown workspace would create it. The default one exists even on backends that have no others.
    if workspace != DEFAULT_WORKSPACE {
        let listing = run(["workspace", "list"], None)?;
        let listing = String::from_utf8_lossy(&listing);
        let names = || {
            listing
                .lines()
                .map(|line| line.trim_start_matches('*').trim())
                .filter(|name| !name.is_empty())
        };
        if !names().any(|name| name == workspace) {
            let hint = did_you_mean(&workspace, names()).unwrap_or_else(|| {
                format!("there are: {}", names().collect::<Vec<_>>().join(", "))
            });
            return Err(Error::new(
                Code::TerraformFailed,
                format!("there is no workspace '{workspace}'"),
            )
            .with_hint(hint));
        }
    }
    let state = run(["state", "pull"], Some(&workspace))?;
    if is_absent(&Text::decode(&state), budget) {
        let directory = std::path::absolute(directory()).unwrap_or_default();
        let cause = format!(
            "there is no state in {}, workspace '{workspace}'",
            directory.display()
        );
        let hint = "set ANSIBLE_TF_DIR and ANSIBLE_TF_WS_NAME, or HOSTORDER_SOURCES to read inventory files instead";
        return Err(Error::new(Code::InvalidState, cause).with_hint(hint));
    }
    Ok(state)
}

/// Only the exit status decides. Warnings and logs on standard error are harmless, and are shown only on failure.
fn run(arguments: [&str; 2], workspace: Option<&str>) -> Result<Vec<u8>> {
    let program = setting("ANSIBLE_TF_BIN").unwrap_or("terraform".into());
    let directory = directory();
    let failed = |cause| Error::new(Code::TerraformFailed, cause);
    if !directory.is_dir() {
        return Err(failed(format!(
            "ANSIBLE_TF_DIR is {}, which is not a directory",
            directory.display()
        )));
    }
    let mut command = Command::new(&program);
    command
        .args(arguments)
        .current_dir(directory)
        .stdin(Stdio::null())
        .env_remove("TF_WORKSPACE");
    let output = command
        .envs(workspace.map(|name| ("TF_WORKSPACE", name)))
        .output()
        .map_err(|error| {
            failed(format!("cannot run {program}: {error}")).with_hint(
                "set ANSIBLE_TF_BIN to terraform or tofu, or HOSTORDER_SOURCES to inventory files",
            )
        })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr))
        .to_string()
        .replace(['╷', '│', '╵'], " ");
    Err(failed(format!(
        "`{program} {}` failed: {}",
        arguments.join(" "),
        complaint.split_whitespace().collect::<Vec<_>>().join(" ")
    )))
}

fn directory() -> PathBuf {
    setting("ANSIBLE_TF_DIR").unwrap_or(".".into()).into()
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
