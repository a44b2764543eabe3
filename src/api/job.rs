//! The POST routes without the server.

use super::endpoint::PostEndpoint;
use super::{diff, dist_sort, dist_sort_batch, hosts, inventory, merge_vars, plays, rollout};
use crate::diagnostics::Result;
use crate::limits::{Budget, Limits};

/// One of the POST routes, with JSON in and JSON out.
///
/// ```
/// use hostorder::{Job, Limits};
///
/// let request = br#"{"value_to_lookup": "web2", "ref_list": ["web1", "web2"], "src_list": "db1,db2,db3"}"#;
/// let reply = Job::DistSort.run(request, Limits::DEFAULT)?;
/// assert_eq!(reply, br#"{"changed":true,"sorted_list":"db2,db3,db1"}"#);
/// # Ok::<(), hostorder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// `POST /dist-sort`: the order in which one host should try the servers.
    DistSort,
    /// `POST /dist-sort/batch`: the same for every host.
    DistSortBatch,
    /// `POST /merge-vars`: the winning value of each variable, by `variable_priority`.
    MergeVars,
    /// `POST /inventory`: an inventory's groups and effective variables.
    Inventory,
    /// `POST /hosts`: the hosts and batches of a play.
    Hosts,
    /// `POST /rollout`: the fewest batches that keep some rules.
    Rollout,
    /// `POST /plays`: the hosts of each play, and the values that one host sees there.
    Plays,
    /// `POST /diff`: what a change will do.
    Diff,
}

impl Job {
    /// Every job.
    pub const ALL: &[Job] = &[
        Self::DistSort,
        Self::DistSortBatch,
        Self::MergeVars,
        Self::Inventory,
        Self::Hosts,
        Self::Rollout,
        Self::Plays,
        Self::Diff,
    ];

    /// Answers the JSON request `body` with the JSON reply.
    pub fn run(self, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
        (self.endpoint().reply)(body, &Budget::new(limits))
    }

    /// What it answers, in one line.
    pub(crate) fn summary(self) -> &'static str {
        self.endpoint().about.summary
    }

    fn endpoint(self) -> PostEndpoint {
        match self {
            Self::DistSort => dist_sort::POST,
            Self::DistSortBatch => dist_sort_batch::POST,
            Self::MergeVars => merge_vars::POST,
            Self::Inventory => inventory::POST,
            Self::Hosts => hosts::POST,
            Self::Rollout => rollout::POST,
            Self::Plays => plays::POST,
            Self::Diff => diff::POST,
        }
    }
}
