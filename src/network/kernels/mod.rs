//! The kernels that only networks need. All other operators are array expressions.

mod convolution;
mod joining;
mod pooling;
mod resampling;
mod softmax;
mod tiling;
mod transposed;
mod window;

pub(super) use convolution::Convolution;
pub(super) use joining::joined;
pub(super) use pooling::{Pooling, pool};
pub(super) use resampling::{Taps, resample};
pub(super) use softmax::short_softmax;
pub(super) use window::Window;

/// Writes out a kernel's loop of so many `rounds`, unless that would take long to compile.
fn unrolled_if_short(kernel: crate::Kernel, rounds: usize) -> crate::Kernel {
    if rounds <= 32 { kernel.unrolled() } else { kernel }
}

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
