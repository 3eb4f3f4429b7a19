//! OpenIGTLink, versions 1 to 3, as a source and a sink, each as a client or a server.

mod address;
mod image;
mod link;
mod mailbox;
pub(super) mod message;
mod numbers;
mod sink;
mod source;

pub use address::IgtlAddress;
pub use sink::IgtlSink;
pub use source::{IgtlSource, IgtlTracking};

/// A STRING message is the metadata field of its device's name and this ending.
const STRING_ENDING: &str = "String";
