// One workgroup finds the best shift, refines it, and stores it with its cost. Its threads share out
// the costs and then the template's pixels.

import super::best_match::{Match, best_of_lanes, better};
import super::refinement::offset_of_match;

var<private> corner: vec2<i32>;
// Values are taken from here, which keeps the sums of NCC small.
var<private> base: f32;

fn own_pixel(at: vec2<i32>) -> f32 {
    return sample_sought(vec3(at, 0)) - base;
}

fn other_pixel(at: vec2<i32>) -> f32 {
    return sample_image(vec3(corner + at, 0)) - base;
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    let shifts = params.window * params.window;
    var best = Match(vec2(0), load_costs(shifts / 2u));
    for (var i = lane; i < shifts; i += u32(LANES)) {
        let shift = vec2<i32>(vec2(i % params.window, i / params.window)) - i32(params.window / 2u);
        best = better(best, Match(shift, load_costs(i)));
    }
    best = best_of_lanes(i32(lane), best);
    let size = vec2(params.size0, params.size1);
    corner = load_last(0u) + best.shift;
    base = sample_sought(vec3(size / 2, 0));
    let shift = vec2<f32>(best.shift) + offset_of_match(i32(lane), size);
    if lane == 0u {
        store4_output(0u, shift.x, shift.y, best.cost, 0.0);
    }
}
