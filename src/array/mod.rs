//! N-dimensional arrays on any GPU, with NumPy's names and rules.
//!
//! ```
//! use cineflow::DType;
//! use cineflow::array::{self as np, index};
//!
//! let x = np::linspace(0, 3, 4, DType::F32)?;
//! let table = np::asarray(np::sqrt(&x * &x + 16) * x.expand_dims(1))?; // lazy: one kernel
//! let sums = np::sum(table.slice(index![1.., ..;3]), 1)?;
//! assert_eq!(*sums.read::<f32>()?, [9.0, 18.0, 27.0]);
//! # Ok::<(), cineflow::Error>(())
//! ```
//!
//! Views and assignment are methods of [`Array`]; all else is a function here. Element-wise
//! functions are lazy and give an [`Expression`]. The others submit their work at once, and only
//! reading waits for it. `docs/arrays.md` is the guide.

mod dense;
mod expression;
pub mod fft;
pub(crate) mod files;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod host_visible;
mod index;
mod lazy;
mod linalg;
#[cfg(all(feature = "cli", feature = "window"))]
pub(crate) mod loan;
mod number;
mod operators;
mod ops;
mod per_frame;
mod print;
mod promotion;
mod random;
mod rearrange;
mod shape;
mod user;
mod view;

pub use crate::kernel::{DType, Element};
#[cfg(all(feature = "cli", feature = "window"))]
pub(crate) use dense::zeroed_words;
pub use dense::{Array, ReadGuard};
pub use expression::{Expression, asarray};
pub use files::npy::{load, save};
pub use files::npz::{load_npz, savez, savez_compressed};
pub use host_visible::{HostArray, MappedSlice, MappedSliceMut};
pub use index::Index;
pub(crate) use lazy::Given;
#[cfg(feature = "network")]
pub(crate) use lazy::{Formula, Handling, routine};
pub use linalg::covariance::cov;
pub use linalg::decompose::{Eigh, LeastSquares, Svd, eigh, lstsq, solve, svd};
pub use linalg::einsum::einsum;
pub use linalg::matmul::{matmul, tensordot};
pub use linalg::norm::{MatrixNorm, matrix_norm, norm, vector_norm};
pub use linalg::polynomial::{polyfit, polyval};
pub use linalg::sparse::CsrMatrix;
pub use number::Number;
pub use ops::comparison::*;
pub use ops::convolve::*;
pub use ops::creation::*;
pub use ops::differences::*;
pub use ops::elementwise::*;
pub use ops::histogram::*;
pub use ops::joining::*;
pub use ops::padding::*;
pub use ops::quantile::*;
pub use ops::scan::*;
pub use ops::search::*;
pub use ops::select::*;
pub use ops::sort::*;
pub use ops::statistics::*;
pub use ops::totals::*;
pub use ops::triangles::*;
pub use ops::unique::*;
pub use ops::windows::*;
pub(crate) use per_frame::{FRAME_NUMBER, frame_number_of, while_planning};
pub use random::Generator;
pub use shape::{Axes, broadcast_shapes, keepdims};
pub(crate) use shape::{byte_size, checked_size};
pub use user::Arguments;
pub use user::elementwise::ElementwiseKernel;
pub use user::raw::{RawKernel, RawModule};
pub use user::reduction::ReductionKernel;

#[doc(inline)]
pub use crate::index;
