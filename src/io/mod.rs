//! File formats, and the source and sink that stream them.
//!
//! Readers give stored values in stored order, and check a header's sizes against the file
//! before they allocate anything for it.

mod format;
mod listing;
mod metaimage;

mod pattern;
mod picture;
mod plus;
mod read_ahead;
mod streamer;
mod table_writer;
mod writer;

pub use streamer::FileStreamer;
pub use table_writer::TableWriter;
pub use writer::FileWriter;
