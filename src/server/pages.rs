//! The routes that run no job.

use std::sync::atomic::Ordering::Relaxed;

use axum::extract::Request;
use axum::http::header::{ETAG, IF_NONE_MATCH};
use axum::response::{IntoResponse, Redirect, Response};

use super::app::App;
use super::response::{JSON, typed};
use super::routes::{Page, ROUTES};
use super::{docs, etag, mounts, openapi};
use crate::diagnostics::{Code, Error, Result, did_you_mean};

/// `file` is the end of the path, for a page that has several.
pub fn show(app: &App, page: Page, file: &str, request: &Request) -> Result<Response> {
    match page {
        Page::Mounts => list_mounts(app, request),
        Page::Ready if app.is_draining.load(Relaxed) => {
            Err(Error::new(Code::Draining, "the server is shutting down"))
        }
        Page::Health | Page::Ready => Ok(typed(JSON, r#"{"status":"ok"}"#)),
        Page::Metrics => {
            for mount in &app.mounts {
                mount.status.update_metrics();
            }
            Ok(typed(
                "application/openmetrics-text; version=1.0.0; charset=utf-8",
                app.metrics.to_text(),
            ))
        }
        Page::OpenApi => Ok(typed("application/yaml", openapi::yaml())),
        Page::Docs => Ok(docs::page()),
        Page::DocsAsset => docs::asset(file).ok_or_else(|| not_found(request.uri().path())),
        Page::Redirect(location) => Ok(Redirect::temporary(location).into_response()),
    }
}

fn list_mounts(app: &App, request: &Request) -> Result<Response> {
    let listing =
        serde_json::to_vec(&mounts::Listing::of(&app.mounts)).map_err(|_| Error::internal())?;
    let etag = etag::of([&listing]);
    if etag::holds(request.headers().get(IF_NONE_MATCH), &etag) {
        return Ok(etag::not_modified(etag));
    }
    Ok(([(ETAG, etag)], typed(JSON, listing)).into_response())
}

pub fn not_found(path: &str) -> Error {
    let mount_name = path.split('/').nth(2).unwrap_or_default();
    let known: Vec<_> = ROUTES
        .iter()
        .map(|route| route.path.replace("{name}", mount_name))
        .collect();
    Error::new(Code::NotFound, "there is no such route")
        .or_hint(did_you_mean(path, known.iter().map(String::as_str)))
        .with_hint("the routes are listed at /docs")
}
