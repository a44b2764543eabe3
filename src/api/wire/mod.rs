//! How requests are read and replies are written.
//!
//! A body or a query is first split into its [`Fields`]. Those are then fed to a derived `Deserialize`, whose
//! [`lenient`] types take what playbooks really send. serde's own messages are not used, since they quote values.

mod deserializer;
mod fault;
mod fields;
pub mod lenient;
mod raw;
mod reply;
mod schema;

pub use fault::FieldFault;
pub use fields::{Fields, each_item, with_body};
pub use raw::{Found, Raw};
pub use reply::{Pairs, encode};
pub use schema::IN_QUERY;

pub(crate) use schema::schema_like;
