//! Graphs: wiring nodes together, checking them, and running them.
//!
//! Every frame number travels every connection, as a frame or as a marker that there is none.
//! Joins rely on that never to wait for a frame that will not come.

mod app;
mod builder;
mod chain;
mod connection;
mod diagram;
mod node;
mod run;
mod stages;
#[cfg(feature = "window")]
mod taps;

pub use app::{ArrayFn, ForEach, Generate, Map, Pusher, Relay, SlidingWindow, Stream, apply};
pub use builder::Graph;
pub use chain::{Chain, Node, Subgraph};
pub use connection::Connection;
pub use diagram::Diagram;
#[cfg(feature = "cli")]
pub(crate) use node::caught;
pub use node::{
    Argument, Context, Description, FilterPorts, Input, Kernel, NodeId, NodeInfo, OptionalInput, Output,
    Pace, Parameter, ParameterInfo, ParameterKind, ParameterType, Plan, Playback, Port, PortList, Ports,
    Process, SinkPorts, Source, SourceContext, SourcePorts, Temporary,
};
pub(crate) use node::{PortId, PortInfo, playback_builders};
pub use run::{Clock, DropReason, Handle, Latency, NodeReport, Report, Running, SimulatedClock};
#[cfg(feature = "window")]
pub(crate) use {
    node::Delivery,
    run::Foreground,
    taps::{Tap, TapPorts},
};
