//! What the command line and the server share. It cannot lie in `cli`, which starts the server.

mod password_flags;

pub use password_flags::{PasswordFlags, read_password};
