//! The loop of a stage's threads: take a tick, run it, send what it made.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Condvar, Mutex};

use super::control::{Activity, Control};
use super::executor::{Executor, Outcome};
use super::exit::Exit;
use super::inbox::{Event, Inbox, Tick};
use super::ledger::{DropReason, Fate};
use super::member::Awaited;
use super::packet::{Packet, Trail};
use super::queue::broadcast;
use crate::Error;
use crate::frame::Stamp;

/// An event, its place in the order, and what running it gave.
struct Turn {
    event: Event,
    number: u64,
    outcome: Option<crate::Result<Outcome>>,
}

/// What a stage's threads share. It has one thread, or several for a node with helpers.
pub(super) struct Stage {
    control: Arc<Control>,
    head: usize,
    /// One of its nodes sums the stream up.
    sums_up: bool,
    /// The inbox, and the number of the next event.
    inbox: Mutex<(Inbox, u64)>,
    /// The exits, and the number of the event whose turn it is to be sent.
    exits: Mutex<(Vec<Exit>, u64)>,
    turn_passed: Condvar,
    /// After a failure the stage only empties its queues, so that nothing upstream is left blocked.
    has_failed: AtomicBool,
}

impl Stage {
    pub fn new(control: Arc<Control>, nodes: &[usize], inbox: Inbox, exits: Vec<Exit>) -> Arc<Self> {
        Arc::new(Self {
            sums_up: nodes.iter().any(|&node| control.entries[node].info.sums_up),
            control,
            head: nodes[0],
            inbox: Mutex::new((inbox, 0)),
            exits: Mutex::new((exits, 0)),
            turn_passed: Condvar::new(),
            has_failed: AtomicBool::new(false),
        })
    }

    pub fn work(self: Arc<Self>, executor: &Mutex<Executor>) {
        let (mut turns, mut last) = (Vec::new(), Stamp::default());
        loop {
            let (event, number) = self.next(executor);
            match event {
                Event::Closed => break,
                Event::Tick(tick) if self.is_due(&tick) => self.run(tick, number, executor, &mut turns),
                event => turns.push(Turn { event, number, outcome: None }),
            }
            for Turn { event, number, outcome } in turns.drain(..) {
                let mut exits = self.exits.lock();
                self.turn_passed.wait_while(&mut exits, |(_, turn)| *turn != number);
                match &event {
                    Event::Tick(tick) => last = tick.stamp,
                    Event::End { epoch, .. } if self.sums_up && *epoch == last.epoch => {
                        self.send_sums(last, executor, &mut exits.0);
                    }
                    _ => {}
                }
                self.settle(event, outcome, &mut exits.0);
                exits.1 += 1;
                self.turn_passed.notify_all();
            }
        }
        let (control, head) = (self.control.clone(), self.head);
        control.set_activity(head, Activity::Finishing);
        // Queues stay open until the nodes have finished, so sinks learn of a failure here.
        executor.lock().finish();
        drop(self);
        control.set_activity(head, Activity::Done);
    }

    /// Runs one more tick after the `last`, without inputs, if a node has yet to send the sum of its frames.
    fn send_sums(&self, last: Stamp, executor: &Mutex<Executor>, exits: &mut Vec<Exit>) {
        let mut executor = executor.lock();
        if self.has_failed.load(Ordering::Relaxed) || !executor.owes_sums() {
            return;
        }
        self.control.set_activity(self.head, Activity::Working);
        let stamp = Stamp { index: last.index.saturating_add(1), part: 0, is_final: true, ..last };
        let tick =
            Tick { stamp, is_last_part: true, inputs: Vec::new(), trail: Trail::default(), repeat: None };
        let outcome = executor.run(&tick).and_then(|outcome| executor.submit(&tick).map(|()| outcome));
        drop(executor);
        match outcome {
            // A skip marker on the other outputs would make their streams one frame longer.
            Ok(outcome) => (exits.iter_mut().filter(|exit| outcome.slots[exit.slot].ready().is_some()))
                .for_each(|exit| exit.send(&tick, Some(&outcome))),
            failure => self.settle(Event::Tick(tick), Some(failure), exits),
        }
    }

    fn is_due(&self, tick: &Tick) -> bool {
        // A sum goes with the last frame's number even if that frame is missing, so that all sums meet in a join.
        let ends_sum = self.sums_up && tick.stamp.is_final && tick.is_last_part;
        !self.has_failed.load(Ordering::Relaxed) && (ends_sum || tick.inputs.iter().any(Option::is_some))
    }

    /// Runs a tick, and those that are ready to share its submission.
    fn run(&self, tick: Tick, number: u64, executor: &Mutex<Executor>, turns: &mut Vec<Turn>) {
        self.control.set_activity(self.head, Activity::Working);
        self.wait_for_pixels(&tick);
        let mut executor = executor.lock();
        let mut first = executor.run(&tick);
        let mut goes_on = first.is_ok();
        while goes_on && executor.takes_another(1 + turns.len()) {
            let (event, number) = self.numbered(|inbox| inbox.next(false));
            let outcome = match &event {
                Event::Closed => break,
                Event::Tick(tick) if self.is_due(tick) => Some(executor.run(tick)),
                _ => None,
            };
            goes_on = matches!(outcome, Some(Ok(_)));
            turns.push(Turn { event, number, outcome });
        }
        first = first.and_then(|outcome| executor.submit(&tick).map(|()| outcome));
        turns.insert(0, Turn { event: Event::Tick(tick), number, outcome: Some(first) });
    }

    /// Waits for pixels and read-backs outside the executor's lock, so that a stop can finish a sink whose frame is slow
    /// to compute. An error shows again when the node reads the frame.
    fn wait_for_pixels(&self, tick: &Tick) {
        let is_dropped =
            self.control.entries[self.head].is_sink() && !self.control.entries[self.head].watches();
        for frame in tick.inputs.iter().flatten().filter(|frame| !(is_dropped && frame.metadata.is_interim)) {
            let read_back = Awaited::of(frame).and_then(|awaited| awaited.value().ok());
            if let Some(image) = read_back.as_ref().unwrap_or(frame.data()).image()
                && self.control.entries[self.head].takes_host_frames()
            {
                _ = image.array().read_bytes();
            }
        }
    }

    fn next(&self, executor: &Mutex<Executor>) -> (Event, u64) {
        self.numbered(|inbox| match inbox.next(true) {
            // No later frame would show the change in a still.
            Event::Woken if (self.control.is_resting() || inbox.is_still()) && executor.lock().is_stale() => {
                inbox.repeat().map_or(Event::Woken, Event::Tick)
            }
            event => event,
        })
    }

    fn numbered(&self, take: impl FnOnce(&mut Inbox) -> Event) -> (Event, u64) {
        let (inbox, number) = &mut *self.inbox.lock();
        let event = take(inbox);
        *number += u64::from(!matches!(event, Event::Closed));
        (event, number.saturating_sub(1))
    }

    /// Passes an event on. Events settle in order, so no frame overtakes a failure.
    fn settle(&self, event: Event, outcome: Option<crate::Result<Outcome>>, exits: &mut Vec<Exit>) {
        match (event, outcome) {
            (Event::Tick(tick), _) if self.has_failed.load(Ordering::Relaxed) => {
                tick.inputs
                    .iter()
                    .flatten()
                    .take(1)
                    .for_each(|_| self.control.ledger.count_drop(self.head, DropReason::Stopped));
            }
            (Event::Tick(tick), Some(Err(error))) => {
                self.has_failed.store(true, Ordering::Relaxed);
                if matches!(error.cause(), Error::Ended) && self.control.stop.is_raised() {
                    self.control.ledger.count_drop(self.head, DropReason::Stopped);
                } else {
                    tick.trail.mark(Fate::Failed);
                    self.control.fail(error);
                }
                exits.clear();
            }
            (Event::Tick(tick), outcome) => {
                tick.trail.mark(Fate::Dropped(if tick.trail.is_warm_up {
                    DropReason::WarmUp
                } else if exits.is_empty() && !self.control.entries[self.head].info.is_view {
                    DropReason::Unused
                } else {
                    DropReason::Stopped
                }));
                let outcome = outcome.and_then(Result::ok);
                exits.iter_mut().for_each(|exit| exit.send(&tick, outcome.as_ref()));
            }
            (Event::End { epoch, frames }, _) => {
                exits.iter().for_each(|exit| broadcast(&exit.outlets, Packet::end(epoch, frames)));
                if self.control.entries[self.head].is_sink() {
                    self.control.update(|state| {
                        state
                            .sink_ends
                            .iter_mut()
                            .filter(|(sink, _)| *sink == self.head)
                            .for_each(|(_, end)| *end = Some(epoch))
                    });
                }
            }
            (Event::Woken | Event::Closed, _) => {}
        }
    }
}
