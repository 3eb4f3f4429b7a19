//! Runs a plan's kernels on test pictures, to check what was assumed of their result's meaning.
//!
//! It does so only where a wrong assumption would matter, because it costs a compilation.

use std::sync::Arc;

use super::{Arrival, Place, Plan};
use crate::array::DType;
use crate::frame::{Evidence, Extremes, Growth, Image, ImageSpec, Meaning, Movement, Picture, Scan, Whence};
use crate::gpu::{Label, Recorder, Role, Storage};
use crate::graph::node::Bound;
use crate::kernel::{Operand, Program, Step};
use crate::{Error, Gpu, Result};

/// Making a test picture with more values than this would delay the start noticeably.
const MAX_VALUES: usize = 1 << 24;
/// The test picture for a quantity has values from 10⁻³ to 10⁹, so that some pass any threshold.
const DECADES: [f64; 2] = [-3.0, 9.0];

pub(super) struct Trial<'a> {
    pub plan: &'a Plan,
    /// The leading input, by its index.
    pub input: (usize, ImageSpec),
    pub output: (Place, ImageSpec),
}

/// An image whose pixels are `value` of numbers from 0 to 1, which are the same in every call.
fn noise(spec: &ImageSpec, value: impl Fn(f64) -> f64) -> Result<Image> {
    let scrambled = |pixel: u64| {
        let mixed = (pixel + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 11) as f64 / (1u64 << 53) as f64
    };
    Image::of_numbers(*spec, |index| value(scrambled((index / spec.channels()) as u64)))
}

impl Trial<'_> {
    /// What the kernels show of all that `meaning` assumes, unless an `earlier` trial has shown that.
    ///
    /// It also says whether it left out a check that would matter for a tracked frame.
    pub fn evidence(&self, meaning: &Meaning, earlier: Option<Evidence>) -> (Evidence, bool) {
        let (plan, input) = (self.plan, &self.input.1);
        let Place::Step(last) = self.output.0 else { return Default::default() };
        let kernels = &plan.planned.kernels;
        let reads_input = |bound: &Bound| matches!(bound, Bound::Input(_) | Bound::Planned(Place::Input(_)));
        let is_direct = kernels[last].inputs.iter().any(reads_input);
        let is_remap = is_direct && kernels[last].call.is_remap();
        let may_move = meaning.assumes_place && kernels.iter().any(|kernel| !kernel.call.stays_in_place());
        // Most filters read many pixels for each, and are tried only for tracked frames.
        let is_suspect = plan.is_foreign || is_remap || (is_direct && kernels[last].call.picks_pixels());
        let geometry = input.geometry();
        let is_placed = geometry.spacing().is_some()
            || !geometry.regions().is_empty()
            || geometry.scan() != Scan::Unstated;
        let checks_place = may_move && ((is_placed && is_suspect) || plan.seen.is_tracked);
        let checks_range = meaning.assumes_range && plan.is_foreign;
        let checks_quantity = meaning.assumes_quantity
            && input.dtype().is_float()
            && !matches!(meaning.movement, Movement::Known { .. });
        let awaits_poses = may_move && !checks_place;
        if let Some(earlier) = earlier {
            return (earlier, awaits_poses);
        }
        let mut evidence = Evidence::default();
        // A kernel that fails here will fail on the frames too, and is reported then.
        if checks_place || checks_range {
            let found = self.on_its_range().ok();
            let whence = found.map_or(Whence::Unclear, |(whence, _)| whence);
            // A filter need not resemble its input, but a remap that does not has moved the pixels.
            evidence.whence =
                Some(whence).filter(|whence| checks_place && (is_remap || *whence != Whence::Unclear));
            evidence.extremes = found.map(|(_, extremes)| extremes);
        }
        if checks_quantity {
            evidence.growth = self.growth().ok();
        }
        (evidence, awaits_poses)
    }

    /// Tries a picture whose pixels are all near black or near white, so that it shows through any threshold.
    fn on_its_range(&self) -> Result<(Whence, [Extremes; 2])> {
        let (given, result) = self.run(|spec| {
            let (least, most) = match (spec.range(), spec.dtype()) {
                (None, DType::F16) => (0.0, 1e4),
                (None, dtype) if dtype.is_float() => (0.0, 10f64.powf(DECADES[1])),
                (range, dtype) => range.map_or(dtype.display_range(), |range| (range.min(), range.max())),
            };
            let is_known = spec.range().is_some();
            noise(spec, |share| match share < 0.5 {
                true => least + share * if is_known { (most - least) / 50.0 } else { 1e-3 },
                false => most - (share - 0.49) * (most - least) / 50.0,
            })
        })?;
        Ok((
            Whence::of(&Picture::of(&given)?, &Picture::of(&result)?),
            [Extremes::of(&given)?, Extremes::of(&result)?],
        ))
    }

    fn growth(&self) -> Result<Growth> {
        let [least, most] = if self.input.1.dtype() == DType::F16 { [-2.0, 2.0] } else { DECADES };
        let run = |factor: f64| {
            self.run(|spec| match spec.quantity() == self.input.1.quantity() {
                true => noise(spec, |share| factor * 10f64.powf(least + share * (most - least))),
                false => noise(spec, |_| 1.0),
            })
        };
        let ((low, of_low), (high, of_high)) = (run(1.0)?, run(4.0)?);
        let given = [&Picture::of(&low)?, &Picture::of(&high)?];
        Ok(Growth::between(given, [&Picture::of(&of_low)?, &Picture::of(&of_high)?]))
    }

    /// Gives the leading input's test picture and the result, as of a stream's first frame.
    fn run(&self, picture: impl Fn(&ImageSpec) -> Result<Image>) -> Result<(Image, Image)> {
        let planned = &self.plan.planned;
        let test = |(input, arrival): (usize, &Arrival)| match arrival {
            Arrival::Image(spec) if spec.pixels() * spec.channels() > MAX_VALUES => {
                Err(Error::too_large("the frames are too large to try the node on"))
            }
            Arrival::Image(spec) => picture(&self.plan.as_seen(input, *spec)).map(Some),
            _ => Ok(None),
        };
        let pictures: Vec<_> = planned.arrivals.iter().enumerate().map(test).collect::<Result<_>>()?;
        let missing = || Error::device("a kernel's input is missing");
        let mut given: Vec<Arc<Storage>> = Vec::new();
        let mut operand = |bound: &Bound| {
            let mut place = match bound {
                Bound::Input(input) => Place::Input(*input),
                Bound::Planned(place) => *place,
                Bound::FrameNumber | Bound::PieceNumber => {
                    given.push(crate::array::frame_number_of(0, 0));
                    return Ok(Operand::Given(given.len() - 1));
                }
                Bound::Storage(storage) => {
                    given.push(storage.clone());
                    return Ok(Operand::Given(given.len() - 1));
                }
            };
            loop {
                place = match place {
                    Place::Earlier { history, .. } => planned.histories[history].place,
                    Place::State(state) => planned.states[state].first,
                    Place::Step(step) => return Ok(Operand::Step(step)),
                    Place::Input(input) => {
                        given.push(pictures[input].as_ref().ok_or_else(missing)?.storage().clone());
                        return Ok(Operand::Given(given.len() - 1));
                    }
                    Place::Misfit => return Err(missing()),
                };
            }
        };
        let mut steps = Vec::new();
        for (step, kernel) in planned.kernels.iter().enumerate() {
            let inputs = kernel.inputs.iter().map(&mut operand).collect::<Result<_>>()?;
            steps.push(Step {
                call: kernel.call.clone(),
                inputs,
                is_kept: self.output.0 == Place::Step(step),
            });
        }
        let mut recorder = Recorder::new(&Gpu::current()?);
        let program = Program::new(recorder.gpu(), &steps, true, |_| Label::from("a trial".to_owned()))
            .map_err(|(_, error)| error)?;
        let results = program.record(&mut recorder, &given, |_| Role::Device)?;
        recorder.submit_paced()?;
        let result = steps.iter().zip(results).find_map(|(step, result)| result.filter(|_| step.is_kept));
        let leading = pictures[self.input.0].clone().ok_or_else(missing)?;
        Ok((leading, Image::from_storage(self.output.1, result.ok_or_else(missing)?)))
    }
}
