//! What the plays before one may have done to the hosts and their variables.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::read_play::ReadPlay;
use super::regrouping::{Regrouping, TASK};
use super::setters::{Affected, Lasts, Setter};
use crate::diagnostics::Result;
use crate::limits::Budget;

#[derive(Default)]
pub struct Earlier {
    plays: Vec<Rc<EarlierPlay>>,
    /// For each name that has been asked about, the places of the plays that may set it on any host.
    setting_plays: RefCell<HashMap<SmolStr, Rc<[usize]>>>,
}

struct EarlierPlay {
    /// Sorted. `None` if it may run on any host.
    hosts: Option<Vec<SmolStr>>,
    read: Rc<ReadPlay>,
}

impl EarlierPlay {
    fn may_run_on(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| {
            hosts
                .binary_search_by(|other| other.as_str().cmp(host))
                .is_ok()
        })
    }
}

impl Earlier {
    /// What the play after `read` has before it, where that may run on `hosts`.
    pub fn and(
        &self,
        read: &Rc<ReadPlay>,
        hosts: Option<&[SmolStr]>,
        budget: &Budget,
    ) -> Result<Self> {
        budget.keep(size_of_val(&self.plays[..]))?;
        let mut later = Self {
            plays: self.plays.clone(),
            ..Self::default()
        };
        if hosts.is_some_and(<[_]>::is_empty)
            || (read.setters.is_empty() && read.regroupings.is_empty())
        {
            return Ok(later);
        }
        budget.keep(hosts.map_or(0, size_of_val))?;
        let mut hosts = hosts.map(<[_]>::to_vec);
        if let Some(hosts) = &mut hosts {
            hosts.sort_unstable();
        }
        later.plays.push(Rc::new(EarlierPlay {
            hosts,
            read: read.clone(),
        }));
        Ok(later)
    }

    pub fn regroupings(&self, budget: &Budget) -> Result<impl Iterator<Item = &Regrouping>> {
        self.pay_for_regroupings(budget)?;
        Ok(self.plays.iter().flat_map(|play| &play.read.regroupings))
    }

    fn pay_for_regroupings(&self, budget: &Budget) -> Result<()> {
        let steps = self
            .plays
            .iter()
            .map(|play| 1 + play.read.regroupings.len());
        budget.work(steps.sum(), TASK)
    }

    /// A task that may have put `host` in another group.
    pub fn regrouping_of(&self, host: &str, budget: &Budget) -> Result<Option<&Regrouping>> {
        self.pay_for_regroupings(budget)?;
        Ok(self.plays.iter().find_map(|play| {
            let may_regroup = |task: &&Regrouping| {
                if task.adds_hosts() {
                    task.may_add(host)
                } else {
                    play.may_run_on(host)
                }
            };
            play.read.regroupings.iter().find(may_regroup)
        }))
    }

    /// The tasks that may have set `name` of `host`, each with whether it does more than match every name.
    pub fn setters(&self, host: &str, name: &str, budget: &Budget) -> Result<Vec<(&Setter, bool)>> {
        let mut found = Vec::new();
        if self.plays.is_empty() {
            return Ok(found);
        }
        for &place in self.plays_that_set(name, budget)?.iter() {
            let play = &self.plays[place];
            let applies = |(setter, _): &(&Setter, bool)| {
                let reaches_host = match &setter.hosts {
                    Affected::OfThePlay => play.may_run_on(host),
                    Affected::Any => true,
                    Affected::Named(named) => named == host,
                };
                reaches_host && setter.lasts == Lasts::Run
            };
            found.extend(play.read.setters.of(name, budget)?.filter(applies));
        }
        Ok(found)
    }

    fn plays_that_set(&self, name: &str, budget: &Budget) -> Result<Rc<[usize]>> {
        if let Some(places) = self.setting_plays.borrow().get(name) {
            return Ok(places.clone());
        }
        let mut places = Vec::new();
        for (place, play) in self.plays.iter().enumerate() {
            let mut setters = play.read.setters.of(name, budget)?;
            if setters.any(|(setter, _)| setter.lasts == Lasts::Run) {
                places.push(place);
            }
        }
        budget.keep(128 + name.len() + size_of_val(&places[..]))?;
        let places: Rc<[usize]> = places.into();
        self.setting_plays
            .borrow_mut()
            .insert(name.into(), places.clone());
        Ok(places)
    }
}
