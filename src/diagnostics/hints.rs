//! Parts of messages that are made of users' names.

use std::cmp::Reverse;
use std::fmt;

/// A name from a file, for a message. A mistake may have made a name of a whole line with a password in it,
/// so this stops at the first space, `=` or `:`.
pub fn quoted(name: &str) -> impl fmt::Display {
    let ends_name = |letter: char| matches!(letter, '=' | ':') || letter.is_whitespace();
    fmt::from_fn(move |f| match name.find(ends_name) {
        Some(end) => write!(f, "'{}...'", &name[..end]),
        None => write!(f, "'{name}'"),
    })
}

/// A hint naming the one of `known` that `given` is most likely a slip for.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Edit distance is quadratic in the length, and a fleet may have a million names.
    const MOST_LETTER_PAIRS: usize = 500_000;
    if given.len() > MOST_LETTER_PAIRS {
        return None;
    }
    let given = given.trim().to_lowercase();
    let most_edits = (given.chars().count() / 3).clamp(1, 4);
    let mut letter_pairs = 0;
    let mut near = Vec::new();
    for name in known {
        if name.len().abs_diff(given.len()) > most_edits {
            continue;
        }
        letter_pairs += (name.len() + 1) * (given.len() + 1);
        if letter_pairs > MOST_LETTER_PAIRS {
            break;
        }
        let lower = name.to_lowercase();
        let edits = strsim::osa_distance(&given, &lower);
        if edits <= most_edits {
            let shared_letters = lower
                .chars()
                .filter(|&letter| given.contains(letter))
                .count();
            near.push(((edits, Reverse(shared_letters)), name));
        }
    }
    let (_, nearest) = near.into_iter().min_by_key(|&(closeness, _)| closeness)?;
    Some(format!("did you mean '{nearest}'?"))
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn suggests_near_names_only() {
        assert_eq!(
            did_you_mean("db9", ["db08", "db09"]).as_deref(),
            Some("did you mean 'db09'?")
        );
        assert_eq!(
            did_you_mean("WEB1 ", ["web2", "web1"]).as_deref(),
            Some("did you mean 'web1'?")
        );
        assert_eq!(did_you_mean("cache", ["db08", "db09"]), None);
    }
}
