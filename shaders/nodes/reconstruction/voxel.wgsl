// What a voxel keeps of the pixels that went into it. The sums hold the bits of its two members.
//
// Each way of compounding is a module with three functions: `begin(kept)` starts a tally from what the voxel has kept,
// `add(tally, value, weight)` takes one more pixel, which with a weight of 0 changes nothing, and `end(kept, tally)`
// gives what the voxel keeps now.

// It is a float, except for labels.
alias Value = $VALUE;

struct Tally {
    value: Value,
    // A hole has none.
    weight: f32,
}

// The weight of one whole pixel. PLUS rounds weights to whole numbers in this unit.
const WHOLE = 256.0;

fn packed(tally: Tally) -> vec2<u32> {
    return vec2(bitcast<u32>(tally.value), bitcast<u32>(tally.weight));
}

fn unpacked(words: vec2<u32>) -> Tally {
    return Tally(bitcast<Value>(words.x), bitcast<f32>(words.y));
}

fn either(otherwise: Tally, chosen: Tally, is_chosen: bool) -> Tally {
    return Tally(select(otherwise.value, chosen.value, is_chosen), select(otherwise.weight, chosen.weight, is_chosen));
}
