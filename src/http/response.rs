//! Replies and errors as HTTP responses.

use std::io::Write;

use axum::body::Body;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, RETRY_AFTER, VARY, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::Response;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use tokio::sync::OwnedSemaphorePermit;

use super::capacity::SMALL;
use crate::base::{Budget, Code, Error, Result};

/// What a job came to, ready to send.
pub struct Outcome {
    pub bytes: Vec<u8>,
    pub code: Option<Code>,
    pub is_gzipped: bool,
    /// The memory of `bytes`, given back once the client has taken them or gone.
    pub loan: Option<OwnedSemaphorePermit>,
}

impl Outcome {
    /// Only large replies are worth compressing, and errors never are: `uri` could not show them.
    pub fn of(result: Result<Vec<u8>>, may_gzip: bool, budget: &Budget) -> Self {
        let compressed = |bytes: Vec<u8>| {
            if may_gzip && bytes.len() > SMALL { Ok((gzip(&bytes, budget)?, true)) } else { Ok((bytes, false)) }
        };
        match result.and_then(compressed) {
            Ok((bytes, is_gzipped)) => Self { bytes, code: None, is_gzipped, loan: None },
            Err(error) => Self::failed(&error),
        }
    }

    pub fn failed(error: &Error) -> Self {
        Self { bytes: error.to_json(), code: Some(error.code()), is_gzipped: false, loan: None }
    }

    pub fn into_response(self) -> Response {
        let (code, is_gzipped, is_large) = (self.code, self.is_gzipped, self.bytes.len() > SMALL);
        let mut response =
            typed("application/json", if self.loan.is_some() { Bytes::from_owner(self) } else { self.bytes.into() });
        let mut set = |name, value| _ = response.headers_mut().insert(name, HeaderValue::from_static(value));
        match code.map(Code::status) {
            Some(401) => set(WWW_AUTHENTICATE, "Bearer"),
            Some(503) => set(RETRY_AFTER, "1"),
            None if is_gzipped || is_large => set(VARY, "accept-encoding"),
            _ => {}
        }
        if is_gzipped {
            set(CONTENT_ENCODING, "gzip");
        }
        if let Some(code) = code {
            *response.status_mut() = StatusCode::from_u16(code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
            response.extensions_mut().insert(code);
        }
        response
    }
}

impl AsRef<[u8]> for Outcome {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub fn typed(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn failure(error: &Error) -> Response {
    Outcome::failed(error).into_response()
}

pub fn internal() -> Error {
    Error::new(Code::Internal, "hostorder failed on this request").with_hint("please report it, with the x-request-id")
}

pub fn accepts_gzip(headers: &HeaderMap) -> bool {
    let mut codings = headers
        .get_all(ACCEPT_ENCODING)
        .iter()
        .filter_map(|header| header.to_str().ok())
        .flat_map(|list| list.split(','));
    codings.any(|coding| {
        let (name, quality) = coding.split_once(';').unwrap_or((coding, ""));
        name.trim().eq_ignore_ascii_case("gzip")
            && quality.trim().trim_start_matches(['q', 'Q', '=']).parse() != Ok(0.0_f32)
    })
}

fn gzip(bytes: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    budget.hold(bytes.len() / 2)?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).map_err(|_| internal())
}
