//! All open connections. When they are at their limit, one that is doing nothing makes room for the next.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::Semaphore;
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tracing::{info, warn};

use super::activity::{Activity, Phase};

/// A client that is busy sends its next request sooner than this, and must not be cut off as it does.
const IDLE_ENOUGH: Duration = Duration::from_millis(50);
/// How long a client may keep a request waiting before its place counts as wasted.
const SLOW_ENOUGH: Duration = Duration::from_secs(1);

pub struct Connections {
    most: u32,
    places: Semaphore,
    open: Mutex<HashMap<u64, Arc<Occupant>>>,
    next_id: AtomicU64,
    /// Whether a newcomer is waiting because every connection is busy.
    is_crowded: AtomicBool,
    is_closing: AtomicBool,
}

struct Occupant {
    activity: Activity,
    task: OnceLock<AbortHandle>,
}

/// One connection's place, which is free again when this is dropped.
pub struct Place {
    connections: Arc<Connections>,
    id: u64,
    occupant: Arc<Occupant>,
}

impl Connections {
    pub fn new(most: u32) -> Arc<Self> {
        Arc::new(Self {
            most,
            places: Semaphore::new(most as usize),
            open: Mutex::default(),
            next_id: AtomicU64::new(0),
            is_crowded: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
        })
    }

    pub async fn admit(self: &Arc<Self>) -> Place {
        const RETRY: Duration = Duration::from_millis(10);
        let mut permit = self.places.try_acquire().ok();
        while permit.is_none() {
            self.is_crowded.store(!self.close_least_useful(), Relaxed);
            permit = timeout(RETRY, self.places.acquire())
                .await
                .ok()
                .and_then(Result::ok);
        }
        self.is_crowded.store(false, Relaxed);
        if let Some(permit) = permit {
            permit.forget();
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        let occupant = Arc::new(Occupant {
            activity: Activity::new(),
            task: OnceLock::new(),
        });
        self.open().insert(id, occupant.clone());
        Place {
            connections: self.clone(),
            id,
            occupant,
        }
    }

    /// Closes the connection that has been idle longest, or else the one whose client has kept its request waiting
    /// longest. Returns whether there was one.
    fn close_least_useful(&self) -> bool {
        let now = Instant::now();
        let uselessness = |occupant: &Occupant| match occupant.activity.phase_at(now) {
            (Phase::Opened | Phase::Idle, lasted) if lasted >= IDLE_ENOUGH => Some((true, lasted)),
            (Phase::Headers | Phase::Receiving | Phase::Sending, lasted)
                if lasted >= SLOW_ENOUGH =>
            {
                Some((false, lasted))
            }
            _ => None,
        };
        let open = self.open();
        let ranked = open
            .values()
            .filter_map(|occupant| Some((uselessness(occupant)?, occupant.task.get()?)));
        let Some((_, task)) = ranked.max_by_key(|&(uselessness, _)| uselessness) else {
            return false;
        };
        task.abort();
        true
    }

    /// Asks each connection to close once its request is answered, and waits until all have.
    pub async fn close_all(&self) {
        self.is_closing.store(true, Relaxed);
        _ = self.places.acquire_many(self.most).await;
    }

    fn open(&self) -> MutexGuard<'_, HashMap<u64, Arc<Occupant>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place {
    /// Starts the task that serves this place, so that it can be stopped to make room.
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(self, serve: impl FnOnce(Self) -> F) {
        let occupant = self.occupant.clone();
        _ = occupant.task.set(tokio::spawn(serve(self)).abort_handle());
    }

    pub fn activity(&self) -> &Activity {
        &self.occupant.activity
    }

    /// Whether to give the place up after this reply, because a newcomer is waiting.
    pub fn is_wanted(&self) -> bool {
        self.connections.is_crowded.load(Relaxed)
    }

    pub fn is_closing(&self) -> bool {
        self.connections.is_closing.load(Relaxed)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.connections.open().remove(&self.id);
        self.connections.places.add_permits(1);
    }
}

/// How many of the `wanted` connections `ulimit -n` allows, once it has been raised as far as it may be.
/// Some descriptors are kept back, so that clients cannot leave none for reading the mounts.
pub fn affordable_connections(wanted: u32, mounts: usize) -> u32 {
    // Each mount holds a descriptor for its watches.
    let kept_back = 64 + mounts as u64;
    let needed = u64::from(wanted) + kept_back;
    let limit = getrlimit(Resource::Nofile);
    let Some(given) = limit.current.filter(|&given| given < needed) else {
        return wanted;
    };

    let raised = limit.maximum.map_or(needed, |hard| hard.min(needed));
    let allowed = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: Some(raised),
            ..limit
        },
    )
    .map_or(given, |()| raised);
    if allowed >= needed {
        info!(
            from = given,
            to = allowed,
            "raised ulimit -n, which was too low for --max-connections"
        );
        return wanted;
    }
    let connections = allowed.saturating_sub(kept_back).max(allowed / 4).max(1) as u32;
    warn!(
        limit = allowed,
        needed, connections, "ulimit -n is too low for --max-connections, so fewer are accepted"
    );
    connections
}
