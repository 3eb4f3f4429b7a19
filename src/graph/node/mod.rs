//! What a node's author implements and calls. Nothing here knows of threads or queues.

mod context;
mod description;
mod erased;
mod erased_source;
mod kernel;
mod parameter;
mod parameter_type;
mod plan;
mod port;
mod process;
mod source;
mod temporary;

pub use context::Context;
pub(crate) use context::{Delivery, Device, Interrupt};
pub use description::{Description, NodeInfo};
pub(crate) use erased::{AnyProcess, Described, caught};
pub(crate) use erased_source::AnySource;
pub use kernel::{Argument, Kernel};
pub use parameter::{Parameter, ParameterInfo};
pub use parameter_type::*;
pub use plan::*;
pub use port::{
    FilterPorts, Input, NodeId, OptionalInput, Output, Port, PortList, Ports, SinkPorts, SourcePorts,
};
pub(crate) use port::{PortId, PortInfo};
pub use process::Process;
pub(crate) use source::playback_builders;
pub use source::{Pace, Playback, Source, SourceContext};
pub(crate) use temporary::Bound;
pub use temporary::Temporary;
