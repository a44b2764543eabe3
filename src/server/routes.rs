//! The one table of routes. The router, the token check and the OpenAPI document all read it.

use crate::api::endpoint::{MountedEndpoint, PostEndpoint};
use crate::api::{
    diff, dist_sort, dist_sort_batch, hosts, inventory, merge_vars, mounted_dist_sort, plays,
    rollout,
};

pub const ROUTES: &[Route] = &[
    post("/dist-sort", &dist_sort::POST),
    post("/dist-sort/batch", &dist_sort_batch::POST),
    post("/merge-vars", &merge_vars::POST),
    post("/inventory", &inventory::POST),
    post("/hosts", &hosts::POST),
    post("/rollout", &rollout::POST),
    post("/plays", &plays::POST),
    post("/diff", &diff::POST),
    page("/inventories", Page::Mounts),
    mounted_get("/inventories/{name}", &inventory::MOUNTED),
    mounted_get("/inventories/{name}/hosts", &hosts::MOUNTED),
    mounted_get("/inventories/{name}/dist-sort", &mounted_dist_sort::ONE),
    mounted_post(
        "/inventories/{name}/dist-sort/batch",
        &mounted_dist_sort::BATCH,
    ),
    mounted_post("/inventories/{name}/rollout", &rollout::MOUNTED),
    page("/health", Page::Health),
    page("/ready", Page::Ready),
    page("/metrics", Page::Metrics),
    page("/openapi.yaml", Page::OpenApi),
    page("/docs", Page::Docs),
    page("/docs/{file}", Page::DocsAsset),
    // Relative, so that they also work below a load balancer's path prefix.
    page("/docs/", Page::Redirect("../docs")),
    page("/", Page::Redirect("docs")),
];

#[derive(Clone, Copy)]
pub struct Route {
    pub path: &'static str,
    pub method: Method,
    pub target: Target,
}

/// A GET has its fields in the query, and a POST in a JSON body.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Get,
    Post,
}

#[derive(Clone, Copy)]
pub enum Target {
    Job(&'static PostEndpoint),
    MountedJob(&'static MountedEndpoint),
    Page(Page),
}

/// A route that runs no job.
#[derive(Clone, Copy)]
pub enum Page {
    Mounts,
    Health,
    Ready,
    Metrics,
    OpenApi,
    Docs,
    DocsAsset,
    Redirect(&'static str),
}

impl Route {
    pub fn needs_token(&self) -> bool {
        matches!(
            self.target,
            Target::Job(_) | Target::MountedJob(_) | Target::Page(Page::Mounts)
        )
    }
}

pub const fn post(path: &'static str, endpoint: &'static PostEndpoint) -> Route {
    Route {
        path,
        method: Method::Post,
        target: Target::Job(endpoint),
    }
}

const fn mounted_get(path: &'static str, endpoint: &'static MountedEndpoint) -> Route {
    Route {
        path,
        method: Method::Get,
        target: Target::MountedJob(endpoint),
    }
}

const fn mounted_post(path: &'static str, endpoint: &'static MountedEndpoint) -> Route {
    Route {
        method: Method::Post,
        ..mounted_get(path, endpoint)
    }
}

const fn page(path: &'static str, page: Page) -> Route {
    Route {
        path,
        method: Method::Get,
        target: Target::Page(page),
    }
}
