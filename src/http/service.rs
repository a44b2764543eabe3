//! What happens around every request: its id, the token, a caught panic, the metrics and the log.
//!
//! This is one function and not a stack of layers, because each layer costs allocations on every request.

use std::any::Any;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::CONNECTION;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::Response;
use tower::ServiceExt;
use tower_http::catch_panic::CatchPanic;
use tracing::{error, info, warn};

use super::routes::{Lookup, ROUTES, method_name};
use super::{App, body, response, routes};
use crate::base::{Code, Error};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct Service {
    pub app: Arc<App>,
    pub(super) router: Router,
    lookup: Lookup,
    /// Starts at random, so that replicas give different ids.
    next_id: AtomicU64,
}

impl Service {
    pub fn new(app: Arc<App>) -> Self {
        Self {
            router: routes::router(&app),
            lookup: Lookup::new(),
            app,
            next_id: RandomState::new().hash_one(()).into(),
        }
    }

    pub async fn handle(&self, request: Request) -> Response {
        let (app, started) = (&*self.app, Instant::now());
        let (id, method) = (
            self.request_id(request.headers()),
            method_name(request.method()),
        );
        let row = self.lookup.row(request.uri().path());
        let (route, is_public) = (
            app.metrics.route(row),
            row.is_some_and(|row| ROUTES[row].1.is_public()),
        );
        let _in_flight = app.metrics.in_flight();

        let mut response = match app
            .tokens
            .as_ref()
            .filter(|_| !is_public)
            .map_or(Ok(()), |tokens| tokens.authorize(request.headers()))
        {
            Ok(()) => {
                let Ok(response) = CatchPanic::custom(self.router.clone(), on_panic)
                    .oneshot(request)
                    .await;
                response.map(Body::new)
            }
            Err(error) => body::refuse(request, error, app).await,
        };

        let (status, code, seconds) = (
            response.status().as_u16(),
            response.extensions().get::<Code>().copied(),
            started.elapsed().as_secs_f64(),
        );
        app.metrics.record(route, status, code, seconds);
        // Never the path, the query or the error's text: the caller chose those, and they may hold secrets.
        macro_rules! log {
            ($level:ident) => {
                $level!(
                    request_id = id.to_str().ok(),
                    method,
                    route = route.template,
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
            None if app.settings.log_requests => log!(info),
            None => {}
        }
        response.headers_mut().insert(REQUEST_ID, id);
        if app.is_draining.load(Relaxed) {
            response
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    /// The caller's id if it is fit for a log, or else a new one.
    fn request_id(&self, headers: &HeaderMap) -> HeaderValue {
        let is_fit = |id: &&HeaderValue| {
            (1..=200).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic)
        };
        headers
            .get(REQUEST_ID)
            .filter(is_fit)
            .cloned()
            .unwrap_or_else(|| self.next_id.fetch_add(1, Relaxed).into())
    }
}

fn on_panic(_: Box<dyn Any + Send>) -> Response {
    response::failure(&Error::internal())
}
