//! Each route: read the request, make one call, wrap the result.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, ETAG, IF_NONE_MATCH, VARY};
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Redirect, Response};

use super::body::{Payload, refuse};
use super::etag::{self, holds, not_modified};
use super::response::{self, accepts_gzip, failure, typed};
use super::routes::{Action, ROUTES, method_name};
use super::{App, docs, mounts, openapi};
use crate::base::{Code, Error, Result, did_you_mean};
use crate::jobs::Job;
use crate::jobs::mounted::{MountedJob, Question};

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
        Action::Metrics => {
            for mount in &app.mounts {
                mount.status.update_metrics();
            }
            Ok(app.metrics.response())
        }
        Action::OpenApi => Ok(typed("application/yaml", openapi::yaml())),
        Action::Docs => Ok(docs::page()),
        Action::DocsAsset => {
            docs::asset(segment(request.uri(), 2)).ok_or_else(|| no_route(&request))
        }
        // Relative, so that it also works below a load balancer's path prefix.
        Action::ToDocs => Ok(Redirect::temporary(if request.uri().path() == "/" {
            "docs"
        } else {
            "../docs"
        })
        .into_response()),
    };
    response.unwrap_or_else(|error| failure(&error))
}

async fn run_job(app: &App, job: Job, request: Request) -> Result<Response> {
    let (may_gzip, uri) = (accepts_gzip(request.headers()), request.uri().clone());
    let body = Payload::read(request, app).await?;
    check_place_of_fields(Action::Job(job), &uri, &body)?;
    let running = app.capacity.run(body.as_sent().len(), move |budget| {
        let reply = body
            .decoded(budget)
            .and_then(|body| job.run_within(&body, budget));
        response::outcome(
            reply.map_err(|error| advise(error, Action::Job(job))),
            may_gzip,
            budget,
        )
    });
    let (outcome, memory) = running.await?;
    let mut response = response::of_outcome(outcome, memory);
    if matches!(job, Job::Inventory | Job::MergeVars) {
        response::set(&mut response, CACHE_CONTROL, "no-store");
    }
    Ok(response)
}

async fn run_mounted(app: &App, job: MountedJob, request: Request) -> Result<Response> {
    let (may_gzip, uri) = (accepts_gzip(request.headers()), request.uri().clone());
    let known = request.headers().get(IF_NONE_MATCH).cloned();
    let body = Payload::read(request, app).await?;
    let mount = mounts::find(&app.mounts, segment(&uri, 2))?;
    let (version, is_stale) = mount.status.current();
    check_place_of_fields(Action::Mounted(job), &uri, &body)?;
    let query = uri.query().unwrap_or_default().as_bytes();
    let etag = etag::of(&[
        &version.salt,
        &[job as u8, may_gzip.into()],
        query,
        body.as_sent(),
    ]);
    // A stale mount must still run the job, for `strict` to refuse it.
    let mut response = if !is_stale && holds(known.as_ref(), &etag) {
        not_modified(etag.clone())
    } else {
        let running = app.capacity.run(body.as_sent().len(), move |budget| {
            let reply = body.decoded(budget).and_then(|body| {
                let query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
                version.mounted.run(
                    Question {
                        job,
                        query,
                        body: &body,
                        is_stale,
                    },
                    budget,
                )
            });
            response::outcome(
                reply.map_err(|error| advise(error, Action::Mounted(job))),
                may_gzip,
                budget,
            )
        });
        let (outcome, memory) = running.await?;
        response::of_outcome(outcome, memory)
    };
    if response.status().is_success() {
        if holds(known.as_ref(), &etag) || known.is_some_and(|known| known == "*") {
            response = not_modified(etag.clone());
        }
        response.headers_mut().insert(ETAG, etag);
    }
    // The ETag depends on it even where the reply is too small to be compressed.
    response::set(&mut response, VARY, "accept-encoding");
    if job == MountedJob::Inventory && mount.exposes_vars {
        response::set(&mut response, CACHE_CONTROL, "no-store");
    }
    if is_stale {
        response
            .headers_mut()
            .insert("x-inventory-stale", HeaderValue::from_static("true"));
    }
    Ok(response)
}

/// Ignoring a misplaced `serial` or `pattern` would plan a restart of every host at once.
fn check_place_of_fields(action: Action, uri: &Uri, body: &Payload) -> Result<()> {
    let misplaced = match action.is_post() {
        true => uri
            .query()
            .is_some_and(|query| !query.is_empty())
            .then_some("in the JSON body, not in the query"),
        // `uri` sends null for a task with `body_format: json` and no body.
        false => (!matches!(body.as_sent(), b"" | b"null" | b"{}"))
            .then_some("in the query, not in a body"),
    };
    misplaced.map_or(Ok(()), |place| {
        Err(Error::new(
            Code::UnknownField,
            format!("this route takes its fields {place}"),
        ))
    })
}

fn list_mounts(app: &App, request: &Request) -> Response {
    let listing = mounts::listing(&app.mounts).to_string();
    let etag = etag::of(&[listing.as_bytes()]);
    if holds(request.headers().get(IF_NONE_MATCH), &etag) {
        return not_modified(etag);
    }
    ([(ETAG, etag)], typed("application/json", listing)).into_response()
}

fn advise(error: Error, action: Action) -> Error {
    match error.code() {
        Code::InvalidJson => error
            .with_hint("with the uri module, set `body_format: json` and give `body` as a mapping"),
        Code::UnknownField if !action.is_post() => {
            error.with_hint("in a query, write a pattern's '&' as %26")
        }
        _ => error,
    }
}

fn segment(uri: &Uri, position: usize) -> &str {
    uri.path().split('/').nth(position).unwrap_or_default()
}

pub async fn wrong_method(app: Arc<App>, action: Action, request: Request) -> Response {
    let (method, place) = if action.is_post() {
        ("POST", "a JSON body")
    } else {
        ("GET", "the query")
    };
    let error = Error::new(
        Code::MethodNotAllowed,
        format!(
            "this route takes {method}, not {}",
            method_name(request.method())
        ),
    );
    let hint =
        format!("with the uri module, set `method: {method}`, and put any fields in {place}");
    refuse(request, error.with_hint(hint), &app).await
}

pub async fn not_found(app: Arc<App>, request: Request) -> Response {
    let error = no_route(&request);
    refuse(request, error, &app).await
}

fn no_route(request: &Request) -> Error {
    let known = ROUTES.map(|(path, _)| path.replace("{name}", segment(request.uri(), 2)));
    let hint = did_you_mean(request.uri().path(), known.iter().map(String::as_str))
        .unwrap_or("the routes are listed at /docs".into());
    Error::new(Code::NotFound, "there is no such route").with_hint(hint)
}
