//! Shaders and kernels: what a node hands over to run on the device. `docs/kernels.md` and
//! `docs/shaders.md` are the guides.
//!
//! Inside, the composer joins pieces of WGSL into as few kernels as possible. Every image, stored or
//! computed, is a pair of WGSL functions: `get(i)` gives pixel `i` in C order and `get4(q)` gives pixels
//! `4q` to `4q + 3`. Fusing two pieces means that one calls the other's functions where it would have
//! read a buffer.
//!
//! Fusion must not change a result, so each piece's value is rounded to its element type even
//! when it is never stored.

mod access;
mod bindings;
mod builder;
mod cell;
mod convert;
mod depth;
mod dtype;
mod exact;
mod fusion;
mod grid;
mod interface;
mod layout;
mod library;
mod loads;
mod module;
mod parameters;
mod piece;
mod program;
mod rounding;
mod shader;
mod signature;
pub(crate) mod tokens;
mod tuning;
mod value;
mod wgsl;

pub(crate) use bindings::max_bindings;
pub use builder::{Argument, Kernel};
pub(crate) use convert::converted;
pub use dtype::{DType, Element};
pub(crate) use fusion::{Call, Operand, Step};
pub(crate) use grid::WORKGROUP_SIZE;
pub use grid::grid;
pub(crate) use interface::LIBRARY as CONVERSIONS;
pub(crate) use layout::{Layout, check_elements};
pub(crate) use library::{inlined_tokens, linked};
pub(crate) use parameters::Parameters;
pub(crate) use program::Program;
pub(crate) use rounding::{extremes, rounding_check};
pub use shader::Scalar;
pub(crate) use shader::{Form, Reach};
pub(crate) use tokens::listed;
pub use wgsl::Wgsl;

pub use crate::include_wgsl;

/// Looks at WGSL as tokens, for a node that takes code from its user.
pub mod syntax {
    pub use super::depth::is_too_deep;
    pub use super::tokens::{is_expression, is_name, split, words};
}
