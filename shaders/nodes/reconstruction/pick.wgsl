// The greatest pixel if IS_MAXIMUM, or else the latest. Of the eight voxels around a pixel, only those take it that
// get at least an eighth of it.

import super::voxel::{Tally, Value, WHOLE, either};

fn begin(kept: Tally) -> Tally {
    return kept;
}

fn add(tally: Tally, value: Value, weight: f32) -> Tally {
    // PLUS's voxels start at 0, so its maximum is never less.
    let is_taken = !IS_MAXIMUM || value > tally.value || (tally.weight == 0.0 && !IS_LIKE_PLUS);
    let passed_over = Tally(tally.value, select(weight, tally.weight, IS_LINEAR));
    return either(tally, either(passed_over, Tally(value, weight), is_taken), weight >= WHOLE / 8.0);
}

fn end(kept: Tally, tally: Tally) -> Tally {
    return tally;
}
