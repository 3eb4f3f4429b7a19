//! What MetaImage, NRRD, NIfTI and `.npy` share: a header, and then one plain array of pixels.

mod data;
mod fields;
mod lines;
mod location;
mod numbers;
mod order;
mod recording;

pub(super) use data::{Data, Encoding, End};
pub(super) use fields::Fields;
pub(super) use lines::Lines;
pub(super) use location::{Location, list_dimensions, name_in_header};
pub(super) use order::{Axis, Order};
pub(super) use recording::Raster;
