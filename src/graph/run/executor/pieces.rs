//! Runs a stage that cuts its frames: all its nodes, once for each piece.

use super::{Executor, Outcome};
use crate::frame::{Frame, Payload};
use crate::graph::run::inbox::Tick;
use crate::graph::run::ledger::{DropReason, Fate};
use crate::graph::run::member::{Awaited, Member, Slot};
use crate::{Error, Result};

/// The most memory for one frame's pieces that leave the stage. They all wait until the last is made.
const MAX_LEAVING_BYTES: usize = 2 << 30;
/// A piece counts as at least this much, because drivers cannot keep very many buffers.
const MIN_PIECE_BYTES: usize = 32 << 10;

impl Executor {
    pub(super) fn cuts_pieces(&self) -> bool {
        self.control.entries[self.members[0].id.index].info.cuts_pieces
    }

    /// The outcome has the joined frames, the middle piece for viewers, and as its parts the pieces that leave.
    pub(super) fn run_pieces(&mut self, tick: &Tick) -> Result<Outcome> {
        let outcome = self.run_each_piece(tick);
        for member in &mut self.members {
            if member.end_joining() && tick.repeat.is_none() && self.control.epoch() == tick.stamp.epoch {
                self.control.ledger.count_drop(member.id.index, DropReason::Unmatched);
            }
        }
        outcome
    }

    fn run_each_piece(&mut self, tick: &Tick) -> Result<Outcome> {
        let mut turn = tick.clone();
        // Nodes have kept only their last piece, so a repeat makes all anew.
        turn.repeat.iter_mut().for_each(|changed| changed.fill(true));
        turn.stamp.part = 0;
        let mut outcome = self.run_once(&turn)?;
        let count = self.count_pieces(&outcome)?;
        let (of_pieces, leaving) = self.slots_of_pieces();
        let (mut parts, mut middle, mut bytes) = (Vec::new(), Vec::new(), 0);
        for number in 0..count {
            if number > 0 {
                if self.control.stop.is_raised() {
                    return Err(Error::Ended);
                }
                if self.control.epoch() != tick.stamp.epoch {
                    return Ok(self.outdated(tick, outcome));
                }
                // The buffers of one piece serve the next once they are submitted.
                self.submit(tick)?;
                outcome.slots.clear();
                turn.stamp.part = number as u32;
                outcome = self.run_once(&turn)?;
            }
            for (slot, frame) in leaving.iter().filter_map(|&slot| Some((slot, outcome.slots[slot].ready()?)))
            {
                bytes += weight(frame);
                parts.push((slot, frame.clone()));
            }
            if bytes / (number + 1) * count > MAX_LEAVING_BYTES {
                return Err(Error::too_large(format!(
                    "the {count} pieces of one frame are too many to hold at once, in {} GiB; `crop` the frame, or give them less overlap or a larger size",
                    MAX_LEAVING_BYTES >> 30
                )));
            }
            if number == count / 2 {
                middle = of_pieces.iter().map(|&slot| outcome.slots[slot].clone()).collect();
            }
        }
        of_pieces.into_iter().zip(middle).for_each(|(slot, piece)| outcome.slots[slot] = piece);
        Ok(Outcome { parts, ..outcome })
    }

    /// How many pieces the frame has, given the outcome of its first.
    fn count_pieces(&self, first: &Outcome) -> Result<usize> {
        let has_run = |member: &&Member| {
            first.slots[member.outputs.clone()].iter().any(|slot| !matches!(slot, Slot::Empty))
        };
        let mut counts =
            self.members.iter().filter(has_run).filter_map(|member| Some((&member.name, member.cuts()?)));
        let Some((name, count)) = counts.next() else { return Ok(1) };
        match counts.find(|(_, other)| *other != count) {
            Some((other_name, other)) => Err(Error::invalid(format!(
                "`{name}` makes {count} pieces, but `{other_name}` makes {other}; cut both frames alike"
            ))),
            None => Ok(count),
        }
    }

    /// Gives the slots that hold pieces, and those of them whose every piece leaves the stage.
    fn slots_of_pieces(&self) -> (Vec<usize>, Vec<usize>) {
        let joins = |member: &Member| self.control.entries[member.id.index].info.joins_pieces;
        let members = self.members.iter().filter(|member| !joins(member));
        let slots: Vec<usize> = members.flat_map(|member| member.outputs.clone()).collect();
        let is_joined = self.members.iter().any(joins);
        let leaves = |slot: &usize| {
            self.demands[*slot].needs_pixels() || !(is_joined || self.demands[*slot].by_viewers.is_empty())
        };
        let leaving = slots.iter().copied().filter(leaves).collect();
        (slots, leaving)
    }

    /// Gives up a frame that a seek has passed.
    fn outdated(&self, tick: &Tick, mut outcome: Outcome) -> Outcome {
        if tick.repeat.is_none() {
            self.control.ledger.count_drop(self.members[0].id.index, DropReason::Stale);
            tick.trail.mark(Fate::Dropped(DropReason::Stale));
        }
        outcome.slots.fill(Slot::Empty);
        outcome
    }
}

/// The memory that a piece holds. One that is withheld from a viewer only shares that of its frame.
fn weight(piece: &Frame<Payload>) -> usize {
    let has_pixels = piece.image().is_some() || Awaited::of(piece).is_some();
    MIN_PIECE_BYTES.max(if has_pixels { piece.byte_size() } else { 0 })
}
