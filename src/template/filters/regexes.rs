//! The filters and tests of regexes.

use std::ops::Range;
use std::rc::Rc;

use smol_str::SmolStr;

use super::regex_subset::{Traits, traits_of};
use crate::diagnostics::Code;
use crate::regex::MeteredRegex;
use crate::template::arguments::{Argument, Arguments};
use crate::template::machine::{Machine, TASK};
use crate::template::object::Object;
use crate::template::stop::{Eval, OrUnchecked, Stop, require};

const MOST_REGEX_BYTES: usize = 2000;

/// Where each group of one match is.
type Groups = Vec<Option<Range<usize>>>;

/// A regex, and a text on which it does what Python's would.
struct Search {
    regex: Rc<MeteredRegex>,
    text: SmolStr,
    traits: Traits,
}

impl Search {
    fn new(
        machine: &mut Machine,
        input: &Object,
        regex: &str,
        ignores_case: Argument,
        is_multiline: Argument,
    ) -> Eval<Self> {
        let text = machine.scalar_string(input)?;
        require(regex.len() <= MOST_REGEX_BYTES)?;
        machine.work(40 + 2 * regex.len())?;
        let (mut flags, regex) = leading_flags(regex);
        flags.extend(
            ignores_case
                .flag_or(false)?
                .then_some('i')
                .filter(|flag| !flags.contains(*flag)),
        );
        flags.extend(
            is_multiline
                .flag_or(false)?
                .then_some('m')
                .filter(|flag| !flags.contains(*flag)),
        );
        let traits = traits_of(regex)?;
        let is_plain = |text: &str| {
            text.bytes()
                .all(|byte| byte.is_ascii() && !matches!(byte, 0x1c..=0x1f))
        };
        require(
            !(traits.needs_ascii || flags.contains('i')) || (is_plain(&text) && is_plain(regex)),
        )?;
        require(!traits.has_end_anchor || flags.contains('m') || !text.ends_with('\n'))?;
        Ok(Self {
            regex: compiled(machine, format!("(?{flags}:{regex})"), &traits)?,
            text,
            traits,
        })
    }

    fn first_from(&self, machine: &mut Machine, start: usize) -> Eval<Option<Groups>> {
        let length = self.text.len() - start;
        let passes = if self.traits.lookarounds > 0 {
            1 + length / 8
        } else {
            1
        };
        machine.work(
            length
                .saturating_mul(passes)
                .saturating_mul(self.traits.size),
        )?;
        match self
            .regex
            .groups(&self.text, start, |steps| machine.budget.work(steps, TASK))
        {
            // If the job still has steps left, it was the regex that backtracked too much.
            Err(error) if error.code() == Code::LimitExceeded => {
                machine.work(0).and(Err(Stop::Unchecked))
            }
            other => Ok(other?),
        }
    }

    /// The first `most` matches. Like Python, it allows an empty one right after one that is not.
    fn all(&self, machine: &mut Machine, most: usize) -> Eval<Vec<Groups>> {
        let mut matches = Vec::new();
        let mut start = 0;
        while matches.len() < most
            && let Some(groups) = self.first_from(machine, start)?
        {
            let whole = whole(&groups)?;
            machine.spend_on_items(1 + groups.len())?;
            matches.push(groups);
            start = whole.end;
            if whole.is_empty() {
                let Some(next) = self.text[start..].chars().next() else {
                    break;
                };
                // Python would now look for a longer match in the same place.
                require(!self.traits.has_choices)?;
                start += next.len_utf8();
            }
        }
        Ok(matches)
    }

    fn group(&self, groups: &Groups, number: usize) -> Option<&str> {
        self.text.get(groups.get(number)?.clone()?)
    }

    /// Reads what follows the backslash of `\1` or `\g<name>`. Gives the group's number, and the rest.
    fn reference<'t>(&self, text: &'t str) -> Eval<(usize, &'t str)> {
        let (name, rest) = match (text.strip_prefix("g<"), text.as_bytes()) {
            (Some(named), _) => named.split_once('>').or_unchecked()?,
            (None, [_, b'0'..=b'9', ..]) => return Err(Stop::Unchecked),
            (None, [b'1'..=b'9', ..]) => text.split_at(1),
            _ => return Err(Stop::Unchecked),
        };
        let mut names = self.regex.group_names().enumerate();
        let found =
            names.find(|(number, known)| *known == Some(name) || number.to_string() == name);
        Ok((found.or_unchecked()?.0, rest))
    }

    /// A replacement, as runs of text that may each end in a group.
    fn replacement<'t>(
        &self,
        machine: &mut Machine,
        mut rest: &'t str,
    ) -> Eval<Vec<(&'t str, Option<usize>)>> {
        let mut parts = Vec::new();
        while let Some((plain, escaped)) = rest.split_once('\\') {
            machine.spend_on_items(2)?;
            machine.work(10 * self.regex.group_names().count())?;
            parts.push((plain, None));
            let meaning = match escaped.as_bytes().first() {
                Some(b'\\') => "\\",
                Some(b'n') => "\n",
                Some(b'r') => "\r",
                Some(b't') => "\t",
                // Python keeps both.
                Some(byte) if byte.is_ascii_punctuation() => &rest[plain.len()..plain.len() + 2],
                _ => {
                    let (number, after) = self.reference(escaped)?;
                    parts.push(("", Some(number)));
                    rest = after;
                    continue;
                }
            };
            parts.push((meaning, None));
            rest = &escaped[1..];
        }
        parts.push((rest, None));
        Ok(parts)
    }
}

fn whole(groups: &Groups) -> Eval<Range<usize>> {
    groups.first().cloned().flatten().or_unchecked()
}

/// Splits off a `(?i)`, `(?m)` or `(?s)`.
fn leading_flags(regex: &str) -> (String, &str) {
    match regex.as_bytes() {
        [b'(', b'?', flag @ (b'i' | b'm' | b's'), b')', ..] => {
            (char::from(*flag).into(), &regex[4..])
        }
        _ => (String::new(), regex),
    }
}

fn compiled(machine: &mut Machine, source: String, traits: &Traits) -> Eval<Rc<MeteredRegex>> {
    if let Some(regex) = machine.prepared.regexes.get(&source) {
        return Ok(regex.clone());
    }
    // A class such as `\w` has hundreds of states, for the sake of Unicode.
    let size = traits.size * if traits.needs_ascii { 10 } else { 1 };
    machine.work(2000 * size)?;
    let regex = match MeteredRegex::anywhere(&source, |steps| machine.budget.work(steps, TASK)) {
        Err(error) if error.code() == Code::InvalidPattern => return Err(Stop::Unchecked),
        other => Rc::new(other?),
    };
    // Python refuses a name that is used twice.
    let names: foldhash::HashSet<&str> = regex.group_names().flatten().collect();
    require(names.len() == source.matches("(?P<").count())?;
    machine
        .prepared
        .regexes
        .insert(source, regex.clone(), 100 + size + 500 * traits.lookarounds);
    Ok(regex)
}

pub fn matches(
    machine: &mut Machine,
    name: &str,
    input: Object,
    arguments: Arguments,
) -> Eval<bool> {
    let [regex, ignores_case, is_multiline] =
        arguments.bind(["pattern", "ignorecase", "multiline"])?;
    let search = Search::new(machine, &input, &regex.text()?, ignores_case, is_multiline)?;
    match search.first_from(machine, 0)? {
        Some(groups) => Ok(name != "match" || whole(&groups)?.start == 0),
        None => Ok(false),
    }
}

pub fn replace(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [regex, replacement, ignores_case, is_multiline, count] =
        arguments.bind(["pattern", "replacement", "ignorecase", "multiline", "count"])?;
    let search = Search::new(machine, &input, &regex.text()?, ignores_case, is_multiline)?;
    let replacement = replacement.text_or("")?;
    machine.scan(&replacement)?;
    let parts = search.replacement(machine, &replacement)?;
    let most = match count.int_or(0)? {
        0 => usize::MAX,
        count => usize::try_from(count).or_unchecked()?,
    };
    let mut result = String::new();
    let mut copied = 0;
    for groups in search.all(machine, most)? {
        let whole = whole(&groups)?;
        machine.write(&mut result, &search.text[copied..whole.start])?;
        for (plain, number) in &parts {
            let group = number.and_then(|number| search.group(&groups, number));
            machine.write(&mut result, group.unwrap_or(plain))?;
        }
        copied = whole.end;
    }
    machine.write(&mut result, &search.text[copied..])?;
    Ok(Object::Text(result.into()))
}

pub fn search(machine: &mut Machine, input: Object, mut arguments: Arguments) -> Eval<Object> {
    let regex = arguments.shift().text()?;
    let search = Search::new(
        machine,
        &input,
        &regex,
        arguments.take("ignorecase"),
        arguments.take("multiline"),
    )?;
    require(arguments.named.is_empty())?;
    let mut numbers = Vec::new();
    for wanted in &arguments.positional {
        let reference = wanted.as_text()?.strip_prefix('\\').or_unchecked()?;
        let (number, rest) = search.reference(reference)?;
        // Here `\g<1>` would be a name.
        let is_number_in_brackets = matches!(reference.as_bytes(), [b'g', _, b'0'..=b'9', ..]);
        require(rest.is_empty() && !is_number_in_brackets)?;
        numbers.push(number);
    }
    let Some(groups) = search.first_from(machine, 0)? else {
        return Ok(Object::None);
    };
    let group = |machine: &mut Machine, number| {
        search
            .group(&groups, number)
            .map_or(Ok(Object::None), |text| machine.text(text))
    };
    if numbers.is_empty() {
        return group(machine, 0);
    }
    let items = machine.gather(numbers, group)?;
    machine.list(items)
}

pub fn findall(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    let [regex, is_multiline, ignores_case] =
        arguments.bind(["regex", "multiline", "ignorecase"])?;
    let search = Search::new(machine, &input, &regex.text()?, ignores_case, is_multiline)?;
    let matches = search.all(machine, usize::MAX)?;
    let found = machine.gather(matches, |machine, groups| {
        let text = |number| search.group(&groups, number).unwrap_or("");
        if groups.len() <= 2 {
            return machine.text(text(groups.len().saturating_sub(1)));
        }
        let texts = machine.texts((1..groups.len()).map(text))?;
        machine.tuple(texts)
    })?;
    machine.list(found)
}

pub fn escape(machine: &mut Machine, input: Object, arguments: Arguments) -> Eval<Object> {
    arguments.none()?;
    let text = machine.scalar_string(&input)?;
    machine.spend(text.len().saturating_mul(4))?;
    machine.work(text.len())?;
    let escaped = text.chars().flat_map(|letter| {
        let is_special = "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(letter);
        is_special.then_some('\\').into_iter().chain([letter])
    });
    Ok(Object::Text(escaped.collect()))
}
