//! The scheduler: one thread for each stage, joined by bounded queues.
//!
//! Every wait, on a queue or for a turn, must also end when the run is stopped.

mod assembly;
mod backlog;
mod clock;
mod control;
mod depth;
mod early;
mod executor;
mod exit;
mod handle;
mod inbox;
mod kernels;
mod lane;
mod launch;
mod ledger;
mod member;
mod packet;
mod queue;
mod reader;
mod report;
mod running;
mod section_gpu;
mod sides;
mod slots;
mod source_driver;
mod span;
mod stage;
mod timeline;
mod timing;
mod trace;
mod withheld;

pub(super) use assembly::{Assembled, Settings};
pub use clock::{Clock, SimulatedClock};
pub use handle::Handle;
pub use ledger::DropReason;
pub use report::{Latency, NodeReport, Report};
pub(crate) use running::Foreground;
pub use running::Running;
pub(crate) use withheld::TapSwitch;
#[cfg(feature = "window")]
pub(crate) use withheld::Withheld;
