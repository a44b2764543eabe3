//! A play's `order` and `serial`.

use std::cmp::Ordering;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How to arrange the selected hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    Inventory,
    ReverseInventory,
    Sorted,
    ReverseSorted,
    /// Runs of digits compare as numbers.
    Natural,
    /// By a seeded hash of each name, so that other hosts coming and going move nobody. This order is a promise.
    Shuffle {
        seed: String,
    },
}

impl Order {
    pub fn apply(&self, hosts: &mut [&str]) {
        match self {
            Self::Inventory => {}
            Self::ReverseInventory => hosts.reverse(),
            Self::Sorted => hosts.sort_unstable(),
            Self::ReverseSorted => hosts.sort_unstable_by(|a, b| b.cmp(a)),
            Self::Natural => {
                hosts.sort_by(|a, b| natural(a.as_bytes(), b.as_bytes()).then_with(|| a.cmp(b)))
            }
            Self::Shuffle { seed } => {
                let seed = xxh3_64(seed.as_bytes());
                hosts.sort_by_cached_key(|&host| (xxh3_64_with_seed(host.as_bytes(), seed), host));
            }
        }
    }
}

fn natural(mut a: &[u8], mut b: &[u8]) -> Ordering {
    loop {
        let order = match (a, b) {
            ([b'0'..=b'9', ..], [b'0'..=b'9', ..]) => take_number(&mut a).cmp(&take_number(&mut b)),
            ([], []) => return Ordering::Equal,
            _ => a.split_off_first().cmp(&b.split_off_first()),
        };
        if order.is_ne() {
            return order;
        }
    }
}

/// Takes the leading digits, in a form that sorts by value however many there are.
fn take_number<'a>(text: &mut &'a [u8]) -> (usize, &'a [u8]) {
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *text = rest;
    let significant = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    (significant.len(), significant)
}

/// One item of `serial`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serial {
    Count(i64),
    Percent(i64),
}

/// The sizes of the batches of a play on `hosts` hosts. The last item of `serial` repeats.
pub fn batch_sizes(serial: &[Serial], hosts: usize) -> impl Iterator<Item = usize> {
    let mut left = hosts;
    let items = serial.iter().copied().chain(std::iter::repeat(
        serial.last().copied().unwrap_or(Serial::Count(0)),
    ));
    items.map_while(move |item| {
        let asked = match item {
            Serial::Count(count) => count,
            // An Ansible quirk: it computes in floats, so 29% of 100 is 28.
            Serial::Percent(percent) => Some((percent as f64 / 100.0 * hosts as f64) as i64)
                .filter(|&n| n != 0)
                .unwrap_or(1),
        };
        let size = usize::try_from(asked)
            .ok()
            .filter(|&size| size > 0)
            .map_or(left, |size| size.min(left));
        left -= size;
        (size > 0).then_some(size)
    })
}

#[cfg(test)]
mod tests {
    use super::Serial::{Count, Percent};
    use super::*;

    #[test]
    fn batches_follow_ansible() {
        let sizes = |serial: &[Serial], hosts| batch_sizes(serial, hosts).collect::<Vec<_>>();
        assert_eq!(sizes(&[], 5), [5]);
        assert_eq!(sizes(&[Count(1), Count(3)], 8), [1, 3, 3, 1]);
        assert_eq!(sizes(&[Percent(29), Count(-1)], 100), [28, 72]);
        assert_eq!(sizes(&[Percent(0)], 2), [1, 1]);
        assert_eq!(sizes(&[Count(2)], 0), [0; 0]);
    }

    #[test]
    fn natural_order_reads_numbers_of_any_length() {
        let mut hosts = [
            "web10",
            "web2",
            "web02",
            "web",
            "db99999999999999999999999",
            "db100",
            "web2a",
        ];
        Order::Natural.apply(&mut hosts);
        assert_eq!(
            hosts,
            [
                "db100",
                "db99999999999999999999999",
                "web",
                "web02",
                "web2",
                "web2a",
                "web10"
            ]
        );
    }
}
