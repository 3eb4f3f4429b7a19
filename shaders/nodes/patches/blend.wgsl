// Adds a piece to the output's sums in f32, with weights that fade across its margins.
// One thread adds one pixel. The host gives enough threads for the largest core with its margins.
// A weight is the ramp at the core's start less the ramp at its end, so those of all pieces add up to 1.
// The placeholder lists `sum_at(first + channel)` for each channel.

import package::grid::{counts, indices};
import package::slot::{own_slot, piece_at};

// Rises from 0 to 1 within `margin` on either side of a seam.
fn ramp(at: vec3<i32>, seam: vec3<i32>, margin: vec3<i32>) -> vec3<f32> {
    return saturate((vec3<f32>(at - seam + margin) + 0.5) / max(vec3<f32>(2 * margin), vec3(0.5)));
}

fn sum_at(element: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&cf_output[element]));
}

fn thread(t: u32) {
    let slot = own_slot();
    let margin = vec3(params.margin0, params.margin1, params.margin2);
    let at = slot.start - margin + vec3<i32>(vec3(t % COLUMNS, t / COLUMNS % ROWS, t / (COLUMNS * ROWS)));
    if any(at < vec3(0)) || any(at >= vec3<i32>(vec3(output_width, output_height, output_depth))) {
        return;
    }
    // The frame's own edges are no seams.
    let rising = select(ramp(at, slot.start, margin), vec3(1.0), indices() == vec3(0u));
    let falling = select(ramp(at, slot.end, margin), vec3(0.0), indices() + 1u == counts());
    let weights = rising - falling;
    let weight = weights.x * weights.y * weights.z;
    if weight > 0.0 {
        let first = output_index(at) * u32(CHANNELS);
        let before = output_float($SUMS_SO_FAR);
        store_output(output_index(at), before + weight * piece_to_float(piece_at(slot, at)));
    }
}
