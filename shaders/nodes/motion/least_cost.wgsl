// One workgroup finds the best shift, refines it, and stores it with its cost. Its lanes share out
// the costs and then the template's pixels, and each adds up what all of them found.

import cineflow::cubic::{cubic_slopes, cubic_weights};
import super::similarity::{Fit, REFINEMENTS, fitted, is_better, refined};

const LANES = 64u;

var<workgroup> bests: array<u32, LANES>;
var<workgroup> fits: array<Fit, LANES>;

fn shift_of(i: u32) -> vec2<i32> {
    return costs_position(i).xy - i32(costs_width / 2u);
}

fn better(a: u32, b: u32) -> u32 {
    return select(a, b, is_better(load_costs(b), shift_of(b), load_costs(a), shift_of(a)));
}

fn fit_part(lane: u32, shift: vec2<i32>, offset: vec2<f32>) -> Fit {
    let first = vec3(load_last(0u) + shift + vec2<i32>(floor(offset)) - 1, 0);
    let share = offset - floor(offset);
    let across = mat2x4(cubic_weights(share.x), cubic_slopes(share.x));
    let down = mat2x4(cubic_weights(share.y), cubic_slopes(share.y));
    let base = sample_sought(vec3<i32>(vec3(sought_width, sought_height, 0u) / 2u));
    var fit = Fit();
    for (var i = lane; i < sought_pixels; i += LANES) {
        var around: mat4x4<f32>;
        for /* unrolled */ (var k = 0; k < 16; k++) {
            around[k % 4][k / 4] = sample_image(first + sought_position(i) + vec3(k % 4, k / 4, 0)) - base;
        }
        let in_rows = around * across;
        let own = sought_to_float(load_sought(i)) - base;
        fit = fitted(fit, vec4(dot(in_rows[1], down[0]), (in_rows[0] * down).yx, own));
    }
    return fit;
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) lane: u32) {
    var best = costs_pixels / 2u;
    for (var i = lane; i < costs_pixels; i += LANES) {
        best = better(best, i);
    }
    bests[lane] = best;
    workgroupBarrier();
    best = bests[0];
    for (var other = 1u; other < LANES; other++) {
        best = better(best, bests[other]);
    }
    var offset = vec2(0.0);
    for (var turn = 0; turn < REFINEMENTS; turn++) {
        fits[lane] = fit_part(lane, shift_of(best), offset);
        workgroupBarrier();
        var whole = Fit();
        for (var other = 0u; other < LANES; other++) {
            whole = Fit(whole.sums + fits[other].sums, whole.products + fits[other].products);
        }
        workgroupBarrier();
        offset = refined(offset, whole, f32(sought_pixels));
    }
    if lane == 0u {
        let shift = vec2<f32>(shift_of(best)) + offset;
        store4_output(0u, shift.x, shift.y, load_costs(best), 0.0);
    }
}
