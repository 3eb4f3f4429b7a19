// Says where the current `piece` goes in the output.
// `slots` has three numbers for each column of pieces, then for each row, and then for each layer.

import package::grid::{counts, indices};

struct Slot {
    // The piece's core is from `start` up to `end`.
    start: vec3<i32>,
    end: vec3<i32>,
    // Where the piece's own first pixel lies.
    first: vec3<i32>,
}

fn listed(at: vec3<u32>) -> vec3<i32> {
    return vec3(load_slots(at.x), load_slots(at.y), load_slots(at.z));
}

fn own_slot() -> Slot {
    let at = 3u * (indices() + vec3(0u, counts().x, counts().x + counts().y));
    return Slot(listed(at), listed(at + 1u), listed(at + 2u));
}

// The piece's pixel for a position in the output. A resized piece may end just short of that.
fn piece_at(slot: Slot, at: vec3<i32>) -> piece_exact {
    let last = vec3<i32>(vec3(piece_width, piece_height, piece_depth)) - 1;
    return load_piece(piece_index(clamp(at - slot.first, vec3(0), last)));
}
