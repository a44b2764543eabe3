//! The effective values of many hosts.
//!
//! Most hosts of a fleet have the same groups as many others. So what a set of groups comes to is worked out once,
//! and each host's own variables are laid over it.

use std::convert::Infallible;
use std::rc::Rc;

use super::cost::{self, Scales};
use super::host_contests::HostContests;
use super::precedence::{Precedence, VarsView};
use crate::cache::BoundedCache;
use crate::diagnostics::Result;
use crate::ids::{GroupId, HostId, KeyId};
use crate::limits::Budget;
use crate::value::{MaybeSecret, Value};
use crate::vars::{HashBehaviour, Losers, Merger, Target};

/// The room of the cache, in values and merged entries. It matters only where few hosts are alike.
const CACHE_ROOM: usize = 1_000_000;
const BYTES_PER_CACHED_ITEM: usize = 40;

/// What a set of groups gives a host, in first-mention order.
type Inherited = Rc<[(KeyId, MaybeSecret<Value>)]>;

pub struct FleetValues<'a> {
    view: VarsView<'a>,
    precedence: Precedence<'a>,
    scales: Scales<'a>,
    merger: Merger<'a>,
    inherited: BoundedCache<&'a [GroupId], Inherited>,
    /// For each of the current host's own variables, whether a group has it too.
    is_overriding: Vec<bool>,
    /// Only for a plan with unknown values, where one definition can hide others in any tier.
    host_contests: Option<HostContests<'a>>,
}

impl<'a> FleetValues<'a> {
    pub fn new(view: VarsView<'a>) -> Self {
        let losers = match view.behaviour {
            HashBehaviour::Replace => Losers::Drop,
            HashBehaviour::Merge => Losers::Keep,
        };
        Self {
            view,
            precedence: Precedence::new(view),
            scales: Scales::new(view),
            merger: Merger::new(view.variables, losers),
            inherited: BoundedCache::new(CACHE_ROOM),
            is_overriding: Vec::new(),
            host_contests: view.variables.has_unknowns.then(|| HostContests::new(view)),
        }
    }

    /// Pays for visiting `hosts` in this order, by going through the motions of the cache.
    /// Returns about how many values there will be.
    pub fn pay_for(view: VarsView, hosts: &[HostId], budget: &Budget) -> Result<usize> {
        if view.variables.has_unknowns {
            HostContests::pay_for(view, hosts, budget)?;
            return Ok(0);
        }
        let mut scales = Scales::new(view);
        let mut cache = BoundedCache::new(CACHE_ROOM);
        let mut most_cached = 0;
        let mut values = 0;
        for &host in hosts {
            let direct = view.graph.groups_of(host);
            let weight = match cache.get(&direct) {
                Some(&weight) => weight,
                None => {
                    let weight = scales.weigh_groups(direct);
                    cost::pay(weight, budget)?;
                    cache.insert(direct, weight, cached_size(view, weight));
                    most_cached = most_cached.max(cache.used());
                    weight
                }
            };
            let inherited = weight.min(view.variables.keys.len());
            let own = scales.weigh(Target::Host(host));
            cost::pay(inherited + own, budget)?;
            values += inherited;
        }
        budget.keep(most_cached * BYTES_PER_CACHED_ITEM)?;
        Ok(values)
    }

    /// Calls `visit` with each known variable of `host`, in first-mention order.
    #[inline]
    pub fn visit<E>(
        &mut self,
        host: HostId,
        mut visit: impl FnMut(&'a str, &MaybeSecret<Value>) -> Result<(), E>,
    ) -> Result<(), E> {
        let VarsView {
            graph,
            variables,
            behaviour,
        } = self.view;
        if let Some(host_contests) = &mut self.host_contests {
            for contest in host_contests.contests(host).iter() {
                if contest.unknown(behaviour).is_none() {
                    visit(contest.key, &contest.value_above(None, behaviour))?;
                }
            }
            return Ok(());
        }

        let inherited = self.inherited(graph.groups_of(host));
        self.merger.clear();
        self.precedence.offer(Target::Host(host), &mut self.merger);
        let own = self.merger.contests();
        self.is_overriding.clear();
        self.is_overriding.resize(own.len(), false);
        for (key, below) in inherited.iter() {
            match own.place_of(*key) {
                Some(place) => {
                    self.is_overriding[place] = true;
                    // Only a merged mapping needs what it beats.
                    let below = Some(below).filter(|&below| behaviour.merges(Some(below)));
                    visit(
                        &variables.keys[*key],
                        &own.at(place).value_above(below, behaviour),
                    )?;
                }
                None => visit(&variables.keys[*key], below)?,
            }
        }
        for (contest, &is_overriding) in own.iter().zip(&self.is_overriding) {
            if !is_overriding {
                visit(contest.key, &contest.value_above(None, behaviour))?;
            }
        }
        Ok(())
    }

    /// The known variables of `host`, sorted.
    pub fn by_name(&mut self, host: HostId) -> Vec<(&'a str, MaybeSecret<Value>)> {
        let mut values = Vec::with_capacity(16);
        let Ok(()) = self.visit(host, |name, value| {
            values.push((name, value.clone()));
            Ok::<_, Infallible>(())
        });
        values.sort_by_key(|&(name, _)| name);
        values
    }

    fn inherited(&mut self, direct: &'a [GroupId]) -> Inherited {
        if let Some(inherited) = self.inherited.get(&direct) {
            return inherited.clone();
        }
        self.merger.clear();
        self.precedence.offer_groups(direct, &mut self.merger);
        let contests = self.merger.contests().iter();
        let inherited: Inherited = contests
            .map(|contest| {
                (
                    contest.winner.definition.key,
                    contest.value_above(None, self.view.behaviour).into_owned(),
                )
            })
            .collect();
        let size = cached_size(self.view, self.scales.weigh_groups(direct));
        self.inherited.insert(direct, inherited.clone(), size);
        inherited
    }
}

/// The most that groups of this weight can take in the cache.
fn cached_size(view: VarsView, weight: usize) -> usize {
    const OVERHEAD: usize = 2;
    OVERHEAD
        + match view.behaviour {
            HashBehaviour::Replace => weight.min(view.variables.keys.len()),
            HashBehaviour::Merge => weight,
        }
}
