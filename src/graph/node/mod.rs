//! What a node's author implements and calls. Nothing here knows of threads or queues.

mod canvas;
mod context;
mod description;
mod erased;
mod erased_source;
mod further_ports;
mod kernel;
mod parameter;
mod parameter_type;
mod plan;
mod playback;
mod port;
mod preview;
mod process;
mod source;
mod source_context;
mod summing;
mod temporary;
mod tuner;

pub use canvas::Canvas;
pub use context::Context;
pub(crate) use context::{Delivery, Device, Interrupt};
pub use description::{Description, NodeInfo};
pub(crate) use erased::{AnyProcess, Described, caught};
pub(crate) use erased_source::{AnySource, SourceCalls};
#[cfg(all(feature = "cli", feature = "window"))]
pub(crate) use further_ports::lasting_name;
pub use kernel::{Argument, Kernel};
pub use parameter::{Parameter, ParameterInfo};
pub use parameter_type::*;
pub use plan::*;
pub use playback::{Pace, Playback};
pub use port::{
    Ends, FilterPorts, Input, NoPort, NodeId, OptionalInput, Output, Port, PortList, Ports, Sided, SinkPorts,
    SourcePorts,
};
pub(crate) use port::{PortId, PortInfo};
pub use preview::Preview;
pub use process::Process;
pub use source::{MultiSource, Source};
pub(crate) use source_context::SideOutputs;
pub use source_context::SourceContext;
pub(crate) use summing::Summing;
pub(crate) use temporary::Bound;
pub use temporary::Temporary;
pub(crate) use tuner::AnyTuner;
