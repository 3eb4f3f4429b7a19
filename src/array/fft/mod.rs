//! Discrete Fourier transforms of any length, over any axes, with NumPy's meaning.
//!
//! ```
//! use cineflow::array::{self as np, fft};
//!
//! let spectrum = fft::rfft([1f32, 0.0, -1.0, 0.0], -1)?;
//! assert_eq!(*np::asarray(np::abs(&spectrum))?.read::<f32>()?, [0.0, 2.0, 0.0]);
//! let padded = fft::ifft(&spectrum, fft::over(0).lengths([8]).norm(fft::Norm::Ortho))?;
//! assert_eq!(padded.shape(), [8]);
//! # Ok::<(), cineflow::Error>(())
//! ```
//!
//! `f16` and `f32` transform in single precision, `f64` in double, and integers in the device's
//! default float. A [`Plan`] adds callbacks. `docs/fft.md` is the guide.

mod butterfly;
mod convolve;
mod frequencies;
mod functions;
mod line;
mod pass;
mod plan;
mod real;
mod schedule;
mod transform;

pub use convolve::fftconvolve;
pub use frequencies::{fftfreq, fftshift, ifftshift, rfftfreq};
pub use functions::*;
pub use line::clear_cache;
pub use plan::Plan;
pub use schedule::next_fast_len;
pub use transform::Norm;
