// A workgroup refines the shift that `block_search.wgsl` has found for one block, and stores the motion.

import super::refinement::offset_of_match;

var<private> corner: vec2<i32>;
var<private> shift: vec2<i32>;
// Values are taken from here, which keeps the sums of NCC small.
var<private> base: f32;

fn own_pixel(at: vec2<i32>) -> f32 {
    return sample_image(vec3(corner + at, 0)) - base;
}

fn other_pixel(at: vec2<i32>) -> f32 {
    return sample_earlier(vec3(corner + shift + at, 0)) - base;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let block = group.y * params.blocks_per_row + group.x;
    let middle = output_position(block).xy * params.step + (params.step - 1) / 2;
    let best = load_found(min(block, found_pixels - 1u));
    let moves = best.z == 1;
    corner = middle - params.block / 2;
    shift = best.xy;
    base = select(0.0, sample_image(vec3(middle, 0)), IS_NCC);
    let offset = offset_of_match(i32(lane), vec2(select(0, params.block, moves)));
    if lane == 0u {
        store_output(block, select(vec2(0.0), 0.0 - (vec2<f32>(shift) + offset), moves));
    }
}
