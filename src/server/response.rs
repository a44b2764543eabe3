//! Replies and errors as HTTP responses.

use std::io::Write;

use axum::body::Body;
use axum::http::header::{
    ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, RETRY_AFTER, VARY, WWW_AUTHENTICATE,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use tokio::sync::OwnedSemaphorePermit;

use super::capacity::{Outcome, ReplyMemory, SMALL};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;

pub const JSON: &str = "application/json";

/// Only large replies are worth compressing, and errors never are: `uri` could not show them.
pub fn outcome(result: Result<Vec<u8>>, may_gzip: bool, budget: &Budget) -> Outcome {
    let encoded = result.and_then(|bytes| {
        let is_gzipped = may_gzip && bytes.len() > SMALL;
        let bytes = if is_gzipped {
            gzip(&bytes, budget)?
        } else {
            bytes
        };
        Ok(Outcome {
            bytes,
            code: None,
            is_gzipped,
        })
    });
    encoded.unwrap_or_else(|error| failed(&error))
}

fn failed(error: &Error) -> Outcome {
    Outcome {
        bytes: error.to_json(),
        code: Some(error.code()),
        is_gzipped: false,
    }
}

pub fn of_outcome(outcome: Outcome, memory: ReplyMemory) -> Response {
    let Outcome {
        bytes,
        code,
        is_gzipped,
    } = outcome;
    let is_large = bytes.len() > SMALL;
    let body = match memory {
        Some(memory) => Bytes::from_owner(PaidBytes {
            bytes,
            _memory: memory,
        }),
        None => bytes.into(),
    };
    let mut response = typed(JSON, body);
    match code {
        Some(Code::Unauthorized) => set(&mut response, WWW_AUTHENTICATE, "Bearer"),
        Some(Code::UnsupportedEncoding) => set(&mut response, ACCEPT_ENCODING, "gzip"),
        Some(Code::Overloaded | Code::Draining) => set(&mut response, RETRY_AFTER, "1"),
        None if is_gzipped || is_large => set(&mut response, VARY, "accept-encoding"),
        _ => {}
    }
    if is_gzipped {
        set(&mut response, CONTENT_ENCODING, "gzip");
    }
    if let Some(code) = code {
        *response.status_mut() =
            StatusCode::from_u16(code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        response.extensions_mut().insert(code);
    }
    response
}

/// A reply that gives its memory back when hyper drops it.
struct PaidBytes {
    bytes: Vec<u8>,
    _memory: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for PaidBytes {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub fn set(response: &mut Response, name: HeaderName, value: &'static str) {
    response
        .headers_mut()
        .insert(name, HeaderValue::from_static(value));
}

pub fn typed(content_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn failure(error: &Error) -> Response {
    of_outcome(failed(error), None)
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
    budget.keep(bytes.len() / 2)?;
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder
        .write_all(bytes)
        .and_then(|()| encoder.finish())
        .map_err(|_| Error::internal())
}
