// The weighted mean. A tally sums one frame's pixels, and a voxel keeps the mean itself, so that no number of frames
// can overflow it or wear its digits away.

import super::voxel::Tally;

fn begin(kept: Tally) -> Tally {
    return Tally();
}

fn add(tally: Tally, value: f32, weight: f32) -> Tally {
    return Tally(tally.value + value * weight, tally.weight + weight);
}

fn end(kept: Tally, tally: Tally) -> Tally {
    let weight = kept.weight + tally.weight;
    return Tally(kept.value + (tally.value - kept.value * tally.weight) / max(weight, 1e-30), weight);
}

// PLUS cuts off the fraction of each value that it fills in. A whole number stays, though it comes out a hair short.
fn as_filled(value: f32) -> f32 {
    return select(value, trunc(value * 1.000001), ROUNDS_LIKE_PLUS);
}
