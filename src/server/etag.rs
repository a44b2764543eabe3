//! ETags, made from what decides a reply and not from the reply, so that a 304 costs no work.

use axum::http::header::ETAG;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::Xxh3;

/// Hashes the length too, so that parts cannot run together.
pub fn add_part(hasher: &mut Xxh3, part: &[u8]) {
    hasher.update(&(part.len() as u64).to_le_bytes());
    hasher.update(part);
}

/// The tag of the reply that `parts` decide.
pub fn of(parts: &[&[u8]]) -> HeaderValue {
    let mut hasher = Xxh3::new();
    for part in parts {
        add_part(&mut hasher, part);
    }
    HeaderValue::try_from(format!("\"{:032x}\"", hasher.digest128()))
        .unwrap_or(HeaderValue::from_static("\"\""))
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
