//! Where a play runs, as far as that may be shown.

use smol_str::SmolStr;

/// Where a play runs. A name that a state marks, or that a secret chose, is `(sensitive)`.
#[derive(Clone, Debug, Default)]
pub struct PlayHosts {
    /// Its `hosts`, with any template filled in where that is known.
    pub pattern: String,
    /// In order. `None` if they are not known.
    pub hosts: Option<Vec<SmolStr>>,
    /// What `hosts` or the batches depend on, and where, if either is not known.
    pub why: Option<String>,
    pub(super) batch_sizes: Option<Vec<usize>>,
}

impl PlayHosts {
    /// The hosts, cut as `serial` cuts them. `None` if that is not known.
    pub fn batches(&self) -> Option<Vec<&[SmolStr]>> {
        let mut rest = self.hosts.as_deref()?;
        self.batch_sizes
            .as_ref()?
            .iter()
            .map(|&size| rest.split_off(..size))
            .collect()
    }
}
