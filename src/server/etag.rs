//! ETags, made from what decides a reply and not from the reply, so that a 304 costs no work.

use axum::http::header::ETAG;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::xxh3_128;

/// The tag of the reply that `parts` decide. Each is hashed by itself, so that they cannot run together.
pub fn of<const N: usize>(parts: [&[u8]; N]) -> HeaderValue {
    let digests = parts.map(|part| xxh3_128(part).to_le_bytes());
    let digest = xxh3_128(digests.as_flattened());
    let mut quoted = [b'"'; 34];
    _ = hex::encode_to_slice(digest.to_be_bytes(), &mut quoted[1..33]);
    HeaderValue::from_bytes(&quoted).unwrap_or(HeaderValue::from_static("\"\""))
}

/// Whether an `If-None-Match` header lists `etag`. A proxy that compresses marks it as weak.
pub fn holds(known: Option<&HeaderValue>, etag: &HeaderValue) -> bool {
    let list = known
        .and_then(|known| known.to_str().ok())
        .unwrap_or_default();
    list.split(',')
        .any(|tag| tag.trim().trim_start_matches("W/") == etag)
}

pub fn not_modified(etag: HeaderValue) -> Response {
    (StatusCode::NOT_MODIFIED, [(ETAG, etag)]).into_response()
}
