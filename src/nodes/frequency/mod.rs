//! Nodes that work in the frequency domain.

mod filter;
mod hilbert;
mod spectrum;

pub use filter::FrequencyFilter;
pub use hilbert::Hilbert;
pub(super) use hilbert::hilbert_transform;
pub use spectrum::Spectrum;

use crate::{Array, DType, Gpu, Image, ImageSpec, Input, Plan, Result};

/// Converts an image to single precision, unless it is in double already and the device has that.
fn floats(plan: &mut Plan, input: Input<Image>) -> Result<Array> {
    let image = plan.image(input)?;
    if image.spec().dtype() == DType::F64 && Gpu::current()?.supports(DType::F64) {
        return Ok(plan.array_of(image));
    }
    plan.rounds_to_f32(image)?;
    plan.array_of(image).astype(DType::F32)
}

/// All axes of an image's array but the channels.
fn spatial_axes(spec: &ImageSpec) -> Vec<isize> {
    (0..2 + isize::from(spec.depth().is_some())).collect()
}
