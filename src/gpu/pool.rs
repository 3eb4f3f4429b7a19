//! Reuses GPU buffers, so a steady stream allocates none.
//!
//! A buffer comes back when its last `Arc` goes. A submission holds those that the host can map
//! until the GPU has finished, so an idle one maps without waiting. The others come back at once:
//! the queue runs whatever uses them next after what used them last.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::Gpu;
use super::slabs::Slab;
use crate::{Error, Result};

/// Buffers are padded to a multiple of every run of pixels that a kernel stores at once
/// (16, 32, 48, 64, 96 or 128 bytes), so the last run needs no special case.
pub(super) const PADDING: u64 = 384;
/// Past these limits, the buffers that have idled longest are freed. A [`Streaming`] may raise the first.
const MAX_IDLE_BYTES: u64 = 512 << 20;
const MAX_IDLE_BUFFERS: usize = 1024;
/// A buffer that has idled while so many new ones were needed is of a size that has passed.
const MAX_IDLE_ALLOCATIONS: u64 = 64;
const MAX_BIND_GROUPS: usize = 4096;

/// Which side touches a buffer. This decides the memory that it lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Only kernels touch it.
    Device,
    /// The host writes it.
    Upload,
    /// The host reads it.
    Download,
    /// The host and kernels write it, where memory is unified. The host reads it only if
    /// [`Gpu::reads_shared_memory`].
    Shared,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Upload => "upload",
            Self::Download => "read-back",
            Self::Shared => "shared",
        }
    }
}

/// What a device's buffer pool has allocated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The number of buffers created since the device was opened.
    pub allocations: u64,
    /// The bytes in all living buffers, busy or idle.
    pub bytes: u64,
    /// The bytes in buffers that wait to be reused.
    pub idle_bytes: u64,
    /// The most that `bytes` has been.
    pub peak_bytes: u64,
    /// The limit that [`Gpu::set_memory_limit`] set.
    pub limit: Option<u64>,
}

#[derive(Default)]
pub(super) struct Pool(Mutex<PoolState>);

#[derive(Default)]
struct PoolState {
    /// The unused buffers in the order of their return, each with the count of allocations at that time.
    idle: VecDeque<(wgpu::Buffer, Role, u64)>,
    bind_groups: HashMap<BindGroupKey, wgpu::BindGroup>,
    memory: MemoryUse,
    /// The number of living [`Streaming`]s, and the most bytes that have been in use since there were none.
    streams: usize,
    streamed_bytes: u64,
}

/// While this lives, as many bytes may idle as have been in use at once, so that huge frames find their buffers again.
pub(crate) struct Streaming(Arc<Pool>);

/// A bind group's layout, and the buffer and first byte of each of its bindings.
type BindGroupKey = (wgpu::BindGroupLayout, Vec<(wgpu::Buffer, u64)>);

/// A buffer on loan from the pool.
pub(crate) struct Pooled {
    pub buffer: wgpu::Buffer,
    pub role: Role,
    pool: Weak<Pool>,
}

impl PoolState {
    /// Frees the buffers that have idled longest, for as long as `is_too_full` holds.
    fn shrink(&mut self, is_too_full: impl Fn(&Self) -> bool) {
        while is_too_full(self) {
            let Some((oldest, ..)) = self.idle.pop_front() else { break };
            self.memory.idle_bytes -= oldest.size();
            self.memory.bytes -= oldest.size();
            // A bind group would keep the buffer's memory alive.
            self.bind_groups.retain(|(_, bound), _| bound.iter().all(|(buffer, _)| *buffer != oldest));
        }
    }

    fn has_too_much_idle(&self) -> bool {
        self.memory.idle_bytes > MAX_IDLE_BYTES.max(self.streamed_bytes)
            || self.idle.len() > MAX_IDLE_BUFFERS
            || self.is_past_limit(0)
    }

    fn is_past_limit(&self, more_bytes: u64) -> bool {
        self.memory.limit.is_some_and(|limit| self.memory.bytes + more_bytes > limit)
    }
}

impl Pool {
    /// Counts `size` more bytes, unless the limit forbids it even with idle buffers freed.
    fn reserve(&self, size: u64) -> bool {
        let mut state = self.0.lock();
        state.shrink(|state| {
            state.is_past_limit(size)
                || state
                    .idle
                    .front()
                    .is_some_and(|(.., since)| state.memory.allocations - since > MAX_IDLE_ALLOCATIONS)
        });
        let fits = !state.is_past_limit(size);
        state.memory.bytes += if fits { size } else { 0 };
        fits
    }

    fn take_idle(&self, size: u64, role: Role) -> Option<wgpu::Buffer> {
        let mut state = self.0.lock();
        // The buffer that came back last is the likeliest to be in a cache.
        let position = state.idle.iter().rposition(|idle| idle.0.size() == size && idle.1 == role)?;
        state.memory.idle_bytes -= size;
        state.idle.remove(position).map(|(buffer, ..)| buffer)
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(pool) = self.pool.upgrade() else { return };
        let mut state = pool.0.lock();
        if state.streams > 0 {
            state.streamed_bytes = state.streamed_bytes.max(state.memory.bytes - state.memory.idle_bytes);
        }
        state.memory.idle_bytes += self.buffer.size();
        let allocations = state.memory.allocations;
        state.idle.push_back((self.buffer.clone(), self.role, allocations));
        state.shrink(PoolState::has_too_much_idle);
    }
}

impl Drop for Streaming {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.streams -= 1;
        if state.streams == 0 {
            state.streamed_bytes = 0;
            state.shrink(PoolState::has_too_much_idle);
        }
    }
}

impl Gpu {
    /// What the buffer pool has allocated.
    pub fn memory_use(&self) -> MemoryUse {
        self.0.pool.0.lock().memory
    }

    /// Caps the bytes that the pool may hold, or with `None` lifts the cap. Work that needs more
    /// fails with [`Error::OutOfMemory`]; buffers in use are never taken away.
    pub fn set_memory_limit(&self, bytes: impl Into<Option<u64>>) {
        let mut state = self.0.pool.0.lock();
        state.memory.limit = bytes.into();
        state.shrink(|state| state.is_past_limit(0));
    }

    /// Waits for the device, then gives every unused buffer back to the driver.
    pub fn free_idle_memory(&self) -> Result<()> {
        self.wait()?;
        self.0.pool.0.lock().shrink(|_| true);
        // wgpu destroys dropped buffers when it is next polled.
        self.poll(wgpu::PollType::Poll)
    }

    /// Tells the pool that frames of one size will follow each other.
    pub(crate) fn streaming(&self) -> Streaming {
        self.0.pool.0.lock().streams += 1;
        Streaming(self.0.pool.clone())
    }

    /// Whether the host may read a buffer that it can also write. On a GPU, wgpu puts those in memory that
    /// may be write-combined, which bypasses the host's caches and is tens of times slower to read.
    pub(crate) fn reads_shared_memory(&self) -> bool {
        self.0.unified && self.adapter().is_software()
    }

    /// Borrows a buffer of at least `bytes`, with whatever its last user left in it.
    ///
    /// wgpu cannot rename a buffer, so its label names only the first `user`.
    pub(crate) fn borrow_for(&self, user: &str, bytes: usize, role: Role) -> Result<Arc<Pooled>> {
        self.check_fits(bytes)?;
        let size = (bytes.max(1) as u64).next_multiple_of(PADDING);
        let pool = &self.0.pool;
        let mut buffer = pool
            .take_idle(size, role)
            .map_or_else(|| self.allocate(user, size, role), |idle| Ok(Some(idle)))?;
        if buffer.is_none() {
            self.free_idle_memory()?;
            buffer = self.allocate(user, size, role)?;
        }
        let buffer = buffer.ok_or_else(|| {
            let MemoryUse { bytes: in_use, limit, .. } = self.memory_use();
            Error::OutOfMemory { needed: size, in_use, limit: limit.filter(|&limit| in_use + size > limit) }
        })?;
        Ok(Arc::new(Pooled { buffer, role, pool: Arc::downgrade(pool) }))
    }

    /// Creates a buffer, or gives `None` if there is no room.
    fn allocate(&self, user: &str, size: u64, role: Role) -> Result<Option<wgpu::Buffer>> {
        if self.outgrows_host(size) || !self.0.pool.reserve(size) {
            return Ok(None);
        }
        let for_kernels = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        let usage = match (role, self.0.unified) {
            (Role::Device, _) => for_kernels | BufferUsages::COPY_DST,
            (Role::Upload, true) => for_kernels | BufferUsages::MAP_WRITE,
            (Role::Upload, false) => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            (Role::Download, true) => for_kernels | BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            (Role::Download, false) => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            (Role::Shared, _) => {
                let mut usage = for_kernels | BufferUsages::MAP_WRITE | BufferUsages::COPY_DST;
                usage.set(BufferUsages::MAP_READ, self.reads_shared_memory());
                usage
            }
        };
        let label = format!("{} buffer, first used by {user}", role.name());
        let descriptor =
            wgpu::BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation: false };
        let created = self.attempt(|| self.0.device.create_buffer(&descriptor))?;
        let memory = &mut self.0.pool.0.lock().memory;
        match created {
            Ok(buffer) => {
                memory.allocations += 1;
                memory.peak_bytes = memory.peak_bytes.max(memory.bytes);
                Ok(Some(buffer))
            }
            Err(error) => {
                memory.bytes -= size;
                if matches!(error, wgpu::Error::OutOfMemory { .. }) {
                    Ok(None)
                } else {
                    Err(Error::device(error))
                }
            }
        }
    }

    /// Gives the bind group of these buffers for drawing, where each must fit one binding.
    #[cfg(feature = "window")]
    pub(crate) fn bind_group_for(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: &[(u32, super::Access)],
        buffers: &[Arc<Pooled>],
    ) -> Result<wgpu::BindGroup> {
        let limit = self.slab_bytes();
        if let Some(needed) = buffers.iter().map(|pooled| pooled.buffer.size()).find(|&size| size > limit) {
            return Err(Error::DeviceLimit {
                what: "the size in bytes of a picture that is drawn",
                needed,
                limit,
            });
        }
        self.bind_group_of(label, layout, &super::slabs::listed(bindings, &[], limit), buffers)
    }

    /// Gives the bind group of these buffers' `slabs`. A stream cycles through few groups, so they are kept.
    pub(super) fn bind_group_of(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        slabs: &[Slab],
        buffers: &[Arc<Pooled>],
    ) -> Result<wgpu::BindGroup> {
        let bound = slabs.iter().map(|slab| (buffers[slab.buffer].buffer.clone(), slab.start));
        let key = (layout.clone(), bound.collect());
        if let Some(group) = self.0.pool.0.lock().bind_groups.get(&key) {
            return Ok(group.clone());
        }
        let whole: Vec<_> = buffers.iter().map(|pooled| (&pooled.buffer, pooled.buffer.size())).collect();
        let group = self.create_bind_group(label, layout, slabs, &whole)?;
        let mut state = self.0.pool.0.lock();
        if state.bind_groups.len() >= MAX_BIND_GROUPS {
            state.bind_groups.clear();
        }
        state.bind_groups.insert(key, group.clone());
        Ok(group)
    }
}
