//! What `/merge-vars` and `/inventory` share: their options, and an inventory's variables under them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::wire::lenient::{Flag, StrictField};
use crate::diagnostics::{Result, Warning, Warnings};
use crate::formats::json::decode_embedded;
use crate::inventory::{Assignment, Graph, Inventory, VarsView, audit_resources};
use crate::limits::Budget;
use crate::vars::{Contest, Contests, HashBehaviour, Variables};

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct MergeOptions {
    /// Also list every definition of each variable, winner first
    pub explain: Option<Flag>,
    /// As Ansible's setting, which it overrides; `replace` by default
    pub hash_behaviour: Option<HashBehaviour>,
    /// Turn strings that hold a JSON list or object, as `jsonencode` makes them, into real ones
    pub decode_json: Option<Flag>,
    pub strict: Option<StrictField>,
}

impl MergeOptions {
    /// These options, with those of `earlier` where these give none.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            explain: self.explain.or(earlier.explain),
            hash_behaviour: self.hash_behaviour.or(earlier.hash_behaviour),
            decode_json: self.decode_json.or(earlier.decode_json),
            strict: self.strict.or(earlier.strict),
        }
    }

    pub fn explains(&self) -> bool {
        Flag::is_set(self.explain)
    }

    pub fn check_warnings(&self, warnings: &Warnings) -> Result<Vec<Warning>> {
        StrictField::or_default(self.strict.clone()).check(warnings)
    }

    /// Decodes and audits the variables. `request_warnings` are those of the request so far.
    pub fn apply<'a>(
        &self,
        inventory: &'a Inventory,
        request_warnings: Warnings,
        budget: &Budget,
    ) -> Result<Merging<'a>> {
        let variables = if Flag::is_set(self.decode_json) {
            Cow::Owned(
                inventory
                    .variables
                    .changed(|value| decode_embedded(value, budget), budget)?,
            )
        } else {
            Cow::Borrowed(&inventory.variables)
        };
        let behaviour = self
            .hash_behaviour
            .unwrap_or(inventory.graph.rules.hash_behaviour);
        let mut merging = Merging {
            graph: &inventory.graph,
            variables,
            behaviour,
            warnings: Vec::new(),
        };
        let mut warnings = inventory.warnings.clone();
        audit_resources(merging.view(), &mut warnings, budget)?;
        warnings.absorb(request_warnings);
        merging.warnings = self.check_warnings(&warnings)?;
        Ok(merging)
    }
}

/// An inventory under the options of one request.
pub struct Merging<'a> {
    pub graph: &'a Graph,
    variables: Cow<'a, Variables>,
    behaviour: HashBehaviour,
    pub warnings: Vec<Warning>,
}

impl Merging<'_> {
    pub fn view(&self) -> VarsView<'_> {
        VarsView {
            graph: self.graph,
            variables: &self.variables,
            behaviour: self.behaviour,
        }
    }
}

/// For each variable of one host or group, its definitions with the winner first, each as `describe` has it.
pub struct Definitions<'m, 'a, F> {
    pub contests: Contests<'m, 'a>,
    pub view: VarsView<'a>,
    pub describe: F,
}

impl<'a, F: Fn(Assignment<'a>) -> D, D: Serialize> Serialize for Definitions<'_, 'a, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.contests
                .iter()
                .map(|contest| (contest.key, BestFirst { contest, all: self })),
        )
    }
}

struct BestFirst<'d, 'm, 'a, F> {
    contest: Contest<'m, 'a>,
    all: &'d Definitions<'m, 'a, F>,
}

impl<'a, F: Fn(Assignment<'a>) -> D, D: Serialize> Serialize for BestFirst<'_, '_, 'a, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Definitions { view, describe, .. } = self.all;
        serializer.collect_seq(
            self.contest
                .best_first()
                .map(|candidate| describe(Assignment::new(candidate, *view))),
        )
    }
}
