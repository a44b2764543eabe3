//! The reply of `/diff`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::views::{LayeredDefinition, NameArray, ShownValue};
use super::wire::Pairs;
use crate::diagnostics::Warning;
use crate::diff::{Content, Diff, MembershipChange, Presence, Setting, VariableChange};
use crate::inventory::Shown;
use crate::value::Value;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffResponse")]
pub struct Response<'a> {
    changed: bool,
    /// The hosts that are new, or whose groups or variables differ: what to give to `--limit`, or to a rollout, unless it is empty
    affected: NameArray<'a>,
    hosts: Hosts<'a>,
    /// Those that differ; `all` only if it is reordered
    #[schemars(with = "BTreeMap<String, Members>")]
    groups: Pairs<&'a str, Members<'a>>,
    /// With `playbook`: the plays whose hosts differ
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Play>", default)]
    plays: Option<Vec<Play<'a>>>,
    /// For the hosts on both sides. Those with the same change share an entry
    vars: Vec<Variable<'a>>,
    /// Where there are any: files that differ and could not be decrypted
    #[serde(skip_serializing_if = "Vec::is_empty")]
    encrypted: Vec<EncryptedFile<'a>>,
    warnings: &'a [Warning],
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffHosts")]
struct Hosts<'a> {
    added: NameArray<'a>,
    removed: NameArray<'a>,
    /// Where a plan has any: the addresses of the hosts whose names are not known until apply
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "NameArray")]
    unknown: Option<NameArray<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffMembers")]
struct Members<'a> {
    added: NameArray<'a>,
    removed: NameArray<'a>,
    /// Whether hosts that it has on both sides have changed places
    reordered: bool,
    /// For one without hosts that only one side has: whether that is the side after the change
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    exists: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffPlay")]
struct Play<'a> {
    name: &'a str,
    #[serde(flatten)]
    members: Members<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffEncryptedFile")]
struct EncryptedFile<'a> {
    source: &'a str,
    hosts: NameArray<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffVariable")]
struct Variable<'a> {
    name: &'a str,
    /// With `playbook`: the play that sees it
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    play: Option<&'a str>,
    hosts: NameArray<'a>,
    /// Where the template is the same: the changed variables or groups behind it
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "NameArray")]
    via: Option<NameArray<'a>>,
    /// Null where it is not set
    before: Option<Side<'a>>,
    after: Option<Side<'a>>,
}

/// A variable on one side of the change. It has exactly one of `value`, `sensitive` and `unknown`
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DiffValue")]
struct Side<'a> {
    #[serde(flatten)]
    value: ShownValue<'a>,
    /// With `unknown`: the reason
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    why: Option<&'a str>,
    /// With `unknown`: the value as it is written
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    template: Option<&'a Value>,
    /// The place of the winning definition
    source: Option<&'a str>,
    line: Option<u32>,
    /// In a state or a plan: the address of its resource
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    resource: Option<&'a str>,
    /// With `explain`: every definition, the winner first
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<LayeredDefinition>", default)]
    explain: Option<Vec<LayeredDefinition<'a>>>,
}

impl<'a> Response<'a> {
    pub fn new(
        diff: &'a Diff,
        warnings: &'a [Warning],
        has_playbook: bool,
        explains: bool,
    ) -> Self {
        let play = |play: &'a MembershipChange| Play {
            name: &play.name,
            members: play.into(),
        };
        Self {
            changed: diff.is_changed(),
            affected: NameArray(&diff.affected),
            hosts: Hosts {
                added: NameArray(&diff.added),
                removed: NameArray(&diff.removed),
                unknown: NameArray::unless_empty(&diff.unnamed),
            },
            groups: diff
                .groups
                .iter()
                .map(|group| (group.name.as_str(), group.into()))
                .collect(),
            plays: has_playbook.then(|| diff.plays.iter().map(play).collect()),
            vars: diff
                .variables
                .iter()
                .map(|change| Variable::new(change, explains))
                .collect(),
            encrypted: diff
                .encrypted
                .iter()
                .map(|file| EncryptedFile {
                    source: &file.source,
                    hosts: NameArray(&file.hosts),
                })
                .collect(),
            warnings,
        }
    }
}

impl<'a> From<&'a MembershipChange> for Members<'a> {
    fn from(change: &'a MembershipChange) -> Self {
        let is_empty = change.presence != Presence::Both
            && change.added.is_empty()
            && change.removed.is_empty();
        Self {
            added: NameArray(&change.added),
            removed: NameArray(&change.removed),
            reordered: change.is_reordered,
            exists: is_empty.then_some(change.presence == Presence::Created),
        }
    }
}

impl<'a> Variable<'a> {
    fn new(change: &'a VariableChange, explains: bool) -> Self {
        Self {
            name: &change.name,
            play: change.play.as_deref(),
            hosts: NameArray(&change.hosts),
            via: NameArray::unless_empty(&change.via),
            before: change
                .before
                .as_ref()
                .map(|setting| Side::new(setting, explains)),
            after: change
                .after
                .as_ref()
                .map(|setting| Side::new(setting, explains)),
        }
    }
}

impl<'a> Side<'a> {
    fn new(setting: &'a Setting, explains: bool) -> Self {
        let (shown, why, template) = match &setting.content {
            Content::Value(value) => (Shown::Value(value), None, None),
            Content::Sensitive => (Shown::Sensitive, None, None),
            Content::Unknown { why, written } => {
                (Shown::Unknown, Some(why.as_str()), written.as_ref())
            }
        };
        let winner = setting.definitions.first();
        Self {
            value: shown.into(),
            why,
            template,
            source: winner.map(|winner| winner.source.as_str()),
            line: winner.and_then(|winner| winner.line),
            resource: winner.and_then(|winner| Some(winner.resource.as_ref()?.address.as_str())),
            explain: explains.then(|| {
                setting
                    .definitions
                    .iter()
                    .map(LayeredDefinition::from)
                    .collect()
            }),
        }
    }
}
