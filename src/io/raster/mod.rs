//! What MetaImage, NRRD, NIfTI and `.npy` share: a header, and then one plain array of pixels.

mod data;
mod fields;
mod lines;
mod location;
mod numbers;
mod order;
mod recording;

pub(super) use data::{Data, Encoding};
pub(super) use fields::Fields;
pub(super) use lines::Lines;
pub(super) use location::{Location, list_dimensions};
pub(super) use order::{Axis, Order};
pub(super) use recording::Raster;
