// A thread filters a block of 4 by ROWS pixels. It keeps the block with its patches' margin in
// registers, and slides a like piece of the window past it, a quad at a time. So each pixel of a
// row of the window is loaded once, and each squared difference serves every patch that has it.
// Values are scaled as they load, so that a weight is 2 to the power of minus the SSD.

import cineflow::falloff::falloff;
import cineflow::quads::{Quad, quad, store_quad};

const TALL = ROWS + 2 * PATCH;
const LINE = 4 * LINE_QUADS;

var<private> own: array<array<f32, 4 + 2 * PATCH>, TALL>;
var<private> other: array<array<f32, LINE>, TALL>;
var<private> sums: array<Quad, ROWS>;
var<private> totals: array<Quad, ROWS>;

// `params.zero` hides the product. Fused with the difference that follows, its rounding error would
// set a patch apart from itself.
fn scaled_quad(place: vec3<i32>) -> Quad {
    return bitcast<Quad>(bitcast<vec4<u32>>(quad(place) * params.scale) ^ vec4(params.zero));
}

// Moves `other` on by a quad, and loads the new one from `place` down.
fn slide(place: vec3<i32>) {
    for /* unrolled */ (var y = 0; y < ROWS + 2 * PATCH; y++) {
        for /* unrolled */ (var x = 0; x < 4 * LINE_QUADS - 4; x++) {
            other[y][x] = other[y][x + 4];
        }
        let v = scaled_quad(place + vec3(0, y, 0));
        for /* unrolled */ (var x = 0; x < 4; x++) {
            other[y][LINE - 4 + x] = v[x];
        }
    }
}

// Weighs the patches that start at column `first` of `other`.
fn weigh(first: i32) {
    var across: array<Quad, TALL>;
    for /* unrolled */ (var y = 0; y < ROWS + 2 * PATCH; y++) {
        var squares: array<f32, 4 + 2 * PATCH>;
        for /* unrolled */ (var x = 0; x < 4 + 2 * PATCH; x++) {
            let difference = own[y][x] - other[y][first + x];
            squares[x] = difference * difference;
        }
        across[y] = Quad(squares[0], squares[1], squares[2], squares[3]);
        for /* unrolled */ (var x = 1; x <= 2 * PATCH; x++) {
            across[y] += Quad(squares[x], squares[x + 1], squares[x + 2], squares[x + 3]);
        }
    }
    for /* unrolled */ (var y = 0; y < ROWS; y++) {
        var distance = across[y];
        for /* unrolled */ (var k = 1; k <= 2 * PATCH; k++) {
            distance += across[y + k];
        }
        let weight = falloff(distance);
        let x = first + PATCH;
        let values = Quad(other[y + PATCH][x], other[y + PATCH][x + 1], other[y + PATCH][x + 2], other[y + PATCH][x + 3]);
        sums[y] = fma(weight, values, sums[y]);
        totals[y] += weight;
    }
}

fn strip(place: vec3<i32>) {
    const OWN_BEFORE = (PATCH + 3) / 4;
    for /* unrolled */ (var y = 0; y < ROWS + 2 * PATCH; y++) {
        for /* unrolled */ (var x = 0; x < 4 + 2 * PATCH; x++) {
            let column = 4 * OWN_BEFORE - PATCH + x;
            own[y][x] = scaled_quad(place + vec3(column / 4 - OWN_BEFORE, y - PATCH, 0))[column % 4];
        }
    }
    const QUADS_BEFORE = (SEARCH + PATCH + FIRST) / 4;
    for (var dy = -SEARCH; dy <= SEARCH; dy++) {
        let start = place + vec3(-QUADS_BEFORE, dy - PATCH, 0);
        for /* unrolled */ (var q = 0; q < LINE_QUADS - 1; q++) {
            slide(start + vec3(q, 0, 0));
        }
        for (var q = 0; 4 * q <= 2 * SEARCH; q++) {
            slide(start + vec3(q + LINE_QUADS - 1, 0, 0));
            for /* unrolled */ (var k = 0; k < 4; k++) {
                if k <= 2 * SEARCH % 4 || 4 * q + k <= 2 * SEARCH {
                    weigh(FIRST + k);
                }
            }
        }
    }
    for /* unrolled */ (var y = 0; y < ROWS; y++) {
        store_quad(place + vec3(0, y, 0), sums[y] / (totals[y] * params.scale));
    }
}
