//! Graphs: wiring nodes together, checking them, and running them.
//!
//! Every frame number travels every connection, as a frame or as a marker that there is none.
//! Joins rely on that never to wait for a frame that will not come.

mod app;
mod builder;
mod chain;
mod connection;
mod diagram;
mod entry;
mod extent;
mod lookup;
mod names;
mod node;
mod pieces;
mod run;
mod stages;
mod sums;
#[cfg(feature = "window")]
mod taps;

pub use crate::playback_builders;
pub use app::{ArrayFn, ForEach, Generate, Map, Pusher, Relay, SlidingWindow, Stream, apply};
pub use builder::Graph;
pub use chain::{AsGroup, AsMultiSource, AsProcess, AsSource, Chain, Closed, Link, Node, Subgraph};
pub use connection::Connection;
pub use diagram::Diagram;
pub use node::*;
pub use run::{Clock, DropReason, Handle, Latency, NodeReport, Report, Running, SimulatedClock};
#[cfg(feature = "window")]
pub(crate) use {
    run::{Foreground, Withheld},
    taps::{Tap, TapPorts},
};
