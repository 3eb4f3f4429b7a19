//! Combines any number of frames, a few at a time.

use crate::kernel::listed;
use crate::{Context, DType, Image, ImageSpec, Kernel, Result};

/// With the output, these fill the eight buffers that every device can bind.
const FRAMES_PER_PASS: usize = 7;

/// What is made of frames.
#[derive(Clone, Copy)]
pub(super) enum Fold {
    /// Their mean, each counting by its weight.
    Mean,
    Greatest,
}

impl Fold {
    /// Combines at least one frame, each with its weight, into an image of `spec`.
    pub fn run(self, context: &mut Context, mut frames: Vec<(Image, f32)>, spec: ImageSpec) -> Result<Image> {
        let total: f32 = frames.iter().map(|(_, weight)| weight).sum();
        while frames.len() > FRAMES_PER_PASS {
            let some = frames.split_off(frames.len() - FRAMES_PER_PASS);
            let so_far = spec.with_dtype(if matches!(self, Self::Mean) { DType::F32 } else { spec.dtype() });
            frames.push((context.compute(so_far, self.kernel(&some, 1.0))?, 1.0));
        }
        context.compute(spec, self.kernel(&frames, total))
    }

    fn kernel(self, frames: &[(Image, f32)], total: f32) -> Kernel {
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
        let arguments = listed(frames.len(), |k| format!("frame{k}: output_{form}"));
        let kernel = Kernel::pixel(format!("fn pixel({arguments}) -> output_{form} {{ return {value}; }}"))
            .parameters("weight", frames.iter().map(|(_, weight)| *weight))
            .parameter("total", total);
        frames
            .iter()
            .enumerate()
            .fold(kernel, |kernel, (k, (frame, _))| kernel.bind(&format!("frame{k}"), frame))
    }
}
