//! The routes that run a job: read the request, make one call, wrap the result.

use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, ETAG, IF_NONE_MATCH, VARY};
use axum::http::{HeaderName, Uri};
use axum::response::Response;

use super::app::App;
use super::body::Payload;
use super::response::{self, accepts_gzip};
use super::routes::Method;
use super::{etag, mounts};
use crate::api::endpoint::{MountedEndpoint, PostEndpoint};
use crate::api::mounted::refuse_stale_if_strict;
use crate::api::wire::{Fields, with_body};
use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;

const STALE: HeaderName = HeaderName::from_static("x-inventory-stale");

pub async fn run(
    app: &App,
    endpoint: &'static PostEndpoint,
    request: &mut Request,
) -> Result<Response> {
    let call = Call::read(app, Method::Post, request).await?;
    call.check_place_of_fields()?;
    let mut response = call
        .run(app, |_, body, budget| (endpoint.reply)(body, budget))
        .await?;
    if endpoint.about.shows_variables {
        response::set(&mut response, CACHE_CONTROL, "no-store");
    }
    Ok(response)
}

pub async fn run_mounted(
    app: &App,
    name: &str,
    endpoint: &'static MountedEndpoint,
    method: Method,
    request: &mut Request,
) -> Result<Response> {
    let known = request.headers().get(IF_NONE_MATCH).cloned();
    let call = Call::read(app, method, request).await?;
    let mount = mounts::find(&app.mounts, name)?;
    let (version, is_stale) = mount.status.current();
    call.check_place_of_fields()?;
    let etag = etag::of([
        &version.salt,
        endpoint.about.id.as_bytes(),
        &[call.may_gzip.into()],
        call.query().as_bytes(),
        call.body.as_sent(),
    ]);
    let caller_has_it = etag::holds(known.as_ref(), &etag);
    let caller_has_any = known.is_some_and(|known| known == "*");

    let job = move |query: &str, body: &[u8], budget: &Budget| {
        let answer = |fields: Fields| {
            if is_stale {
                refuse_stale_if_strict(&fields)?;
            }
            (endpoint.reply)(&version.mounted, fields, budget)
        };
        match method {
            Method::Get => answer(Fields::from_query(
                form_urlencoded::parse(query.as_bytes()),
                budget,
            )?),
            Method::Post => with_body(body, budget, |json| answer(Fields::from_body(json)?)),
        }
    };
    // The ETag of a current mount vouches for the reply. Otherwise the job runs first, since it may refuse.
    let mut response = if caller_has_it && !is_stale {
        etag::not_modified(etag)
    } else {
        match call.run(app, job).await? {
            failure if !failure.status().is_success() => failure,
            _ if caller_has_it || caller_has_any => etag::not_modified(etag),
            mut success => {
                success.headers_mut().insert(ETAG, etag);
                success
            }
        }
    };
    // The ETag depends on it even where the reply is too small to be compressed.
    response::set(&mut response, VARY, "accept-encoding");
    if endpoint.about.shows_variables && mount.exposes_vars {
        response::set(&mut response, CACHE_CONTROL, "no-store");
    }
    if is_stale {
        response::set(&mut response, STALE, "true");
    }
    Ok(response)
}

/// A request that has arrived whole.
struct Call {
    method: Method,
    uri: Uri,
    body: Payload,
    may_gzip: bool,
}

impl Call {
    async fn read(app: &App, method: Method, request: &mut Request) -> Result<Self> {
        let body = Payload::read(request, app).await?;
        Ok(Self {
            method,
            uri: std::mem::take(request.uri_mut()),
            body,
            may_gzip: accepts_gzip(request.headers()),
        })
    }

    fn query(&self) -> &str {
        self.uri.query().unwrap_or_default()
    }

    /// Ignoring a misplaced `serial` or `pattern` would plan a restart of every host at once.
    fn check_place_of_fields(&self) -> Result<()> {
        // `uri` sends null for a task with `body_format: json` and no body.
        let has_body = !matches!(self.body.as_sent(), b"" | b"null" | b"{}");
        let place = match self.method {
            Method::Post if !self.query().is_empty() => "in the JSON body, not in the query",
            Method::Get if has_body => "in the query, not in a body",
            _ => return Ok(()),
        };
        Err(Error::new(
            Code::UnknownField,
            format!("this route takes its fields {place}"),
        ))
    }

    /// `job` is given the query and the body. The error here is that it could not be run at all.
    async fn run(
        self,
        app: &App,
        job: impl Fn(&str, &[u8], &Budget) -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<Response> {
        let running = app.capacity.run(self.body.as_sent().len(), move |budget| {
            let reply = self
                .body
                .decoded(budget)
                .and_then(|body| job(self.query(), &body, budget));
            response::outcome(
                reply.map_err(|error| self.add_hint(error)),
                self.may_gzip,
                budget,
            )
        });
        let (outcome, memory) = running.await?;
        Ok(response::of_outcome(outcome, memory))
    }

    fn add_hint(&self, error: Error) -> Error {
        match (error.code(), self.method) {
            (Code::InvalidJson, _) => error.with_hint(
                "with the uri module, set `body_format: json` and give `body` as a mapping",
            ),
            (Code::UnknownField, Method::Get) => {
                error.with_hint("in a query, write a pattern's '&' as %26")
            }
            _ => error,
        }
    }
}
