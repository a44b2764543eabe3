//! Each route: read the request, make one call, wrap the result.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::Request;
use axum::http::header::{ETAG, IF_NONE_MATCH};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

use super::body::{Payload, refuse};
use super::response::{accepts_gzip, failure, typed};
use super::routes::{Action, ROUTES};
use super::{App, docs, mounts, openapi};
use crate::base::{Code, Error, Result, did_you_mean};
use crate::jobs::Job;
use crate::jobs::mounted::MountedJob;

pub async fn handle(app: Arc<App>, action: Action, request: Request) -> Response {
    let response = match action {
        Action::Job(job) => run_job(&app, job, request).await,
        // Boxed, so that the busiest routes move less state about.
        Action::Mounted(job) => Box::pin(run_mounted(&app, job, request)).await,
        Action::ListMounts => Ok(list_mounts(&app, &request)),
        Action::Ready if app.is_draining.load(Relaxed) => {
            Err(Error::new(Code::Draining, "the server is shutting down"))
        }
        Action::Health | Action::Ready => Ok(typed("application/json", r#"{"status":"ok"}"#)),
        Action::Metrics => Ok(app.metrics.response()),
        Action::OpenApi => Ok(typed("application/yaml", openapi::yaml())),
        Action::Docs => Ok(docs::page()),
        Action::DocsAsset => docs::asset(segment(&request, 2)).ok_or_else(|| no_route(&request)),
        // Relative, so that it also works below a load balancer's path prefix.
        Action::ToDocs => {
            Ok(Redirect::temporary(if request.uri().path() == "/" { "docs" } else { "../docs" }).into_response())
        }
    };
    response.unwrap_or_else(|error| failure(&error))
}

async fn run_job(app: &App, job: Job, request: Request) -> Result<Response> {
    let may_gzip = accepts_gzip(request.headers());
    let body = Payload::read(request, app).await?;
    let outcome = app.capacity.run(body.as_sent().len(), may_gzip, move |budget| {
        job.run_within(&body.decoded(budget)?, budget).map_err(advise_on_json)
    });
    Ok(outcome.await.into_response())
}

async fn run_mounted(app: &App, job: MountedJob, request: Request) -> Result<Response> {
    let version = match mounts::find(&app.mounts, segment(&request, 2)) {
        Ok(mount) => mount.current(),
        Err(error) => return Ok(refuse(request, error, app).await),
    };
    let (uri, may_gzip, known) =
        (request.uri().clone(), accepts_gzip(request.headers()), request.headers().get(IF_NONE_MATCH).cloned());
    let body = if job == MountedJob::DistSortBatch { Payload::read(request, app).await? } else { Payload::default() };
    let etag = mounts::etag(&[
        &version.salt,
        &[job as u8, may_gzip.into()],
        uri.query().unwrap_or_default().as_bytes(),
        body.as_sent(),
    ]);
    if holds(known.as_ref(), &etag) {
        return Ok(not_modified(etag));
    }
    let outcome = app.capacity.run(body.as_sent().len(), may_gzip, move |budget| {
        let query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        version.mounted.run(job, query, &body.decoded(budget)?, budget).map_err(advise_on_json)
    });
    let mut response = outcome.await.into_response();
    if response.status().is_success() {
        if known.is_some_and(|known| known == "*") {
            return Ok(not_modified(etag));
        }
        response.headers_mut().insert(ETAG, etag);
    }
    Ok(response)
}

fn list_mounts(app: &App, request: &Request) -> Response {
    let listing = mounts::listing(&app.mounts).to_string();
    let etag = mounts::etag(&[listing.as_bytes()]);
    if holds(request.headers().get(IF_NONE_MATCH), &etag) {
        return not_modified(etag);
    }
    ([(ETAG, etag)], typed("application/json", listing)).into_response()
}

/// Whether an `If-None-Match` header lists `etag`. A proxy that compresses marks it as weak.
fn holds(known: Option<&HeaderValue>, etag: &HeaderValue) -> bool {
    let list = known.and_then(|known| known.to_str().ok()).unwrap_or_default();
    list.split(',').any(|tag| tag.trim().trim_start_matches("W/") == etag)
}

fn not_modified(etag: HeaderValue) -> Response {
    (StatusCode::NOT_MODIFIED, [(ETAG, etag)]).into_response()
}

fn advise_on_json(error: Error) -> Error {
    let is_json_fault = error.code() == Code::InvalidJson;
    error.or_hint(
        is_json_fault.then(|| "with the uri module, set `body_format: json` and give `body` as a mapping".into()),
    )
}

fn segment(request: &Request, position: usize) -> &str {
    request.uri().path().split('/').nth(position).unwrap_or_default()
}

pub async fn wrong_method(app: Arc<App>, action: Action, request: Request) -> Response {
    let method = if action.is_post() { "POST" } else { "GET" };
    let error = Error::new(Code::MethodNotAllowed, format!("this route takes {method}, not {}", request.method()));
    refuse(request, error.with_hint(format!("with the uri module, set `method: {method}`")), &app).await
}

pub async fn not_found(app: Arc<App>, request: Request) -> Response {
    let error = no_route(&request);
    refuse(request, error, &app).await
}

fn no_route(request: &Request) -> Error {
    let known = ROUTES.map(|(path, _)| path.replace("{name}", segment(request, 2)));
    let hint = did_you_mean(request.uri().path(), known.iter().map(String::as_str))
        .unwrap_or("the routes are listed at /docs".into());
    Error::new(Code::NotFound, "there is no such route").with_hint(hint)
}
