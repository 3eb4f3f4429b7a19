//! Keeps a node that computes in `f32` from giving wrong results for wider types.
//!
//! The node says nothing. Wherever its kernels take a wide input as floats, the plan gets kernels that look at
//! each frame and refuse one whose values would be lost. Plans of narrow types stay as they are.

use super::{Arrival, Place, Plan};
use crate::Result;
use crate::frame::{ImageSpec, Labels};
use crate::graph::node::kernel::Checked;
use crate::graph::node::{Bound, Temporary};
use crate::kernel::{self, Call, Layout};

impl Plan {
    /// The least and the greatest finite value in all channels of `image`, exactly, as an image of two pixels.
    ///
    /// Its type is the [widened](crate::DType::widened) one of `image`. Both are NaN if no value is finite.
    pub fn extremes(&mut self, image: Temporary) -> Result<Temporary> {
        let dtype = image.spec.dtype().widened();
        let image = self.converted(image, dtype)?;
        let last = self.add_chain(self.check_place(image.place)?, kernel::extremes(image.spec.layout())?);
        Ok(Temporary { place: Place::Step(last), spec: ImageSpec::new(2, 1, dtype) })
    }

    /// Says that the node rounds `image` to `f32` where the graph cannot see it, as with `astype`.
    ///
    /// If its type is [wide](crate::DType::is_wide), a frame whose values would be lost is then refused.
    pub fn rounds_to_f32(&mut self, image: Temporary) -> Result<()> {
        self.rounded.push((self.check_place(image.place)?, image.spec.layout()));
        Ok(())
    }

    /// Adds the checks of all that the node rounds. A copy that it sends as it is counts as asked for.
    pub(super) fn check_rounding(&mut self) -> Result<()> {
        let mut rounded = std::mem::take(&mut self.rounded);
        for (step, Checked { call, inputs }) in self.planned.kernels.iter().enumerate() {
            let is_sent = self.planned.outputs.iter().any(|(.., place)| *place == Some(Place::Step(step)));
            let taken = call.rounded_inputs().filter(|_| !(is_sent && call.is_copy()));
            rounded.extend(taken.filter_map(|(input, layout)| Some((place_of(&inputs[input])?, layout))));
        }
        let mut checked = Vec::new();
        for (place, layout) in rounded {
            let origin = self.origin(place, layout).filter(|(place, _)| !checked.contains(place));
            let Some((place, layout)) = origin else { continue };
            checked.push(place);
            let keeps_type =
                self.planned.outputs.iter().any(|(_, spec, _)| promises_digits(spec.layout(), layout));
            let last = self.add_chain(place, kernel::rounding_check(layout, keeps_type, self.node.index)?);
            self.planned.checks.push(last);
        }
        Ok(())
    }

    /// Where the wide values at `place` are before they are moved or given a border. It is `None` for labels,
    /// and for what the node has made of other types, such as counts.
    fn origin(&self, place: Place, layout: Layout) -> Option<(Place, Layout)> {
        match place {
            _ if !layout.dtype.is_wide() => None,
            Place::Input(input) => {
                let Arrival::Image(spec) = self.planned.arrivals[input] else { return None };
                let is_labels = self.feeds[input].as_ref().is_some_and(|feed| feed.kind.is::<Labels>());
                (spec.dtype() == layout.dtype && !is_labels).then_some((place, layout))
            }
            Place::Earlier { history, .. } => self.origin(self.planned.histories[history].place, layout),
            Place::Step(step) => {
                let Checked { call, inputs } = &self.planned.kernels[step];
                let alike =
                    inputs.iter().zip(call.layouts()).filter(|(_, given)| given.dtype == layout.dtype);
                let origins: Vec<_> =
                    alike.filter_map(|(bound, given)| self.origin(place_of(bound)?, given)).collect();
                match origins[..] {
                    [] => None,
                    [only] if !call.stays_in_place() => Some(only),
                    _ => Some((place, layout)),
                }
            }
            Place::State(_) | Place::Misfit => None,
        }
    }

    /// Adds calls that each read the one before, and gives the step of the last.
    fn add_chain(&mut self, mut read: Place, calls: Vec<Call>) -> usize {
        for call in calls {
            self.planned.kernels.push(Checked { call, inputs: vec![read.into()] });
            read = Place::Step(self.planned.kernels.len() - 1);
        }
        self.planned.kernels.len() - 1
    }
}

/// Whether a result's type suggests that it has all the digits of its input.
pub(in crate::graph::node) fn promises_digits(result: Layout, input: Layout) -> bool {
    result.dtype.is_wide() && result.dtype.is_float() == input.dtype.is_float()
}

fn place_of(bound: &Bound) -> Option<Place> {
    match bound {
        Bound::Input(input) => Some(Place::Input(*input)),
        Bound::Planned(place) => Some(*place),
        Bound::Storage(_) | Bound::FrameNumber | Bound::PieceNumber => None,
    }
}
