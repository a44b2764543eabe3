//! An inventory that was read once and is asked many times.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

use schemars::JsonSchema;
use serde::Deserialize;
use smol_str::SmolStr;

use super::wire::Fields;
use super::wire::lenient::{NameList, StrictField};
use crate::cache::BoundedCache;
use crate::diagnostics::{Code, Error, Place, Result, WarningCode, Warnings, did_you_mean};
use crate::inventory::{Inventory, Pattern, Selector};
use crate::limits::Budget;
use crate::placement::{Fleet, Placement, PlacementSpec, Rules};
use crate::project::Project;

/// One version of a mounted inventory. It remembers the hosts of recent patterns and their placements, so that a
/// request scans no fleet.
pub struct Mounted {
    pub inventory: Inventory,
    pub exposure: Exposure,
    selections: SharedCache<PatternKey, Selected>,
    placements: SharedCache<(SelectionId, SelectionId, Rules<'static>), Placement>,
    next_selection: AtomicU64,
}

/// Which variables the callers of a mount may use.
#[derive(Clone, Debug, PartialEq)]
pub enum Exposure {
    All,
    /// They may read none, and use these in labels.
    Labels(Vec<String>),
}

impl Exposure {
    /// Opens the vars files only if callers may use any variable.
    pub fn load(&self, project: &Project, budget: &Budget) -> Result<Inventory> {
        match self {
            Self::Labels(names) if names.is_empty() => project.load_without_vars_files(budget),
            Self::All | Self::Labels(_) => project.load(budget),
        }
    }
}

/// A pattern as it was written.
type PatternKey = Vec<SmolStr>;

/// Stands for one [`Selected`] in a key, where it is cheaper than the pattern.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SelectionId(u64);

/// The hosts of a pattern.
pub struct Selected {
    id: SelectionId,
    pub fleet: Arc<Fleet>,
    pub warnings: Warnings,
}

impl Mounted {
    /// Unless all variables are exposed, only those for labels are kept, and no warning may name a variable.
    pub fn exposing(inventory: Inventory, exposure: Exposure, budget: &Budget) -> Result<Self> {
        let inventory = match &exposure {
            Exposure::All => inventory,
            Exposure::Labels(names) => hide_variables(inventory, names, budget)?,
        };
        Ok(Self::new(inventory, exposure))
    }

    pub fn new(inventory: Inventory, exposure: Exposure) -> Self {
        let room = (8 * inventory.hosts().len()).clamp(100_000, 2_000_000);
        Self {
            inventory,
            exposure,
            selections: SharedCache::new(room),
            placements: SharedCache::new(room),
            next_selection: AtomicU64::new(0),
        }
    }

    /// Checks that labels may read these variables.
    pub fn check_allows<'v>(&self, mut variables: impl Iterator<Item = &'v str>) -> Result<()> {
        let Exposure::Labels(allowed) = &self.exposure else {
            return Ok(());
        };
        let Some(name) = variables.find(|name| !allowed.iter().any(|allowed| allowed == name))
        else {
            return Ok(());
        };
        Err(Error::new(
            Code::VarsNotExposed,
            format!("this inventory does not allow the label var:{name}"),
        )
        .or_hint(did_you_mean(name, allowed.iter().map(String::as_str)))
        .with_hint("name the variable in the server's --label-vars"))
    }

    /// The hosts of the pattern in `field`. It is an error if there are none.
    pub fn select(&self, field: &str, texts: &NameList, budget: &Budget) -> Result<Arc<Selected>> {
        let key: PatternKey = texts.texts().iter().map(SmolStr::new).collect();
        if let Some(selected) = self.selections.get(&key) {
            return Ok(selected);
        }
        let selected = self
            .select_anew(field, &key, &budget.separate())
            .map_err(|error| error.in_field(field))?;
        let key_size: usize = key.iter().map(|text| 1 + text.len()).sum();
        let size = selected.fleet.names.len() + key_size;
        Ok(self.selections.insert(key, selected, size))
    }

    fn select_anew(&self, field: &str, key: &PatternKey, budget: &Budget) -> Result<Selected> {
        self.inventory.graph.check_names_may_be_listed()?;
        let pattern = Pattern::of_field(field, key)?;
        let mut selector = Selector::new(&self.inventory.graph, budget)?;
        let matches = selector.select(&pattern)?;
        if matches.is_empty() {
            return Err(
                Error::new(Code::NoHosts, format!("{field} matches no hosts"))
                    .or_hint(selector.suggest(&pattern)),
            );
        }
        let selection = selector.finish(&matches);
        let fleet = Fleet::new(selection.hosts.iter().map(|host| host.name), budget)?;
        Ok(Selected {
            id: SelectionId(self.next_selection.fetch_add(1, Relaxed)),
            fleet: Arc::new(fleet),
            warnings: selection.warnings,
        })
    }

    pub fn place(
        &self,
        hosts: &Selected,
        servers: &Selected,
        rules: Rules,
        budget: &Budget,
    ) -> Result<Arc<Placement>> {
        let key = (hosts.id, servers.id, rules.into_owned());
        if let Some(placement) = self.placements.get(&key) {
            return Ok(placement);
        }
        let server_names: Vec<_> = servers.fleet.names.iter().collect();
        let spec = PlacementSpec {
            inventory: Some(&self.inventory),
            ..PlacementSpec::new(&hosts.fleet, &server_names, &key.2)
        };
        let placement = Placement::new(&spec, &budget.separate())?;
        let size = placement.size() + key.2.text_bytes();
        Ok(self.placements.insert(key, placement, size))
    }
}

fn hide_variables(mut inventory: Inventory, kept: &[String], budget: &Budget) -> Result<Inventory> {
    // As a host's name, the variable would be there for all to read.
    if let Some(slip) = inventory.warnings.first(WarningCode::VariableAsHost) {
        return Err(Error::new(Code::InvalidSource, &slip.msg).at(slip.place()));
    }
    inventory.warnings.hide_variables();
    inventory.keep_only_for_labels(kept, budget)?;
    Ok(inventory)
}

/// For a mount whose files have changed and could not be read. Other callers get the last good version's reply
/// unchanged, as do those of a replica that has not yet noticed.
pub fn refuse_stale_if_strict(fields: &Fields) -> Result<()> {
    #[derive(Deserialize, JsonSchema)]
    struct AnyRequest {
        strict: Option<StrictField>,
    }

    let mut warnings = Warnings::default();
    let msg = format_args!(
        "the files have changed and could not be read, so this is an older version; GET /inventories says why"
    );
    warnings.add(WarningCode::StaleInventory, Place::NOWHERE, msg);
    StrictField::or_default(fields.peek::<AnyRequest>("strict")?.strict).check(&warnings)?;
    Ok(())
}

struct SharedCache<K, V>(RwLock<BoundedCache<K, Arc<V>>>);

impl<K: Hash + Eq, V> SharedCache<K, V> {
    /// What an entry counts for besides its size, so that tiny ones are bounded too.
    const OVERHEAD: usize = 1000;

    fn new(room: usize) -> Self {
        Self(RwLock::new(BoundedCache::new(room)))
    }

    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key)
            .cloned()
    }

    fn insert(&self, key: K, value: V, size: usize) -> Arc<V> {
        let value = Arc::new(value);
        self.0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(key, value.clone(), size + Self::OVERHEAD);
        value
    }
}
