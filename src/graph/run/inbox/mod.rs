//! Joins a stage's queues into ticks: one frame, or none, from each.
//!
//! Exact inputs are merged in stamp order, and the others are matched to them in time or by span.

mod ends;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crossbeam_channel::{Receiver, Select, Sender, bounded};

use super::control::{Activity, Control};
use super::lane::{Lane, Undecided};
use super::ledger::{DropReason, Fate};
use super::packet::{Body, Trail};
use super::queue::Message;
use crate::Error;
use crate::frame::{Frame, Payload, Stamp};
use crate::graph::entry::input_name;
use crate::graph::stages::Lookahead;

/// One turn of a stage.
#[derive(Clone)]
pub(super) struct Tick {
    pub stamp: Stamp,
    pub is_last_part: bool,
    pub inputs: Vec<Option<Frame<Payload>>>,
    pub trail: Trail,
    /// For the last tick over again: which inputs have changed.
    pub repeat: Option<Vec<bool>>,
}

pub(super) enum Event {
    Tick(Tick),
    /// The end of this epoch's frames, and how many the stream has.
    End {
        epoch: u64,
        frames: u64,
    },
    /// The handle changed something.
    Woken,
    Closed,
}

pub(super) struct Inbox {
    lanes: Vec<Lane>,
    control: Arc<Control>,
    /// The node that starts the stage.
    head: usize,
    lookahead: Lookahead,
    waker: Sender<()>,
    woken: Receiver<()>,
    epoch: u64,
    has_spans: bool,
    /// Nothing more can be joined in this epoch.
    is_over: bool,
    has_ended: bool,
    /// The last tick that had a frame, without its trail.
    last: Option<Tick>,
    /// The first lane that the next event waits for, to name in a stall.
    awaited: Option<usize>,
}

impl Inbox {
    pub fn new(lanes: Vec<Lane>, control: Arc<Control>, head: usize, lookahead: Lookahead) -> Self {
        let (waker, woken) = bounded(1);
        control.add_waker(waker.clone());
        let has_spans = lanes.iter().any(|lane| lane.span.is_some());
        Self {
            has_spans,
            lanes,
            control,
            head,
            lookahead,
            waker,
            woken,
            epoch: 0,
            is_over: false,
            has_ended: false,
            last: None,
            awaited: None,
        }
    }

    /// Gives the next event. Without `may_wait`, an empty queue counts as being woken.
    pub fn next(&mut self, may_wait: bool) -> Event {
        while !self.control.stop.is_raised() {
            self.follow_epoch();
            self.awaited = None;
            if let Some(event) = self.take_repeat().or_else(|| self.join()) {
                return event;
            }
            if !self.receive(may_wait) {
                return Event::Woken;
            }
        }
        Event::Closed
    }

    /// Gives the last tick again, unless a seek has outdated it.
    pub fn repeat(&mut self) -> Option<Tick> {
        self.follow_epoch();
        Some(Tick { repeat: Some(vec![false; self.lanes.len()]), ..self.last.clone()? })
    }

    /// Whether the stage is known to run for only one frame.
    pub fn is_still(&self) -> bool {
        self.exact().all(Lane::is_still)
    }

    fn exact(&self) -> impl Iterator<Item = &Lane> + Clone {
        self.lanes.iter().filter(|lane| lane.is_exact())
    }

    fn follow_epoch(&mut self) {
        let epoch = self.control.epoch();
        if epoch != self.epoch {
            self.lanes.iter_mut().for_each(Lane::begin_epoch);
            (self.epoch, self.is_over, self.has_ended, self.last) = (epoch, false, false, None);
        }
    }

    fn take_repeat(&mut self) -> Option<Event> {
        let mut changed = None;
        let (count, is_still) = (self.lanes.len(), self.is_still());
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            while let Some(packet) = lane.take_repeat() {
                let shown = self.last.as_mut().and_then(|last| last.inputs[index].as_mut());
                if let (Some(shown), Body::Repeat(frame)) =
                    (shown.filter(|shown| shown.stamp == packet.stamp), packet.body)
                {
                    *shown = frame;
                    // A still is made again even while the stream plays, whose next frame will show it.
                    if !lane.is_still() || is_still || self.control.is_resting() {
                        changed.get_or_insert_with(|| vec![false; count])[index] = true;
                    }
                }
            }
        }
        Some(Event::Tick(Tick { repeat: Some(changed?), ..self.last.clone()? }))
    }

    /// Gives the next event, or `None` with a lane to wait for in `awaited`.
    fn join(&mut self) -> Option<Event> {
        if self.control.gives_up_sources.load(Ordering::SeqCst) {
            self.lanes.iter_mut().for_each(Lane::give_up_source);
        }
        let ends_all = |ended: &Lane| ended.inlet.is_required && self.rivals_of(ended).next().is_none();
        self.is_over |= self.exact().all(Lane::is_exhausted) || self.ended_input().is_some_and(ends_all);
        if self.is_over {
            return self.drain();
        }
        let exact = || self.lanes.iter().enumerate().filter(|(_, lane)| lane.is_exact());
        let key = |stamp: &Stamp| (stamp.index, stamp.part);
        // Of the inputs with one number, the first that has times gives the stamp.
        let first = exact()
            .filter_map(|(_, lane)| lane.queue.front())
            .map(|packet| packet.stamp)
            .min_by_key(|stamp| (key(stamp), stamp.is_clock_assumed));
        let is_behind = |lane: &Lane| {
            lane.queue.is_empty()
                && !lane.is_exhausted()
                && first.is_none_or(|first| lane.finished < Some(first.index))
        };
        self.awaited = exact().find(|(_, lane)| is_behind(lane)).map(|(index, _)| index);
        let stamp = first.filter(|_| self.awaited.is_none())?;
        if self.ends_early(stamp) {
            self.is_over = true;
            return self.drain();
        }
        if self.set_stills_aside(stamp) {
            return if self.awaited.is_some() { None } else { self.take_repeat().or_else(|| self.join()) };
        }
        let has_frame = self
            .exact()
            .filter_map(|lane| lane.queue.front())
            .any(|packet| key(&packet.stamp) == key(&stamp) && packet.frame().is_some());

        let mut tick = Tick {
            stamp,
            is_last_part: true,
            inputs: vec![None; self.lanes.len()],
            trail: Trail::default(),
            repeat: None,
        };
        if self.lanes.iter().any(|lane| !lane.is_exact()) && self.join_in_time(&mut tick, has_frame).is_none()
        {
            return if self.is_over { self.drain() } else { None };
        }
        for (lane, input) in self.lanes.iter_mut().zip(&mut tick.inputs).filter(|(lane, _)| lane.is_exact()) {
            let is_wanted = has_frame || !lane.is_held_still();
            if let Some(packet) = lane.take_exact(stamp).filter(|_| is_wanted) {
                tick.trail.merge(&packet.trail);
                tick.trail.is_warm_up |= packet.trail.is_warm_up;
                *input = packet.frame().cloned();
            }
            let is_past = lane.queue.front().is_some_and(|next| next.stamp.index > stamp.index);
            tick.is_last_part &= lane.finished >= Some(stamp.index) || is_past || lane.is_exhausted();
        }
        if self.has_spans {
            self.add_spans(&mut tick, has_frame);
        }
        if has_frame {
            self.last = Some(Tick {
                trail: Trail { is_warm_up: tick.trail.is_warm_up, ..Trail::default() },
                ..tick.clone()
            });
        }
        Some(Event::Tick(tick))
    }

    fn fail(&self, error: Error, lane: &Lane) {
        self.control.fail(error.in_node(&self.control.entries[lane.inlet.node].name, None));
    }

    /// Runs for skips too: an input that fell behind them would block their common source.
    fn join_in_time(&mut self, tick: &mut Tick, has_frame: bool) -> Option<()> {
        let time = tick.stamp.clock;
        let newest = |lane: &Lane| lane.queue.back().map(|packet| packet.stamp.clock);
        let latest =
            self.lanes.iter().filter(|lane| lane.is_exact()).filter_map(newest).max().unwrap_or(time);
        let has_leapt = self.exact().all(|lane| lane.leaps_to(tick.stamp.index));
        let (mut matches, mut untimed) = (Vec::new(), None);
        for (index, lane) in self.lanes.iter_mut().enumerate().filter(|(_, lane)| !lane.is_exact()) {
            let found = match lane.span {
                Some(_) => lane.match_span(tick.stamp).map(|()| None),
                None => lane.match_time(tick.stamp, latest, has_leapt),
            };
            match found {
                Ok(found) => matches.extend(found.map(|packet| (index, packet))),
                Err(Undecided::Early) => self.awaited = self.awaited.or(Some(index)),
                Err(cause) => untimed = Some((index, cause)),
            }
        }
        if let Some((index, cause)) = untimed {
            self.refuse_untimed(&self.lanes[index], cause);
            self.is_over = true;
            return None;
        }
        if self.awaited.is_some() {
            return None;
        }
        for (index, packet) in matches.into_iter().filter(|_| has_frame) {
            self.lanes[index].note_used(&packet);
            tick.trail.merge(&packet.trail);
            tick.inputs[index] = packet.frame().cloned();
        }
        Some(())
    }

    fn refuse_untimed(&self, lane: &Lane, cause: Undecided) {
        let untimed = match cause {
            Undecided::LeadIsUntimed => self.exact().next().unwrap_or(lane),
            Undecided::LaneIsUntimed | Undecided::Early => lane,
        };
        let [joined, untimed] = [lane, untimed].map(|lane| input_name(&self.control.entries, lane.inlet.to));
        let problem = format!(
            "`{joined}` is joined by time, but the frames at `{untimed}` have no times; give their source a `rate`"
        );
        self.fail(Error::invalid(problem), lane);
    }

    /// Hands over the spans only if the node will run. Otherwise their samples wait for the next frame.
    fn add_spans(&mut self, tick: &mut Tick, has_frame: bool) {
        let is_missing = |(lane, input): (&Lane, &Option<_>)| {
            lane.span.is_none() && lane.inlet.is_required && input.is_none()
        };
        let will_run = has_frame && !self.lanes.iter().zip(&tick.inputs).any(is_missing);
        for (lane, input) in self.lanes.iter_mut().zip(&mut tick.inputs) {
            let Some(span) = &mut lane.span else { continue };
            span.note_tick(tick.stamp, tick.is_last_part);
            if will_run {
                let packet = span.take(tick.stamp, tick.stamp.is_final && tick.is_last_part);
                tick.trail.merge(&packet.trail);
                *input = packet.frame().cloned();
            }
        }
    }

    /// Makes a tick of the samples that no frame took, if there are any.
    fn left_over_samples(&mut self) -> Option<Tick> {
        let after_last = self.lanes.iter().find_map(|lane| lane.span.as_ref())?.stamp_after_last();
        let stamp = Stamp { epoch: self.epoch, ..after_last };
        let (mut trail, mut has_samples) = (Trail::default(), false);
        let take = |lane: &mut Lane| {
            let is_final = lane.is_exhausted();
            let span = lane.span.as_mut()?;
            let packet = span.take(stamp, is_final);
            has_samples |= span.has_samples(&packet);
            trail.merge(&packet.trail);
            packet.frame().cloned()
        };
        let inputs = self.lanes.iter_mut().map(take).collect();
        if !has_samples {
            trail.mark(Fate::Dropped(DropReason::Unmatched));
        }
        has_samples.then_some(Tick { stamp, is_last_part: true, inputs, trail, repeat: None })
    }

    /// Nothing more can be joined, but the other senders must not be left blocked.
    fn drain(&mut self) -> Option<Event> {
        if self.has_spans && !self.has_ended {
            self.lanes.iter_mut().filter(|lane| lane.span.is_none()).for_each(Lane::drop_queued);
            self.awaited = self.lanes.iter_mut().position(|lane| !lane.gather_span(None));
            if self.awaited.is_some() {
                return None;
            }
            if let Some(tick) = self.left_over_samples() {
                return Some(Event::Tick(tick));
            }
        }
        self.lanes.iter_mut().for_each(Lane::drop_queued);
        if !std::mem::replace(&mut self.has_ended, true) {
            let longest = || self.exact().map(Lane::frames).max().unwrap_or(0);
            let frames = self.ended_input().map_or_else(longest, Lane::frames);
            if self.is_still() {
                // A change that woke the stage before it knew itself a still has yet to be acted on.
                let _ = self.waker.try_send(());
            }
            return Some(Event::End { epoch: self.epoch, frames });
        }

        self.lanes.iter().all(|lane| lane.receiver.is_none()).then_some(Event::Closed)
    }

    /// Takes one message, or gives false if the stage is woken first.
    fn receive(&mut self, may_wait: bool) -> bool {
        // More is read than is awaited. Outdated frames in any queue would keep their source from
        // sending, and live inputs joined in time must stay fresh.
        let is_read = |(_, lane): &(usize, &Lane)| {
            lane.queue.is_empty()
                || lane.is_within(self.lookahead)
                || lane.must_be_read()
                || (lane.inlet.is_lossy && !lane.is_exact())
        };
        let open: Vec<(usize, &Receiver<Message>)> = self
            .lanes
            .iter()
            .enumerate()
            .filter(is_read)
            .filter_map(|(index, lane)| Some((index, lane.receiver.as_ref()?)))
            .collect();
        let mut received =
            open.iter().find_map(|(index, receiver)| Some((*index, Some(receiver.try_recv().ok()?))));
        if received.is_none() {
            if !may_wait {
                return false;
            }
            let open: Vec<(usize, Receiver<Message>)> =
                open.into_iter().map(|(index, receiver)| (index, receiver.clone())).collect();
            self.prepare_to_wait();
            let mut select = Select::new();
            open.iter().for_each(|(_, receiver)| _ = select.recv(receiver));
            let woken = select.recv(&self.woken);
            let ready = select.select();
            if ready.index() == woken {
                return ready.recv(&self.woken).is_err();
            }
            let (index, receiver) = &open[ready.index()];
            received = Some((*index, ready.recv(receiver).ok()));
        }
        self.follow_epoch();
        match received {
            Some((index, Some(message))) => [message.frame, message.marker]
                .into_iter()
                .flatten()
                .for_each(|packet| self.lanes[index].push(packet, self.epoch)),
            Some((index, None)) => self.lanes[index].receiver = None,
            None => {}
        }
        true
    }

    fn prepare_to_wait(&mut self) {
        let waiting = self.lanes.iter_mut().filter(|lane| lane.is_exact()).flat_map(|lane| &mut lane.queue);
        let holds_frames = waiting.map(|packet| packet.trail.credits.clear()).count() > 0;
        let awaited =
            self.awaited.filter(|_| holds_frames).map(|index| self.lanes[index].inlet.from.node.index);
        self.control.set_activity(self.head, awaited.map_or(Activity::Idle, Activity::JoiningWith));
    }
}
