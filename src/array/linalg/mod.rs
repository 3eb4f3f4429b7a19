//! Linear algebra. Products and norms run on the device; decompositions on the host.

pub(super) mod decompose;
pub(super) mod einsum;
pub(super) mod matmul;
pub(super) mod norm;
pub(super) mod segments;
pub(super) mod sparse;
mod subscripts;
mod tiles;
