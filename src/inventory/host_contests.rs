//! Every definition that reaches a host.

use super::cost::{self, Scales};
use super::explanation::Variable;
use super::precedence::{Precedence, VarsView};
use crate::diagnostics::Result;
use crate::ids::HostId;
use crate::limits::Budget;
use crate::vars::{Contests, Losers, Merger, Target};

pub struct HostContests<'a> {
    view: VarsView<'a>,
    precedence: Precedence<'a>,
    merger: Merger<'a>,
}

impl<'a> HostContests<'a> {
    pub fn new(view: VarsView<'a>) -> Self {
        Self {
            view,
            precedence: Precedence::new(view),
            merger: Merger::new(view.variables, Losers::Keep),
        }
    }

    /// Pays for calling [`Self::contests`] on each of `hosts`.
    pub fn pay_for(view: VarsView, hosts: &[HostId], budget: &Budget) -> Result<()> {
        // Keeping the losers means sorting them.
        const STEPS_PER_WEIGHT: usize = 3;
        let mut scales = Scales::new(view);
        for &host in hosts {
            let weight =
                scales.weigh_groups(view.graph.groups_of(host)) + scales.weigh(Target::Host(host));
            cost::pay(STEPS_PER_WEIGHT * weight, budget)?;
        }
        Ok(())
    }

    /// The definitions of `host` and of every group above it, by variable.
    pub fn contests(&mut self, host: HostId) -> Contests<'_, 'a> {
        self.merger.clear();
        self.precedence
            .offer_groups(self.view.graph.groups_of(host), &mut self.merger);
        self.precedence.offer(Target::Host(host), &mut self.merger);
        self.merger.contests()
    }

    pub fn explain(&mut self, host: HostId, budget: &Budget) -> Result<Vec<Variable<'a>>> {
        let view = self.view;
        Self::pay_for(view, &[host], budget)?;
        Ok(self
            .contests(host)
            .iter()
            .map(|contest| Variable::new(&contest, view))
            .collect())
    }
}
