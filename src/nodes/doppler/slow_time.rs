//! The ensemble that a Doppler node works on: a stack that comes whole, or frames that it gathers.

use std::f64::consts::TAU;

use crate::frame::Quantity;
use crate::nodes::shader;
use crate::nodes::shared::Gatherer;
use crate::nodes::ultrasound::{acquisition, table};
use crate::{BeamData, Context, DType, Error, Image, ImageSpec, Input, Kernel, Plan, Result};

const USUAL_FRAMES: u32 = 16;
/// Keeps a thread's loops short.
const MAX_FRAMES: usize = 1024;

#[derive(Default)]
pub(super) struct SlowTime {
    pub gatherer: Gatherer,
    /// How many earlier frames a result needs.
    pub history: u64,
}

impl SlowTime {
    /// Gives the stack's spec. `frames` and `step` are the node's parameters.
    pub fn plan(
        &mut self,
        plan: &Plan,
        input: Input<BeamData>,
        frames: Option<u32>,
        step: Option<u32>,
    ) -> Result<ImageSpec> {
        self.plan_for(Self::iq(plan, input)?, frames, step)
    }

    pub fn iq(plan: &Plan, input: Input<BeamData>) -> Result<ImageSpec> {
        let spec = plan.spec(input)?;
        if spec.channels() != 2 || spec.extent()[2] > MAX_FRAMES {
            return Err(plan.mismatch(
                input,
                format!(
                    "beamformed IQ, in ensembles of at most {MAX_FRAMES} (put `demodulate` before `beamform`)"
                ),
            ));
        }
        Ok(spec)
    }

    pub fn plan_for(&mut self, spec: ImageSpec, frames: Option<u32>, step: Option<u32>) -> Result<ImageSpec> {
        let (stack, gathered) = match (spec.depth().filter(|depth| *depth > 1), frames) {
            (Some(depth), Some(frames)) if depth != frames as usize => {
                return Err(Error::parameter(
                    "ensemble",
                    frames,
                    format!("{depth} or nothing, as the frames come in ensembles of {depth}"),
                ));
            }
            (Some(_), _) if let Some(step) = step => {
                return Err(Error::parameter(
                    "step",
                    step,
                    "nothing, as the frames come in ensembles; set it where they are gathered",
                ));
            }
            (Some(_), _) => (spec, 1),
            (None, frames) => {
                let frames = frames.unwrap_or(USUAL_FRAMES) as usize;
                (spec.with_depth(frames), frames)
            }
        };
        self.history = gathered as u64 - 1;
        self.gatherer.plan(stack, gathered, step.map_or(gathered, |step| step as usize))?;
        Ok(stack.with_quantity(Quantity::Beamformed))
    }

    pub fn next(&mut self, context: &mut Context, input: Input<BeamData>) -> Result<Option<Image>> {
        let frame = context.input(input)?;
        self.gatherer.add(context, &frame)
    }
}

/// The methods of `Process` that every node with a `slow_time` field shares. A seek also clears the
/// field that is named.
macro_rules! gathers {
    ($($forgotten:ident)?) => {
        fn describe(&self) -> $crate::Description<Self> {
            Self::description()
        }

        fn reset(&mut self) {
            self.slow_time.gatherer.reset();
            $(self.$forgotten = Default::default();)?
        }

        fn history(&self) -> u64 {
            self.slow_time.history
        }

        fn finish(&mut self, has_failed: bool) -> $crate::Result<()> {
            self.slow_time.gatherer.finish(has_failed)
        }
    };
}

pub(super) use gathers;

/// In metres per second.
pub(super) fn nyquist_velocity(spec: &ImageSpec) -> Result<f64> {
    acquisition(spec)?.nyquist_velocity().ok_or_else(|| {
        Error::invalid("the acquisition has no `prf_hz`; add the transmits per second, in hertz")
    })
}

pub(super) fn flat(stack: &ImageSpec, form: Quantity) -> ImageSpec {
    stack.with_depth(None).with_channels(1).with_dtype(DType::F32).with_quantity(form)
}

/// Each pixel's lag-one autocorrelation and mean power, averaged over a Hamming window of `smooth`
/// pixels.
pub(super) fn moments(context: &mut Context, stack: &Image, smooth: u32) -> Result<Image> {
    let spec = flat(stack.spec(), Quantity::Unknown).with_channels(4);
    let mut moments =
        context.compute(spec, Kernel::pixel(shader!("doppler/moments.wgsl")).bind("stack", stack))?;
    if smooth > 1 {
        let window: Vec<f64> = (0..smooth)
            .map(|tap| 0.54 - 0.46 * (TAU * f64::from(tap) / f64::from(smooth - 1)).cos())
            .collect();
        let weights =
            table(window.iter().map(|weight| [(weight / window.iter().sum::<f64>()) as f32]).collect())?;
        for axis in 0..2 {
            let kernel = Kernel::pixel(shader!("doppler/smooth.wgsl")).count("AXIS", axis);
            moments = context.compute(spec, kernel.bind("moments", &moments).bind("weights", &weights))?;
        }
    }
    Ok(moments)
}

pub(super) fn power(context: &mut Context, moments: &Image) -> Result<Image> {
    let kernel = Kernel::pixel("fn pixel(moments: vec4<f32>) -> f32 { return moments.z; }");
    context.compute(flat(moments.spec(), Quantity::Power), kernel.bind("moments", moments))
}
