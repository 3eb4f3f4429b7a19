//! What a join does when one exact input ends before another.
//!
//! An input that ends after one frame is a still, and is held for the others' frames. Any other ends the join.

use std::sync::atomic::Ordering;

use super::Inbox;
use crate::Error;
use crate::frame::Stamp;
use crate::graph::entry::input_name;
use crate::graph::extent::Ending;
use crate::graph::run::lane::Lane;

impl Inbox {
    /// Gives the exact input whose end is the join's. Only a node that requires none of them goes on without one.
    pub(super) fn ended_input(&self) -> Option<&Lane> {
        let has_required = self.exact().any(|lane| lane.inlet.is_required);
        let ends_join =
            |lane: &&Lane| lane.inlet.is_required || (has_required && lane.inlet.meets_other_sources);
        let ended = self.exact().filter(|lane| lane.is_exhausted() && !lane.is_held_still());
        ended.filter(ends_join).min_by_key(|lane| (!lane.inlet.is_required, lane.frames()))
    }

    /// Gives the inputs whose further frames would be lost to the end of this one.
    pub(super) fn rivals_of<'a>(&'a self, ended: &'a Lane) -> impl Iterator<Item = &'a Lane> {
        self.exact().filter(|lane| {
            lane.inlet.meets_other_sources
                && lane.inlet.is_required
                && !lane.is_exhausted()
                && (lane.inlet.extent.ending != Ending::Open || !ended.inlet.is_required)
        })
    }

    /// Whether the frame with this stamp comes after the end of another input. If so, the user is told.
    pub(super) fn ends_early(&self, stamp: Stamp) -> bool {
        let Some(ended) = self.ended_input().filter(|ended| stamp.index >= ended.frames()) else {
            return false;
        };
        let Some(longer) = self.rivals_of(ended).find(|lane| !lane.queue.is_empty()) else { return false };
        let control = &self.control;
        if control.halt.is_raised() || control.course.is_closing.load(Ordering::SeqCst) {
            return true;
        }
        let [short, long] = [ended, longer].map(|lane| input_name(&control.entries, lane.inlet.to));
        let problem = format!("`{short}` has ended before frame {}, but `{long}` goes on", stamp.index);
        if ended.inlet.is_required && longer.inlet.extent.ending == Ending::Unknown {
            // A source without a length may be an endless one, which only another input can end.
            crate::notice(format_args!("{problem}; the rest of that is dropped"));
        } else {
            let mend = "give them as many frames, limit the longer one, or loop the shorter one";
            self.fail(Error::invalid(format!("{problem}; {mend}")), ended);
        }
        true
    }

    /// Keeps a still from making a tick of its own where the other inputs have no frame 0, as after a seek. It
    /// gives true if it took one, or if `awaited` may be one.
    pub(super) fn set_stills_aside(&mut self, stamp: Stamp) -> bool {
        if stamp.index > 0 {
            return false;
        }
        let is_at_start = |lane: &Lane| {
            lane.is_exact()
                && lane.queue.front().is_some_and(|front| front.stamp.index == 0 && front.frame().is_some())
        };
        let has_passed = |lane: &Lane| lane.queue.front().is_some_and(|front| front.stamp.index > 0);
        // The next frame of an open stream may depend on this tick's result, unless the others are past it.
        let may_wait = |lane: &Lane| lane.inlet.extent.ending != Ending::Open || self.exact().any(has_passed);
        let is_candidate = |lane: &Lane| {
            lane.inlet.meets_other_sources && (lane.is_still() || (lane.may_be_still() && may_wait(lane)))
        };
        let starting = || self.exact().filter(|lane| is_at_start(lane));
        let is_alone =
            self.exact().any(|lane| !is_at_start(lane) && !lane.queue.is_empty() && !lane.is_still());
        if !is_alone || starting().next().is_none() || !starting().all(is_candidate) {
            return false;
        }
        self.awaited = self.lanes.iter().position(|lane| is_at_start(lane) && lane.may_be_still());
        if self.awaited.is_none() {
            self.lanes
                .iter_mut()
                .filter(|lane| is_at_start(lane))
                .for_each(|lane| drop(lane.take_exact(stamp)));
        }
        true
    }
}
