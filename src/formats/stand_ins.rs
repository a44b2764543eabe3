//! What a checkout has in place of a file when the git filter that gives its content has not run.

use crate::diagnostics::{Code, Error};

/// Why `bytes` cannot be read, if they are such a stand-in.
pub fn recognize(bytes: &[u8]) -> Option<Error> {
    let (cause, hint) = if bytes.starts_with(b"\0GITCRYPT\0") {
        (
            "this file is encrypted by git-crypt",
            "run `git-crypt unlock`",
        )
    } else if bytes.starts_with(b"version https://git-lfs.github.com/spec/") {
        (
            "this is a pointer of git's filter lfs, and not the file",
            "run `git lfs pull`",
        )
    } else {
        return None;
    };
    Some(Error::new(Code::EncryptedFile, cause).with_hint(hint))
}
