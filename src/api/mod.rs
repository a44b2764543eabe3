//! The jobs as the doors speak them. Each has one file, with its request, its response and `run`.

pub mod diff;
mod diff_reply;
pub mod dist_sort;
pub mod dist_sort_batch;
pub mod endpoint;
pub mod explain;
pub mod extra_vars;
pub mod hosts;
pub mod inventory;
mod job;
pub mod labels;
pub mod merge_vars;
pub mod merging;
pub mod mounted;
pub mod mounted_dist_sort;
pub mod plays;
pub mod previous;
mod python_repr;
mod resolved;
mod resources;
pub mod rollout;
pub mod server_lists;
pub mod server_traits;
mod sources;
pub mod sources_script;
pub mod terraform_script;
mod views;
pub mod wire;

pub use job::Job;
