//! NumPy's files: `.npy` for one array, and `.npz`, a zip archive of those.

pub(crate) mod header;
pub(super) mod npy;
pub(crate) mod npz;
