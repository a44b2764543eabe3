//! The answer about a playbook.

use smol_str::SmolStr;

use super::explainer::Explainer;
use super::hosts::FoundHosts;
use super::inventories::with_enough_vars;
use super::play_hosts::PlayHosts;
use super::prepared::PreparedPlay;
use super::session::Session;
use super::spec::PlaybookSpec;
use super::stacking::Viewpoint;
use super::variable::Explained;
use crate::diagnostics::{Code, Error, Result, WarningCode, Warnings, did_you_mean};
use crate::inventory::{InventoryWorld, LOCALHOST_NAMES};
use crate::limits::Budget;
use crate::project::Project;

/// What a playbook will do.
#[derive(Debug)]
pub struct Playbook {
    /// In order, with those of each `import_playbook` in its place.
    pub plays: Vec<Play>,
    /// What was doubtful, and what could not be read.
    pub warnings: Warnings,
}

/// One play.
#[derive(Debug)]
pub struct Play {
    /// Its `name`, or else its `hosts`. In an encrypted file it is `(sensitive)`.
    pub name: String,
    /// The file that it stands in.
    pub source: SmolStr,
    /// Where it starts.
    pub line: Option<u32>,
    /// Where it runs.
    pub hosts: PlayHosts,
    /// What a task sees at its start, if a host was asked about and the play runs on that.
    pub variables: Option<Vec<Explained>>,
}

impl Playbook {
    /// A role or a file that cannot be read is a warning, and the rest of the answer stands.
    pub fn read(project: &Project, spec: &PlaybookSpec, budget: &Budget) -> Result<Self> {
        with_enough_vars(|vars_of| {
            let session = Session::new(project, spec, vars_of, budget)?;
            check_host_and_limit(&session)?;
            let plays = answer_plays(&session, PreparedPlay::all(&session)?)?;
            let playbook = Self {
                plays,
                warnings: session.files.take_warnings(),
            };
            Ok((playbook, session.inventories.wanted_unread_host()))
        })
    }
}

fn check_host_and_limit(session: &Session) -> Result<()> {
    let inventory = &session.inventories.bare;
    if let Some(host) = session
        .spec
        .host
        .as_deref()
        .filter(|host| !LOCALHOST_NAMES.contains(host))
    {
        inventory
            .host(host)
            .map_err(|error| error.in_field("host"))?;
    }
    match &session.spec.limit {
        Some(limit) => session
            .files
            .absorb(&inventory.check_limit(limit, session.budget)?),
        None => Ok(()),
    }
}

fn answer_plays(session: &Session, prepared: Vec<PreparedPlay>) -> Result<Vec<Play>> {
    let Session { spec, budget, .. } = session;
    if let Some(role) = &spec.role
        && prepared
            .iter()
            .all(|play| play.read.uses_of_role.is_empty())
    {
        let known = prepared
            .iter()
            .flat_map(|play| &play.read.roles)
            .map(|(role, _)| role.name.as_str());
        let error = Error::new(
            Code::ValueNotFound,
            format!("no play has a role '{role}' that could be read"),
        );
        return Err(error.in_field("role").or_hint(did_you_mean(role, known)));
    }
    let mut plays = Vec::new();
    let mut not_found = None;
    for play in prepared {
        let variables = match spec
            .host
            .as_deref()
            .filter(|host| runs_on(host, &play.hosts, session))
        {
            Some(host) => explain(play.viewpoint(session), host, &mut not_found)?,
            None => None,
        };
        let PreparedPlay {
            name, hosts, read, ..
        } = play;
        budget.push(
            &mut plays,
            Play {
                name: name.shown().to_owned(),
                source: read.file.name.clone(),
                line: read.line(),
                hosts: hosts.into_shown(&session.inventories.bare.graph, spec.host.as_deref()),
                variables,
            },
        )?;
    }
    match not_found {
        Some(error)
            if plays
                .iter()
                .all(|play| play.variables.iter().flatten().next().is_none()) =>
        {
            Err(error)
        }
        _ => Ok(plays),
    }
}

fn runs_on(host: &str, hosts: &FoundHosts, session: &Session) -> bool {
    let is_same = |other: &SmolStr| {
        other == host
            || [host, other]
                .iter()
                .all(|name| LOCALHOST_NAMES.contains(name))
    };
    (hosts.are_known() || session.spec.is_thorough)
        && hosts
            .at_most()
            .is_none_or(|hosts| hosts.iter().any(is_same))
}

/// `None` if the play lacks the role that was asked about. If it lacks the variable, `not_found` gets the error.
fn explain(
    mut viewpoint: Viewpoint,
    host: &str,
    not_found: &mut Option<Error>,
) -> Result<Option<Vec<Explained>>> {
    let Viewpoint { session, play, .. } = viewpoint;
    let Session {
        spec,
        files,
        inventories,
        budget,
        ..
    } = session;
    if let Some(role) = &spec.role {
        let Some(first_use) = play.uses_of_role.iter().min_by_key(|usage| usage.moment) else {
            return Ok(None);
        };
        if play.uses_of_role.len() > 1 {
            let msg = format_args!(
                "this play reaches the role '{role}' {} times; the answer is for the first",
                play.uses_of_role.len()
            );
            files.warn(WarningCode::RoleRepeated, play.start(), msg)?;
        }
        viewpoint.surroundings = first_use;
    }
    let inventory = inventories.with_vars(&play.directory)?;
    let host = inventory.host(host)?;
    files.absorb(inventory.warnings())?;
    for locked in inventory.locked_for(&[host]) {
        files.warn_of_unread(locked, "its variables are missing from the answer")?;
    }

    let inventory_world = InventoryWorld::new(&inventory, inventory.view(), budget)?;
    let stack = viewpoint.stack(&inventory_world, Some(host))?;
    let world = viewpoint.world(&stack, &inventory_world, Some(host));
    let mut explainer = Explainer::new(&world, host, spec.is_thorough);
    let variables = match explainer.explain(spec.variable.as_deref()) {
        Ok(variables) => variables,
        Err(error) if error.code() == Code::ValueNotFound => {
            *not_found = Some(error);
            None
        }
        Err(error) => return Err(error),
    };
    if let (None, Some(wanted)) = (&variables, &spec.variable) {
        not_found.get_or_insert_with(|| explainer.not_found(wanted));
    }
    inventories.note_wants_of(&inventory_world);
    Ok(Some(variables.unwrap_or_default()))
}
