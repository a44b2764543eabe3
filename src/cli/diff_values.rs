//! The part of two values that differs, as lines of a diff.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::excerpt::{excerpt, first_difference};
use super::output;
use crate::diagnostics::SENSITIVE;
use crate::diff::{Mask, hash_meaning, same_meaning};
use crate::value::{Entry, Value};

const MOST_LETTERS: usize = 100;
/// A shorter value is easier to read whole.
const MOST_LETTERS_SHOWN_WHOLE: usize = 50;

/// One line: a sign, where in the value it is, and what stands there.
pub struct ValueLine {
    pub sign: char,
    pub path: String,
    pub text: String,
}

/// Adds the lines for what differs under `path`. A side is `None` where it has nothing.
pub fn add_differences(
    path: &str,
    before: Option<&Value>,
    after: Option<&Value>,
    lines: &mut Vec<ValueLine>,
) {
    let mut add = |sign, text: String| {
        lines.push(ValueLine {
            sign,
            path: path.to_owned(),
            text,
        })
    };
    let (Some(before), Some(after)) = (before, after) else {
        for (sign, value) in [('-', before), ('+', after)] {
            if let Some(value) = value {
                add(sign, shortened(&json(value), 0));
            }
        }
        return;
    };
    if same_meaning(before, after) {
        return;
    }
    let (old, new) = (json(before), json(after));
    let is_long = old.len().max(new.len()) > MOST_LETTERS_SHOWN_WHOLE;
    match (before, after) {
        (Value::Map(old), Value::Map(new))
            if is_long && Mask::of_value(before).or(Mask::of_value(after)).is_none() =>
        {
            let index = |entries: &[Entry]| {
                entries
                    .iter()
                    .map(|entry| (entry.key.clone(), entry.value.clone()))
                    .collect::<HashMap<_, _>>()
            };
            let (old_values, new_values) = (index(old), index(new));
            let only_old = old
                .iter()
                .filter(|entry| !new_values.contains_key(&entry.key));
            for Entry { key, .. } in new.iter().chain(only_old) {
                add_differences(
                    &format!("{path}.{key}"),
                    old_values.get(key),
                    new_values.get(key),
                    lines,
                );
            }
        }
        (Value::List(old), Value::List(new)) if is_long => add_list_differences(
            path,
            |position| format!("{path}[{position}]"),
            old,
            new,
            lines,
        ),
        (Value::Text(old), Value::Text(new))
            if is_long && old.trim().contains('\n') && new.trim().contains('\n') =>
        {
            let lines_of = |text: &str| text.split('\n').map(Value::text).collect::<Vec<_>>();
            add_list_differences(
                path,
                |position| format!("{path}, line {}", position + 1),
                &lines_of(old),
                &lines_of(new),
                lines,
            );
        }
        _ => {
            let focus = first_difference(&old, &new);
            // JSON writes a date, an infinity and a key that is a number as text.
            let remark = if old == new { " (of another type)" } else { "" };
            add('-', shortened(&old, focus));
            add('+', shortened(&new, focus) + remark);
        }
    }
}

/// A value as JSON, with words in place of its masks. Inside a string their quotes would be escaped.
pub fn json(value: &Value) -> String {
    let mask = |is_changed| output::json(&Mask { is_changed }.to_value());
    output::json(value)
        .replace(&mask(false), SENSITIVE)
        .replace(&mask(true), "(sensitive, changed)")
}

/// `at` gives the path of an item.
fn add_list_differences(
    path: &str,
    at: impl Fn(usize) -> String,
    old: &[Value],
    new: &[Value],
    lines: &mut Vec<ValueLine>,
) {
    let (removed, added) = (only_in(old, new), only_in(new, old));
    if removed.is_empty() && added.is_empty() {
        let text = "the same items in another order".to_owned();
        return lines.push(ValueLine {
            sign: '~',
            path: path.to_owned(),
            text,
        });
    }
    // An item that was edited has kept its position, or else its start, which is all that a line of its own would show.
    let start_of = |item| shortened(&json(item), 0);
    let mut removed_by_start = HashMap::<_, VecDeque<_>>::default();
    for &position in &removed {
        removed_by_start
            .entry(start_of(&old[position]))
            .or_default()
            .push_back(position);
    }
    let earlier_position = |&position: &usize| match removed == added {
        true => Some(position),
        false => removed_by_start
            .get_mut(&start_of(&new[position]))?
            .pop_front(),
    };
    let earlier: Vec<_> = added.iter().map(earlier_position).collect();
    let edited: HashSet<_> = earlier.iter().flatten().collect();
    for &position in removed.iter().filter(|position| !edited.contains(position)) {
        add_differences(&at(position), old.get(position), None, lines);
    }
    for (&position, earlier) in added.iter().zip(&earlier) {
        add_differences(
            &at(position),
            earlier.map(|earlier| &old[earlier]),
            new.get(position),
            lines,
        );
    }
}

/// The positions of the `items` that `others` lacks, or has less often.
fn only_in(items: &[Value], others: &[Value]) -> Vec<usize> {
    let mut unmatched = HashMap::<_, usize>::default();
    for other in others {
        *unmatched.entry(hash_meaning(other)).or_default() += 1;
    }
    let mut is_matched = |item| {
        unmatched
            .get_mut(&hash_meaning(item))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    (0..items.len())
        .filter(|&position| !is_matched(&items[position]))
        .collect()
}

/// At most a line of `text`, which has the letter at `focus` in it.
pub fn shortened(text: &str, focus: usize) -> String {
    excerpt(text, focus, MOST_LETTERS)
}
