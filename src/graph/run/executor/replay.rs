//! Reads a recording again for a sum that a change has outdated, without the other sinks noticing.

use std::cmp::Ordering;

use crate::frame::Stamp;
use crate::graph::entry::seekable_length;
use crate::graph::run::control::Control;
use crate::graph::run::inbox::Tick;
use crate::graph::run::member::Member;

/// What a frame is to the node that it reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Novelty {
    New,
    Repeat,
    /// It only warms up the nodes before this sink.
    WarmUp,
}

pub(super) fn is_possible(control: &Control, member: &Member) -> bool {
    member.standing.can_replay && seekable_length(&control.entries).is_some() && !control.halt.is_raised()
}

/// Has the frames up to that of this tick come again. If the recording has looped, one earlier round stands for all.
pub(super) fn start(control: &Control, tick: &Tick) {
    let length = seekable_length(&control.entries).unwrap_or(1).max(1);
    control.update(|state| {
        if control.epoch() != tick.stamp.epoch || control.halt.is_raised() {
            return;
        }
        let goal = if tick.trail.is_warm_up { state.sought } else { tick.stamp.index };
        if goal / length < 2 {
            control.begin_replay(state, goal);
        } else {
            control.begin_epoch(state, length + goal % length);
        }
    });
}

/// A sink that does not watch goes on where it was when a replay began, which may be before or after the sum.
pub(super) fn novelty(control: &Control, member: &mut Member, tick: &Tick) -> Novelty {
    let entry = &control.entries[member.id.index];
    let is_only_sink = entry.is_sink() && !entry.info.sums_up;
    let usual = match () {
        () if is_only_sink && tick.trail.is_warm_up => Novelty::WarmUp,
        () if tick.repeat.is_some() => Novelty::Repeat,
        () => Novelty::New,
    };
    if !(control.sums_up && is_only_sink) || entry.watches() || tick.repeat.is_some() {
        return usual;
    }
    let (seek, place) = (control.state().last_seek, |stamp: Stamp| (stamp.index, stamp.part));
    let novelty = match member.last_taken.filter(|taken| taken.epoch >= seek.epoch) {
        _ if tick.stamp.epoch <= seek.epoch => usual,
        None if tick.stamp.index < seek.frame => usual,
        None => Novelty::New,
        Some(taken) => match place(tick.stamp).cmp(&place(taken)) {
            Ordering::Greater => Novelty::New,
            Ordering::Equal if usual == Novelty::New => Novelty::Repeat,
            _ => Novelty::WarmUp,
        },
    };
    if novelty == Novelty::New {
        member.last_taken = Some(tick.stamp);
    }
    novelty
}
