//! The jobs, shared by every door: a request's fields in, the bytes of the reply out.

mod advice;
pub mod dist_sort;
pub mod hosts;
pub mod inventory;
pub mod merge_vars;
mod merging;
pub mod mounted;
mod sources;
pub mod sources_script;
mod strict;
pub mod terraform_script;
pub mod wire;

use self::wire::{Form, Reply, Request};
use crate::base::{Budget, Code, Limits, Result};

/// One of the POST routes, without the server.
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
}

impl Job {
    /// Answers the JSON request `body` with the JSON reply.
    pub fn run(self, body: &[u8], limits: Limits) -> Result<Vec<u8>> {
        self.run_within(body, &Budget::new(limits))
    }

    pub(crate) fn form(self) -> &'static Form {
        match self {
            Self::DistSort => &dist_sort::ONE,
            Self::DistSortBatch => &dist_sort::BATCH,
            Self::MergeVars => &merge_vars::FORM,
            Self::Inventory => &inventory::FORM,
            Self::Hosts => &hosts::FORM,
        }
    }

    pub(crate) fn run_within(self, body: &[u8], budget: &Budget) -> Result<Vec<u8>> {
        let answer = |body: &[u8], is_mended| {
            wire::with_body(body, budget, |json| {
                Reply::object_of(budget, |reply| match self {
                    Self::DistSort => {
                        dist_sort::one(Request::from_body(json, self.form())?, budget, reply)
                    }
                    Self::DistSortBatch => {
                        dist_sort::batch(Request::from_body(json, self.form())?, budget, reply)
                    }
                    Self::MergeVars => merge_vars::run(json, reply),
                    Self::Inventory => inventory::run(json, is_mended, reply),
                    Self::Hosts => hosts::run(json, is_mended, reply),
                })
            })
        };
        answer(body, false).or_else(|error| {
            let takes_files = matches!(self, Self::Inventory | Self::Hosts);
            match (takes_files && error.code() == Code::InvalidJson)
                .then(|| sources::mend(body))
                .flatten()
            {
                Some(mended) => budget
                    .hold(mended.len())
                    .and_then(|()| answer(&mended, true)),
                None => Err(advice::advise(error, self, body, budget)),
            }
        })
    }
}
