//! What could not be decrypted.

use crate::diagnostics::{Error, Result, WarningCode, Warnings};
use crate::vars::Target;

/// A vars file or a value that could not be decrypted. It matters only to the hosts that it applies to.
#[derive(Debug)]
pub struct Locked {
    pub target: Target,
    /// Why, and where it is.
    pub error: Error,
    /// That of a whole file. A value stays among the variables, and needs none.
    pub digest: Option<u128>,
}

/// Fails on the first thing that could not be decrypted, or under `skip_encrypted` warns of each.
pub fn refuse_or_skip<'e>(
    locked: impl IntoIterator<Item = &'e Error>,
    skips: bool,
    warnings: &mut Warnings,
) -> Result<()> {
    for error in locked {
        if !skips {
            let hint = "--vault-password-file decrypts it; skip_encrypted (--skip-encrypted) answers without it";
            return Err(error.clone().with_hint(hint));
        }
        warnings.add(
            WarningCode::EncryptedSkipped,
            error.place(),
            format_args!("{}; it is skipped", error.cause()),
        );
    }
    Ok(())
}
