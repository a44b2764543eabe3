//! The one table of routes. The router, the metrics, the token check and the OpenAPI document all read it.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::Method;
use axum::routing::{MethodFilter, on};

use super::{App, handlers};
use crate::jobs::Job;
use crate::jobs::mounted::MountedJob;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Job(Job),
    Mounted(MountedJob),
    ListMounts,
    Health,
    Ready,
    Metrics,
    OpenApi,
    Docs,
    DocsAsset,
    ToDocs,
}

pub const ROUTES: [(&str, Action); 18] = [
    ("/dist-sort", Action::Job(Job::DistSort)),
    ("/dist-sort/batch", Action::Job(Job::DistSortBatch)),
    ("/merge-vars", Action::Job(Job::MergeVars)),
    ("/inventory", Action::Job(Job::Inventory)),
    ("/hosts", Action::Job(Job::Hosts)),
    ("/inventories", Action::ListMounts),
    (
        "/inventories/{name}",
        Action::Mounted(MountedJob::Inventory),
    ),
    (
        "/inventories/{name}/hosts",
        Action::Mounted(MountedJob::Hosts),
    ),
    (
        "/inventories/{name}/dist-sort",
        Action::Mounted(MountedJob::DistSort),
    ),
    (
        "/inventories/{name}/dist-sort/batch",
        Action::Mounted(MountedJob::DistSortBatch),
    ),
    ("/health", Action::Health),
    ("/ready", Action::Ready),
    ("/metrics", Action::Metrics),
    ("/openapi.yaml", Action::OpenApi),
    ("/docs", Action::Docs),
    ("/docs/{file}", Action::DocsAsset),
    ("/docs/", Action::ToDocs),
    ("/", Action::ToDocs),
];

impl Action {
    pub fn is_post(self) -> bool {
        matches!(
            self,
            Self::Job(_) | Self::Mounted(MountedJob::DistSortBatch)
        )
    }

    /// Whether it is served without the token.
    pub fn is_public(self) -> bool {
        !matches!(self, Self::Job(_) | Self::Mounted(_) | Self::ListMounts)
    }
}

/// Finds a path's row of the table before the router runs, for the token check and the metrics.
pub struct Lookup(matchit::Router<usize>);

impl Lookup {
    pub fn new() -> Self {
        let mut rows = matchit::Router::new();
        // The router is built from the same table, so no path can clash.
        ROUTES
            .iter()
            .enumerate()
            .for_each(|(row, (path, _))| _ = rows.insert(*path, row));
        Self(rows)
    }

    pub fn row(&self, path: &str) -> Option<usize> {
        self.0.at(path).ok().map(|found| *found.value)
    }
}

pub fn router(app: &Arc<App>) -> Router {
    let routes = ROUTES
        .into_iter()
        .fold(Router::new(), |router, (path, action)| {
            let method = if action.is_post() {
                MethodFilter::POST
            } else {
                MethodFilter::GET
            };
            let (app, same_app) = (app.clone(), app.clone());
            let handler = on(method, move |request: Request| {
                handlers::handle(app, action, request)
            });
            router.route(
                path,
                handler.fallback(move |request: Request| {
                    handlers::wrong_method(same_app, action, request)
                }),
            )
        });
    let app = app.clone();
    // Without `with_state`, axum would build each handler's service anew for every request.
    routes
        .fallback(move |request: Request| handlers::not_found(app, request))
        .with_state(())
}

/// A client may make up a method of any length, and that must reach neither a log nor a reply.
pub fn method_name(method: &Method) -> &'static str {
    const KNOWN: [&str; 9] = [
        "GET", "POST", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS", "CONNECT", "TRACE",
    ];
    KNOWN
        .into_iter()
        .find(|known| method.as_str() == *known)
        .unwrap_or("another method")
}
