//! The plays of a playbook with their hosts, ready to be asked about any host's variables.

use std::rc::Rc;

use super::earlier::Earlier;
use super::files::text_of;
use super::hosts::{self, FoundHosts, written_pattern};
use super::play_reader::read_plays;
use super::read_play::ReadPlay;
use super::regrouping::Regrouping;
use super::role::Surroundings;
use super::session::Session;
use super::setters::{Affected, LastingEffect};
use super::stacking::Viewpoint;
use crate::diagnostics::Result;
use crate::value::MaybeSecret;

pub struct PreparedPlay {
    /// Its place among the plays.
    pub position: usize,
    pub name: MaybeSecret<String>,
    pub hosts: FoundHosts,
    pub read: Rc<ReadPlay>,
    earlier: Earlier,
    at_start: Surroundings,
}

impl PreparedPlay {
    /// Goes through the plays in order, since each may change what the later ones see.
    pub fn all(session: &Session) -> Result<Vec<Self>> {
        let mut plays = Vec::new();
        let mut earlier = Earlier::default();
        for (position, read) in read_plays(session)?.into_iter().enumerate() {
            let (read, at_start) = (Rc::new(read), Surroundings::default());
            let viewpoint = Viewpoint {
                session,
                play: &read,
                surroundings: &at_start,
                earlier: &earlier,
            };
            let (name, hosts) = (name_of(viewpoint)?, hosts::find(viewpoint)?);
            let later = earlier.and(&read, hosts.at_most(), session.budget)?;
            session.budget.push(
                &mut plays,
                Self {
                    position,
                    name,
                    hosts,
                    read,
                    earlier,
                    at_start,
                },
            )?;
            earlier = later;
        }
        Ok(plays)
    }

    /// What it may set for the later plays, on its own hosts or, if it has any, on others.
    pub fn lasting_effects(&self) -> impl Iterator<Item = LastingEffect> {
        let effects = self.read.setters.lasting();
        effects.filter(|effect| self.may_run() || effect.hosts == Affected::OfThePlay)
    }

    /// Its `group_by` and `add_host` tasks, if it may run.
    pub fn regroupings(&self) -> &[Regrouping] {
        if self.may_run() {
            &self.read.regroupings
        } else {
            &[]
        }
    }

    fn may_run(&self) -> bool {
        !self.hosts.at_most().is_some_and(<[_]>::is_empty)
    }

    /// That of a task at its start.
    pub fn viewpoint<'v, 'p>(&'v self, session: &'v Session<'p>) -> Viewpoint<'v, 'p> {
        Viewpoint {
            session,
            play: &self.read,
            surroundings: &self.at_start,
            earlier: &self.earlier,
        }
    }
}

fn name_of(viewpoint: Viewpoint) -> Result<MaybeSecret<String>> {
    let play = viewpoint.play;
    let name = match play.keyword("name") {
        Some(name) => viewpoint
            .evaluate_name(&name.value, &play.file)?
            .unwrap_or_else(|_| text_of(&name.value).unwrap_or_default()),
        None => play
            .keyword("hosts")
            .map(written_pattern)
            .unwrap_or_default(),
    };
    Ok(play.file.guard(name))
}
