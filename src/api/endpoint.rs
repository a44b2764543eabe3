//! All that the server needs to know of a job, to route it and to describe it.

use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::mounted::Mounted;
use super::wire::Fields;
use crate::diagnostics::Result;
use crate::limits::Budget;

/// The inventory of the examples, sent as a source or mounted as `prod`.
pub const EXAMPLE_INVENTORY: &str =
    "[web]\nweb2\nweb1 port=8080\n\n[db]\ndb[1:2]\n\n[web:vars]\nport=80\n";

/// A job whose whole input is the body of a POST.
pub struct PostEndpoint {
    pub about: About,
    pub reply: fn(body: &[u8], &Budget) -> Result<Vec<u8>>,
}

/// A job that is asked of a mounted inventory. Its fields come from a query or a body.
pub struct MountedEndpoint {
    pub about: About,
    pub reply: fn(&Mounted, Fields, &Budget) -> Result<Vec<u8>>,
}

pub struct About {
    /// The `operationId`, which a generated client takes for a function's name. It also keeps ETags apart.
    pub id: &'static str,
    pub summary: &'static str,
    pub request: fn(&mut SchemaGenerator) -> Schema,
    pub response: fn(&mut SchemaGenerator) -> Schema,
    /// A test sends each example, and compares the reply.
    pub example: fn() -> Example,
    /// Whether a reply may hold the values of variables, so that no cache may keep it. On a mount, the job
    /// itself must check `Mounted::exposure`, or call `Mounted::check_allows`.
    pub shows_variables: bool,
}

pub struct Example {
    pub request: Value,
    pub reply: Value,
}
