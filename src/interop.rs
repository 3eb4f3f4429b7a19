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
    let gpu = Gpu::assemble(instance, adapter, device, queue);
    // The application may present at any time, so no wait of ours may hold wgpu's lock.
    gpu.0.screens.store(1, std::sync::atomic::Ordering::Relaxed);
    gpu
}

/// The wgpu device behind `gpu`.
pub fn device(gpu: &Gpu) -> &wgpu::Device {
    &gpu.0.device
}

/// The wgpu queue behind `gpu`.
pub fn queue(gpu: &Gpu) -> &wgpu::Queue {
    &gpu.0.queue
}

/// Adds a sink that draws a viewer's views into an application's texture, for each frame.
///
/// The texture must be of the graph's device, with `RENDER_ATTACHMENT`. With a format that is not
/// sRGB, it gets the frames' exact values. Recordings play at their own rate, as into a window.
#[cfg(feature = "window")]
pub fn render_to_texture(
    viewer: crate::Viewer,
    graph: &mut crate::Graph,
    texture: wgpu::Texture,
) -> crate::Result<()> {
    viewer.render_into(graph, texture)
}
