//! Nodes that work in the frequency domain.

mod filter;
mod hilbert;
mod spectrum;

pub use filter::FrequencyFilter;
pub use hilbert::Hilbert;
pub(super) use hilbert::hilbert_transform;
pub use spectrum::Spectrum;

use crate::{Array, DType, ImageSpec, Result};

/// Converts an image to single precision, unless it is in double already.
fn floats(image: &Array) -> Result<Array> {
    image.astype(if image.dtype() == DType::F64 { DType::F64 } else { DType::F32 })
}

/// All axes of an image's array but the channels.
fn spatial_axes(spec: &ImageSpec) -> Vec<isize> {
    (0..2 + isize::from(spec.depth().is_some())).collect()
}
