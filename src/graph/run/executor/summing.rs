//! Decides when a node that sums a stream up sends its sum, and accounts for the frames that went into it.

use super::{Executor, Outcome, Pass, replay};
use crate::Result;
use crate::graph::node::{Context, Summing};
use crate::graph::run::control::Control;
use crate::graph::run::inbox::Tick;
use crate::graph::run::kernels::Turn;
use crate::graph::run::ledger::{DropReason, Fate};
use crate::graph::run::member::{LastFrame, Member, Slot};

pub(super) fn before_frame(control: &Control, member: &Member) -> Summing {
    if !control.entries[member.id.index].info.sums_up {
        return Summing::default();
    }
    let (is_watched, can_replay) = (member.standing.is_watched, replay::is_possible(control, member));
    Summing { is_watched, can_replay, ..Summing::default() }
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
        replay::start(control, tick);
        return Ok(());
    }
    let is_final = tick.stamp.is_final && tick.is_last_part;
    member.owed = (!is_final).then_some(last);
    // The later nodes are planned for a first result, so that a mistake there does not cost frames that are gone.
    let is_trial = member.standing.leads_to_file && !control.course.can_be_repeated && !member.has_summed;
    let wants_interim = member.standing.is_watched || is_trial;
    if is_final || (wants_interim && !tick.trail.is_warm_up && context.sent.is_empty()) {
        context.summing.is_interim = !is_final;
        let mut with_frame = std::mem::take(&mut context.sent);
        member.process.sum_up(context)?;
        member.has_summed |= !context.sent.is_empty();
        with_frame.retain(|(output, _)| context.sent.iter().all(|(other, _)| other != output));
        context.sent.append(&mut with_frame);
    }
    Ok(())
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
    /// Whether a node has taken frames whose final sum it has not sent, and no seek has outdated them.
    pub fn owes_sums(&self) -> bool {
        !self.is_finished
            && self.epoch == self.control.epoch()
            && self.members.iter().any(|member| member.owed.is_some())
    }

    /// Has a member that this tick brings no frame send the sum that it owes, if the tick is the last.
    pub(super) fn sum_up_without_frame(
        &mut self,
        position: usize,
        pass: Pass,
        outcome: &mut Outcome,
        pending: &mut Vec<Turn>,
    ) -> Result<()> {
        let last_tick = pass.counted().filter(|tick| tick.stamp.is_final && tick.is_last_part);
        let Some((tick, owed)) = last_tick.zip(self.members[position].owed.as_ref()) else { return Ok(()) };
        let mut header = owed.header.clone();
        header.stamp = tick.stamp;
        self.record(pending, &mut outcome.slots, pass)?;
        self.process(position, tick, &vec![Slot::Empty; outcome.slots.len()], header)?;
        self.pass_on(position, outcome);
        Ok(())
    }
}
