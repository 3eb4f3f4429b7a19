//! N-dimensional arrays, and the composer that turns WGSL pieces into kernels over them.
//!
//! An array never changes once it is made; that is what lets threads share it without copies.

pub(crate) mod compose;
mod dense;
mod dtype;

pub(crate) use dense::byte_size;
pub use dense::{Array, ReadGuard};
pub use dtype::{DType, Element};
