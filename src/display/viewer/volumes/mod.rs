//! A volume as three planes through a crosshair.

pub(super) mod crosshair;
mod outline;
mod queries;
mod voxels;

pub(super) use outline::Outline;
pub(super) use queries::Anchor;
pub(super) use voxels::Voxels;
