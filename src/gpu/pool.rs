//! Reuses GPU buffers, so a steady stream allocates none.
//!
//! A buffer comes back when its last `Arc` goes. A submission holds one until the GPU has
//! finished, so an idle buffer can be mapped or overwritten without waiting.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::Gpu;
use crate::{Error, Result};

/// Buffers are padded to a multiple of every run of pixels that a kernel stores at once
/// (16, 32, 48, 64, 96 or 128 bytes), so the last run needs no special case.
const PADDING: u64 = 384;
/// Past these, the buffers that have idled longest are freed.
const MAX_IDLE_BYTES: u64 = 512 << 20;
const MAX_IDLE_BUFFERS: usize = 1024;
const MAX_BIND_GROUPS: usize = 4096;

/// Which side touches a buffer. This decides the memory that it lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Only kernels.
    Device,
    /// The host writes it.
    Upload,
    /// The host reads it.
    Download,
}

/// What a device's buffer pool has allocated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// Buffers created since the device was opened.
    pub allocations: u64,
    /// Bytes in all living buffers, busy or idle.
    pub bytes: u64,
    /// Bytes in buffers that wait to be reused.
    pub idle_bytes: u64,
}

#[derive(Default)]
pub(super) struct Pool(Mutex<PoolState>);

#[derive(Default)]
struct PoolState {
    /// Most recently returned last.
    idle: VecDeque<(wgpu::Buffer, Role)>,
    bind_groups: HashMap<(wgpu::BindGroupLayout, Vec<wgpu::Buffer>), wgpu::BindGroup>,
    memory: MemoryUse,
}

/// A buffer on loan from the pool.
pub(crate) struct Pooled {
    pub buffer: wgpu::Buffer,
    pub role: Role,
    pool: Weak<Pool>,
}

impl Pool {
    pub fn memory_use(&self) -> MemoryUse {
        self.0.lock().memory
    }

    fn take_idle(&self, size: u64, role: Role) -> Option<wgpu::Buffer> {
        let mut state = self.0.lock();
        // The latest is the likeliest to be in a cache.
        let position = state.idle.iter().rposition(|idle| idle.0.size() == size && idle.1 == role)?;
        state.memory.idle_bytes -= size;
        state.idle.remove(position).map(|(buffer, _)| buffer)
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(pool) = self.pool.upgrade() else { return };
        let mut state = pool.0.lock();
        state.memory.idle_bytes += self.buffer.size();
        state.idle.push_back((self.buffer.clone(), self.role));
        while state.memory.idle_bytes > MAX_IDLE_BYTES || state.idle.len() > MAX_IDLE_BUFFERS {
            let Some((oldest, _)) = state.idle.pop_front() else { break };
            state.memory.idle_bytes -= oldest.size();
            state.memory.bytes -= oldest.size();
            // A bind group would keep the buffer's memory alive.
            state.bind_groups.retain(|(_, buffers), _| !buffers.contains(&oldest));
        }
    }
}

impl Gpu {
    /// Fails if a kernel could not bind this many bytes.
    pub(crate) fn check_fits(&self, bytes: usize) -> Result<()> {
        let limits = &self.0.limits;
        // Kernels index bytes with 32 bits.
        let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
            / PADDING
            * PADDING;
        if bytes as u64 > limit {
            return Err(Error::DeviceLimit {
                what: "the frame's size in bytes",
                needed: bytes as u64,
                limit,
            });
        }
        Ok(())
    }

    /// Borrows a buffer of at least `bytes`, with whatever its last user left in it.
    pub(crate) fn borrow_buffer(&self, bytes: usize, role: Role) -> Result<Arc<Pooled>> {
        self.check_fits(bytes)?;
        let size = (bytes.max(1) as u64).next_multiple_of(PADDING);
        let pool = &self.0.pool;
        let buffer = match pool.take_idle(size, role) {
            Some(buffer) => buffer,
            None => self.allocate(size, role)?,
        };
        Ok(Arc::new(Pooled { buffer, role, pool: Arc::downgrade(pool) }))
    }

    fn allocate(&self, size: u64, role: Role) -> Result<wgpu::Buffer> {
        let for_kernels = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        let usage = match (role, self.0.unified) {
            (Role::Device, _) => for_kernels | BufferUsages::COPY_DST,
            (Role::Upload, true) => for_kernels | BufferUsages::MAP_WRITE,
            (Role::Upload, false) => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            (Role::Download, true) => for_kernels | BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            (Role::Download, false) => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.guarded(|| self.0.device.create_buffer(&descriptor))?;
        let memory = &mut self.0.pool.0.lock().memory;
        memory.allocations += 1;
        memory.bytes += size;
        Ok(buffer)
    }

    /// The bind group of these buffers. A stream cycles through few, so they are kept.
    pub(crate) fn bind_group(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[Arc<Pooled>],
    ) -> Result<wgpu::BindGroup> {
        let key = (layout.clone(), buffers.iter().map(|pooled| pooled.buffer.clone()).collect::<Vec<_>>());
        if let Some(group) = self.0.pool.0.lock().bind_groups.get(&key) {
            return Ok(group.clone());
        }
        let entries: Vec<_> = (0..)
            .zip(&key.1)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        let group = self.guarded(|| self.0.device.create_bind_group(&descriptor))?;
        let mut state = self.0.pool.0.lock();
        if state.bind_groups.len() >= MAX_BIND_GROUPS {
            state.bind_groups.clear();
        }
        state.bind_groups.insert(key, group.clone());
        Ok(group)
    }

    /// Maps a whole buffer, waiting for the GPU to be done with it.
    pub(super) fn map(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode) -> Result<()> {
        let (sender, mapped) = crossbeam_channel::bounded(1);
        self.guarded(|| buffer.map_async(mode, .., move |outcome| sender.send(outcome).unwrap_or(())))?;
        self.poll(wgpu::PollType::Poll)?;
        if mapped.is_empty() {
            self.poll(wgpu::PollType::wait_indefinitely())?;
        }
        mapped.recv().map_err(Error::device)?.map_err(Error::device)
    }
}
