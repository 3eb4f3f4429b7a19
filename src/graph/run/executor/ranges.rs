//! Takes a range from the data for the nodes that need one, and tells the user when frames leave it.

use std::collections::VecDeque;

use super::{Executor, Pass};
use crate::Result;
use crate::array::{self as np, Array, DType};
use crate::frame::{Extremes, Image, Quantity, ValueRange};
use crate::graph::node::{Arrival, Device, TakenRange};
use crate::graph::run::kernels::Turn;
use crate::graph::run::member::Slot;

/// So many frames' extremes are on their way from the device before the oldest are read, so that nothing waits.
const MAX_UNREAD: usize = 8;

/// A frame that reaches a node which clips to a range.
struct Watched {
    position: usize,
    range: ValueRange,
    quantity: Quantity,
}

/// The frames whose extremes are not known yet.
#[derive(Default)]
pub(in crate::graph::run) struct Watch {
    unsubmitted: Vec<(Watched, Image)>,
    unread: VecDeque<(Watched, [Array; 2])>,
}

impl Watch {
    pub fn forget_unsubmitted(&mut self) {
        self.unsubmitted.clear();
    }
}

impl Executor {
    /// Looks at the frames whose range a member's plan asks for, if it has not yet. That waits for the GPU.
    ///
    /// It gives true if the member must be planned again.
    pub(super) fn take_ranges(
        &mut self,
        position: usize,
        pass: Pass,
        slots: &mut [Slot],
        pending: &mut Vec<Turn>,
    ) -> Result<bool> {
        let member = &self.members[position];
        let Some(planned) = member.planned.as_ref().filter(|_| matches!(pass, Pass::Run(_))) else {
            return Ok(false);
        };
        let is_open = |input: &usize| match &planned.arrivals[*input] {
            Arrival::Image(spec) => member.seen.range(*input, spec).is_none_or(|taken| taken.is_provisional),
            _ => false,
        };
        let open: Vec<usize> = planned.ranged_inputs.iter().copied().filter(is_open).collect();
        if open.is_empty() {
            return Ok(false);
        }
        self.record(pending, slots, pass)?;
        self.gpu.submit()?;
        let (member, mut has_changed) = (&mut self.members[position], false);
        member.seen.ranges.resize(member.inputs.len(), None);
        for input in open {
            let Some(frame) = member.inputs[input].and_then(|slot| slots[slot].ready()) else { continue };
            let Some(image) = frame.image() else { continue };
            let (extremes, spec) = (Extremes::of(image)?, *image.spec());
            // One piece must not overrule the range of the frame that it was cut from.
            let is_as_cut =
                frame.metadata.piece.as_ref().is_some_and(|piece| piece.course.cut.has_values_of(&spec));
            let range = spec.range().filter(|_| is_as_cut).unwrap_or_else(|| extremes.range_for(&spec));
            has_changed |=
                member.seen.range(input, &spec).map(|old| old.range).or(spec.range()) != Some(range);
            let is_provisional = (extremes.is_flat() && spec.range() != Some(range))
                || (frame.metadata.is_interim && member.standing.leads_to_result);
            member.seen.ranges[input] = Some(TakenRange { spec, range, is_provisional });
        }
        member.planned.iter_mut().for_each(|planned| planned.is_outdated |= has_changed);
        Ok(has_changed)
    }

    /// Notes the frames of this tick that a member may have clipped, and that no kernel of its own watches.
    pub(super) fn watch_ranges(&mut self, slots: &[Slot]) {
        for (position, member) in self.members.iter().enumerate() {
            for (slot, range) in member.watched_slots() {
                if let Some(image) = slots[slot].ready().and_then(|frame| frame.image()) {
                    let watched = Watched { position, range, quantity: image.spec().quantity() };
                    self.watch.unsubmitted.push((watched, image.clone()));
                }
            }
        }
    }

    /// Finds the extremes of the noted frames, whose kernels must have been submitted. With `is_last`, it waits for all.
    pub(super) fn check_ranges(&mut self, is_last: bool) -> Result<()> {
        self.tell_of_saturation();
        for (watched, image) in std::mem::take(&mut self.watch.unsubmitted) {
            if image.storage().is_on_host() || image.spec().dtype().is_wide() {
                self.judge(&watched, Extremes::of(&image)?.ends);
            } else {
                let values = image.array().astype(DType::F32)?;
                let least = self.on_gpu(|_| np::nanmin(&values, ..)?.started())?;
                let most = self.on_gpu(|_| np::nanmax(&values, ..)?.started())?;
                self.watch.unread.push_back((watched, [least, most]));
            }
        }
        while self.watch.unread.len() > if is_last { 0 } else { MAX_UNREAD } {
            if let Some((watched, [least, most])) = self.watch.unread.pop_front() {
                self.judge(&watched, [least.item::<f32>()?.into(), most.item::<f32>()?.into()]);
            }
        }
        Ok(())
    }

    fn judge(&mut self, watched: &Watched, [least, most]: [f64; 2]) {
        let [floor, ceiling] = watched.range.unclipped(watched.quantity);
        if least < floor || most > ceiling {
            self.members[watched.position].tell_of_clipping(watched.range);
        }
    }
}
