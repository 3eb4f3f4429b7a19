//! The device: adapter choice, pooled buffers, transfers and submission.
//!
//! A [`Gpu`] is an open device. `docs/gpus.md` says what cineflow expects of one.

// This layer knows bytes and WGSL text, not pixels or nodes. Kernels and transfers go through a
// `Recorder`, which keeps each buffer out of the pool until the GPU is done with it. Nothing may
// submit to wgpu's queue by itself, because every `Submission` must carry its receipt.

mod activity;
mod adapter;
mod cost;
mod current;
mod device;
mod encoder;
mod farewell;
mod fault;
mod fixtures;
mod guard;
mod label;
mod layout;
mod mapping;
mod ownership;
mod parts;
mod pieces;
mod pipeline;
mod polling;
mod pool;
mod receipt;
mod recorder;
mod room;
mod schedule;
mod slabs;
mod storage;
mod submission;
mod timer;

pub use activity::Activity;
pub use adapter::AdapterInfo;
pub(crate) use cost::Workload;
pub use device::Gpu;
pub(crate) use fault::Origin;
pub(crate) use label::Label;
pub(crate) use layout::Access;
pub(crate) use mapping::Mapping;
use pieces::Dispatch;
pub(crate) use pipeline::{Code, Pipeline};
#[cfg(feature = "window")]
pub(crate) use polling::Presenting;
pub use pool::MemoryUse;
pub(crate) use pool::{Pooled, Role, Streaming};
pub(crate) use recorder::Recorder;
pub use schedule::Schedule;
pub(crate) use storage::{HostBytes, Resident, Storage};
pub(crate) use submission::Submission;
pub(crate) use timer::Timer;
