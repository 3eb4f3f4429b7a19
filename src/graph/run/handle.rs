//! Steers a running graph from any thread.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Report;
use super::control::{Activity, Control};
use super::executor::Executor;
use super::section_gpu::LazyGpu;
use crate::frame::Value;
use crate::graph::entry::seekable_length;
use crate::graph::names::{Groups, entry_of, node_named};
use crate::graph::node::{AnySource, AnyTuner};
use crate::graph::{NodeId, Ports};
use crate::{Error, Result};

/// How long `set` waits for a node to finish its current frame.
const SET_PATIENCE: Duration = Duration::from_secs(10);
/// How long it waits for a source that is no recording, whose next frame may never come.
const BLOCKED_SOURCE_PATIENCE: Duration = Duration::from_millis(250);
/// How often it looks whether a source has become free.
const SOURCE_POLL: Duration = Duration::from_millis(5);

/// Pauses, seeks, tunes and stops a run. Clones steer the same run.
#[derive(Clone)]
pub struct Handle {
    pub(super) control: Arc<Control>,
    pub(super) gpu: LazyGpu,
    /// For each node, the executors of its stage. They go when their threads end.
    pub(super) executors: Arc<Vec<Vec<Weak<Mutex<Executor>>>>>,
    /// The sources, by the numbers of their nodes.
    pub(super) sources: Arc<HashMap<usize, TunedSource>>,
    pub(super) groups: Arc<Groups>,
}

/// The handle's way to a source's parameters. The source goes when its thread ends.
pub(super) struct TunedSource {
    pub source: Weak<Mutex<Box<dyn AnySource>>>,
    pub tuner: Arc<dyn AnyTuner>,
}

impl TunedSource {
    /// Gives the source's answer if that comes within `patience`. The change takes effect either way.
    fn set(&self, name: &str, value: &Value, patience: Duration) -> Result<()> {
        let (answer, started) = (self.tuner.request(name, value)?, Instant::now());
        while started.elapsed() < patience {
            let Some(source) = self.source.upgrade() else {
                return answer.try_recv().unwrap_or(Err(Error::Ended));
            };
            if let Some(mut source) = source.try_lock() {
                source.apply_changes();
            }
            if let Ok(outcome) = answer.recv_timeout(SOURCE_POLL) {
                return outcome;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<&str> = self.control.entries.iter().map(|entry| entry.name.as_str()).collect();
        f.debug_struct("Handle")
            .field("nodes", &nodes)
            .field("is_paused", &self.is_paused())
            .finish_non_exhaustive()
    }
}

impl Handle {
    /// Lets no more frames in. Those in flight still arrive.
    pub fn pause(&self) {
        self.control.update(|state| state.is_paused = true);
    }

    /// Plays on from the next frame.
    pub fn resume(&self) {
        self.control.update(|state| {
            state.is_paused = false;
            state.timeline += 1;
            state.sources.iter_mut().for_each(|source| source.steps = 0);
        });
    }

    /// Whether the run is paused.
    pub fn is_paused(&self) -> bool {
        self.control.state().is_paused
    }

    /// Pauses, and lets in one more frame from each source.
    pub fn step(&self) {
        self.control.update(|state| {
            state.is_paused = true;
            state.sources.iter_mut().for_each(|source| source.steps += 1);
        });
    }

    /// Goes on from this frame of the recording; if paused, shows it.
    ///
    /// This starts a new epoch. Frames in flight are dropped, and nodes with state are reset and
    /// warmed up on the frames before.
    pub fn seek(&self, frame: u64) -> Result<()> {
        let frames = seekable_length(&self.control.entries).ok_or(Error::NotSeekable)?;
        if frame >= frames {
            return Err(Error::NoSuchFrame { frame, frames });
        }
        self.control.update(|state| {
            if self.control.halt.is_raised() {
                return Err(Error::Ended);
            }
            self.control.begin_epoch(state, frame);
            Ok(())
        })
    }

    /// Plays paced recordings this many times as fast, from 0.001 to 1000.
    pub fn set_speed(&self, speed: f64) -> Result<()> {
        if !(1e-3..=1e3).contains(&speed) {
            return Err(Error::Parameter {
                name: "speed".into(),
                value: speed.to_string(),
                expected: "a number from 0.001 to 1000".into(),
            });
        }
        self.control.update(|state| (state.speed, state.timeline) = (speed, state.timeline + 1));
        Ok(())
    }

    /// Sets a parameter of the node with these ports, between two frames.
    ///
    /// The ports of a chain or a subgraph reach all its nodes. If several have a parameter of this name,
    /// put the node's name first, as in `gaussian-2.sigma`.
    ///
    /// A value that the node refuses changes nothing. If the run is paused, the last frame is
    /// computed again from that node on.
    ///
    /// For a source that stays blocked in `next`, this checks the value's type and range, and returns after
    /// a quarter of a second. The source gets the value when it is free.
    pub fn set(&self, node: impl Ports, name: &str, value: impl Into<Value>) -> Result<()> {
        let (node, name) = self.groups.find(&self.control.entries, node, name)?;
        self.set_by_id(node, name, &value.into())
    }

    /// Like [`Handle::set`], for the node that has this name in errors and reports.
    pub fn set_named(&self, node: &str, name: &str, value: impl Into<Value>) -> Result<()> {
        self.set_by_id(self.node_named(node)?, name, &value.into())
    }

    pub(crate) fn set_by_id(&self, node: NodeId, name: &str, value: &Value) -> Result<()> {
        let entry = entry_of(&self.control.entries, node)?;
        let set = |executor: &Weak<Mutex<Executor>>| {
            let executor = executor.upgrade().ok_or(Error::Ended)?;
            let mut executor = executor
                .try_lock_for(SET_PATIENCE)
                .ok_or_else(|| Error::busy("it is stuck in a frame; try again when that is done"))?;
            executor.set(node.index, name, value)
        };
        let outcome = match self.sources.get(&node.index).zip(entry.playback) {
            Some((source, playback)) if playback.is_seekable() => source.set(name, value, SET_PATIENCE),
            Some((source, _)) => source.set(name, value, BLOCKED_SOURCE_PATIENCE),
            None => self.executors[node.index].iter().try_for_each(set),
        };
        self.control.update(|_| ());
        outcome.map_err(|error| error.in_node(&entry.name, None))
    }

    /// Ends the run: frames in flight are dropped and sinks finish their files.
    ///
    /// If that cuts a recording short, the part replaces no older file. It goes to `NAME.partial.EXT`, and
    /// the run ends with an error that says so.
    ///
    /// A node that [sums up](crate::Description::sums_up) frames which cannot be had again first sends its sum.
    pub fn stop(&self) {
        let mut state = self.control.state();
        if !std::mem::replace(&mut state.was_stopped, true) && self.control.is_short_of_end(&state) {
            self.control.course.is_cut_short.store(true, Ordering::SeqCst);
        }
        let has_begun = !state.is_held;
        drop(state);
        let control = &self.control;
        if control.sums_up && !control.course.can_be_repeated && self.result_sinks() > 0 && has_begun {
            control.wind_down();
        } else {
            control.stop_now();
        }
    }

    /// Stops the run without waiting for any sum, because nobody is left to take it.
    pub(crate) fn abandon(&self) {
        self.stop();
        self.control.stop_now();
    }

    /// Stops the run because one sink's reader has left. It gives true if other sinks are still to get a sum.
    pub(crate) fn stop_for_one_sink(&self) -> bool {
        self.stop();
        let goes_on = self.control.winding_down.get().is_some() && self.result_sinks() > 1;
        if !goes_on {
            self.control.stop_now();
        }
        goes_on
    }

    fn result_sinks(&self) -> usize {
        self.control.entries.iter().filter(|entry| entry.takes_results()).count()
    }

    /// Stops the run as Ctrl-C does. If it has an end, and does more than show its frames, it fails, so
    /// that nobody takes a part for the whole.
    ///
    /// A [buffered](crate::IgtlSource::buffered) link first sends the frames that it holds, unless this is
    /// called again.
    pub fn interrupt(&self) {
        let mut state = self.control.state();
        if self.result_sinks() > 0 && !state.was_stopped && self.control.is_short_of_end(&state) {
            state.error.get_or_insert(Error::Interrupted);
            state.has_failed = true;
        }
        let mut sources = self.control.entries.iter().filter_map(|entry| entry.playback);
        let ends_by_itself = !(state.is_paused
            || state.stays_open
            || self.control.entries.iter().any(|entry| entry.info.is_view));
        drop(state);
        let drains = ends_by_itself && sources.all(|source| source.has_backlog);
        if !drains || self.control.course.is_closing.swap(true, Ordering::SeqCst) {
            self.stop();
        }
    }

    /// Gives the account so far.
    pub fn report(&self) -> Report {
        Report::new(&self.control, self.gpu.0.get(), false)
    }

    /// Says who waits for whom, if some node has been kept from going on for at least `patience`.
    pub fn stall(&self, patience: Duration) -> Option<String> {
        let name = |node: usize| &self.control.entries[node].name;
        let is_paused = self.is_paused();
        let explain = |(node, activity): (usize, &Mutex<(Activity, Instant)>)| {
            let (activity, since) = *activity.lock();
            let what = match activity {
                Activity::Working => "has been in one frame".into(),
                Activity::Finishing => "has been finishing".into(),
                Activity::SendingTo(other) if !is_paused => {
                    format!("has waited for `{}` to take a frame", name(other))
                }
                Activity::JoiningWith(other) if !is_paused => {
                    format!("has waited for a frame from `{}`", name(other))
                }
                _ => return None,
            };
            (since.elapsed() >= patience)
                .then(|| format!("`{}` {what} for {:.1} s", name(node), since.elapsed().as_secs_f64()))
        };
        let lines: Vec<String> = self.control.activities.iter().enumerate().filter_map(explain).collect();
        (!lines.is_empty()).then(|| lines.join("; "))
    }

    pub(crate) fn node_named(&self, name: &str) -> Result<NodeId> {
        node_named(&self.control.entries, name)
    }

    /// The epoch that the last seek began.
    pub(crate) fn sought_epoch(&self) -> u64 {
        self.control.state().last_seek.epoch
    }

    #[cfg(feature = "window")]
    pub(crate) fn epoch(&self) -> u64 {
        self.control.epoch()
    }

    /// Whether every sink has seen the last frame.
    #[cfg(feature = "window")]
    pub(crate) fn is_at_end(&self) -> bool {
        self.control.is_at_end(&self.control.state())
    }

    /// Lets the sources start, once the windows are open.
    #[cfg(feature = "window")]
    pub(crate) fn release(&self) {
        self.control.update(|state| state.is_held = false);
    }

    /// Blocks until the run is stopped, or the time is over, and says whether it is stopped.
    #[cfg(feature = "window")]
    pub(crate) fn wait_for_stop(&self, patience: Option<Duration>) -> bool {
        let (mut state, started) = (self.control.state(), Instant::now());
        while !state.was_stopped && patience.is_none_or(|patience| started.elapsed() < patience) {
            self.control.wait(&mut state, patience);
        }
        state.was_stopped
    }
}
