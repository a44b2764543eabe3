//! Checks a finished rollout against every rule. It shares no code with the search, so that a fault there ends in an
//! error and never in an outage.

use super::problem::Problem;
use crate::ids::HostId;

/// `batches` has positions in the problem's hosts.
pub fn is_safe(problem: &Problem, batches: &[Vec<usize>]) -> bool {
    let Some(batch_of) = batch_of_each(problem, batches) else {
        return false;
    };
    keeps_sizes(problem, batches)
        && keeps_stages_and_values(problem, batches)
        && keeps_pools(problem, &batch_of)
}

/// `None` unless every host is in exactly one batch.
pub fn batch_of_each(problem: &Problem, batches: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut batch_of = vec![None; problem.hosts.len()];
    for (number, batch) in batches.iter().enumerate() {
        for &host in batch {
            if batch_of.get_mut(host)?.replace(number).is_some() {
                return None;
            }
        }
    }
    batch_of.into_iter().collect()
}

fn keeps_sizes(problem: &Problem, batches: &[Vec<usize>]) -> bool {
    let most = |number: usize| problem.sizes.get(number).or(problem.sizes.last());
    batches.iter().enumerate().all(|(number, batch)| {
        !batch.is_empty() && most(number).is_none_or(|&most| batch.len() <= most)
    })
}

fn keeps_stages_and_values(problem: &Problem, batches: &[Vec<usize>]) -> bool {
    let key = |&host: &usize| (problem.stages[host], problem.values[host]);
    let is_uniform =
        |batch: &Vec<usize>| batch.windows(2).all(|pair| key(&pair[0]) == key(&pair[1]));
    let mut runs: Vec<_> = batches.iter().flatten().map(key).collect();
    runs.dedup();
    let are_stages_in_order = runs.is_sorted_by_key(|&(stage, _)| stage);
    runs.sort_unstable();
    let is_any_resumed = runs.windows(2).any(|pair| pair[0] == pair[1]);
    batches.iter().all(is_uniform) && are_stages_in_order && !is_any_resumed
}

fn keeps_pools(problem: &Problem, batch_of: &[usize]) -> bool {
    let mut pools = problem.pools.iter();
    pools.all(|pool| most_down_at_once(&pool.members, problem, batch_of) <= pool.max)
}

/// Of `hosts`, those in their fullest batch and those that are down already.
pub fn most_down_at_once(hosts: &[HostId], problem: &Problem, batch_of: &[usize]) -> usize {
    let down_already = hosts.iter().filter(|&&host| problem.is_down[host]).count();
    let mut batches: Vec<_> = hosts
        .iter()
        .filter_map(|&host| Some(batch_of[problem.positions[host]?]))
        .collect();
    batches.sort_unstable();
    let fullest = batches.chunk_by(|a, b| a == b).map(<[_]>::len).max();
    down_already + fullest.unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::{Problem, is_safe};
    use crate::inventory::{Label, Pattern, PlaySpec, Serial};
    use crate::limits::Budget;
    use crate::project::{Project, Source};
    use crate::rollout::{Max, MaxDown, RolloutSpec};

    #[test]
    fn each_kind_of_breach_is_caught() {
        let budget = Budget::default();
        let text = "c rack=1\nq[1:2] rack=1\nr[1:3] rack=2\nq3 rack=2";
        let inventory = Project::of_sources(vec![Source::file("hosts", text.as_bytes())])
            .load(&budget)
            .unwrap();
        let pattern = |text| Pattern::parse(text).unwrap();
        let spec = RolloutSpec {
            play: PlaySpec {
                serial: vec![Serial::Count(2)],
                ..PlaySpec::default()
            },
            max_down: vec![MaxDown {
                hosts: Some(pattern("q*")),
                per: None,
                max: Max::Count(2),
            }],
            by: Label::parse("var:rack"),
            first: vec![pattern("c")],
            down: vec![pattern("q3")],
            last: Vec::new(),
        };
        let problem = Problem::new(&inventory, &spec, &budget).unwrap();
        let passes = |text: &str| {
            let batch = |digits: &str| {
                digits
                    .bytes()
                    .map(|digit| usize::from(digit - b'0'))
                    .collect()
            };
            is_safe(&problem, &text.split(' ').map(batch).collect::<Vec<_>>())
        };
        assert!(passes("0 1 2 34 5"));
        for (batches, breach) in [
            ("0 1 2 34", "a host is missing"),
            ("0 1 2 34 55", "a host is there twice"),
            ("0 1 2 345", "serial"),
            ("0 12 34 5", "a pool, with the host that is down"),
            ("1 0 2 34 5", "the stages"),
            ("0 1 23 45", "two values in a batch"),
            ("0 1 34 2 5", "a value is resumed"),
            ("0  1 2 34 5", "an empty batch"),
        ] {
            assert!(!passes(batches), "{breach}");
        }
    }
}
