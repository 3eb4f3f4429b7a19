//! The frame's number as an array, for what a node's plan must make anew for each frame.

use std::cell::Cell;
use std::sync::Arc;

use super::{Array, DType};
use crate::gpu::Storage;

/// The placeholder that every plan may use. No plan has this number.
pub(crate) const FRAME_NUMBER: (u64, usize) = (u64::MAX, 0);

thread_local! {
    static IS_PLANNING: Cell<bool> = const { Cell::new(false) };
}

/// Calls a node's `plan`, which must not panic. The random numbers that it draws differ from frame to frame.
pub(crate) fn while_planning<T>(plan: impl FnOnce() -> T) -> T {
    let was_planning = IS_PLANNING.replace(true);
    let outcome = plan();
    IS_PLANNING.set(was_planning);
    outcome
}

/// Within a plan, gives two words that tell the frames of a stream apart, as one `u64`. The first frame's are 0.
pub(super) fn frame_number() -> Option<Array> {
    IS_PLANNING.get().then(|| Array::placeholder(FRAME_NUMBER, &[], DType::U64))
}

/// The value of [`FRAME_NUMBER`]. A generator counts its draws from the low end, so this fills the other bits first.
pub(crate) fn frame_number_of(index: u64, part: u32) -> Arc<Storage> {
    Storage::on_host(vec![part.reverse_bits() ^ (((index >> 32) as u32) << 12), index as u32], 8)
}
