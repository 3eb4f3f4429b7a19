//! Nodes and calls through which an application's own code meets a graph.

mod array_fn;
mod closures;
mod push;
mod relay;
mod sliding_window;
mod stream;

pub use array_fn::ArrayFn;
pub use closures::{ForEach, Generate, Map};
pub use push::Pusher;
pub use relay::Relay;
pub use sliding_window::SlidingWindow;
pub use stream::{Stream, apply};
