//! Nodes that make, take apart and join channels.

mod channel;
mod colormap;
pub(super) mod gray;
mod merge_channels;
mod rgb;
mod split_channels;

pub use channel::Channel;
pub use colormap::Colormap;
pub use gray::Gray;
pub use merge_channels::{MergeChannels, MergePorts};
pub use rgb::Rgb;
pub use split_channels::{SplitChannels, SplitPorts};
