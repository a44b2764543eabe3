//! The HTTP door.
//!
//! A request passes through [`lifecycle`], [`connection`] and [`service`] to the handler of one of the [`routes`].
//! That of [`jobs`] reads its [`body`] and runs its job within the server's [`capacity`].

mod activity;
mod app;
mod body;
mod capacity;
mod connection;
mod connections;
mod docs;
mod etag;
mod followed;
mod health;
mod jobs;
mod lifecycle;
mod logging;
mod metrics;
mod mounts;
mod openapi;
mod pages;
mod passwords;
mod polling;
mod response;
mod routes;
mod service;
mod settings;
mod socket;
#[cfg(test)]
mod tests;
mod tokens;
#[cfg_attr(not(target_os = "linux"), path = "writers/elsewhere.rs")]
mod writers;

pub use health::probe_health;
pub use lifecycle::serve;
pub use settings::{Address, Settings};
