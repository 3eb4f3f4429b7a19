//! One wgpu device for cineflow and the application.

use crate::{Gpu, Result};

/// Wraps an application's own device, for [`Graph::set_gpu`](crate::Graph::set_gpu).
///
/// The device keeps its error handlers. Enable `MAPPABLE_PRIMARY_BUFFERS` on an integrated GPU
/// to spare a copy each way, `IMMEDIATES` with its limit to spare an upload for each array operation, and
/// `TIMESTAMP_QUERY` to get GPU times in reports.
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

/// Configures a surface of the application, while graphs may be running on `gpu`.
///
/// wgpu's own `Surface::configure` fails if another thread submits work meanwhile, as a graph's threads do.
/// The surface must come from the instance that was given to [`from_wgpu`].
pub fn configure_surface(
    gpu: &Gpu,
    surface: &wgpu::Surface,
    configuration: &wgpu::SurfaceConfiguration,
) -> Result<()> {
    let _alone = gpu.hold_queue();
    gpu.guarded(|| surface.configure(&gpu.0.device, configuration))
}
