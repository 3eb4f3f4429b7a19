// Refines a match between pixels with a workgroup's LANES threads, which share out the pixels.
// LANES is a power of two. The shader gives the pixels of both sides, counted from the match's corner.

import cineflow::cubic::{cubic_slopes, cubic_weights};
import package::{other_pixel, own_pixel};
import super::similarity::{Fit, REFINEMENTS, fitted, refined};

var<workgroup> fits: array<Fit, LANES>;

fn fit_part(lane: i32, size: vec2<i32>, offset: vec2<f32>) -> Fit {
    let first = vec2<i32>(floor(offset)) - 1;
    let share = offset - floor(offset);
    let across = mat2x4(cubic_weights(share.x), cubic_slopes(share.x));
    let down = mat2x4(cubic_weights(share.y), cubic_slopes(share.y));
    var fit = Fit();
    for (var i = u32(lane); i < u32(size.x * size.y); i += u32(LANES)) {
        let at = vec2<i32>(vec2(i % u32(size.x), i / u32(size.x)));
        var around: mat4x4<f32>;
        for /* unrolled */ (var k = 0; k < 16; k++) {
            around[k % 4][k / 4] = other_pixel(first + at + vec2(k % 4, k / 4));
        }
        let in_rows = around * across;
        fit = fitted(fit, vec4(dot(in_rows[1], down[0]), (in_rows[0] * down).yx, own_pixel(at)));
    }
    return fit;
}

fn sum_of_lanes(lane: i32, part: Fit) -> Fit {
    // No thread may still be reading the last sum.
    workgroupBarrier();
    fits[lane] = part;
    workgroupBarrier();
    for (var apart = LANES / 2; apart > 0; apart >>= 1u) {
        if lane < apart {
            let other = fits[lane + apart];
            fits[lane] = Fit(fits[lane].sums + other.sums, fits[lane].products + other.products);
        }
        workgroupBarrier();
    }
    return fits[0];
}

// The offset from a whole shift for a match of this size. Every thread must call this, and gets the same answer.
fn offset_of_match(lane: i32, size: vec2<i32>) -> vec2<f32> {
    var offset = vec2(0.0);
    for (var turn = 0; turn < REFINEMENTS; turn++) {
        offset = refined(offset, sum_of_lanes(lane, fit_part(lane, size, offset)), f32(size.x * size.y));
    }
    return offset;
}
