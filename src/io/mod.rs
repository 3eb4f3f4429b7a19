//! File formats and protocols, and the sources and sinks that stream them.
//!
//! Readers give stored values in stored order, and check a header's sizes against the file
//! before they allocate anything for it.

mod channel_data;
mod companions;
#[cfg(feature = "dicom")]
mod dicom;
mod format;
#[cfg(fuzzing)]
#[allow(missing_docs)]
pub mod fuzzing;
mod igtl;
mod listing;
mod metaimage;
mod nifti;
mod npy;
mod nrrd;
mod picture;
mod planar;
mod plus;
mod privacy;
mod raster;
mod read_ahead;
mod rescale;
mod sequence;
mod slices;
mod streamer;
mod table_writer;
mod tiff;
mod units;
mod video;
mod watch;
mod writer;

#[cfg(feature = "cli")]
pub(crate) use companions::{files_of, owned_by};
pub use igtl::{IgtlAddress, IgtlSink, IgtlSource, IgtlTracking};
pub use streamer::FileStreamer;
pub use table_writer::TableWriter;
pub use video::Camera;
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) use watch::version_of;
pub use writer::FileWriter;
#[cfg(feature = "cli")]
pub(crate) use {format::extension, format::is_extension_known, privacy::Privacy};
