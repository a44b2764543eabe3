//! Routes a request, and does what happens around every one: its id, the token, a caught panic, metrics and the log.
//!
//! That is one function and not a stack of layers, because each layer costs allocations on every request.

use std::any::Any;
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use axum::body::Body;
use axum::extract::{RawPathParams, Request};
use axum::http::header::CONNECTION;
use axum::http::{self, HeaderMap, HeaderName, HeaderValue};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use axum::{RequestExt, Router};
use tower::{ServiceExt, service_fn};
use tower_http::catch_panic::CatchPanic;
use tracing::{error, info, warn};

use super::app::App;
use super::metrics::RouteSeries;
use super::routes::{Method, Route, Target};
use super::{body, jobs, pages, response};
use crate::diagnostics::{Code, Error};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct Service {
    pub app: Arc<App>,
    router: Router,
}

impl Service {
    pub fn new(app: Arc<App>, routes: &[Route]) -> Self {
        // It starts at random, so that replicas give different ids.
        let next_id = Arc::new(AtomicU64::new(RandomState::new().hash_one(())));
        let handler = |outcome: Routed| {
            let handler = Arc::new(Handler::new(outcome, app.clone(), next_id.clone()));
            move |request: Request| handler.handle(request)
        };
        let mut router = Router::new().fallback(handler(Routed::Nowhere));
        for &route in routes {
            let method = match route.method {
                Method::Get => MethodFilter::GET,
                Method::Post => MethodFilter::POST,
            };
            let methods = on(method, handler(Routed::To(route)))
                .fallback(handler(Routed::WithWrongMethod(route)));
            router = router.route(route.path, methods);
        }
        // Without `with_state`, axum would build each handler's service anew for every request.
        Self {
            router: router.with_state(()),
            app,
        }
    }

    pub async fn handle(&self, request: Request) -> Response {
        let Ok(response) = self.router.clone().oneshot(request).await;
        response
    }
}

/// What the router made of a request.
#[derive(Clone, Copy)]
enum Routed {
    To(Route),
    WithWrongMethod(Route),
    Nowhere,
}

struct Handler {
    routed: Routed,
    needs_token: bool,
    series: RouteSeries,
    app: Arc<App>,
    next_id: Arc<AtomicU64>,
}

impl Handler {
    fn new(routed: Routed, app: Arc<App>, next_id: Arc<AtomicU64>) -> Self {
        let (template, needs_token) = match routed {
            Routed::To(route) | Routed::WithWrongMethod(route) => (route.path, route.needs_token()),
            Routed::Nowhere => ("unmatched", true),
        };
        Self {
            routed,
            needs_token,
            series: RouteSeries::new(template),
            app,
            next_id,
        }
    }

    async fn handle(self: Arc<Self>, request: Request) -> Response {
        let started = Instant::now();
        let _in_flight = self.app.metrics.in_flight();
        let id = self.request_id(request.headers());
        let method = method_name(request.method());

        let handler = &*self;
        let answer = service_fn(|mut request| async move {
            Ok::<_, Infallible>(handler.answer(&mut request).await)
        });
        let Ok(response) = CatchPanic::custom(answer, on_panic).oneshot(request).await;
        let mut response = response.map(Body::new);

        self.record(&id, method, &response, started.elapsed().as_secs_f64());
        response.headers_mut().insert(REQUEST_ID, id);
        if self.app.is_draining.load(Relaxed) {
            response::set(&mut response, CONNECTION, "close");
        }
        response
    }

    /// The request is lent from here on, since each `async fn` that owned it would hold a copy or two.
    async fn answer(&self, request: &mut Request) -> Response {
        let app = &*self.app;
        let route = match self.admit(request) {
            Ok(route) => route,
            Err(error) => return body::refuse(request, error, app).await,
        };
        let response = match route.target {
            Target::Job(endpoint) => jobs::run(app, endpoint, request).await,
            Target::MountedJob(endpoint) => {
                let name = path_parameter(request).await;
                jobs::run_mounted(app, &name, endpoint, route.method, request).await
            }
            Target::Page(page) => {
                let file = path_parameter(request).await;
                pages::show(app, page, &file, request)
            }
        };
        response.unwrap_or_else(|error| response::failure(&error))
    }

    fn admit(&self, request: &Request) -> Result<Route, Error> {
        if self.needs_token
            && let Some(tokens) = &self.app.tokens
        {
            tokens.authorize(request.headers())?;
        }
        match self.routed {
            Routed::To(route) => Ok(route),
            Routed::WithWrongMethod(route) => Err(wrong_method(route.method, request.method())),
            Routed::Nowhere => Err(pages::not_found(request.uri().path())),
        }
    }

    /// The caller's id if it is fit for a log, or else a new one.
    fn request_id(&self, headers: &HeaderMap) -> HeaderValue {
        match headers.get(REQUEST_ID) {
            Some(id)
                if (1..=200).contains(&id.len())
                    && id.as_bytes().iter().all(u8::is_ascii_graphic) =>
            {
                id.clone()
            }
            _ => self.next_id.fetch_add(1, Relaxed).into(),
        }
    }

    /// Never logs the path, the query or the error's text: the caller chose those, and they may hold secrets.
    fn record(&self, id: &HeaderValue, method: &str, response: &Response, seconds: f64) {
        let status = response.status().as_u16();
        let code = response.extensions().get::<Code>().copied();
        self.app.metrics.record(&self.series, status, code, seconds);
        macro_rules! log {
            ($level:ident) => {
                $level!(
                    request_id = id.to_str().ok(),
                    method,
                    route = self.series.template,
                    status,
                    code = code.map(Code::name),
                    seconds,
                    "request"
                )
            };
        }
        match code {
            Some(Code::Internal) => log!(error),
            Some(_) => log!(warn),
            None if self.app.settings.log_requests => log!(info),
            None => {}
        }
    }
}

/// The part of the path that stands for the `{...}` of its route. No route has two.
async fn path_parameter(request: &mut Request) -> String {
    let Ok(parameters) = request.extract_parts::<RawPathParams>().await else {
        return String::new();
    };
    parameters.iter().map(|(_, value)| value).collect()
}

fn wrong_method(wanted: Method, given: &http::Method) -> Error {
    let (wanted, place) = match wanted {
        Method::Get => ("GET", "the query"),
        Method::Post => ("POST", "a JSON body"),
    };
    Error::new(
        Code::MethodNotAllowed,
        format!("this route takes {wanted}, not {}", method_name(given)),
    )
    .with_hint(format!(
        "with the uri module, set `method: {wanted}`, and put any fields in {place}"
    ))
}

/// A client may make up a method of any length, and that must reach neither a log nor a reply.
fn method_name(method: &http::Method) -> &'static str {
    const KNOWN: [&str; 9] = [
        "GET", "POST", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS", "CONNECT", "TRACE",
    ];
    KNOWN
        .into_iter()
        .find(|known| method.as_str() == *known)
        .unwrap_or("another method")
}

fn on_panic(_: Box<dyn Any + Send>) -> Response {
    response::failure(&Error::internal())
}
