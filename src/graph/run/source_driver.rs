//! Lets a source's frames into the graph: on time, within the caps, and as the handle says.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};

use super::backlog::Backlog;
use super::control::{Activity, Control, Credit};
use super::depth::GroupedDepth;
use super::ledger::{DropReason, Fate};
use super::packet::{Body, Packet, Trail};
use super::queue::{Outlet, broadcast};
use super::reader::Reader;
use super::sides::Sides;
use super::timeline::ASSUMED_FPS;
use crate::Result;
use crate::frame::{Frame, Payload, Stamp};
use crate::graph::Pace;
use crate::graph::extent::Still;
use crate::graph::node::AnyTuner;

/// A source that falls further behind than this starts its schedule afresh, and does not rush.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);

/// The conditions under which one source may send.
#[derive(Clone)]
pub(super) struct Gate {
    pub control: Arc<Control>,
    pub node: usize,
    pub pace: Pace,
    pub is_seekable: bool,
    /// Other inputs pace it; see `Stages::followers`.
    pub is_follower: bool,
    pub still: Still,
    pub max_frames: usize,
    pub max_bytes: usize,
    /// This takes the place of `max_frames` where small frames travel in groups.
    pub grouped: Option<GroupedDepth>,
    /// A frame, when it was due, and the timeline that this holds for. Deadlines count from
    /// here, so that errors in sleeping do not add up.
    pub anchor: Option<(Stamp, Duration, u64)>,
    pub start: Start,
    /// These are there if any side output is connected.
    pub sides: Option<Arc<Sides>>,
    pub tuner: Arc<dyn AnyTuner>,
    /// The revision of the source's parameters that the gate has acted on.
    pub revision: u64,
}

/// Drivers compile kernels as the first frame runs. A paced source counts from when that frame is
/// done, or its playback would begin with a rush.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    NotYet,
    FirstFrameSent,
    Playing,
}

enum Turn {
    Go(Arc<Credit>),
    Sought,
    /// A parameter of a recording changed, so what was read before is out of date.
    Tuned,
    Halted,
}

impl Gate {
    /// Sends a recording, or any other source that can wait, without loss.
    pub fn drive_lossless(mut self, mut reader: Reader, outlets: &[Outlet]) {
        let control = self.control.clone();
        let (mut epoch, mut shown_from, mut waiting, mut last_sent) = (0, 0, None, None);
        let (mut ended, mut only_frame) = (None, None);
        loop {
            let state = control.state();
            if std::mem::replace(&mut epoch, control.epoch()) != epoch && self.is_seekable {
                // A follower's frame numbers mean nothing to its leader; it must find the time. A still
                // belongs to every frame.
                shown_from = if self.is_follower || self.still == Still::Yes { 0 } else { state.sought };
                reader.seek(shown_from.saturating_sub(control.warm_up_frames()));
                (waiting, last_sent) = (None, None);
            }
            drop(state);
            if self.is_tuned() {
                self.revision = self.tuner.revision();
                waiting.take().inspect(|_| reader.unread());
                last_sent
                    .filter(|_| control.is_resting() || self.still == Still::Yes)
                    .inspect(|stamp| self.repeat(&mut reader, *stamp, outlets));
            }
            let read = || if ended == Some(epoch) { None } else { self.read(&mut reader) };
            let again = || self.outdated_still(only_frame.as_ref(), epoch);
            let Some(frame) = waiting.take().or_else(read).or_else(again) else {
                if ended.replace(epoch) != Some(epoch) {
                    self.on_sides(|sides| sides.send_rest(std::mem::take(&mut reader.side_values), epoch));
                    self.end(outlets, epoch, reader.index);
                }
                if self.wait_for_change(epoch) {
                    continue;
                }
                return;
            };
            let is_warm_up = frame.stamp.index < shown_from;
            match self.wait_turn(
                Some(epoch),
                Some(frame.stamp),
                frame.byte_size(),
                is_warm_up || self.is_follower,
            ) {
                Turn::Go(credit) => {
                    let mut packet = self.packet(frame, epoch);
                    (packet.trail.credits, packet.trail.is_warm_up) = (vec![credit], is_warm_up);
                    let stamp = *last_sent.insert(packet.stamp);
                    only_frame = packet.frame().filter(|frame| self.may_be_only(frame)).cloned();
                    self.send_side_values(&mut reader, stamp, is_warm_up);
                    self.send(outlets, packet);
                    self.backlogs().for_each(|backlog| backlog.wait_for_room(stamp.index));
                }
                Turn::Sought | Turn::Tuned => waiting = Some(frame),
                // Unlike a recording's, this frame cannot be read again, so it is counted.
                Turn::Halted if !self.is_seekable => {
                    return control.discard(&self.packet(frame, epoch), self.node, DropReason::Stopped);
                }
                Turn::Halted => return,
            }
        }
    }

    /// Reads a live source without ever waiting for the graph, keeping only its newest frame.
    pub fn capture(mut self, mut reader: Reader, newest: &Sender<Packet>, take_back: &Receiver<Packet>) {
        let control = self.control.clone();
        let mut state = control.state();
        while state.is_held && !control.halt.is_raised() {
            control.wait(&mut state, None);
        }
        drop(state);
        while let Some(frame) = self.read(&mut reader) {
            let mut state = control.state();
            while let Some(sleep) = self.time_to(frame.stamp, 1.0, 0).filter(|_| !control.halt.is_raised()) {
                control.wait(&mut state, Some(sleep));
            }
            drop(state);
            self.send_side_values(&mut reader, frame.stamp, false);
            let mut packet = self.packet(frame, 0);
            for earlier in take_back.try_iter() {
                match control.entries[self.node].ports.outputs[0].kind.samples {
                    Some(rules) => control.merge(earlier, &mut packet, rules, self.node),
                    None => control.discard(&earlier, self.node, DropReason::Replaced),
                }
            }
            if newest.send(packet).is_err() {
                return;
            }
        }
        self.on_sides(|sides| sides.send_rest(std::mem::take(&mut reader.side_values), 0));
    }

    /// Sends a live source's newest frame whenever the graph has room.
    pub fn drive_live(mut self, newest: &Receiver<Packet>, outlets: &[Outlet]) {
        let control = self.control.clone();
        let (mut bytes, mut frames, mut only_frame) = (0, 0, None);
        while let Turn::Go(credit) = self.wait_turn(None, None, bytes, false) {
            let packet = select! {
                recv(newest) -> packet => packet.ok(),
                recv(control.halt.0) -> _ => None,
            };
            let Some(Packet { body: Body::Frame(mut frame), trail, .. }) = packet else { break };
            (bytes, frame.stamp.epoch) = (frame.byte_size(), control.epoch());
            frames = frame.stamp.index.saturating_add(1);
            only_frame = self.may_be_only(&frame).then(|| frame.clone());
            self.send(
                outlets,
                Packet {
                    stamp: frame.stamp,
                    is_last_part: true,
                    body: Body::Frame(frame),
                    trail: Trail { credits: vec![credit], ..trail },
                },
            );
        }
        loop {
            let epoch = control.epoch();
            if let Some(still) = self.outdated_still(only_frame.as_ref(), epoch) {
                self.send(outlets, self.packet(still, epoch));
            }
            self.end(outlets, epoch, frames);
            if !self.wait_for_change(epoch) {
                return;
            }
        }
    }

    /// Whether a frame of a source that cannot read it again must be kept, in case no other follows.
    fn may_be_only(&self, frame: &Frame<Payload>) -> bool {
        frame.stamp.index == 0 && self.still != Still::No && !self.is_seekable
    }

    /// Gives the only frame of a source that has ended, if a seek has outdated what was made of it.
    fn outdated_still(&self, only_frame: Option<&Frame<Payload>>, epoch: u64) -> Option<Frame<Payload>> {
        only_frame.filter(|frame| frame.stamp.epoch != epoch && !self.control.halt.is_raised()).cloned()
    }

    fn end(&self, outlets: &[Outlet], epoch: u64, frames: u64) {
        // Side values may follow the last frame.
        let side_end = || Packet::end(epoch, u64::MAX);
        self.on_sides(|sides| sides.connected().try_for_each(|backlog| backlog.push(side_end())));
        // A stream that is cut off after one frame is no still.
        broadcast(outlets, Packet::end(epoch, if self.control.halt.is_raised() { 0 } else { frames }));
    }

    fn send_side_values(&self, reader: &mut Reader, stamp: Stamp, is_warm_up: bool) {
        self.on_sides(|sides| {
            sides.finish_frame(stamp, reader.delay, std::mem::take(&mut reader.side_values), is_warm_up)
        });
    }

    /// Does something with the side outputs, if any is connected. An error fails the run.
    fn on_sides(&self, work: impl FnOnce(&Sides) -> Result<()>) {
        if let Some(Err(error)) = self.sides.as_deref().map(work) {
            self.control.fail(error.in_node(&self.control.entries[self.node].name, None));
        }
    }

    fn backlogs(&self) -> impl Iterator<Item = &Arc<Backlog>> {
        self.sides.iter().flat_map(|sides| sides.connected())
    }

    fn is_tuned(&self) -> bool {
        self.is_seekable && self.tuner.revision() != self.revision
    }

    /// Shows a changed parameter while no new frame is coming, by reading the last frame again.
    fn repeat(&self, reader: &mut Reader, stamp: Stamp, outlets: &[Outlet]) {
        match reader.read_again(stamp.index) {
            Ok(Some(frame)) => {
                broadcast(outlets, Packet::new(stamp, true, Body::Repeat(Frame { stamp, ..frame })))
            }
            Ok(None) => {}
            Err(error) => {
                self.control.fail(error.in_node(&self.control.entries[self.node].name, Some(stamp.index)))
            }
        }
        self.control.set_activity(self.node, Activity::Idle);
    }

    /// Gives the next frame, or `None` at the end, on an error, and once the run halts.
    fn read(&self, reader: &mut Reader) -> Option<Frame<Payload>> {
        let control = &self.control;
        if control.halt.is_raised() {
            return None;
        }
        let (started, at, index) = (Instant::now(), control.ledger.clock.now(), reader.index);
        let (name, outcome) = (&control.entries[self.node].name, reader.next());
        control.ledger.node(self.node).cpu_time += started.elapsed();
        control.trace.iter().for_each(|trace| trace.span(name, at, started.elapsed(), index));
        outcome.unwrap_or_else(|error| {
            control.ledger.issue(self.node).mark(Fate::Failed);
            control.fail(error.in_node(name, Some(index)));
            None
        })
    }

    fn packet(&self, mut frame: Frame<Payload>, epoch: u64) -> Packet {
        frame.stamp.epoch = epoch;
        let trail = Trail { tickets: vec![self.control.ledger.issue(self.node)], ..Trail::default() };
        Packet { stamp: frame.stamp, is_last_part: true, body: Body::Frame(frame), trail }
    }

    fn send(&self, outlets: &[Outlet], packet: Packet) {
        if outlets.is_empty() {
            packet.trail.mark(Fate::Dropped(DropReason::Unused));
        }
        self.backlogs().for_each(|backlog| backlog.admit(packet.stamp.index));
        broadcast(outlets, packet);
        self.control.set_activity(self.node, Activity::Idle);
    }

    /// Waits for a seek or a changed parameter, or gives false if the run halts first.
    fn wait_for_change(&self, epoch: u64) -> bool {
        let mut state = self.control.state();
        while self.control.epoch() == epoch && !self.is_tuned() && !self.control.halt.is_raised() {
            self.control.wait(&mut state, None);
        }
        !self.control.halt.is_raised()
    }

    /// Waits until a frame may be sent. With `is_urgent`, neither pause nor pace holds the frame back.
    fn wait_turn(&mut self, epoch: Option<u64>, stamp: Option<Stamp>, bytes: usize, is_urgent: bool) -> Turn {
        let control = self.control.clone();
        let mut state = control.state();
        loop {
            if control.halt.is_raised() {
                return Turn::Halted;
            }
            if epoch.is_some_and(|epoch| epoch != control.epoch()) {
                return Turn::Sought;
            }
            if self.is_tuned() {
                return Turn::Tuned;
            }
            let source = &state.sources[self.node];
            if self.start == Start::FirstFrameSent && source.frames_in_flight == 0 {
                self.start = Start::Playing;
                self.anchor.iter_mut().for_each(|anchor| anchor.1 = control.ledger.clock.now());
            }
            let max_frames = match self.start {
                Start::FirstFrameSent => 1,
                _ => self.grouped.as_ref().map_or(self.max_frames, |depth| depth.max_frames(bytes)),
            };
            let has_room = source.frames_in_flight == 0
                || (source.frames_in_flight < max_frames
                    && source.bytes_in_flight.saturating_add(bytes) <= self.max_bytes);
            let is_step = state.is_paused && !is_urgent;
            if !has_room || state.is_held || (is_step && source.steps == 0) {
                control.wait(&mut state, None);
                continue;
            }
            let paced = stamp.filter(|_| !is_urgent && !is_step);
            if let Some(sleep) = paced.and_then(|stamp| self.time_to(stamp, state.speed, state.timeline)) {
                control.wait(&mut state, Some(sleep));
                continue;
            }
            state.sources[self.node].steps -= u64::from(is_step);
            if self.start == Start::NotYet && self.anchor.is_some() && self.pace.is_timed() {
                self.start = Start::FirstFrameSent;
            }
            self.grouped.iter_mut().for_each(|depth| depth.note_sent(Instant::now()));
            return Turn::Go(control.take_credit(&mut state, self.node, bytes));
        }
    }

    /// Says how long to sleep before a frame is due, or gives `None` once it is.
    fn time_to(&mut self, stamp: Stamp, speed: f64, timeline: u64) -> Option<Duration> {
        let clock = &self.control.ledger.clock;
        let now = clock.now();
        // The first recorded time says nothing of how long after the untimed frames it came.
        let holds = |(first, _, since): &(Stamp, Duration, u64)| {
            *since == timeline && first.is_clock_assumed == stamp.is_clock_assumed
        };
        let (first, first_due, _) =
            *self.anchor.insert(self.anchor.filter(holds).unwrap_or((stamp, now, timeline)));
        let frames = stamp.index.saturating_sub(first.index) as f64;
        let seconds = match self.pace {
            Pace::Fps(fps) => frames / fps,
            // Some recorders give every frame the same time.
            Pace::Recorded if stamp.time == first.time => frames / ASSUMED_FPS,
            Pace::Recorded => stamp.clock.saturating_sub(first.clock).as_secs_f64(),
            Pace::Automatic | Pace::Unpaced => return None,
        };
        let deadline =
            first_due.saturating_add(Duration::try_from_secs_f64(seconds / speed).unwrap_or(Duration::MAX));

        if now > deadline.saturating_add(MAX_CATCH_UP) {
            self.anchor = Some((stamp, now, timeline));
        }
        Some(clock.sleep_toward(deadline)).filter(|sleep| !sleep.is_zero())
    }
}
