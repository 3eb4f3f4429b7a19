// The label of the majority, by Boyer and Moore's vote. A label that has over half of the weight always wins, and the
// winner is always one that was given. A tally's weight is 1 more than its label's lead.

import super::voxel::{Tally, Value, either};

fn begin(kept: Tally) -> Tally {
    return kept;
}

fn add(tally: Tally, value: Value, weight: f32) -> Tally {
    let lead = max(tally.weight - 1.0, 0.0) + select(-weight, weight, value == tally.value);
    return either(tally, Tally(select(tally.value, value, lead < 0.0), 1.0 + abs(lead)), weight > 0.0);
}

fn end(kept: Tally, tally: Tally) -> Tally {
    return tally;
}

fn as_filled(value: Value) -> Value {
    return value;
}
