//! Sharing a device with an application that uses wgpu itself.
//!
//! This is the only place where wgpu's types appear, so only programs that use it depend on
//! wgpu's version.

pub use wgpu;

use crate::Gpu;

/// Wraps an application's own device, for [`Graph::set_gpu`](crate::Graph::set_gpu).
///
/// The device keeps its error handlers. Enable `MAPPABLE_PRIMARY_BUFFERS` on an integrated GPU
/// to spare a copy each way, and `TIMESTAMP_QUERY` to get GPU times in reports.
pub fn from_wgpu(
    instance: wgpu::Instance,
    adapter: wgpu::Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
) -> Gpu {
    Gpu::assemble(instance, adapter, device, queue)
}

/// The wgpu device behind `gpu`.
pub fn device(gpu: &Gpu) -> &wgpu::Device {
    &gpu.0.device
}

/// The wgpu queue behind `gpu`.
pub fn queue(gpu: &Gpu) -> &wgpu::Queue {
    &gpu.0.queue
}
