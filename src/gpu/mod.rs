//! The device: adapter choice, pooled buffers, transfers and submission.
//!
//! This layer knows bytes and WGSL text, not pixels or nodes. All GPU work goes through a
//! [`Recorder`], which keeps each buffer out of the pool until the GPU is done with it.

mod activity;
mod adapter;
mod current;
mod device;
mod mapping;
mod pipeline;
mod pool;
mod recorder;
mod storage;
mod timer;

pub use activity::Activity;
pub use adapter::AdapterInfo;
pub use device::Gpu;
pub(crate) use mapping::Mapping;
pub(crate) use pipeline::{Access, Pipeline};
pub use pool::MemoryUse;
pub(crate) use pool::{Pooled, Role};
pub(crate) use recorder::{Recorder, Submission};
pub(crate) use storage::{HostBytes, Storage};
pub(crate) use timer::Timer;
