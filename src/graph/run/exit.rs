//! Sends what a tick has left in one of a stage's slots to the stages that take it.

use super::executor::Outcome;
use super::inbox::Tick;
use super::packet::{Body, Packet};
use super::queue::{Outlet, broadcast};
use crate::frame::{Frame, Stamp};

/// One output that leaves the stage.
pub(super) struct Exit {
    pub slot: usize,
    pub outlets: Vec<Outlet>,
    /// The index being sent and its next part, if this output numbers its own parts.
    pub numbering: Option<Stamp>,
    /// Its values are made of sums, which have accounted for their frames already.
    pub is_of_sums: bool,
    pub last_sent: Option<Stamp>,
}

impl Exit {
    pub fn send(&mut self, tick: &Tick, outcome: Option<&Outcome>) {
        let (own, has_parts) = (self.slot, self.numbering.is_some());
        let outcome = outcome.filter(|outcome| outcome.is_fresh[own]);
        let only = outcome.filter(|_| !has_parts).and_then(|outcome| outcome.slots[own].ready());
        let parts = outcome
            .into_iter()
            .flat_map(|outcome| &outcome.parts)
            .filter(|(slot, _)| has_parts && *slot == own);
        let mut frames = only.into_iter().chain(parts.map(|(_, frame)| frame)).peekable();
        if tick.repeat.is_some() {
            // Only the last part can be the one that is shown.
            if let Some(frame) = frames.last() {
                let stamp = self.repeated_stamp(tick.stamp);
                broadcast(
                    &self.outlets,
                    Packet::new(stamp, tick.is_last_part, Body::Repeat(Frame { stamp, ..frame.clone() })),
                );
            }
        } else if frames.peek().is_none() {
            let stamp = self.next_stamp(tick.stamp);
            broadcast(&self.outlets, Packet::new(stamp, tick.is_last_part, Body::Skip));
        } else {
            while let Some(frame) = frames.next() {
                let stamp = self.next_stamp(tick.stamp);
                let packet = Packet::new(
                    stamp,
                    tick.is_last_part && frames.peek().is_none(),
                    Body::Frame(Frame { stamp, ..frame.clone() }),
                );
                let mut trail = tick.trail.clone();
                if self.is_of_sums {
                    trail.tickets.clear();
                }
                self.last_sent = Some(stamp);
                broadcast(&self.outlets, Packet { trail, ..packet });
            }
        }
    }

    /// The stamp under which the value of a repeated tick was last sent. A sum may have left after its last frame.
    fn repeated_stamp(&self, tick: Stamp) -> Stamp {
        match self.numbering {
            Some(next) => Stamp { part: next.part.saturating_sub(1), ..next },
            None => self
                .last_sent
                .filter(|sent| sent.epoch == tick.epoch && sent.index > tick.index)
                .unwrap_or(tick),
        }
    }

    fn next_stamp(&mut self, stamp: Stamp) -> Stamp {
        let Some(next) = &mut self.numbering else { return stamp };
        let part = if (next.epoch, next.index) == (stamp.epoch, stamp.index) { next.part } else { 0 };
        *next = Stamp { part: part.saturating_add(1), ..stamp };
        Stamp { part, ..stamp }
    }
}
