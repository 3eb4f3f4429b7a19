//! File formats and protocols, and the sources and sinks that stream them.
//!
//! Readers give stored values in stored order, and check a header's sizes against the file
//! before they allocate anything for it. To add a format of your own, see [`Format`].

mod channel_data;
mod companions;
#[cfg(feature = "dicom")]
mod dicom;
#[cfg(feature = "hdf5")]
mod echoes;
mod encoded_writer;
pub mod export;
mod format;
mod formats;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
#[cfg(feature = "hdf5")]
mod hdf5;
mod igtl;
#[cfg(any(feature = "cli", feature = "window"))]
mod imports;
mod listing;
mod matlab;
mod meaning;
mod mesh;
mod metaimage;
mod nifti;
mod npy;
mod nrrd;
mod output_file;
mod output_options;
#[cfg(feature = "hdf5")]
mod picmus;
mod picture;
mod pixel_shape;
mod planar;
mod plus;
mod privacy;
mod raster;
mod read_ahead;
mod recording;
mod rescale;
mod screened;
mod selection;
mod sequence;
mod signs;
mod slices;
mod stored;
mod streamer;
mod streamer_ecg;
mod table_writer;
mod tiff;
#[cfg(feature = "hdf5")]
mod uff;
mod units;
mod video;
mod volumes;
mod watch;
mod wildcards;
mod writer;
#[cfg(feature = "hdf5")]
mod zea;

#[cfg(feature = "cli")]
pub(crate) use companions::owned_by;
pub use encoded_writer::{EncodedWriter, Encoder};
pub use format::Format;
pub use formats::Formats;
pub(crate) use igtl::buffered;
pub use igtl::{IgtlAddress, IgtlSink, IgtlSource, IgtlTracking};
pub use mesh::MeshWriter;
pub use output_file::OutputFile;
pub use output_options::OutputOptions;
pub use recording::Recording;
pub(crate) use screened::Screened;
pub use selection::Selection;
pub(crate) use signs::extension;
pub(crate) use signs::one_of;
pub use streamer::FileStreamer;
pub use streamer_ecg::{EcgPorts, FileStreamerWithEcg};
pub use table_writer::TableWriter;
pub use video::Camera;
pub use writer::FileWriter;
pub(crate) use writer::holds_only_pictures;
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) use {imports::with_imports, watch::version_of};
#[cfg(feature = "cli")]
pub(crate) use {listing::files_of, privacy::Privacy, wildcards::common_pattern};
