//! The batch form: one plan, and every host's answer from it.

use super::{Answer, Params, Plan, Servers};
use crate::base::{Budget, Names, Result};
use crate::jobs::wire::Reply;

/// The distinct hosts of `ref_list`, each with its first position there.
pub struct Roster {
    pub names: Names,
    positions: Vec<usize>,
}

impl Roster {
    pub fn new(hosts: &[&str], budget: &Budget) -> Result<Self> {
        budget.check_hosts(hosts.len())?;
        budget.hold_items::<usize>(hosts.len())?;
        let mut roster = Self {
            names: Names::default(),
            positions: Vec::with_capacity(hosts.len()),
        };
        for (position, host) in hosts.iter().enumerate() {
            if roster.names.intern(host, budget)? == roster.positions.len() {
                roster.positions.push(position);
            }
        }
        Ok(roster)
    }
}

/// The answers for all hosts.
pub struct Fleet<'a> {
    roster: Roster,
    servers: Servers<'a>,
    plan: Plan,
    budget: &'a Budget<'a>,
}

impl<'a> Fleet<'a> {
    pub fn new(params: &'a Params, budget: &'a Budget) -> Result<Self> {
        params.rules.modifier()?;
        let servers = params.servers(budget)?;
        let roster = Roster::new(&params.hosts.split(",", budget)?, budget)?;
        budget.check_pairs(roster.names.len(), servers.names.len())?;
        budget.check_reply_bytes(roster.names.len().saturating_mul(servers.bytes()))?;
        let plan = params.rules.plan(&roster.names, &servers, budget)?;
        Ok(Self {
            roster,
            servers,
            plan,
            budget,
        })
    }

    pub fn hosts(&self) -> &Names {
        &self.roster.names
    }

    /// Calls `deliver` with each host and its answer.
    pub fn each(&self, mut deliver: impl FnMut(&str, Answer) -> Result<()>) -> Result<()> {
        let mut order = Vec::new();
        self.roster
            .positions
            .iter()
            .enumerate()
            .try_for_each(|(id, &position)| {
                self.budget
                    .work(self.servers.names.len(), "ordering the servers")?;
                self.plan.order(id, position, &mut order);
                deliver(
                    &self.roster.names[id],
                    Answer {
                        servers: &self.servers,
                        order: &order,
                    },
                )
            })
    }

    pub fn write(&self, reply: &mut Reply) -> Result<()> {
        // A server that `rotate` was given twice is counted once.
        let mut distinct = Names::default();
        let ids = self
            .servers
            .names
            .iter()
            .map(|name| distinct.intern(name, self.budget))
            .collect::<Result<Vec<_>>>()?;
        let mut first_choices = vec![0_usize; distinct.len()];

        let mut order = Vec::new();
        let is_changed = self
            .roster
            .positions
            .iter()
            .enumerate()
            .any(|(id, &position)| {
                self.plan.order(id, position, &mut order);
                Answer {
                    servers: &self.servers,
                    order: &order,
                }
                .is_changed()
            });
        let answer_bytes = self.servers.bytes() + 6;
        let lists_bytes: usize = self
            .hosts()
            .iter()
            .map(|host| host.len() + answer_bytes)
            .sum();
        reply.prepare_for(lists_bytes + answer_bytes + 16 * distinct.len() + 64)?;
        reply.key("changed")?.json(&is_changed)?;
        reply.key("sorted_lists")?.object(|reply| {
            self.each(|host, answer| {
                answer
                    .order
                    .first()
                    .into_iter()
                    .for_each(|&first| first_choices[ids[first]] += 1);
                answer.write_list(reply.key(host)?)
            })
        })?;
        reply.key("first_choices")?.object(|reply| {
            distinct
                .iter()
                .zip(first_choices)
                .try_for_each(|(server, count)| reply.key(server)?.json(&count))
        })
    }
}
