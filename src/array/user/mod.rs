//! Users' own kernels: element-wise, reductions, and whole modules.

mod arguments;
pub(super) mod elementwise;
pub(super) mod raw;
pub(super) mod reduction;
mod snippet;

pub use arguments::Arguments;
