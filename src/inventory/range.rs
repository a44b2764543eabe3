//! Host ranges, such as `web[01:20:2].example.com`.

use std::fmt::Write;

use crate::diagnostics::{Code, Error, Result};
use crate::limits::Budget;
use crate::value::Integer;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Calls `each` with every name that `text` stands for, the leftmost range changing slowest, and counts them.
/// `bytes_per_host` is what the caller will store for each name.
pub fn expand_ranges(
    text: &str,
    bytes_per_host: usize,
    budget: &Budget,
    mut each: impl FnMut(&str) -> Result<()>,
) -> Result<usize> {
    let mut ranges = Vec::new();
    let mut memory = budget.empty_reservation();
    let mut tail = text;
    while let Some((head, rest)) = tail.split_once('[') {
        let closed = rest.split_once(']').filter(|_| !head.contains(']'));
        let (bounds, rest) = closed.ok_or_else(|| invalid("is not closed with ']'"))?;
        let range = Range::parse(bounds)?;
        if range.count == 0 {
            return Ok(0);
        }
        memory.push(&mut ranges, (head, range))?;
        tail = rest;
    }
    if ranges.is_empty() {
        each(text)?;
        return Ok(1);
    }
    if text.contains('|') {
        return Err(invalid("cannot stand in a name with '|'"));
    }

    let count = ranges.iter().fold(1, |count: usize, (_, range)| {
        count.saturating_mul(range.count)
    });
    budget.limits.check_hosts(count)?;
    budget.check_room_for(count.saturating_mul(2 * text.len() + bytes_per_host))?;
    budget.work(
        count.saturating_mul(24 + 16 * ranges.len() + text.len() / 16),
        "expanding host ranges",
    )?;
    let mut name = String::new();
    for index in 0..count {
        name.clear();
        let mut period = count;
        for (head, range) in &ranges {
            period /= range.count;
            name.push_str(head);
            range.write(index / period % range.count, &mut name);
        }
        name.push_str(tail);
        each(&name)?;
    }
    Ok(count)
}

struct Range {
    first: i128,
    step: i128,
    count: usize,
    /// The width to pad a number to, or `None` for letters.
    width: Option<usize>,
}

impl Range {
    fn parse(text: &str) -> Result<Self> {
        let (from, to, step) = match text.splitn(4, ':').collect::<Vec<_>>()[..] {
            [from, to] => (from, to, "1"),
            [from, to, step] => (from, to, step),
            _ => return Err(invalid("must be [begin:end] or [begin:end:step]")),
        };
        let from = if from.is_empty() { "0" } else { from };
        if to.is_empty() {
            return Err(invalid("has no end"));
        }
        let width = if from.len() > 1 && from.starts_with('0') {
            from.len()
        } else {
            0
        };
        if width > 0 && width != to.len() {
            return Err(invalid(
                "begins with a leading zero, so its end must have as many digits",
            ));
        }
        let number = |bound: &str| Integer::parse_as::<i64>(bound).map(i128::from);
        let step = number(step)
            .filter(|&step| step != 0)
            .ok_or_else(|| invalid("needs a whole step other than 0"))?;
        // An Ansible quirk: a bound is found as a substring, so `ab` stands for `a`.
        let (first, last, width) = match (
            LETTERS.find(from).zip(LETTERS.find(to)),
            number(from).zip(number(to)),
        ) {
            (Some((first, last)), _) if first > last => {
                return Err(invalid("runs backwards; letters go a to z, then A to Z"));
            }
            (Some((first, last)), _) => (first as i128, last as i128, None),
            (None, Some((first, last))) => (first, last, Some(width)),
            (None, None) => {
                return Err(invalid(
                    "must go from a number to a number, or from a letter to a letter",
                ));
            }
        };
        // An Ansible quirk: the walk stops before `last + 1`, even when it goes downwards.
        let span = (last + 1 - first) * step.signum();
        let count = (span.max(0) + step.abs() - 1) / step.abs();
        Ok(Self {
            first,
            step,
            count: count.try_into().unwrap_or(usize::MAX),
            width,
        })
    }

    fn write(&self, index: usize, name: &mut String) {
        let item = self.first + self.step * index as i128;
        match self.width {
            Some(width) => {
                // Formatting cannot pad to every width that a file can ask for.
                let digits = item
                    .checked_abs()
                    .and_then(i128::checked_ilog10)
                    .unwrap_or(0) as usize
                    + 1;
                let sign = if item < 0 { "-" } else { "" };
                name.push_str(sign);
                name.extend(std::iter::repeat_n(
                    '0',
                    width.saturating_sub(digits + sign.len()),
                ));
                _ = write!(name, "{}", item.unsigned_abs() as u64);
            }
            None => name.extend(LETTERS.chars().nth(item as usize)),
        }
    }
}

fn invalid(fault: &str) -> Error {
    Error::new(Code::InvalidSource, format!("a host range {fault}"))
}

#[cfg(test)]
mod tests {
    use super::expand_ranges;
    use crate::diagnostics::Code;
    use crate::limits::{Budget, Limits};

    fn expand(text: &str) -> Result<String, Code> {
        let mut names = Vec::new();
        let collect = |name: &str| {
            names.push(name.to_owned());
            Ok(())
        };
        expand_ranges(text, 0, &Budget::new(Limits::DEFAULT), collect)
            .map_err(|error| error.code())?;
        Ok(names.join(" "))
    }

    #[test]
    fn expands_as_ansible_does() {
        for (text, names) in [
            ("w[08:12:2].x", "w08.x w10.x w12.x"),
            ("[a:b]-[:1]", "a-0 a-1 b-0 b-1"),
            ("[y:B]", "y z A B"),
            ("[ab:cd]", "a b c"),
            ("w[3:1]", ""),
            ("w[3:1:-1]", "w3"),
        ] {
            assert_eq!(expand(text).as_deref(), Ok(names), "{text}");
        }
    }

    #[test]
    fn refuses_bad_and_huge_ranges() {
        for text in [
            "[1:]", "[1]", "[1-3]", "[01:3]", "[c:a]", "[A:c]", "[a:3]", "[1:3:0]", "w[1:3",
        ] {
            assert_eq!(expand(text), Err(Code::InvalidSource), "{text}");
        }
        assert_eq!(
            expand("[0:9223372036854775807][0:9999]"),
            Err(Code::LimitExceeded)
        );
    }
}
