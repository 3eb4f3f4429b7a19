// Block matching for few threads. A thread matches one block. It tries SPAN shifts along x at once,
// from one loading of each row into registers. Its sums do not all fit there, and that is most of the
// time: loads are a quarter, so cheaper edges gain nothing.
// The host ensures one channel and a width that is a multiple of 4. Edge pixels repeat.

import cineflow::cubic::{cubic_slopes, cubic_weights};
import super::similarity::{Fit, REFINEMENTS, compared, cost, fitted, is_better, refined, tallied};

const COLUMNS = i32(image_width / 4u);
const PIXELS = f32(BLOCK * BLOCK);

var<private> own: array<f32, 4 * OWN_QUADS>;
var<private> other: array<f32, 4 * OTHER_QUADS>;
var<private> costs: array<f32, SPAN>;

fn quad(is_earlier: bool, column: i32, y: i32) -> vec4<f32> {
    let q = u32(clamp(y, 0, i32(image_height) - 1) * COLUMNS + clamp(column, 0, COLUMNS - 1));
    var v = load4_image(q);
    if is_earlier {
        v = load4_earlier(q);
    }
    let inside = vec4(image_to_float(v[0]), image_to_float(v[1]), image_to_float(v[2]), image_to_float(v[3]));
    let edge = select(inside.w, inside.x, column < 0);
    return select(inside, vec4(edge), u32(column) >= u32(COLUMNS));
}

// The four pixels that start `skew` into `a`.
fn skewed(a: vec4<f32>, b: vec4<f32>, skew: i32) -> vec4<f32> {
    let even = select(a, vec4(a.zw, b.xy), skew >= 2);
    return select(even, vec4(even.yzw, select(b.x, b.z, skew >= 2)), (skew & 1) == 1);
}

// Where a shifted block starts within a quad. With some steps that is known when compiling.
fn skew_of(corner: i32, shift: i32) -> i32 {
    return (select(corner, (STEP - 1) / 2 - BLOCK / 2, STEP % 4 == 0) + shift) & 3;
}

// Values are taken from `base`, which keeps the sums of NCC small.
fn load_rows(at: vec2<i32>, there: vec2<i32>, there_skew: i32, base: f32) {
    var a = quad(false, at.x >> 2u, at.y) - base;
    for /* unrolled */ (var q = 1; q <= OWN_QUADS; q++) {
        var b = a;
        if q < OWN_QUADS {
            b = quad(false, (at.x >> 2u) + q, at.y) - base;
        }
        let v = skewed(a, b, skew_of(at.x, 0));
        for /* unrolled */ (var k = 0; k < 4; k++) {
            own[4 * q - 4 + k] = v[k];
        }
        a = b;
    }
    a = quad(true, there.x >> 2u, there.y) - base;
    for /* unrolled */ (var q = 1; q <= OTHER_QUADS; q++) {
        var b = a;
        if q < OTHER_QUADS {
            b = quad(true, (there.x >> 2u) + q, there.y) - base;
        }
        let v = skewed(a, b, there_skew);
        for /* unrolled */ (var k = 0; k < 4; k++) {
            other[4 * q - 4 + k] = v[k];
        }
        a = b;
    }
}

// The costs of SPAN shifts, from `shift` on, for the block whose first pixel is `corner`.
fn compare(corner: vec2<i32>, shift: vec2<i32>, base: f32, of_own: vec2<f32>) {
    var sums = array<f32, SPAN>();
    var of_columns = array<vec2<f32>, BLOCK + SPAN - 1>();
    for (var y = 0; y < BLOCK; y++) {
        load_rows(corner + vec2(0, y), corner + shift + vec2(0, y), skew_of(corner.x, shift.x), base);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            for /* unrolled */ (var s = 0; s < SPAN; s++) {
                sums[s] = compared(sums[s], own[x], other[x + s]);
            }
        }
        for /* unrolled */ (var x = 0; x < BLOCK + SPAN - 1; x++) {
            of_columns[x] = tallied(of_columns[x], other[x]);
        }
    }
    for /* unrolled */ (var s = 0; s < SPAN; s++) {
        var of_other = vec2(0.0);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            of_other += of_columns[x + s];
        }
        costs[s] = cost(sums[s], of_own, of_other, PIXELS);
    }
}

// The block against the earlier frame at `shift + offset`. Each row of that is interpolated along x
// as it is loaded, and the last four are kept.
fn fit_at(corner: vec2<i32>, shift: vec2<i32>, offset: vec2<f32>, base: f32) -> Fit {
    let first = corner + shift + vec2<i32>(floor(offset)) - 1;
    let share = offset - floor(offset);
    let across = mat2x4(cubic_weights(share.x), cubic_slopes(share.x));
    let down = mat2x4(cubic_weights(share.y), cubic_slopes(share.y));
    var values: array<vec4<f32>, BLOCK>;
    var slopes: array<vec4<f32>, BLOCK>;
    var fit = Fit();
    for (var y = -3; y < BLOCK; y++) {
        load_rows(corner + vec2(0, y), first + vec2(0, y + 3), first.x & 3, base);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            let in_row = vec4(other[x], other[x + 1], other[x + 2], other[x + 3]) * across;
            values[x] = vec4(values[x].yzw, in_row.x);
            slopes[x] = vec4(slopes[x].yzw, in_row.y);
        }
        if y >= 0 {
            for /* unrolled */ (var x = 0; x < BLOCK; x++) {
                fit = fitted(fit, vec4(dot(slopes[x], down[0]), (values[x] * down).yx, own[x]));
            }
        }
    }
    return fit;
}

fn thread(t: u32) {
    const SPANS = u32((2 * REACH + SPAN) / SPAN);
    let middle = output_position(t).xy * STEP + (STEP - 1) / 2;
    let corner = middle - BLOCK / 2;
    let level = sample_image(vec3(middle, 0));
    var of_own = vec2(0.0);
    for (var y = 0; y < BLOCK; y++) {
        load_rows(corner + vec2(0, y), corner, 0, level);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            of_own = tallied(of_own, own[x]);
        }
    }
    // That spares the search all around a sector.
    if of_own.y == 0.0 || level + of_own.x / PIXELS < params.min {
        store_output(t, vec2(0.0));
        return;
    }
    let base = select(0.0, level, IS_NCC);
    var best = 0x1.fffffep127f;
    var best_shift = vec2(0);
    for (var turn = 0u; turn < SPANS * u32(2 * REACH + 1); turn++) {
        let shift = vec2<i32>(vec2(turn % SPANS * u32(SPAN), turn / SPANS)) - REACH;
        compare(corner, shift, base, of_own);
        for /* unrolled */ (var s = 0; s < SPAN; s++) {
            let tried = shift + vec2(s, 0);
            let wins = tried.x <= REACH && is_better(costs[s], tried, best, best_shift);
            best = select(best, costs[s], wins);
            best_shift = select(best_shift, tried, wins);
        }
    }
    var offset = vec2(0.0);
    for (var turn = 0; turn < REFINEMENTS; turn++) {
        offset = refined(offset, fit_at(corner, best_shift, offset, base), PIXELS);
    }
    store_output(t, select(0.0 - (vec2<f32>(best_shift) + offset), vec2(0.0), IS_NCC && best >= 1.0));
}
