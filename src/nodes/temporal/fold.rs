//! Combines any number of frames, a few at a time.

use crate::graph::Temporary;
use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{DType, ImageSpec, Kernel, Plan, Result};

/// With the output, these fill the eight buffers that every device can bind.
const FRAMES_PER_PASS: usize = 7;

/// What is made of frames.
#[derive(Clone, Copy)]
pub(super) enum Fold {
    /// The mean of the frames, each counting by its weight.
    Mean,
    /// Each pixel's greatest value.
    Greatest,
}

impl Fold {
    /// Combines at least one frame, each with its weight, into an image of `spec`.
    pub fn plan(
        self,
        plan: &mut Plan,
        mut frames: Vec<(Temporary, f32)>,
        spec: ImageSpec,
    ) -> Result<Temporary> {
        let total: f32 = frames.iter().map(|(_, weight)| weight).sum();
        let dtype = frames.first().map_or(spec.dtype(), |(frame, _)| frame.spec().dtype());
        while frames.len() > FRAMES_PER_PASS {
            let some = frames.split_off(frames.len() - FRAMES_PER_PASS);
            let so_far = spec.with_dtype(if matches!(self, Self::Mean) { DType::F32 } else { spec.dtype() });
            frames.push((plan.temporary(so_far, self.kernel(&some, 1.0, dtype))?, 1.0));
        }
        plan.temporary(spec, kernels::noting_clips(self.kernel(&frames, total, dtype), dtype, spec.dtype()))
    }

    fn kernel(self, frames: &[(Temporary, f32)], total: f32, dtype: DType) -> Kernel {
        let kernel = match self {
            Self::Greatest if dtype.size() == 8 => greatest_exactly(frames.len()),
            _ => self.in_32_bits(frames, total),
        };
        frames
            .iter()
            .enumerate()
            .fold(kernel, |kernel, (k, &(frame, _))| kernel.bind(&format!("frame{k}"), frame))
    }

    fn in_32_bits(self, frames: &[(Temporary, f32)], total: f32) -> Kernel {
        let numbers = 0..frames.len();
        let (form, value) = match self {
            Self::Mean => (
                "float",
                format!(
                    "({}) / params.total",
                    numbers.map(|k| format!("params.weight{k} * frame{k}")).collect::<Vec<_>>().join(" + ")
                ),
            ),
            Self::Greatest => (
                "exact",
                numbers.skip(1).fold("frame0".into(), |so_far, k| format!("max({so_far}, frame{k})")),
            ),
        };
        let arguments =
            Vec::from_iter((0..frames.len()).map(|k| format!("frame{k}: output_{form}"))).join(", ");
        let wgsl = wgsl!("temporal/fold.wgsl").define("FRAMES", arguments).define("FORM", form);
        Kernel::pixel(wgsl.define("VALUE", value))
            .parameters("weight", frames.iter().map(|(_, weight)| *weight))
            .parameter("total", total)
    }
}

fn greatest_exactly(frames: usize) -> Kernel {
    let names = Vec::from_iter((0..frames).map(|k| format!("frame{k}")));
    let value = names
        .iter()
        .skip(1)
        .fold("frame0".into(), |so_far: String, name| format!("greater({so_far}, {name})"));
    let wgsl = wgsl!("temporal/greatest_exact.wgsl").define("FRAMES", names.join(": Number, ") + ": Number");
    Kernel::exact(wgsl.define("VALUE", value), &Vec::from_iter(names.iter().map(String::as_str)))
}
