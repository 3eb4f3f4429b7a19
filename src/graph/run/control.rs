//! The state that all of a run's threads share: play, pause, seek, stop, and the first error.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::{Sender, bounded};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::ledger::Ledger;
use super::trace::Trace;
use crate::Error;
use crate::graph::entry::Entry;
use crate::graph::node::Interrupt;
use crate::output::Course;

/// What a stage's thread is doing, for explaining a stall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Activity {
    /// It waits for a frame, with none in hand.
    #[default]
    Idle,
    Working,
    /// It waits for room in the queue to this node.
    SendingTo(usize),
    /// It holds frames, and waits for their partner from this node.
    JoiningWith(usize),
    Finishing,
    Done,
}

#[derive(Clone, Default)]
pub(super) struct SourceState {
    pub frames_in_flight: usize,
    pub bytes_in_flight: usize,
    /// The number of frames that it may send although the run is paused.
    pub steps: u64,
}

/// The epoch that a seek began, and the frame that it went to.
#[derive(Clone, Copy, Default)]
pub(super) struct Seek {
    pub epoch: u64,
    pub frame: u64,
}

#[derive(Default)]
pub(super) struct State {
    pub is_paused: bool,
    /// The sources wait for a window to open.
    pub is_held: bool,
    pub stays_open: bool,
    pub speed: f64,
    /// This rises whenever paced sources must take new bearings.
    pub timeline: u64,
    /// The frame that the current epoch starts at.
    pub sought: u64,
    /// Any later epoch is a replay.
    pub last_seek: Seek,
    /// There is one for each node, though only those of sources are used.
    pub sources: Vec<SourceState>,
    /// For each sink, the last epoch whose end it has seen.
    pub sink_ends: Vec<(usize, Option<u64>)>,
    pub error: Option<Error>,
    pub has_failed: bool,
    /// The application has called `Running::wait`, where windows open.
    pub is_awaited: bool,
    /// The application stopped the run. Unlike the end of the frames, that also closes windows.
    pub was_stopped: bool,
    halt: Option<Sender<()>>,
    stop: Option<Sender<()>>,
}

pub(super) struct Control {
    pub entries: Vec<Entry>,
    pub ledger: Arc<Ledger>,
    pub trace: Option<Trace>,
    pub course: Arc<Course>,
    /// This is raised when sources must end. Frames in flight still reach their sinks.
    pub halt: Interrupt,
    /// This is raised when everything must end now.
    pub stop: Interrupt,
    /// Some node sums a stream up.
    pub sums_up: bool,
    /// When the run began to wind down; see [`Control::wind_down`].
    pub winding_down: OnceLock<std::time::Instant>,
    /// Any source that has not ended its stream is blocked in a read, so its queues end the stream themselves.
    pub gives_up_sources: AtomicBool,
    /// For each node, the frames that it wants to warm up on.
    histories: Vec<AtomicU64>,
    /// The number of delayed connections, each of which wants one more frame to warm up on.
    pub delays: AtomicU64,
    /// For each node that starts a stage, what its thread does and since when.
    pub activities: Vec<Mutex<(Activity, std::time::Instant)>>,
    /// The epoch changes only under the state's lock.
    epoch: AtomicU64,
    state: Mutex<State>,
    changed: Condvar,
    wakers: Mutex<Vec<Sender<()>>>,
}

/// One frame's share of its source's cap.
pub(super) struct Credit {
    control: Arc<Control>,
    source: usize,
    bytes: usize,
}

impl Drop for Credit {
    fn drop(&mut self) {
        let mut state = self.control.state();
        state.sources[self.source].frames_in_flight -= 1;
        state.sources[self.source].bytes_in_flight -= self.bytes;
        drop(state);
        self.control.changed.notify_all();
    }
}

impl Control {
    pub fn new(
        entries: Vec<Entry>,
        ledger: Arc<Ledger>,
        trace: Option<Trace>,
        discards_parts: bool,
    ) -> Arc<Self> {
        let ((halt, halted), (stop, stopped)) = (bounded(0), bounded(0));
        let sinks = entries.iter().enumerate().filter(|(_, entry)| entry.is_sink());
        let state = State {
            speed: 1.0,
            sources: vec![SourceState::default(); entries.len()],
            sink_ends: sinks.map(|(node, _)| (node, None)).collect(),
            halt: Some(halt),
            stop: Some(stop),
            ..State::default()
        };
        let sources = || entries.iter().filter_map(|entry| entry.playback);
        let has_end = sources().all(|source| source.frames().is_some());
        let can_be_repeated = has_end && sources().all(|source| source.is_seekable());
        Arc::new(Self {
            course: Arc::new(Course { has_end, can_be_repeated, discards_parts, ..Course::default() }),
            histories: entries.iter().map(|_| AtomicU64::new(0)).collect(),
            activities: entries
                .iter()
                .map(|_| Mutex::new((Activity::Idle, std::time::Instant::now())))
                .collect(),
            sums_up: entries.iter().any(|entry| entry.info.sums_up),
            winding_down: OnceLock::new(),
            gives_up_sources: AtomicBool::new(false),
            delays: AtomicU64::new(0),
            entries,
            ledger,
            trace,
            halt: Interrupt(halted),
            stop: Interrupt(stopped),
            epoch: AtomicU64::new(0),
            state: state.into(),
            changed: Condvar::new(),
            wakers: Mutex::default(),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Waits for the state to change, or for `timeout`.
    pub fn wait(&self, state: &mut MutexGuard<'_, State>, timeout: Option<Duration>) {
        match timeout {
            Some(timeout) => drop(self.changed.wait_for(state, timeout)),
            None => self.changed.wait(state),
        }
    }

    /// Changes the state, ends the run if that completes it, and wakes every thread.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let outcome = change(&mut state);
        if self.is_at_end(&state) && !state.is_paused && !state.stays_open {
            state.halt = None;
        }
        drop(state);
        self.changed.notify_all();
        self.wakers.lock().iter().for_each(|waker| waker.try_send(()).unwrap_or(()));
        outcome
    }

    pub fn add_waker(&self, waker: Sender<()>) {
        self.wakers.lock().push(waker);
    }

    /// Whether no new frame is coming to show a changed parameter.
    pub fn is_resting(&self) -> bool {
        let state = self.state();
        state.is_paused || (state.stays_open && self.is_at_end(&state))
    }

    pub fn is_at_end(&self, state: &State) -> bool {
        state.sink_ends.iter().all(|(_, end)| *end == Some(self.epoch()))
    }

    /// Whether all sinks but the views have seen the end.
    pub fn has_all_results(&self) -> bool {
        let is_awaited = |(sink, end): &(usize, Option<u64>)| {
            self.entries[*sink].takes_results() && *end != Some(self.epoch())
        };
        !self.state().sink_ends.iter().any(is_awaited)
    }

    /// Whether the run has an end, and some sink has yet to see it.
    pub fn is_short_of_end(&self, state: &State) -> bool {
        self.course.has_end && !self.is_at_end(state)
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    /// Seeks to a frame, which a paused run then shows. Taking the state proves that its lock is held.
    pub fn begin_epoch(&self, state: &mut State, frame: u64) {
        self.begin_replay(state, frame);
        state.last_seek = Seek { epoch: self.epoch(), frame };
    }

    /// Does the same for a sum's sake, so that the sinks which do not watch go on where they were.
    pub fn begin_replay(&self, state: &mut State, frame: u64) {
        (state.sought, state.timeline) = (frame, state.timeline + 1);
        let steps = state.is_paused.into();
        state.sources.iter_mut().for_each(|source| source.steps = steps);
        self.epoch.fetch_add(1, Ordering::SeqCst);
    }

    pub fn set_history(&self, node: usize, frames: u64) {
        self.histories[node].store(frames, Ordering::Relaxed);
    }

    /// Sums all nodes' histories, which is never less than the longest path needs. A sum needs every frame.
    pub fn warm_up_frames(&self) -> u64 {
        if self.sums_up {
            return u64::MAX;
        }
        self.histories.iter().fold(self.delays.load(Ordering::Relaxed), |sum, history| {
            sum.saturating_add(history.load(Ordering::Relaxed))
        })
    }

    pub fn take_credit(self: &Arc<Self>, state: &mut State, source: usize, bytes: usize) -> Arc<Credit> {
        state.sources[source].frames_in_flight += 1;
        state.sources[source].bytes_in_flight += bytes;
        Arc::new(Credit { control: self.clone(), source, bytes })
    }

    /// Keeps the first error, and lets the frames before it drain.
    pub fn fail(&self, error: Error) {
        self.update(|state| {
            state.error.get_or_insert(error);
            state.has_failed = true;
            state.halt = None;
        });
    }

    /// Ends the sources, and lets the sums of their frames reach the sinks. The supervisor then stops the run.
    pub fn wind_down(&self) {
        self.winding_down.get_or_init(std::time::Instant::now);
        self.update(|state| state.halt = None);
    }

    pub fn stop_now(&self) {
        self.update(|state| (state.stop, state.halt) = (None, None));
    }

    /// The nodes that share a dispatch, as one name.
    pub fn names(&self, nodes: &[usize]) -> String {
        nodes.iter().map(|&node| self.entries[node].name.as_str()).collect::<Vec<_>>().join(" + ")
    }

    pub fn set_activity(&self, node: usize, activity: Activity) {
        *self.activities[node].lock() = (activity, std::time::Instant::now());
    }
}
