// A thread matches one block. It tries SPAN shifts along x at once, from one loading of each row
// into registers. Three last rounds go over the best shift's surroundings again, for the fit.
// The host ensures one channel and a width that is a multiple of 4. Edge pixels repeat.

const COLUMNS = i32(image_width / 4u);

var<private> own: array<f32, 4 * OWN_QUADS>;
var<private> other: array<f32, 4 * OTHER_QUADS>;
var<private> costs: array<f32, SPAN>;
var<private> mean: f32;

fn quad(is_earlier: bool, column: i32, y: i32) -> vec4<f32> {
    let q = u32(clamp(y, 0, i32(image_height) - 1) * COLUMNS + clamp(column, 0, COLUMNS - 1));
    var v = load4_image(q);
    if is_earlier {
        v = load4_earlier(q);
    }
    let inside = vec4(image_to_float(v[0]), image_to_float(v[1]), image_to_float(v[2]), image_to_float(v[3]));
    return select(select(inside, inside.xxxx, column < 0), inside.wwww, column >= COLUMNS);
}

// The four pixels that start `skew` into `a`.
fn skewed(a: vec4<f32>, b: vec4<f32>, skew: i32) -> vec4<f32> {
    let even = select(a, vec4(a.zw, b.xy), skew >= 2);
    return select(even, vec4(even.yzw, select(b.x, b.z, skew >= 2)), (skew & 1) == 1);
}

// Values are taken from `base`, which keeps the sums of NCC small.
fn load_rows(at: vec2<i32>, there: vec2<i32>, base: f32) {
    var a = quad(false, at.x >> 2u, at.y) - base;
    for /* unrolled */ (var q = 1; q <= OWN_QUADS; q++) {
        var b = a;
        if q < OWN_QUADS {
            b = quad(false, (at.x >> 2u) + q, at.y) - base;
        }
        let v = skewed(a, b, select(at.x, (STEP - 1) / 2 - BLOCK / 2, STEP % 4 == 0) & 3);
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
        let v = skewed(a, b, there.x & 3);
        for /* unrolled */ (var k = 0; k < 4; k++) {
            other[4 * q - 4 + k] = v[k];
        }
        a = b;
    }
}

// The costs of SPAN shifts, from `shift` on, for the block whose first pixel is `corner`.
fn compare(corner: vec2<i32>, shift: vec2<i32>, base: f32) {
    var sums = array<f32, SPAN>();
    var of_own = vec2(0.0);
    var of_columns = array<vec2<f32>, BLOCK + SPAN - 1>();
    for (var y = 0; y < BLOCK; y++) {
        load_rows(corner + vec2(0, y), corner + shift + vec2(0, y), base);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            of_own = fma(vec2(own[x]), vec2(1.0, own[x]), of_own);
            for /* unrolled */ (var s = 0; s < SPAN; s++) {
                sums[s] = compared(sums[s], own[x], other[x + s]);
            }
        }
        for /* unrolled */ (var x = 0; x < BLOCK + SPAN - 1; x++) {
            of_columns[x] = fma(vec2(other[x]), vec2(1.0, other[x]), of_columns[x]);
        }
    }
    const PIXELS = f32(BLOCK * BLOCK);
    mean = base + of_own.x / PIXELS;
    for /* unrolled */ (var s = 0; s < SPAN; s++) {
        var of_other = vec2(0.0);
        for /* unrolled */ (var x = 0; x < BLOCK; x++) {
            of_other += of_columns[x + s];
        }
        costs[s] = cost(sums[s], of_own, of_other, PIXELS);
    }
}

fn thread(t: u32) {
    const SPANS = (2 * REACH + SPAN) / SPAN;
    const SEARCHES = SPANS * (2 * REACH + 1);
    let middle = output_position(t).xy * STEP + (STEP - 1) / 2;
    let base = select(0.0, sample_image(vec3(middle, 0)), IS_NCC);
    var best = 0x1.fffffep127f;
    var best_shift = vec2(0);
    var around: array<vec3<f32>, 3>;
    for (var turn = 0; turn < SEARCHES + 3; turn++) {
        let searched = vec2<i32>(vec2(u32(turn) % u32(SPANS) * u32(SPAN), u32(turn) / u32(SPANS))) - REACH;
        let shift = select(searched, best_shift + vec2(-1, turn - SEARCHES - 1), turn >= SEARCHES);
        compare(middle - BLOCK / 2, shift, base);
        around = array(around[1], around[2], vec3(costs[0], costs[1], costs[2]));
        for /* unrolled */ (var s = 0; s < SPAN; s++) {
            let tried = shift + vec2(s, 0);
            let wins = turn < SEARCHES && tried.x <= REACH && is_better(costs[s], tried, best, best_shift);
            best = select(best, costs[s], wins);
            best_shift = select(best_shift, tried, wins);
        }
    }
    let back = vec2<f32>(best_shift) + between_pixels(around[0], around[1], around[2]);
    store_output(t, select(vec2(0.0), 0.0 - back, mean >= params.min && !(IS_NCC && best >= 1.0)));
}
