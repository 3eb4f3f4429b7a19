//! Lets a kernel reach a buffer that is larger than one binding.
//!
//! Such a buffer is bound as several ranges, its *slabs*, and each of the kernel's loads, stores and atomics is
//! rewritten to choose its slab by the index. Every kernel passes through here, a user's too, so no other layer
//! cuts a buffer or a dispatch. A kernel whose buffers each fit one binding is left as it is.

mod accessor;
mod rewrite;

pub(super) use rewrite::rewrite;

use super::pool::PADDING;
use super::{Access, Gpu};
use crate::{Error, Result};

/// The most slabs of one buffer. Each adds a branch to every access, and so to the driver's compile time.
const MAX_SLABS: usize = 16;
/// So many bytes hold only whole runs of pixels if they hold only whole pixels, so no store passes their end.
const WHOLE_RUNS: u64 = 128;

/// The range of a buffer that one binding shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    /// The buffer's position among those that the kernel is given.
    pub buffer: usize,
    pub binding: u32,
    pub access: Access,
    /// The slab's first byte.
    pub start: u64,
}

/// Lists the slabs of buffers that have these `bindings`, given how many each has. A missing count is one.
///
/// A buffer's first slab has its binding, and the others come after all of those.
pub(super) fn listed(bindings: &[(u32, Access)], counts: &[usize], slab_bytes: u64) -> Vec<Slab> {
    let first = |(buffer, &(binding, access))| Slab { buffer, binding, access, start: 0 };
    let mut slabs: Vec<Slab> = bindings.iter().enumerate().map(first).collect();
    let mut binding = slabs.iter().map(|slab| slab.binding).max().unwrap_or(0);
    for (buffer, &count) in counts.iter().enumerate() {
        for number in 1..count as u64 {
            binding = binding.saturating_add(1);
            slabs.push(Slab { binding, start: number * slab_bytes, ..slabs[buffer] });
        }
    }
    slabs
}

impl Gpu {
    /// The most bytes that one array or frame can have on this device.
    pub fn max_array_bytes(&self) -> u64 {
        // A kernel must be able to make one such array of another.
        let slabs = (self.max_storage_bindings(true) / 2).clamp(1, MAX_SLABS);
        let bound = self.slab_bytes() * slabs as u64;
        // Kernels index bytes with 32 bits.
        bound.min(self.0.limits.max_buffer_size).min(u32::MAX.into()) / PADDING * PADDING
    }

    /// The most bytes that a kernel reaches through one binding. A larger array or frame works in slabs, which
    /// is slower.
    pub fn max_binding_bytes(&self) -> u64 {
        (self.slab_bytes() / PADDING * PADDING).min(self.max_array_bytes())
    }

    /// Fails with [`Error::DeviceLimit`] if one array or frame cannot have this many bytes.
    pub fn check_fits(&self, bytes: usize) -> Result<()> {
        let limit = self.max_array_bytes();
        if bytes as u64 > limit {
            return Err(Error::DeviceLimit {
                what: "the size in bytes of one frame or array",
                needed: bytes as u64,
                limit,
            });
        }
        Ok(())
    }

    /// The bytes in each slab of a buffer but its last.
    pub(crate) fn slab_bytes(&self) -> u64 {
        let limits = &self.0.limits;
        let unit = WHOLE_RUNS.max(limits.min_storage_buffer_offset_alignment.into());
        (limits.max_storage_buffer_binding_size.min(u32::MAX.into()) / unit).max(1) * unit
    }

    /// The slabs of a buffer whose pixels take so many `bytes`, with the padding that a kernel may store to.
    ///
    /// What no buffer can hold counts as one, since it is either fused away or refused for its size.
    pub(crate) fn slabs_for(&self, bytes: usize) -> usize {
        let bytes = bytes as u64;
        if bytes > self.max_array_bytes() {
            return 1;
        }
        let reached = if bytes.is_multiple_of(WHOLE_RUNS) { bytes } else { bytes.next_multiple_of(PADDING) };
        reached.div_ceil(self.slab_bytes()).max(1) as usize
    }

    /// Fails if a kernel cannot bind these slabs, beside the status if it `may_report` a fault.
    pub(super) fn check_slabs(&self, slabs: &[Slab], may_report: bool) -> Result<()> {
        let count =
            |is_counted: fn(&Slab) -> bool| slabs.iter().filter(|slab| is_counted(slab)).count() as u64;
        let most = self.max_storage_bindings(may_report) as u64;
        let inputs = count(|slab| slab.access == Access::Read && slab.start == 0);
        let limit = most.saturating_sub(count(|slab| slab.access == Access::Write && slab.start == 0));
        if inputs > limit {
            return Err(Error::DeviceLimit {
                what: "the number of a kernel's inputs",
                needed: inputs,
                limit,
            });
        }
        let all = count(|slab| slab.access != Access::Uniform);
        if all > most {
            return Err(Error::DeviceLimit {
                what: "the size in bytes of a kernel's inputs and result, each rounded up to whole bindings,",
                needed: all * self.slab_bytes(),
                limit: most * self.slab_bytes(),
            });
        }
        Ok(())
    }

    /// Gives a second handle on the device, whose kernels work in slabs of so many `bytes`.
    #[cfg(feature = "cli")]
    pub(crate) fn with_slab_bytes(&self, bytes: u64) -> Self {
        let device = &self.0;
        let limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..device.limits.clone() };
        let (instance, adapter) = (device.instance.clone(), device.adapter.clone());
        Self::assemble_within(limits, instance, adapter, device.device.clone(), device.queue.clone())
    }
}
