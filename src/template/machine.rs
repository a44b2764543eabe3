//! The state of an evaluation.

use std::rc::Rc;

use foldhash::HashMap;
use indexmap::IndexSet;
use smol_str::SmolStr;

use super::numbering::NumberedWorld;
use super::object::{Entries, Object, ScopeId};
use super::stop::{Eval, Gap, Stop};
use super::syntax::Template;
use super::world::Read;
use crate::cache::BoundedCache;
use crate::limits::{Budget, Reservation};
use crate::regex::MeteredRegex;
use crate::value::MaybeSecret;

pub const TASK: &str = "evaluating templates";

pub struct Machine<'a> {
    pub world: Rc<NumberedWorld<'a>>,
    pub budget: &'a Budget,
    pub prepared: Prepared,
    /// By scope.
    pub memos: Vec<Option<Box<Memo<'a>>>>,
    pub listings: HashMap<Listing, MaybeSecret<Object>>,
    /// Pays for the entries of `listings`.
    pub listed: Reservation<'a>,
    pub run: Run<'a>,
    /// The templates that are being evaluated, from the outside in.
    pub active: Vec<Active>,
    depth: usize,
}

/// What has been worked out that holds in any world. One evaluator can pass it on to the next.
pub struct Prepared {
    /// By source text.
    pub(super) templates: HashMap<SmolStr, Compiled>,
    /// By the address of a long written list or mapping.
    pub(super) indexes: HashMap<usize, TextIndex>,
    /// By their source, with its flags.
    pub(super) regexes: BoundedCache<String, Rc<MeteredRegex>>,
}

impl Default for Prepared {
    fn default() -> Self {
        /// In characters of regex, more or less: a few megabytes.
        const ROOM_FOR_REGEXES: usize = 20_000;
        Self {
            templates: HashMap::default(),
            indexes: HashMap::default(),
            regexes: BoundedCache::new(ROOM_FOR_REGEXES),
        }
    }
}

/// A list of names that the world gives.
#[derive(PartialEq, Eq, Hash)]
pub enum Listing {
    Group(SmolStr),
    Groups,
    Hosts,
}

#[derive(Clone)]
pub struct Compiled {
    pub id: usize,
    pub template: Result<Rc<Template>, Rc<Gap>>,
}

/// Where each text is in a written list, or each key in a written mapping.
pub struct TextIndex {
    /// Keeps the address from being used again.
    pub _indexed: Object,
    /// None for a list that holds anything but plain text.
    pub positions: Option<HashMap<SmolStr, usize>>,
}

pub struct Active {
    pub scope: ScopeId,
    pub template: usize,
    /// The variable that it is the value of, unless it stands inside a list or a mapping.
    pub variable: Option<SmolStr>,
}

/// What has been worked out in one scope.
pub struct Memo<'a> {
    pub variables: HashMap<SmolStr, MaybeSecret<Object>>,
    /// By the id of the template.
    pub results: HashMap<usize, Finished<'a>>,
    /// The scopes whose results may share memory with this one's.
    pub readers: IndexSet<ScopeId, foldhash::fast::RandomState>,
    pub memory: Reservation<'a>,
}

pub struct Finished<'a> {
    /// None if it depends on which templates were active.
    pub object: Option<Object>,
    pub trace: Trace,
    pub _memory: Reservation<'a>,
}

/// The evaluation of one template.
pub struct Run<'a> {
    pub scope: ScopeId,
    /// Innermost last.
    pub locals: Vec<(SmolStr, Local)>,
    /// Where the locals of the innermost loop or block start.
    pub frame_start: usize,
    /// How often it has changed a namespace, a list or a mapping in place.
    pub changes: usize,
    pub trace: Trace,
    /// Everything that it has built.
    pub memory: Reservation<'a>,
}

/// What an evaluation has met.
#[derive(Default)]
pub struct Trace {
    pub reads: IndexSet<Read, foldhash::fast::RandomState>,
    /// If so, all that it gives is a secret.
    pub has_read_secret: bool,
    /// The longest chain of templates that it needed.
    pub height: usize,
    pub met_cycle: bool,
}

pub enum Local {
    Object(Object),
    Namespace(Entries),
    /// `loop`: the items, and the position among them.
    Loop(Rc<[Object]>, usize),
}

impl<'a> Run<'a> {
    pub fn new(scope: ScopeId, budget: &'a Budget) -> Self {
        Self {
            scope,
            locals: Vec::new(),
            frame_start: 0,
            changes: 0,
            trace: Trace::default(),
            memory: budget.empty_reservation(),
        }
    }

    pub fn local(&mut self, name: &str) -> Option<&mut Local> {
        let found = self.locals.iter_mut().rfind(|(local, _)| local == name);
        found.map(|(_, local)| local)
    }
}

impl<'a> Machine<'a> {
    /// Fits a stack of 2 MiB in a debug build.
    const MOST_DEPTH: usize = 200;
    const STEPS_PER_NODE: usize = 5;

    pub fn new(world: Rc<NumberedWorld<'a>>, prepared: Prepared, budget: &'a Budget) -> Self {
        Self {
            world,
            budget,
            prepared,
            memos: Vec::new(),
            listings: HashMap::default(),
            listed: budget.empty_reservation(),
            run: Run::new(ScopeId(0), budget),
            active: Vec::new(),
            depth: 0,
        }
    }

    pub fn work(&self, steps: usize) -> Eval<()> {
        Ok(self.budget.work(steps, TASK)?)
    }

    /// Every recursion goes through here.
    pub fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.work(Self::STEPS_PER_NODE + self.run.locals.len())?;
        if self.depth >= Self::MOST_DEPTH {
            return Err(Stop::Halt("needs values that are nested too deeply"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub fn memo(&mut self, scope: ScopeId) -> Eval<&mut Memo<'a>> {
        if self.memos.len() <= scope.0 {
            self.memos.resize_with(scope.0 + 1, || None);
        }
        Ok(match &mut self.memos[scope.0] {
            Some(memo) => memo,
            empty => empty.insert(Box::new(Memo {
                variables: HashMap::default(),
                results: HashMap::default(),
                readers: IndexSet::default(),
                memory: self.budget.reserve(size_of::<Memo>())?,
            })),
        })
    }

    /// Its readers go too, or they would hold memory that nothing pays for.
    pub fn forget(&mut self, scope: ScopeId) {
        let mut scopes = vec![scope];
        while let Some(scope) = scopes.pop() {
            if let Some(memo) = self.memos.get_mut(scope.0).and_then(Option::take) {
                scopes.extend(memo.readers);
            }
        }
    }
}
