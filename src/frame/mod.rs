//! What flows through a graph: frames, and the kinds of data that they carry.

mod geometry;
mod image;
mod kind;
mod metadata;
mod scratch;
mod spec;
mod stamped;

pub use geometry::Geometry;
pub use image::{Image, ImageOrLabels, Labels};
pub use kind::{Accepts, Kind};
pub(crate) use kind::{KindId, Payload};
pub use metadata::Metadata;
pub use spec::ImageSpec;
pub use stamped::{Frame, Stamp};
