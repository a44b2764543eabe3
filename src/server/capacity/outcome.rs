//! What a job came to.

use crate::diagnostics::Code;

/// A reply or an error, ready to send.
pub struct Outcome {
    pub bytes: Vec<u8>,
    /// `None` for a success.
    pub code: Option<Code>,
    pub is_gzipped: bool,
}
