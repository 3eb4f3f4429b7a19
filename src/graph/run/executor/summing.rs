//! Decides when a node that sums a stream up sends its sum, and accounts for the frames that went into it.

use super::{Executor, Pass};
use crate::Result;
use crate::graph::entry::seekable_length;
use crate::graph::node::{Context, Summing};
use crate::graph::run::control::Control;
use crate::graph::run::inbox::Tick;
use crate::graph::run::kernels::Turn;
use crate::graph::run::ledger::{DropReason, Fate};
use crate::graph::run::member::{LastFrame, Member, Slot};

pub(super) fn before_frame(control: &Control, member: &Member) -> Summing {
    let can_replay = control.entries[member.id.index].info.sums_up
        && seekable_length(&control.entries).is_some()
        && !control.halt.is_raised();
    Summing { is_watched: member.is_watched, can_replay, ..Summing::default() }
}

/// Has the node send its sum, if that is due after the frame which it has just been given.
pub(super) fn after_frame(
    control: &Control,
    member: &mut Member,
    context: &mut Context,
    tick: &Tick,
    last: LastFrame,
) -> Result<()> {
    if context.summing.wants_replay {
        member.owed = None;
        replay(control, tick);
        return Ok(());
    }
    // A result that went with a skipped frame would have that counted as delivered, so the end sends it.
    let is_final =
        tick.stamp.is_final && tick.is_last_part && (member.is_watched || !context.summing.is_skipped);
    member.owed = (!is_final).then_some(last);
    if is_final || (member.is_watched && !tick.trail.is_warm_up && context.sent.is_empty()) {
        context.summing.is_interim = !is_final;
        context.sent.clear();
        member.process.sum_up(context)?;
    }
    Ok(())
}

/// Seeks to the frame of this tick. If the recording has looped, one earlier round stands for all.
fn replay(control: &Control, tick: &Tick) {
    let (index, length) = (tick.stamp.index, seekable_length(&control.entries).unwrap_or(1).max(1));
    control.update(|state| {
        if control.epoch() == tick.stamp.epoch {
            control.begin_epoch(state, if index < length { index } else { length + index % length });
        }
    });
}

pub(super) fn count(control: &Control, member: &Member, summing: Summing, tick: &Tick) {
    let reason = match () {
        () if tick.trail.is_warm_up => return,
        () if summing.wants_replay => DropReason::Stale,
        () if summing.is_skipped => DropReason::Skipped,
        () => return tick.trail.mark(Fate::Delivered),
    };
    control.ledger.count_drop(member.id.index, reason);
    tick.trail.mark(Fate::Dropped(reason));
}

impl Executor {
    /// Whether a node has taken frames whose final sum it has not sent.
    pub fn owes_sums(&self) -> bool {
        !self.is_finished && !self.cuts_pieces() && self.members.iter().any(|member| member.owed.is_some())
    }

    /// Has a member send the sum that it owes, if this tick is the last and brings it no frame. It says whether it did.
    pub(super) fn sum_up_at_end(
        &mut self,
        position: usize,
        tick: &Tick,
        slots: &mut [Slot],
        pending: &mut Vec<Turn>,
    ) -> Result<bool> {
        let member = &self.members[position];
        let is_due = tick.stamp.is_final
            && tick.is_last_part
            && tick.repeat.is_none()
            && member.input_slots().all(|slot| matches!(slots[slot], Slot::Empty));
        let Some(mut header) = member.owed.as_ref().filter(|_| is_due).map(|last| last.header.clone()) else {
            return Ok(false);
        };
        header.stamp = tick.stamp;
        header.metadata.is_interim = false;
        self.record(pending, slots, Pass::Run(tick))?;
        self.process(position, tick, slots, header)?;
        for (slot, frame) in self.members[position].sent.iter().rev() {
            slots[*slot] = Slot::Ready(frame.clone());
        }
        Ok(true)
    }
}
