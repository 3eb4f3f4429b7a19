//! Reuses the host memory that readers fill.
//!
//! The allocator hands large blocks back to the system, so each new frame would be zeroed and
//! paged in afresh (seen in the `lut-1080` benchmark).

use parking_lot::Mutex;

use crate::gpu::HostBytes;

const MAX_IDLE_BLOCKS: usize = 16;
/// Smaller blocks are cheap to allocate, and larger ones too much to keep.
const REUSED_WORDS: std::ops::Range<usize> = 1 << 13..1 << 20;

static IDLE: Mutex<Vec<Vec<u64>>> = Mutex::new(Vec::new());

/// Memory with whatever its last user left in it. Its words are aligned for every element type.
pub(super) struct Scratch(Vec<u64>);

impl Scratch {
    /// `None` if there is not that much memory.
    pub fn new(bytes: usize) -> Option<Self> {
        let (words, mut idle) = (bytes.div_ceil(8), IDLE.lock());
        let reused =
            idle.iter().rposition(|block| block.len() == words).map(|position| idle.remove(position));
        drop(idle);
        reused.or_else(|| bytemuck::try_zeroed_vec(words).ok()).map(Self)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl HostBytes for Scratch {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if REUSED_WORDS.contains(&self.0.len()) {
            let mut idle = IDLE.lock();
            if idle.len() == MAX_IDLE_BLOCKS {
                idle.remove(0);
            }
            idle.push(std::mem::take(&mut self.0));
        }
    }
}
