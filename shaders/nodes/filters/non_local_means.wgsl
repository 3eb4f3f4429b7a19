// Non-local means for few threads. A thread filters a block of 4 by ROWS pixels. It keeps the block with
// its patches' margin in private arrays, and slides a like piece down the window, for four shifts along x
// at a time. So each step loads one row, and each squared difference serves every patch that has it.
// With more shifts or rows in a step, the `nlm` benchmark is slower.
// Values are scaled as they load, so that a weight is 2 to the power of minus the SSD.

import cineflow::falloff::falloff;
import cineflow::quads::{Quad, quad, store_quad};

const TALL = ROWS + 2 * PATCH;
const WIDE = 4 + 2 * PATCH;
const WINDOW = 2 * SEARCH + 1;

var<private> own: array<array<f32, WIDE>, TALL>;
var<private> other: array<array<f32, 4 * LINE_QUADS>, TALL>;
var<private> sums: array<Quad, ROWS>;
var<private> totals: array<Quad, ROWS>;
// These copy the parameters, which the driver would load again in every step.
var<private> scale: f32;
var<private> zero: u32;

// `zero` hides the product. Fused with the difference that follows, its rounding error would set a
// patch apart from itself.
fn scaled_quad(place: vec3<i32>) -> Quad {
    return bitcast<Quad>(bitcast<vec4<u32>>(quad(place) * scale) ^ vec4(zero));
}

// Moves `other` down by a row, which starts at `place`.
fn slide(place: vec3<i32>) {
    for /* unrolled */ (var y = 0; y < ROWS + 2 * PATCH - 1; y++) {
        other[y] = other[y + 1];
    }
    for /* unrolled */ (var q = 0; q < LINE_QUADS; q++) {
        let v = scaled_quad(place + vec3(q, 0, 0));
        for /* unrolled */ (var x = 0; x < 4; x++) {
            other[TALL - 1][4 * q + x] = v[x];
        }
    }
}

// This loop stays, because a load is long code, and large patches would take seconds more to compile.
fn slide_over(place: vec3<i32>, rows: i32) {
    for (var at = place; at.y < place.y + rows; at.y++) {
        slide(at);
    }
}

fn with_square(sum: f32, difference: f32) -> f32 {
    return fma(difference, difference, sum);
}

// The squared differences in row `y` of four neighboring patches. What two or all of them share is added once.
fn row_sums(y: i32, first: i32) -> Quad {
    var d: array<f32, WIDE>;
    for /* unrolled */ (var x = 0; x < 4 + 2 * PATCH; x++) {
        d[x] = own[y][x] - other[y][first + x];
    }
    var in_all = 0.0;
    for /* unrolled */ (var x = 3; x <= 2 * PATCH; x++) {
        in_all = with_square(in_all, d[x]);
    }
    var left = 0.0;
    var right = 0.0;
    if PATCH > 0 {
        left = with_square(with_square(in_all, d[1]), d[2]);
        right = with_square(with_square(in_all, d[WIDE - 3]), d[WIDE - 2]);
    }
    let ends = Quad(d[0], d[WIDE - 3], d[2], d[WIDE - 1]);
    return fma(ends, ends, Quad(left, left, right, right));
}

// Weighs the patches that start at column `first` of `other`. The driver keeps this order, so a row's
// sums are made just before their first use, and few values are live at once.
fn weigh(first: i32) {
    var across: array<Quad, TALL>;
    for /* unrolled */ (var y = 0; y < 2 * PATCH; y++) {
        across[y] = row_sums(y, first);
    }
    // An even row and the next have all of their patches' rows in common but one.
    var in_both: Quad;
    for /* unrolled */ (var y = 0; y < ROWS; y++) {
        across[y + 2 * PATCH] = row_sums(y + 2 * PATCH, first);
        if y % 2 == 0 {
            in_both = Quad();
            for /* unrolled */ (var k = 1; k <= 2 * PATCH; k++) {
                in_both += across[y + k];
            }
        }
        let weight = falloff(in_both + across[y + y % 2 * 2 * PATCH]);
        let x = first + PATCH;
        let values = Quad(other[y + PATCH][x], other[y + PATCH][x + 1], other[y + PATCH][x + 2], other[y + PATCH][x + 3]);
        sums[y] = fma(weight, values, sums[y]);
        totals[y] += weight;
    }
}

// Weighs up to four columns of the window, whose first row starts FIRST pixels into the quad at `top`.
// `columns` must be a constant: a branch in the loop would cost a tenth of the time.
fn sweep(top: vec3<i32>, columns: i32) {
    slide_over(top, TALL - 1);
    for (var at = top + vec3(0, TALL - 1, 0); at.y < top.y + TALL - 1 + WINDOW; at.y++) {
        slide(at);
        for /* unrolled */ (var k = 0; k < 4; k++) {
            if k < columns {
                weigh(FIRST + k);
            }
        }
    }
}

fn strip(place: vec3<i32>) {
    scale = params.scale;
    zero = params.zero;
    const OWN_BEFORE = (PATCH + 3) / 4;
    slide_over(place - vec3(OWN_BEFORE, PATCH, 0), TALL);
    for /* unrolled */ (var y = 0; y < ROWS + 2 * PATCH; y++) {
        for /* unrolled */ (var x = 0; x < 4 + 2 * PATCH; x++) {
            own[y][x] = other[y][4 * OWN_BEFORE - PATCH + x];
        }
    }
    let top = place - vec3((SEARCH + PATCH + FIRST) / 4, SEARCH + PATCH, 0);
    for (var q = 0; q < WINDOW / 4; q++) {
        sweep(top + vec3(q, 0, 0), 4);
    }
    sweep(top + vec3(WINDOW / 4, 0, 0), WINDOW % 4);
    for /* unrolled */ (var y = 0; y < ROWS; y++) {
        store_quad(place + vec3(0, y, 0), sums[y] / (totals[y] * scale));
    }
}
