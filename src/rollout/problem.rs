//! A spec with its patterns and labels looked up. Any mistake that would remove a protection is an error here.

use super::spec::{Max, MaxDown, RolloutSpec};
use crate::diagnostics::{Code, Error, Result, Warnings};
use crate::ids::{HostId, IdVec};
use crate::inventory::{Host, Inventory, Label, LabelValue, Pattern, Purpose};
use crate::limits::Budget;
use crate::vars::Target;

const TASK: &str = "looking up the rules";

pub struct Problem<'a> {
    /// Those to restart, in the order asked for. Elsewhere a host is its position here.
    pub hosts: Vec<Host<'a>>,
    pub positions: IdVec<HostId, Option<usize>>,
    pub is_down: IdVec<HostId, bool>,
    pub pools: Vec<Pool>,
    /// The most hosts in each batch. The last item repeats.
    pub sizes: Vec<usize>,
    /// For each host, its stage, which counts up through `first`, the middle and `last`.
    pub stages: Vec<usize>,
    /// For each host, the position of its value of `by` in `value_names`. Without `by` it is 0.
    pub values: Vec<usize>,
    pub value_names: Vec<String>,
    pub warnings: Warnings,
}

/// The hosts of one rule, or of one value of its label.
pub struct Pool {
    pub rule: usize,
    pub name: String,
    /// Whether they are to be restarted or not.
    pub members: Vec<HostId>,
    pub max: usize,
    /// What the hosts that are down already leave of that.
    pub room: usize,
}

impl<'a> Problem<'a> {
    pub fn new(inventory: &'a Inventory, spec: &RolloutSpec, budget: &Budget) -> Result<Self> {
        // The lists below, and those of the search.
        const BYTES_PER_HOST: usize = 200;
        let lookup = Lookup { inventory, budget };
        let play = inventory.play_for(Purpose::Rollout, &spec.play, budget)?;
        let host_count = inventory.hosts().len();
        budget.keep(BYTES_PER_HOST * host_count)?;
        let mut is_down = IdVec::filled(false, host_count);
        for pattern in &spec.down {
            for host in lookup.hosts(pattern, "down")? {
                is_down[host] = true;
            }
        }
        let mut hosts = play.hosts;
        hosts.retain(|host| !host.id.is_some_and(|id| is_down[id]));
        let mut positions = IdVec::filled(None, host_count);
        for (position, host) in hosts.iter().enumerate() {
            if let Some(id) = host.id {
                positions[id] = Some(position);
            }
        }
        let mut problem = Self {
            sizes: spec
                .play
                .serial
                .iter()
                .map(|item| item.size(hosts.len()).unwrap_or(usize::MAX))
                .collect(),
            stages: vec![spec.first.len(); hosts.len()],
            values: vec![0; hosts.len()],
            value_names: Vec::new(),
            pools: Vec::new(),
            warnings: play.warnings,
            hosts,
            positions,
            is_down,
        };
        problem.set_stages(spec, &lookup)?;
        if let Some(label) = &spec.by {
            problem
                .set_values(label, &lookup)
                .map_err(|error| error.in_field("by"))?;
        }
        for (position, rule) in spec.max_down.iter().enumerate() {
            problem.add_rule(position, rule, &lookup)?;
        }
        for pool in &problem.pools {
            problem.check_room(pool, spec.max_down[pool.rule].max, &lookup)?;
        }
        Ok(problem)
    }

    fn set_stages(&mut self, spec: &RolloutSpec, lookup: &Lookup) -> Result<()> {
        let middle = spec.first.len();
        for (stage, pattern) in spec.first.iter().enumerate() {
            for host in lookup.some_hosts(pattern, &format!("first[{stage}]"))? {
                if let Some(position) = self.positions[host] {
                    self.stages[position] = self.stages[position].min(stage);
                }
            }
        }
        for (stage, pattern) in spec.last.iter().enumerate() {
            let field = format!("last[{stage}]");
            for host in lookup.some_hosts(pattern, &field)? {
                let Some(position) = self.positions[host] else {
                    continue;
                };
                if self.stages[position] < middle {
                    let cause = format!(
                        "{} is in both first[{}] and {field}",
                        lookup.describe(host),
                        self.stages[position]
                    );
                    return Err(Error::new(Code::InvalidRule, cause)
                        .in_field(field)
                        .with_hint("take it out of one, with '!'"));
                }
                self.stages[position] = middle + 1 + stage;
            }
        }
        Ok(())
    }

    fn set_values(&mut self, label: &Label, lookup: &Lookup) -> Result<()> {
        let ids: Vec<_> = self.hosts.iter().filter_map(|host| host.id).collect();
        let mut values = vec![None; self.hosts.len()];
        for value in label.values(lookup.inventory, &ids, lookup.budget)? {
            let name = label.describe(&value);
            for &host in &value.hosts {
                let earlier = self.positions[host]
                    .and_then(|position| values[position].replace(self.value_names.len()));
                if let Some(earlier) = earlier {
                    let (host, earlier) = (lookup.describe(host), &self.value_names[earlier]);
                    let cause = format!(
                        "by: {host} has two values of {label}, {earlier} and {name}, so it fits no one batch"
                    );
                    return Err(Error::new(Code::InvalidLabel, cause));
                }
            }
            self.value_names.push(name);
        }
        for (position, value) in values.into_iter().enumerate() {
            let no_value = || {
                let host = self.hosts[position]
                    .id
                    .map_or("the implicit localhost".to_owned(), |host| {
                        lookup.describe(host)
                    });
                Error::new(
                    Code::InvalidLabel,
                    format!("by: {host} has no value of {label}"),
                )
                .with_hint("give it one, or leave it out of the pattern")
            };
            self.values[position] = value.ok_or_else(no_value)?;
        }
        Ok(())
    }

    fn add_rule(&mut self, position: usize, rule: &MaxDown, lookup: &Lookup) -> Result<()> {
        let field = format!("max_down[{position}]");
        let pattern = rule.hosts.clone().unwrap_or_default();
        let hosts = lookup.some_hosts(&pattern, &format!("{field}.hosts"))?;
        let mut add_pool = |name: String, members: Vec<HostId>| {
            // Each member is also in the tables of the search.
            const BYTES_PER_MEMBER: usize = 96;
            lookup
                .budget
                .keep(name.len() + BYTES_PER_MEMBER * members.len())?;
            let max = rule.max.of(members.len());
            let room =
                max.saturating_sub(members.iter().filter(|&&host| self.is_down[host]).count());
            lookup.budget.push(
                &mut self.pools,
                Pool {
                    rule: position,
                    name,
                    members,
                    max,
                    room,
                },
            )
        };
        let Some(label) = &rule.per else {
            return add_pool(shortened(pattern.to_string()), hosts);
        };
        let in_per = |error: Error| error.in_field(format!("{field}.per"));
        let values = label
            .values(lookup.inventory, &hosts, lookup.budget)
            .map_err(in_per)?;
        if (rule.hosts.is_some() || label.variable().is_some())
            && let Some(host) = lookup.first_without_value(&hosts, &values)
        {
            let cause = format!(
                "{field}: {} has no value of {label}, so the rule would not protect it",
                lookup.describe(host)
            );
            return Err(in_per(Error::new(Code::InvalidLabel, cause))
                .with_hint("give it one, or narrow the rule's hosts"));
        }
        for value in values {
            add_pool(label.describe(&value), value.hosts)?;
        }
        Ok(())
    }

    fn check_room(&self, pool: &Pool, written: Max, lookup: &Lookup) -> Result<()> {
        let Pool {
            rule,
            name,
            members,
            max,
            room,
        } = pool;
        if *room > 0 {
            return Ok(());
        }
        let down: Vec<_> = members
            .iter()
            .copied()
            .filter(|&host| self.is_down[host])
            .collect();
        let waiting = members
            .iter()
            .copied()
            .find(|&host| self.positions[host].is_some());
        let allows = format!(
            "max_down[{rule}] lets {max} of the {} hosts of {name} be down",
            members.len()
        );
        let (cause, hint) = match (waiting, down.first()) {
            (Some(host), None) => (
                format!(
                    "{allows}, so {} can never be restarted",
                    lookup.describe(host)
                ),
                match written {
                    Max::Minority => {
                        "a quorum of fewer than three has no minority; give it a count instead"
                    }
                    Max::Count(_) | Max::Percent(_) => {
                        "allow at least 1, or leave these hosts out of the pattern"
                    }
                },
            ),
            (Some(host), Some(_)) => (
                format!(
                    "{allows}, and with {} down already there is no room for {}",
                    down.len(),
                    lookup.describe(host)
                ),
                "bring a host back first",
            ),
            (None, Some(&host)) if down.len() > *max => (
                format!(
                    "{allows}, and {} are down already, among them {}",
                    down.len(),
                    lookup.describe(host)
                ),
                "bring a host back first, or take these out of the rule's hosts",
            ),
            (None, _) => return Ok(()),
        };
        Err(Error::new(Code::NoSafeRollout, cause)
            .in_field(format!("max_down[{rule}]"))
            .with_hint(hint))
    }
}

/// A pattern may list a thousand hosts.
fn shortened(name: String) -> String {
    const MOST_BYTES: usize = 80;
    if name.len() <= MOST_BYTES {
        name
    } else {
        format!("{}...", &name[..name.floor_char_boundary(MOST_BYTES)])
    }
}

struct Lookup<'l> {
    inventory: &'l Inventory,
    budget: &'l Budget,
}

impl Lookup<'_> {
    /// What would be a warning about any other pattern is an error.
    fn hosts(&self, pattern: &Pattern, field: &str) -> Result<Vec<HostId>> {
        self.budget.work(self.inventory.hosts().len() / 4, TASK)?;
        let selection = self
            .inventory
            .select(pattern, self.budget)
            .map_err(|error| error.in_field(field))?;
        if let Some(warning) = selection.warnings.to_list().first() {
            return Err(
                Error::new(Code::InvalidRule, format!("{field}: {}", warning.msg)).in_field(field),
            );
        }
        Ok(selection.hosts.iter().filter_map(|host| host.id).collect())
    }

    fn some_hosts(&self, pattern: &Pattern, field: &str) -> Result<Vec<HostId>> {
        let hosts = self.hosts(pattern, field)?;
        if hosts.is_empty() {
            return Err(Error::new(
                Code::InvalidRule,
                format!("{field} selects no host of the inventory"),
            )
            .in_field(field));
        }
        Ok(hosts)
    }

    fn first_without_value(&self, hosts: &[HostId], values: &[LabelValue]) -> Option<HostId> {
        let mut has_value = IdVec::filled(false, self.inventory.hosts().len());
        for &host in values.iter().flat_map(|value| &value.hosts) {
            has_value[host] = true;
        }
        hosts.iter().copied().find(|&host| !has_value[host])
    }

    fn describe(&self, host: HostId) -> String {
        self.inventory
            .graph
            .describe(Target::Host(host))
            .to_string()
    }
}
