//! The kernels that only networks need. All other operators are array expressions.

mod convolution;
mod pooling;
mod resampling;
mod tiling;
mod transposed;
mod window;

pub(super) use convolution::Convolution;
pub(super) use pooling::{Pooling, pool};
pub(super) use resampling::{Taps, resample};
pub(super) use window::Window;

/// Longer loops are not written out, as they would take long to compile.
const MAX_UNROLLED_TAPS: usize = 32;

/// Embeds a file of `shaders/network/`.
macro_rules! shader {
    ($path:literal) => {
        $crate::Wgsl::named(
            concat!("shaders/network/", $path),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/network/", $path)),
        )
    };
}

use shader;
