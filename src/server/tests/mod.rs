//! The service in process, with no socket.

mod errors;
mod headers;
mod mounts;
mod spec;

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::Body;
use axum::extract::Request;
use axum::http::HeaderMap;
use clap::{Args, FromArgMatches};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::app::App;
use super::metrics::Metrics;
use super::routes::{self, ROUTES, Target};
use super::service::Service;
use super::tokens::Tokens;
use super::{Settings, openapi};
use crate::api::endpoint::{EXAMPLE_INVENTORY, PostEndpoint};
use crate::api::{Job, dist_sort};
use crate::diagnostics::{Code, WarningCode};
use crate::limits::Limits;

const TOKEN: (&str, &str) = ("authorization", "Bearer MARKER-token");

const PANICS: PostEndpoint = PostEndpoint {
    reply: |_, _| panic!("on purpose"),
    ..dist_sort::POST
};

struct Server {
    service: Service,
    _directory: TempDir,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    bytes: Vec<u8>,
}

impl Reply {
    fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

impl Server {
    /// With a token, and `inventory` mounted twice: as `prod`, and with its variables exposed as `open`.
    fn new(inventory: &str, flags: &[&str]) -> Self {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("hosts.ini");
        std::fs::write(&path, inventory).unwrap();
        let mounts = format!("--inventory=prod={0},open={0}", path.display());
        let arguments = ["serve", &mounts, "--expose-vars=open"]
            .into_iter()
            .chain(flags.iter().copied());
        let settings = Settings::from_arg_matches(
            &Settings::augment_args(clap::Command::new("serve")).get_matches_from(arguments),
        )
        .unwrap();
        let app = App::new(
            settings,
            Tokens::fixed(b"MARKER-token").ok(),
            Limits::DEFAULT,
            Metrics::new(),
        )
        .unwrap();
        Self {
            service: Service::new(
                Arc::new(app),
                &[ROUTES, &[routes::post("/panic", &PANICS)]].concat(),
            ),
            _directory: directory,
        }
    }

    async fn send(&self, line: &str, headers: &[(&str, &str)], body: impl Into<Body>) -> Reply {
        let (method, uri) = line.split_once(' ').unwrap();
        let request = headers.iter().fold(
            Request::builder().method(method).uri(uri),
            |request, &(name, value)| request.header(name, value),
        );
        let (head, body) = self
            .service
            .handle(request.body(body.into()).unwrap())
            .await
            .into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            bytes: body.collect().await.unwrap().to_bytes().into(),
        }
    }

    async fn get(&self, uri: &str) -> Reply {
        self.send(&format!("GET {uri}"), &[TOKEN], ()).await
    }

    async fn post(&self, uri: &str, body: Value) -> Reply {
        self.send(&format!("POST {uri}"), &[TOKEN], body.to_string())
            .await
    }
}
