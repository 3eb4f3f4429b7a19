//! What a plan asks and says of its frames' meaning.

use super::{Arrival, Feed, Place, Plan, Planned, trial};
use crate::frame::{Course, Evidence, ImageSpec, KindId, Meaning, Ported, ValueRange};
use crate::graph::node::{Bound, Input, Kernel};
use crate::{Result, include_wgsl};

/// What the frames so far have shown, beyond their specs.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    /// The range of each input whose values were looked at.
    pub ranges: Vec<Option<TakenRange>>,
    /// A frame had poses, so it matters whether the node moves pixels.
    pub is_tracked: bool,
    /// What the trials of the last plan showed, if that holds for the next.
    pub evidence: Vec<Evidence>,
    /// How the pieces that arrive were cut, and have been moved since.
    pub course: Option<Course>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TakenRange {
    /// The spec of the frame that it was taken for.
    pub spec: ImageSpec,
    pub range: ValueRange,
    /// That frame was flat or an interim result, so the next is looked at too.
    pub is_provisional: bool,
}

impl Seen {
    /// The range that was taken for an input, unless its values have since become something else.
    pub fn range(&self, input: usize, spec: &ImageSpec) -> Option<TakenRange> {
        let values = |spec: &ImageSpec| (spec.dtype(), spec.quantity(), spec.range());
        self.ranges.get(input).copied().flatten().filter(|taken| values(&taken.spec) == values(spec))
    }
}

/// The first input that has an image. The outputs' meaning starts as its own.
pub(crate) fn leading(arrivals: &[Arrival], feeds: &[Option<Feed>]) -> Option<(usize, Ported)> {
    arrivals.iter().zip(feeds).enumerate().find_map(|(input, both)| match both {
        (Arrival::Image(spec), Some(feed)) => {
            Some((input, Ported { spec: spec.inherited(), kind: feed.kind }))
        }
        _ => None,
    })
}

impl Plan {
    /// The values from black to white at `input`, for a default that depends on brightness.
    ///
    /// It is the spec's [range](ImageSpec::range) if that has one. Otherwise the graph takes it from the first
    /// frame that is not flat, and plans the node again.
    pub fn range<K>(&mut self, input: Input<K>) -> Result<ValueRange> {
        let spec = self.spec(input)?;
        let range = spec.range().unwrap_or(ValueRange::of_type(spec.dtype()));
        if !matches!(&self.planned.arrivals[input.0.index], Arrival::Image(arriving) if arriving.settled_range().is_some())
        {
            self.planned.ranged_inputs.push(input.0.index);
        }
        Ok(range)
    }

    /// Like [`Plan::range`], for a node that clips to it. The user is told when a frame has values outside.
    pub fn clipping_range<K>(&mut self, input: Input<K>) -> Result<ValueRange> {
        let (range, spec) = (self.range(input)?, self.spec(input)?);
        if !range.may_clip(spec.dtype()) {
            return Ok(range);
        }
        self.planned.clipped_inputs.push((input.0.index, range));
        if !self.taken.is_empty() && !spec.dtype().is_wide() {
            let [least, most] = range.unclipped(spec.quantity()).map(|end| (end as f32).max(f32::MIN));
            let watch = Kernel::pixel(include_wgsl!("../../../../shaders/frame/watch_range.wgsl"));
            let watch = watch.parameter("least", least).parameter("most", most).noting_clips();
            self.temporary(spec, watch.bind("value", input))?;
            self.watches.push((input.0.index, self.planned.kernels.len() - 1));
        }
        Ok(range)
    }

    /// Like [`Plan::clipping_range`], for a sink that runs `kernel` on each frame. That must spread the range
    /// over all of its output's type, so that it saturates where a value lies outside.
    #[cfg(feature = "window")]
    pub(crate) fn range_clipped_by<K>(&mut self, input: Input<K>, kernel: &mut Kernel) -> Result<ValueRange> {
        let range = self.range(input)?;
        if range.may_clip(self.spec(input)?.dtype()) {
            (kernel.note, self.planned.clips_to) = (Some(self.node.note()), Some(range));
        }
        Ok(range)
    }

    /// Has the kernels read each clipped input through its watch, which costs no pass over the frame.
    ///
    /// The executor looks at the inputs that are left: wide ones, and those of a node with code of its own.
    pub(super) fn attach_watches(&mut self) {
        if !self.planned.is_computed() {
            return;
        }
        for &(input, step) in &self.watches {
            let later = self.planned.kernels[step + 1..].iter_mut().flat_map(|kernel| &mut kernel.inputs);
            for bound in later.filter(|bound| matches!(**bound, Bound::Input(index) if index == input)) {
                *bound = Place::Step(step).into();
                let watched = self.planned.clipped_inputs.extract_if(.., |(clipped, _)| *clipped == input);
                self.planned.clips_to = watched.last().map(|(_, range)| range).or(self.planned.clips_to);
            }
        }
    }

    /// Says that the node runs code of its user's, so that it cannot state what that changes.
    ///
    /// The graph then tries the kernels on a test picture, to see whether they move pixels or rescale values.
    pub fn runs_foreign_code(&mut self) {
        self.is_foreign = true;
    }

    /// Adds a pose to every frame that the node sends, as [`Metadata::calibrate`](crate::Metadata::calibrate) does.
    pub fn calibrate(&mut self, space: &str, matrix: [[f64; 4]; 4]) {
        self.planned.calibrations.push((space.into(), matrix));
    }

    /// An input's spec as the node sees it: with the range that was taken, and with nothing stated yet.
    pub(super) fn as_seen(&self, input: usize, mut spec: ImageSpec) -> ImageSpec {
        if let Some(taken) = self.seen.range(input, &spec) {
            spec.set_range(Some(taken.range));
        }
        spec.inherited()
    }

    /// Completes each output's spec with all that the node did not say, and notes how its pixels have moved.
    pub(super) fn carry_meaning(&mut self, kinds: &[KindId]) {
        let Some((index, mut input)) = leading(&self.planned.arrivals, &self.feeds) else { return };
        input.spec = self.as_seen(index, input.spec);
        let mut meanings = vec![None; kinds.len()];
        for position in 0..self.planned.outputs.len() {
            let (output, spec, place) = self.planned.outputs[position];
            let mut meaning = Meaning::new(input, Ported { spec, kind: kinds[output] });
            let trial = place.map(|place| trial::Trial {
                plan: self,
                input: (index, input.spec),
                output: (place, spec),
            });
            let earlier = self.seen.evidence.get(position).copied();
            let (evidence, awaits_poses) =
                trial.map(|trial| trial.evidence(&meaning, earlier)).unwrap_or_default();
            evidence.correct(&input.spec, &mut meaning);
            self.planned.evidence.push(evidence);
            self.planned.awaits_poses |= awaits_poses;
            for arrival in &self.planned.arrivals[index + 1..] {
                if let Arrival::Image(other) = arrival {
                    meaning.place_like(other);
                }
            }
            (self.planned.outputs[position].1, meanings[output]) = (meaning.spec, Some(meaning));
        }
        self.planned.meanings = meanings;
    }
}

impl Planned {
    /// Whether these arrivals are the plan's own, but for where their known places lie.
    pub fn differs_only_in_place(&self, arrivals: &[Arrival]) -> bool {
        let but_place = |arrival: &Arrival| match arrival {
            Arrival::Image(spec) => Arrival::Image(spec.with_geometry(spec.geometry().with_origin([0.0; 3]))),
            other => *other,
        };
        self.arrivals.iter().map(but_place).eq(arrivals.iter().map(but_place))
    }

    /// The meaning that the plan gives an output.
    pub fn meaning(&self, output: usize) -> Option<&Meaning> {
        self.meanings.get(output)?.as_ref()
    }
}
