// The mean as PLUS keeps it: in the frames' own type, rounded after each pixel, with a weight of 16 bits.
// Once the weight is full, older pixels fade.

import super::voxel::{Tally, WHOLE};

const MAX_WEIGHT = select(255.0 * WHOLE, 65535.0, IS_LINEAR);
// Added to a whole dividend, this keeps a division that is a little off from crossing a whole number.
const NUDGE = select(0.5 * WHOLE, 0.5, HAS_IMPORTANCE);

fn begin(kept: Tally) -> Tally {
    return kept;
}

fn add(tally: Tally, value: f32, weight: f32) -> Tally {
    let total = tally.weight + weight;
    let pull = (value - tally.value) * weight;
    var change: f32;
    if !ROUNDS_LIKE_PLUS {
        change = pull / total;
    } else if IS_LINEAR {
        change = floor(pull / total + 0.5);
    } else {
        change = floor((pull + NUDGE) / total);
    }
    return Tally(tally.value + select(0.0, change, weight > 0.0), min(floor(total + 0.5), MAX_WEIGHT));
}

fn end(kept: Tally, tally: Tally) -> Tally {
    return tally;
}
