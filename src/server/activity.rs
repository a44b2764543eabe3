//! What a connection is doing, and since when.
//!
//! hyper's one header timeout also ends idle connections, which must outlast a load balancer's. So the socket notes
//! its phase here, and a coarse tick times the phases. A request then costs no timer, and reads no clock here.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Connected, and nothing has come yet.
    Opened,
    Headers,
    /// Waiting for more of a body.
    Receiving,
    Handling,
    /// The client is not taking the reply as fast as it is written.
    Sending,
    /// Between requests.
    Idle,
}

/// The lock is all but uncontended: others look only when the server is full.
pub struct Activity(Mutex<State>);

struct State {
    phase: Phase,
    /// When the phase was first looked at, which is within a tick of its start.
    since: Option<Instant>,
    is_probe_due: bool,
}

impl Activity {
    pub fn new() -> Self {
        Self(Mutex::new(State {
            phase: Phase::Opened,
            since: Some(Instant::now()),
            is_probe_due: false,
        }))
    }

    /// The phase, and how long it has lasted. A request's phases count from its first byte.
    pub fn phase_at(&self, now: Instant) -> (Phase, Duration) {
        let mut state = self.state();
        let since = *state.since.get_or_insert(now);
        (state.phase, now.saturating_duration_since(since))
    }

    pub fn begin_request(&self) {
        let mut state = self.state();
        // A pipelined request is begun without a read.
        if state.phase != Phase::Headers {
            state.since = None;
        }
        state.phase = Phase::Handling;
    }

    pub fn end_request(&self) {
        self.state().start(Phase::Idle);
    }

    /// hyper reads during a request only while the handler wants more of the body.
    pub fn note_read(&self, has_data: bool) {
        let mut state = self.state();
        match (state.phase, has_data) {
            (Phase::Opened, true) => state.phase = Phase::Headers,
            (Phase::Idle, true) => state.start(Phase::Headers),
            (Phase::Receiving, true) => state.phase = Phase::Handling,
            (Phase::Handling, false) => state.phase = Phase::Receiving,
            _ => {}
        }
    }

    pub fn note_blocked_write(&self) {
        let mut state = self.state();
        if state.phase == Phase::Idle {
            state.start(Phase::Sending);
        }
    }

    /// Notes that all has been written, and says whether to check that the client is still there.
    pub fn note_flush(&self) -> bool {
        let mut state = self.state();
        if state.phase == Phase::Sending {
            state.start(Phase::Idle);
        }
        std::mem::take(&mut state.is_probe_due) && state.phase == Phase::Handling
    }

    pub fn request_probe(&self) {
        self.state().is_probe_due = true;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn start(&mut self, phase: Phase) {
        self.phase = phase;
        self.since = None;
    }
}
