//! The hosts of a play and its batches, as far as they are known before any play has run.

use smol_str::SmolStr;

use super::files::{items, text_of, unless_past_a_limit};
use super::play_hosts::PlayHosts;
use super::stacking::Viewpoint;
use crate::diagnostics::{Error, Result, SENSITIVE};
use crate::inventory::{Graph, Inventory, Order, Pattern, PlaySpec, Purpose, Serial};
use crate::template::Outcome;
use crate::value::{Entry, MaybeSecret, Value};

/// Where a play runs, with the real names of its hosts.
#[derive(Default)]
pub struct FoundHosts {
    /// Its `hosts`. A template is filled in where that is known, and no secret.
    pub pattern: MaybeSecret<String>,
    /// In order, and a secret if one has chosen them. `None` if they are not known.
    hosts: Option<MaybeSecret<Vec<SmolStr>>>,
    /// What `hosts` or the batches depend on, and where, if either is not known.
    pub why: Option<String>,
    batch_sizes: Option<Vec<usize>>,
    /// Where `hosts` is not known, all that could be among them, unless that could be any.
    candidates: Option<Vec<SmolStr>>,
}

impl FoundHosts {
    pub fn are_known(&self) -> bool {
        self.hosts.is_some()
    }

    /// The hosts that it may run on, or `None` for any. They decide what is worked out, and what a diff says to run.
    pub fn at_most(&self) -> Option<&[SmolStr]> {
        let hosts = self.hosts.as_ref().map(|hosts| &hosts.expose()[..]);
        hosts.or(self.candidates.as_deref())
    }

    /// Whoever has `asked_about` a host knows its name, and learns from the variables that the play runs there.
    pub fn into_shown(self, graph: &Graph, asked_about: Option<&str>) -> PlayHosts {
        let shown = |name: MaybeSecret<SmolStr>| {
            if let Some(asked) = asked_about.filter(|&asked| name.test(|name| name == asked)) {
                return asked.into();
            }
            match name {
                MaybeSecret::Plain(name) if !graph.is_secret_name(&name) => name,
                _ => SmolStr::new_static(SENSITIVE),
            }
        };
        PlayHosts {
            pattern: self.pattern.shown().to_owned(),
            hosts: self
                .hosts
                .map(|hosts| hosts.into_each().map(shown).collect()),
            why: self.why,
            batch_sizes: self.batch_sizes,
        }
    }
}

/// A value, or else why it is not known.
type Known<T> = std::result::Result<T, String>;

pub fn find(viewpoint: Viewpoint) -> Result<FoundHosts> {
    let Some(keyword) = viewpoint.play.keyword("hosts") else {
        let place = viewpoint.play.start();
        let why = format!("{place}this play has no hosts, so Ansible stops when it gets here");
        return Ok(FoundHosts {
            why: Some(why),
            candidates: Some(Vec::new()),
            ..FoundHosts::default()
        });
    };
    let finder = Finder {
        viewpoint,
        keyword,
        inventory: &viewpoint.session.inventories.bare,
    };
    viewpoint.session.budget.work(
        finder.inventory.graph.scratch_bytes() / 256,
        "selecting the hosts of the plays",
    )?;
    let mut found = FoundHosts {
        pattern: viewpoint.play.file.guard(written_pattern(keyword)),
        ..FoundHosts::default()
    };
    if let Err(why) = finder.fill_in(&mut found)? {
        found.why = Some(why);
    }
    Ok(found)
}

pub fn written_pattern(hosts: &Entry) -> String {
    items(&hosts.value)
        .iter()
        .filter_map(text_of)
        .collect::<Vec<_>>()
        .join(",")
}

struct Finder<'v, 'p> {
    viewpoint: Viewpoint<'v, 'p>,
    /// The play's `hosts`.
    keyword: &'v Entry,
    inventory: &'v Inventory,
}

impl Finder<'_, '_> {
    fn fill_in(&self, found: &mut FoundHosts) -> Result<Known<()>> {
        let texts = match self.evaluate(self.keyword, text_of)? {
            Ok(texts) => texts,
            Err(why) => return Ok(Err(why)),
        };
        if let Some(texts) = texts.plain() {
            found.pattern = MaybeSecret::Plain(texts.join(","));
        }
        let is_secret = texts.is_secret();
        if texts.test(|texts| texts.iter().all(|text| text.trim().is_empty())) {
            (found.hosts, found.batch_sizes) = (Some(MaybeSecret::default()), Some(Vec::new()));
            return Ok(Ok(()));
        }
        let refusal = |error: Error| match is_secret {
            true => self.why(
                self.keyword,
                "is made from a sensitive value, and is no valid pattern",
            ),
            false => format!(
                "{}{}",
                self.viewpoint.play.place(self.keyword),
                error.cause()
            ),
        };
        // Of a secret pattern no error and no warning is passed on, and its hosts are a secret too.
        let pattern = match unless_past_a_limit(Pattern::of_field("hosts", texts.expose()))? {
            Ok(pattern) => pattern,
            Err(error) => return Ok(Err(refusal(error))),
        };
        if let Some(why) = self.check_regrouping(&pattern, found)? {
            return Ok(Err(why));
        }
        self.viewpoint
            .session
            .inventories
            .project
            .check_has_sources_for(&pattern)?;

        let (order, serial) = (self.order()?, self.serial()?);
        let spec = PlaySpec {
            pattern,
            limit: self.viewpoint.session.spec.limit.clone(),
            order: order.clone().unwrap_or_default(),
            serial: serial.clone().unwrap_or_default(),
        };
        let session = self.viewpoint.session;
        let play = match unless_past_a_limit(self.inventory.play_for(
            Purpose::Playbook,
            &spec,
            session.budget,
        ))? {
            Ok(play) => play,
            Err(error) => return Ok(Err(refusal(error))),
        };
        if !is_secret {
            let place = self.viewpoint.play.place(self.keyword);
            session.files.absorb_at(&play.warnings, Some(place))?;
        }
        let names = self.names(play.hosts.iter().map(|host| host.name))?;
        found.hosts = Some(MaybeSecret::new(names, is_secret));
        let batch_sizes: Vec<_> = play.batches().map(<[_]>::len).collect();
        match (serial, order) {
            (Err(why), _) if play.hosts.len() > 1 => return Ok(Err(why)),
            (_, Err(why)) if batch_sizes.len() > 1 => return Ok(Err(why)),
            _ => found.batch_sizes = Some(batch_sizes),
        }
        Ok(Ok(()))
    }

    /// Why an earlier play may have changed what `pattern` selects, if one may have.
    fn check_regrouping(
        &self,
        pattern: &Pattern,
        found: &mut FoundHosts,
    ) -> Result<Option<String>> {
        let Viewpoint {
            session, earlier, ..
        } = self.viewpoint;
        let limit = session.spec.limit.iter().flat_map(Pattern::terms);
        let is_union = |term: &&str| !term.starts_with(['&', '!']);
        let unions: Vec<_> = pattern.terms().filter(is_union).collect();
        let unions = if unions.is_empty() {
            vec!["all"]
        } else {
            unions
        };
        let cause_among = |terms: &[&str]| {
            for (task, term) in earlier
                .regroupings(session.budget)?
                .flat_map(|task| terms.iter().map(move |term| (task, term)))
            {
                if task.may_affect(term, self.inventory, session.budget)? {
                    return Ok(Some(
                        self.why(self.keyword, &format!("depends on {}", task.describe())),
                    ));
                }
            }
            Ok::<_, Error>(None)
        };
        if let Some(why) = cause_among(&unions)? {
            return Ok(Some(why));
        }
        let Some(why) = cause_among(
            &pattern
                .terms()
                .filter(|term| !is_union(term))
                .chain(limit)
                .collect::<Vec<_>>(),
        )?
        else {
            return Ok(None);
        };
        let widest = self
            .inventory
            .select(&Pattern::of_field("hosts", &unions)?, session.budget);
        if let Ok(selection) = unless_past_a_limit(widest)? {
            found.candidates = Some(self.names(selection.hosts.iter().map(|host| host.name))?);
        }
        Ok(Some(why))
    }

    fn order(&self) -> Result<Known<Order>> {
        let Some(keyword) = self.viewpoint.play.keyword("order") else {
            return Ok(Ok(Order::Inventory));
        };
        let words = self.evaluate(keyword, text_of)?;
        Ok(words.and_then(|words| {
            match words.expose().first().map_or("inventory", String::as_str) {
                "inventory" => Ok(Order::Inventory),
                "reverse_inventory" => Ok(Order::ReverseInventory),
                "sorted" => Ok(Order::Sorted),
                "reverse_sorted" => Ok(Order::ReverseSorted),
                "shuffle" => Err(self.why(keyword, "is shuffle, which Ansible leaves to chance")),
                _ => Err(self.why(keyword, "is none that Ansible knows")),
            }
        }))
    }

    fn serial(&self) -> Result<Known<Vec<Serial>>> {
        let Some(keyword) = self.viewpoint.play.keyword("serial") else {
            return Ok(Ok(Vec::new()));
        };
        Ok(self
            .evaluate(keyword, Serial::of_value)?
            .map(|serial| serial.expose().clone()))
    }

    /// Each item of `keyword` as `read` takes it.
    fn evaluate<T>(
        &self,
        keyword: &Entry,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Known<MaybeSecret<Vec<T>>>> {
        let resolution = self.viewpoint.evaluate_keyword(keyword)?;
        let value = match &resolution.outcome {
            Outcome::Known(value) => value,
            Outcome::Fails(reason) | Outcome::Unknown(reason) => {
                return Ok(Err(self.why(keyword, reason)));
            }
        };
        let read = value.derive(|value| {
            items(value)
                .iter()
                .flat_map(items)
                .map(read)
                .collect::<Option<_>>()
        });
        Ok(read
            .into_option()
            .ok_or_else(|| self.why(keyword, "has a value that Ansible refuses")))
    }

    fn names<'n>(&self, names: impl Iterator<Item = &'n str> + Clone) -> Result<Vec<SmolStr>> {
        let bytes = names.clone().map(|name| size_of::<SmolStr>() + name.len());
        self.viewpoint.session.budget.keep(bytes.sum())?;
        Ok(names.map(SmolStr::new).collect())
    }

    fn why(&self, keyword: &Entry, reason: &str) -> String {
        format!(
            "{}{} {reason}",
            self.viewpoint.play.place(keyword),
            keyword.key
        )
    }
}
