//! Steers a running graph from any thread.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::Report;
use super::control::{Activity, Control};
use super::executor::Executor;
use super::section_gpu::LazyGpu;
use crate::frame::Value;
use crate::graph::Ports;
use crate::{Error, Result};

/// How long `set` waits for a node to finish its current frame.
const SET_PATIENCE: Duration = Duration::from_secs(10);

/// Pauses, seeks, tunes and stops a run. Clones steer the same run.
#[derive(Clone)]
pub struct Handle {
    pub(super) control: Arc<Control>,
    pub(super) gpu: LazyGpu,
    /// For each node, the executors of its stage. They go when their threads end.
    pub(super) executors: Arc<Vec<Vec<Weak<Mutex<Executor>>>>>,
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
        let length = crate::graph::builder::seekable_length(&self.control.entries)
            .ok_or_else(|| Error::invalid("no source of this graph is a recording, so it cannot seek"))?;
        if frame >= length {
            return Err(Error::invalid(format!(
                "there is no frame {frame}; the recording has {length}, counted from 0"
            )));
        }
        self.control.update(|state| {
            if self.control.halt.is_raised() {
                return Err(Error::Ended);
            }
            self.control.begin_epoch(state, frame);
            state.timeline += 1;
            let steps = state.is_paused.into();
            state.sources.iter_mut().for_each(|source| source.steps = steps);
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
    /// A value that the node refuses changes nothing. If the run is paused, the last frame is
    /// computed again from that node on.
    pub fn set(&self, node: impl Ports, name: &str, value: impl Into<Value>) -> Result<()> {
        self.set_by_id(node.node(), name, &value.into())
    }

    pub(crate) fn set_by_id(&self, node: crate::NodeId, name: &str, value: &Value) -> Result<()> {
        let entry = self.control.entries.get(node.index).filter(|entry| entry.ports.node == node);
        let entry = entry.ok_or_else(|| {
            Error::wiring("the node belongs to another graph; use the ports that this graph's `add` returned")
        })?;
        let set = |executor: &Weak<Mutex<Executor>>| {
            let executor = executor.upgrade().ok_or(Error::Ended)?;
            let mut executor = executor
                .try_lock_for(SET_PATIENCE)
                .ok_or_else(|| Error::invalid("it is stuck in a frame; try again when that is done"))?;
            executor.set(node.index, name, value)
        };
        let outcome = match entry.playback {
            Some(_) => Err(Error::unknown("parameter", name, [])),
            None => self.executors[node.index].iter().try_for_each(set),
        };
        self.control.update(|_| ());
        outcome.map_err(|error| error.in_node(&entry.name, None))
    }

    /// Ends the run: frames in flight are dropped and sinks finish their files.
    ///
    /// If that cuts a recording short, the part replaces no older file. It goes to `NAME.partial.EXT`, and
    /// the run ends with an error that says so.
    pub fn stop(&self) {
        let mut state = self.control.state();
        if !std::mem::replace(&mut state.was_stopped, true) && self.control.is_short_of_end(&state) {
            self.control.course.is_cut_short.store(true, Ordering::SeqCst);
        }
        drop(state);
        self.control.stop_now();
    }

    /// Stops the run as Ctrl-C does. If it has an end, and does more than show its frames, it fails, so
    /// that nobody takes a part for the whole.
    ///
    /// A [buffered](crate::IgtlSource::buffered) link first sends the frames that it holds, unless this is
    /// called again.
    pub fn interrupt(&self) {
        let has_results = self.control.entries.iter().any(|entry| entry.is_sink() && !entry.info.is_view);
        let mut state = self.control.state();
        if has_results && !state.was_stopped && self.control.is_short_of_end(&state) {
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

    /// The account so far.
    pub fn report(&self) -> Report {
        Report::new(&self.control, self.gpu.0.get(), false)
    }

    /// Who waits for whom, if some node has been kept from going on for at least `patience`.
    pub fn stall(&self, patience: Duration) -> Option<String> {
        let name = |node: usize| &self.control.entries[node].name;
        let is_paused = self.is_paused();
        let explain = |(node, activity): (usize, &Mutex<(Activity, std::time::Instant)>)| {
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

    #[cfg(all(feature = "cli", feature = "window"))]
    pub(crate) fn node_named(&self, name: &str) -> Result<crate::NodeId> {
        crate::graph::builder::node_named(&self.control.entries, name)
    }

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

    /// Blocks until the run is stopped, or the time is over; true if it is stopped.
    #[cfg(feature = "window")]
    pub(crate) fn wait_for_stop(&self, patience: Option<Duration>) -> bool {
        let (mut state, started) = (self.control.state(), std::time::Instant::now());
        while !state.was_stopped && patience.is_none_or(|patience| started.elapsed() < patience) {
            self.control.wait(&mut state, patience);
        }
        state.was_stopped
    }
}
