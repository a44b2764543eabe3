//! A diff for a reviewer: a summary, and then the changes by cause.

use std::fmt::Write as _;

use anstyle::AnsiColor;
use indexmap::{IndexMap, IndexSet};
use smol_str::SmolStr;

use super::diff_values::{ValueLine, add_differences, json, shortened};
use super::excerpt::excerpt;
use super::output::{BOLD, FAINT, Plain, counted, some_of};
use super::sides::Uncompared;
use crate::diagnostics::{SENSITIVE, Warning};
use crate::diff::{Content, Diff, MembershipChange, Presence, Setting, VariableChange};
use crate::playbook::Definition;
use crate::project::VARS_DIRECTORIES;

const MOST_GROUPS_IN_A_LINE: usize = 8;
/// Of one variable under one cause, where each host has values of its own.
const MOST_VARIANTS: usize = 3;
const MOST_LINES_OF_A_VALUE: usize = 12;

pub struct Report {
    summary: String,
    /// Their control characters are spelt out, so each stays one line.
    lines: Vec<(Kind, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading,
    Note,
    Change(char),
}

impl Report {
    pub fn new(diff: &Diff, uncompared: &Uncompared) -> Self {
        let mut report = Self {
            summary: summary(diff, uncompared),
            lines: Vec::new(),
        };
        if [&diff.added, &diff.removed, &diff.unnamed]
            .iter()
            .any(|hosts| !hosts.is_empty())
        {
            report.add(Kind::Heading, "hosts");
            report.add_hosts('+', "", &diff.added);
            report.add_hosts('+', "not named until apply: ", &diff.unnamed);
            report.add_hosts('-', "", &diff.removed);
        }
        report.add_memberships("groups", groups_to_show(diff));
        report.add_memberships("plays", diff.plays.iter().collect());
        for file in &diff.encrypted {
            report.add(Kind::Heading, &file.source);
            report.add_hosts('~', "encrypted, so anything may differ on ", &file.hosts);
        }
        report.add_variables(&diff.variables);
        report.add_uncompared(uncompared);
        report
    }

    /// With styles, for a terminal.
    pub fn text(&self) -> String {
        let mut text = format!("{BOLD}{}{BOLD:#}\n", self.summary);
        for (kind, line) in &self.lines {
            let (style, start) = match kind {
                Kind::Heading => (BOLD, "\n".to_owned()),
                Kind::Note => (FAINT, "    ".to_owned()),
                Kind::Change('+') => (AnsiColor::Green.on_default(), "+ ".to_owned()),
                Kind::Change('-') => (AnsiColor::Red.on_default(), "- ".to_owned()),
                Kind::Change(sign) => (AnsiColor::Yellow.on_default(), format!("{sign} ")),
            };
            _ = writeln!(text, "{style}{start}{line}{style:#}");
        }
        text
    }

    /// All of the users' text stands in one block of code, where none of it is markup.
    pub fn markdown(mut self, warnings: &[Warning], note: Option<&str>) -> String {
        // GitHub takes 65,536 characters in a comment, and GitLab more.
        const MOST_BYTES: usize = 60_000;
        // Room for a path and a value whose every letter is spelt out.
        const MOST_LETTERS_IN_A_LINE: usize = 1200;
        if !warnings.is_empty() {
            self.add(Kind::Heading, "warnings");
        }
        for warning in warnings {
            self.add(Kind::Change('!'), &warning.to_string());
        }
        let (mut block, mut left_out) = (String::new(), self.lines.len());
        for (kind, line) in &self.lines {
            if block.len() > MOST_BYTES {
                break;
            }
            let line = excerpt(line, 0, MOST_LETTERS_IN_A_LINE);
            _ = match kind {
                Kind::Heading => writeln!(block, "\n@@ {line} @@"),
                Kind::Note => writeln!(block, "#   {line}"),
                Kind::Change(sign) => writeln!(block, "{sign} {line}"),
            };
            left_out -= 1;
        }
        let mut markdown = format!("**{}**\n", self.summary);
        if !block.is_empty() {
            let longest_run = block
                .split(|letter| letter != '`')
                .map(str::len)
                .max()
                .unwrap_or(0);
            let fence = "`".repeat(3.max(longest_run + 1));
            _ = writeln!(markdown, "\n{fence}diff{block}{fence}");
        }
        if left_out > 0 {
            _ = writeln!(
                markdown,
                "\n{left_out} more lines are left out; `hostorder diff` shows them."
            );
        }
        if let Some(note) = note {
            _ = writeln!(markdown, "\nNote: {note}.");
        }
        markdown
    }

    fn add(&mut self, kind: Kind, line: &str) {
        self.lines.push((kind, Plain(line).to_string()));
    }

    fn add_hosts(&mut self, sign: char, label: &str, hosts: &[SmolStr]) {
        if !hosts.is_empty() {
            self.add(Kind::Change(sign), &format!("{label}{}", some_of(hosts)));
        }
    }

    fn add_uncompared(&mut self, uncompared: &Uncompared) {
        if uncompared.count() > 0 {
            self.add(Kind::Heading, "changed, and not compared");
        }
        for (label, files) in [
            ("", &uncompared.files),
            ("in part: ", &uncompared.compared_in_part),
        ] {
            if !files.is_empty() {
                self.add(Kind::Change('?'), &format!("{label}{}", some_of(files)));
            }
        }
        let is_vars_file =
            |file: &String| file.split('/').any(|part| VARS_DIRECTORIES.contains(&part));
        if uncompared.files.iter().any(is_vars_file) {
            self.add(
                Kind::Note,
                "if a vars file among them counts, -i, --playbook-dir or --playbook leads to it",
            );
        }
    }

    fn add_memberships(&mut self, heading: &str, changes: Vec<&MembershipChange>) {
        if !changes.is_empty() {
            self.add(Kind::Heading, heading);
        }
        // A new host joins a group and all its parents, which is one piece of news.
        let mut moves = IndexMap::<_, Vec<&str>>::new();
        for MembershipChange {
            name,
            presence,
            added,
            removed,
            is_reordered,
        } in changes
        {
            let members = |hosts: &[SmolStr]| {
                if hosts.is_empty() {
                    "no hosts".to_owned()
                } else {
                    some_of(hosts)
                }
            };
            match presence {
                Presence::Created => self.add(
                    Kind::Change('+'),
                    &format!("{name} is new, with {}", members(added)),
                ),
                Presence::Deleted => self.add(
                    Kind::Change('-'),
                    &format!("{name} is gone, and had {}", members(removed)),
                ),
                Presence::Both => {
                    for key in [('+', "gain", added), ('-', "lose", removed)] {
                        moves.entry(key).or_default().push(name);
                    }
                }
            }
            if *is_reordered {
                self.add(
                    Kind::Change('~'),
                    &format!("{name} has its hosts in another order"),
                );
            }
        }
        for ((sign, verb, hosts), names) in moves {
            for names in names.chunks(MOST_GROUPS_IN_A_LINE) {
                let ending = if names.len() == 1 { "s" } else { "" };
                self.add_hosts(
                    sign,
                    &format!("{} {verb}{ending} ", names.join(", ")),
                    hosts,
                );
            }
        }
    }

    fn add_variables(&mut self, changes: &[VariableChange]) {
        let mut by_cause = IndexMap::<String, IndexMap<&str, Vec<&VariableChange>>>::new();
        // What was edited comes before what follows from it.
        let (direct, indirect): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.cause.is_some());
        for change in direct.into_iter().chain(indirect) {
            let heading = match &change.cause {
                Some(cause) => cause.source.to_string(),
                None if change.via.is_empty() => "as a result".to_owned(),
                None => format!("because of {}", some_of(&change.via)),
            };
            by_cause
                .entry(heading)
                .or_default()
                .entry(&change.name)
                .or_default()
                .push(change);
        }
        for (heading, by_name) in by_cause {
            self.add(Kind::Heading, &heading);
            let mut last_note = None;
            for variants in by_name.values() {
                self.add_variants(variants, &mut last_note);
            }
        }
    }

    /// Plays that see the same change are shown together, and so are variables that change on the same hosts.
    fn add_variants(&mut self, changes: &[&VariableChange], last_note: &mut Option<String>) {
        let mut variants = IndexMap::<_, (Vec<SmolStr>, IndexSet<SmolStr>)>::new();
        for change in changes {
            let (plays, hosts) = variants.entry(lines_of(change)).or_default();
            plays.extend(
                change
                    .play
                    .clone()
                    .filter(|play| plays.last() != Some(play)),
            );
            hosts.extend(change.hosts.iter().cloned());
        }
        for (lines, (plays, hosts)) in variants.iter().take(MOST_VARIANTS) {
            let mut note = format!("on {}", some_of(&Vec::from_iter(hosts.iter().cloned())));
            if !plays.is_empty() {
                _ = write!(note, "; in play {}", some_of(plays));
            }
            if last_note.as_ref() == Some(&note) {
                self.lines.pop();
            }
            for (sign, line) in lines {
                self.add(Kind::Change(*sign), line);
            }
            self.add(Kind::Note, &note);
            *last_note = Some(note);
        }
        if variants.len() > MOST_VARIANTS {
            let hosts: IndexSet<_> = variants
                .values()
                .skip(MOST_VARIANTS)
                .flat_map(|(_, hosts)| hosts)
                .collect();
            self.add(
                Kind::Note,
                &format!(
                    "and with other values on {}",
                    counted(hosts.len(), "more host", "more hosts")
                ),
            );
            *last_note = None;
        }
    }
}

/// What `ungrouped` gains or loses follows from the other lines.
fn groups_to_show(diff: &Diff) -> Vec<&MembershipChange> {
    let is_news = |change: &&MembershipChange| change.name != "ungrouped" || change.is_reordered;
    diff.groups.iter().filter(is_news).collect()
}

fn summary(diff: &Diff, uncompared: &Uncompared) -> String {
    match (diff.is_changed(), uncompared.count()) {
        (false, 0) => return "No host is affected.".to_owned(),
        (false, count) => {
            let files = counted(count, "changed file was", "changed files were");
            return format!("Nothing that was compared differs, but {files} not compared in full.");
        }
        (true, _) => {}
    }
    let variables: IndexSet<_> = diff.variables.iter().map(|change| &change.name).collect();
    let parts = [
        (
            diff.added.len() + diff.unnamed.len(),
            "host",
            "hosts",
            "added",
        ),
        (diff.removed.len(), "host", "hosts", "removed"),
        (groups_to_show(diff).len(), "group", "groups", "changed"),
        (diff.plays.len(), "play", "plays", "changed"),
        (variables.len(), "variable", "variables", "changed"),
        (
            diff.encrypted.len(),
            "encrypted file",
            "encrypted files",
            "changed",
        ),
    ];
    let parts = parts
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|&(count, one, several, verb)| format!("{} {verb}", counted(count, one, several)));
    let [affected, hosts] =
        [diff.affected.len(), diff.host_counts[1]].map(|named| named + diff.unnamed.len());
    let parts: Vec<_> = parts.collect();
    let details = if parts.is_empty() {
        String::new()
    } else {
        format!(": {}", parts.join(", "))
    };
    format!(
        "{affected} of {} affected{details}.",
        counted(hosts, "host", "hosts")
    )
}

/// The lines of one change, each with its sign.
fn lines_of(change: &VariableChange) -> Vec<(char, String)> {
    let mut lines = Vec::new();
    let contents =
        [&change.before, &change.after].map(|side| side.as_ref().map(|setting| &setting.content));
    let line = |sign, text| ValueLine {
        sign,
        path: change.name.to_string(),
        text,
    };
    match contents {
        [Some(Content::Sensitive), Some(Content::Sensitive)] => {
            lines.push(line('~', SENSITIVE.to_owned()))
        }
        [
            Some(Content::Unknown { .. }),
            Some(after @ Content::Unknown { .. }),
        ] if change.cause.is_none() => {
            lines.push(line('~', describe(after)));
        }
        [
            Some(
                Content::Value(before)
                | Content::Unknown {
                    written: Some(before),
                    ..
                },
            ),
            Some(
                Content::Value(after)
                | Content::Unknown {
                    written: Some(after),
                    ..
                },
            ),
        ] => add_differences(&change.name, Some(before), Some(after), &mut lines),
        [before, after] => {
            let sides = [('-', before), ('+', after)].into_iter();
            lines.extend(sides.filter_map(|(sign, content)| Some(line(sign, describe(content?)))));
        }
    }
    let left_out = lines.len().saturating_sub(MOST_LINES_OF_A_VALUE);
    lines.truncate(MOST_LINES_OF_A_VALUE);
    let mut lines: Vec<_> = lines
        .into_iter()
        .map(|line| (line.sign, format!("{}: {}", end_of(&line.path), line.text)))
        .collect();
    add_places(change, &mut lines);
    if left_out > 0 {
        lines.push((
            '~',
            format!(
                "{}: and {}",
                change.name,
                counted(left_out, "more line", "more lines")
            ),
        ));
    }
    lines
}

/// The last keys of a long path, so that it leaves room for the value.
fn end_of(path: &str) -> String {
    shortened(path, path.chars().count().saturating_sub(1))
}

/// Says where each side is set, at its first line. A change that only follows from another has no place of its own.
fn add_places(change: &VariableChange, lines: &mut [(char, String)]) {
    let Some(cause) = &change.cause else { return };
    let place = |setting: &Option<Setting>| {
        let winner = setting.as_ref()?.definitions.first()?;
        // Where mappings merge, the edit may lie below the winner of both sides.
        let is_merged = [&change.before, &change.after]
            .iter()
            .flat_map(|side| side.iter())
            .all(|side| side.definitions.first() != Some(cause));
        Some(short_place(if is_merged { cause } else { winner }, cause))
    };
    let (before, after) = (place(&change.before), place(&change.after));
    let has_moved = [&change.before, &change.after]
        .map(|side| Some(&side.as_ref()?.definitions.first()?.source));
    let has_new_line = lines.iter().any(|(sign, _)| *sign != '-');
    let before = before.filter(|_| has_moved[0] != has_moved[1] || !has_new_line);
    for (is_before, place) in [(true, before), (false, after)] {
        if let (Some((_, line)), Some(place)) = (
            lines
                .iter_mut()
                .find(|(sign, _)| (*sign == '-') == is_before),
            place,
        ) {
            _ = write!(line, "  ({place})");
        }
    }
}

/// Without the file, if that is the one of the heading.
fn short_place(definition: &Definition, cause: &Definition) -> String {
    match (&definition.resource, definition.line) {
        (Some(resource), _) => resource.address.to_string(),
        (None, Some(line)) if definition.source == cause.source => format!("line {line}"),
        _ => definition.place(),
    }
}

fn describe(content: &Content) -> String {
    match content {
        Content::Value(value) => shortened(&json(value), 0),
        Content::Sensitive => SENSITIVE.to_owned(),
        Content::Unknown {
            written: Some(written),
            ..
        } => shortened(&json(written), 0),
        Content::Unknown { written: None, .. } => "(not known yet)".to_owned(),
    }
}
