//! What flows through a graph: frames, and the kinds of data that they carry.

mod acquisition;
mod carry;
mod color;
pub mod color_table;
mod evidence;
mod geometry;
mod image;
mod image_kinds;
mod kind;
mod measurements;
mod metadata;
mod mosaic;
mod orientation;
mod piece;
mod pixel_map;
pub(crate) mod pose;
mod region;
mod reindex;
mod samples;
mod scratch;
mod signal;
mod spec;
mod stamped;
mod tiling;
mod value;
mod value_range;
mod waveform;

pub use acquisition::Acquisition;
#[cfg(feature = "cli")]
pub(crate) use acquisition::acquisition_from_json;
pub(crate) use acquisition::{AcquisitionFile, Interned};
#[cfg(feature = "hdf5")]
pub(crate) use acquisition::{MAX_ELEMENTS, MAX_RADIUS, MAX_TRANSMITS, Wave, WaveShape};
pub(crate) use carry::{Meaning, Ported};
pub use color::Color;
pub(crate) use evidence::{Evidence, Growth, Picture, Whence};
pub use geometry::Geometry;
pub(crate) use geometry::length;
pub use image::Image;
pub use image_kinds::{AnyImage, BeamData, ChannelData, ImageOrLabels, Labels, VectorField};
pub(crate) use kind::KindId;
#[doc(hidden)]
pub use kind::Payload;
pub use kind::{Accepts, Kind};
pub use measurements::Measurements;
pub use metadata::Metadata;
pub(crate) use metadata::{BURNED_IN, PLUS_ORIENTATION};
pub use mosaic::{Mosaic, Slot};
pub use orientation::Orientation;
pub(crate) use piece::{Course, Cut};
pub use pixel_map::PixelMap;
pub(crate) use pose::Movement;
pub use pose::Pose;
pub use region::{Region, Scale, Unit};
pub use reindex::Reindex;
pub(crate) use samples::check_waiting;
pub use samples::{SampleRules, Samples};
pub use signal::{Fan, Quantity, RfLayout, Scan};
pub use spec::ImageSpec;
pub use stamped::{Frame, Stamp};
pub use tiling::Tiling;
pub use value::Value;
pub(crate) use value_range::Extremes;
pub use value_range::ValueRange;
pub use waveform::Waveform;
