//! Finds out how much more memory a device can give.
//!
//! wgpu cannot be asked. A GPU with its own memory refuses a buffer that does not fit, so it is tried. The host
//! grants any amount and ends the process once that is used, so its system is asked.

use sysinfo::System;

use super::Gpu;
use crate::{Error, Result};

/// The size of each trial buffer, and so the step in which a GPU's room is found.
const TRIAL_BYTES: u64 = 128 << 20;
/// The trials end here, for a driver that never refuses.
const MAX_TRIED_BYTES: u64 = 256 << 30;

/// The bytes of memory in the host, or in the container that the process runs in.
struct HostMemory {
    total: u64,
    /// What can be had without swapping.
    available: u64,
}

impl HostMemory {
    /// Gives `None` on a system that does not tell.
    fn now() -> Option<Self> {
        let mut system = System::new().ok()?;
        system.refresh_memory();
        let mut memory = Self { total: system.total_memory(), available: system.available_memory() };
        if let Some(container) = system.cgroup_limits() {
            memory.total = memory.total.min(container.total_memory);
            // Its own count of free memory leaves out cached files, which give way.
            memory.available = memory.available.min(container.total_memory.saturating_sub(container.rss));
        }
        (memory.total > 0).then_some(memory)
    }
}

impl Gpu {
    /// How many of `wanted` more bytes the device can give now, in all its buffers together. That is `wanted`
    /// if they fit.
    ///
    /// It heeds [`Gpu::set_memory_limit`], and the host's free memory where the device uses that. Any other GPU
    /// is asked by trial allocations of up to `wanted` bytes, so call this when planning, not for each frame.
    ///
    /// ```
    /// let gpu = cineflow::Gpu::current()?;
    /// assert_eq!(gpu.available_bytes(1 << 20)?, 1 << 20);
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn available_bytes(&self, wanted: u64) -> Result<u64> {
        let memory = self.memory_use();
        let in_use = memory.bytes - memory.idle_bytes;
        let wanted = memory.limit.map_or(wanted, |limit| wanted.min(limit.saturating_sub(in_use)));
        // Idle buffers are freed to make room.
        let fresh = wanted.saturating_sub(memory.idle_bytes);
        let room = match self.adapter().shares_host_memory() {
            true => HostMemory::now().map_or(fresh, |host| host.available),
            false => self.granted_bytes(fresh.min(MAX_TRIED_BYTES))?,
        };
        Ok(wanted.min(room.saturating_add(memory.idle_bytes)))
    }

    /// Allocates until there are `wanted` bytes or the driver refuses, and frees all again.
    fn granted_bytes(&self, wanted: u64) -> Result<u64> {
        let (mut trials, mut granted) = (Vec::new(), 0);
        while granted < wanted {
            let descriptor = wgpu::BufferDescriptor {
                label: Some("cineflow's trial of the device's memory"),
                size: (wanted - granted).min(TRIAL_BYTES).min(self.0.limits.max_buffer_size),
                usage: wgpu::BufferUsages::STORAGE,
                mapped_at_creation: false,
            };
            match self.attempt(|| self.0.device.create_buffer(&descriptor))? {
                Ok(buffer) => trials.push(buffer),
                Err(wgpu::Error::OutOfMemory { .. }) => break,
                Err(error) => return Err(Error::device(error)),
            }
            granted += descriptor.size;
        }
        Ok(granted)
    }

    /// Whether a new buffer of this `size` would take more than the host has, on a software driver.
    ///
    /// Asking takes as long as a small frame does, so it is done only for a buffer in slabs.
    pub(super) fn outgrows_host(&self, size: u64) -> bool {
        // The system counts a buffer only once it has been written, so the pool's own count is needed too.
        let is_too_much =
            |host: HostMemory| size > host.available || self.memory_use().bytes + size > host.total;
        self.adapter().is_software() && size > self.slab_bytes() && HostMemory::now().is_some_and(is_too_much)
    }
}
