//! OpenIGTLink, versions 1 to 3, as a source and a sink, each as a client or a server.
//!
//! A `Message` holds what is on the wire, in the sender's coordinates. Only `placement` and `outgoing` turn
//! them into ours and back.

mod address;
mod image;
mod inbox;
mod link;
mod mailbox;
mod meaning;
pub(super) mod message;
mod numbers;
mod outgoing;
pub(super) mod pairing;
pub(super) mod placement;
mod poses;
mod sink;
mod source;
mod track;
mod world;

pub use address::IgtlAddress;
pub use sink::IgtlSink;
pub(crate) use source::buffered;
pub use source::{IgtlSource, IgtlTracking};

use crate::frame::pose::Matrix;

/// A STRING message is the metadata field of its device's name and this ending.
const STRING_ENDING: &str = "String";
