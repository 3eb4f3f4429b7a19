//! What flows through a graph: frames, and the kinds of data that they carry.

mod color;
mod geometry;
mod image;
mod image_kinds;
mod kind;
mod measurements;
mod metadata;
mod reindex;
mod scratch;
mod spec;
mod stamped;
mod value;

pub use color::Color;
pub use geometry::Geometry;
pub use image::Image;
pub use image_kinds::{AnyImage, ImageOrLabels, Labels, VectorField};
pub use kind::{Accepts, Kind};
pub(crate) use kind::{KindId, Payload};
pub use measurements::Measurements;
pub use metadata::Metadata;
pub(crate) use reindex::Reindex;
pub use spec::ImageSpec;
pub use stamped::{Frame, Stamp};
pub use value::Value;
