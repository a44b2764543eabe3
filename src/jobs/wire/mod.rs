//! How requests are described and read, and how replies are written.

mod form;
mod given;
mod listed;
mod mismatch;
mod reply;
mod request;

pub use form::{Field, Form, Kind};
pub use given::Given;
pub use listed::Listed;
pub use mismatch::Mismatch;
pub use reply::Reply;
pub use request::{Request, each_item};

use crate::base::{Budget, Code, Result};
use crate::formats::json::Reader;
use crate::formats::text::Text;

/// Calls `read` at the start of a JSON request body.
pub fn with_body<T>(
    body: &[u8],
    budget: &Budget,
    read: impl FnOnce(&mut Reader) -> Result<T>,
) -> Result<T> {
    let text = Text::decode(body);
    read(&mut Reader::new(text.whole(Code::InvalidJson)?, budget))
}
