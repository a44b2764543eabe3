//! The bearer tokens. Those of a file are followed, so that they can be rotated without a restart.

use std::fs;
use std::path::Path;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use prometheus_client::metrics::gauge::Gauge;
use subtle::{Choice, ConstantTimeEq};
use tracing::{error, info};

use super::followed::{Followed, SecretFile};
use crate::diagnostics::{Code, Error, Result};
use crate::formats::text::Text;

const MAKE_ONE: &str = "make one with `openssl rand -hex 32`";

pub struct Tokens(Followed<Vec<String>>);

impl Tokens {
    /// One token that never changes.
    pub fn fixed(token: &[u8]) -> Result<Self> {
        let token = Text::decode(token).as_str().trim().to_owned();
        if !is_token(&token) {
            let cause = "the token must be one word of printable ASCII, and not empty";
            return Err(Error::cannot_serve(cause).with_hint(MAKE_ONE));
        }
        Ok(Self(Followed::fixed(vec![token])))
    }

    /// The tokens of a file. `is_stale` is 1 while the file is broken and its last good set is in force.
    pub fn follow(path: &Path, is_stale: Gauge) -> Result<Self> {
        let file = SecretFile {
            path: path.to_owned(),
            parse: Box::new(read),
            report: |_, found| match found {
                Ok(tokens) => info!(tokens = tokens.len(), "the token file has changed"),
                Err(error) => error!(error, "still accepting the last good tokens"),
            },
            broken: is_stale,
        };
        Followed::start(file).map(Self)
    }

    pub fn reread_now(&self) {
        self.0.reread_now();
    }

    pub fn authorize(&self, headers: &HeaderMap) -> Result<()> {
        let header = headers
            .get(AUTHORIZATION)
            .and_then(|header| header.to_str().ok()?.split_once(' '));
        match header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, given)) if self.accepts(given.trim()) => Ok(()),
            Some(_) => Err(Error::new(Code::Unauthorized, "the bearer token is wrong")),
            None => {
                let cause = if headers.contains_key(AUTHORIZATION) {
                    "the Authorization header is not the word Bearer and a token"
                } else {
                    "this server needs a token"
                };
                Err(Error::new(Code::Unauthorized, cause)
                    .with_hint("send `Authorization: Bearer TOKEN`"))
            }
        }
    }

    /// Compares with every token, so that the time taken does not tell which one matched.
    fn accepts(&self, given: &str) -> bool {
        let mut is_known = Choice::from(0);
        for token in self.0.current().iter() {
            is_known |= given.as_bytes().ct_eq(token.as_bytes());
        }
        is_known.into()
    }
}

/// One token a line. Blank lines and those that start with `#` do not count.
fn read(path: &Path) -> Result<Vec<String>> {
    let broken = |cause: &str| Error::cannot_serve(cause).in_file(&path.to_string_lossy());
    let bytes =
        fs::read(path).map_err(|error| broken(&format!("cannot read the token: {error}")))?;
    let mut tokens = Vec::new();
    for (line, number) in Text::decode(&bytes)
        .as_str()
        .lines()
        .map(str::trim)
        .zip(1..)
    {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if !is_token(line) {
            let error = broken("a token must be one word of printable ASCII").at_line(number);
            return Err(
                error.with_hint("write one token a line, and a comment on a line of its own")
            );
        }
        tokens.push(line.to_owned());
    }
    if tokens.is_empty() {
        return Err(broken("this file holds no token").with_hint(MAKE_ONE));
    }
    Ok(tokens)
}

fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}
