// The cost of a match, which is 0 for a perfect one, and how a match is refined between pixels.

// Adds one pair of pixels to a sum: of differences, of their squares, or for NCC of products.
fn compared(sum: f32, a: f32, b: f32) -> f32 {
    if IS_NCC {
        return fma(a, b, sum);
    }
    return select(fma(a - b, a - b, sum), sum + abs(a - b), IS_SAD);
}

// Adds a pixel to the sum and the sum of squares of its side.
fn tallied(sums: vec2<f32>, value: f32) -> vec2<f32> {
    return vec2(sums.x + value, fma(value, value, sums.y));
}

// For NCC, `a` and `b` hold the sum and the sum of squares of either side. A flat side costs 1.
fn cost(sum: f32, a: vec2<f32>, b: vec2<f32>, count: f32) -> f32 {
    if !IS_NCC {
        return sum / count;
    }
    let spreads = vec2(a.y - a.x * a.x / count, b.y - b.x * b.x / count);
    let is_flat = any(spreads <= 1e-6 * vec2(a.y, b.y));
    return select(1.0 - (sum - a.x * b.x / count) * inverseSqrt(spreads.x) * inverseSqrt(spreads.y), 1.0, is_flat);
}

// Of equal costs the nearer wins, so that an even region does not move.
fn is_better(value: f32, at: vec2<i32>, best: f32, best_at: vec2<i32>) -> bool {
    return value < best || (value == best && dot(at, at) < dot(best_at, best_at));
}

// Refining takes Gauss-Newton steps on the squared difference from a cubic interpolation. Speckle is
// barely sampled along the beam, so a parabola through the costs is off by 0.3 pixels where this is
// off by 0.05.
const REFINEMENTS = 2;

// Sums over a block of `v` and of its products, where `v` is the interpolation's slopes along x and
// y, its value, and the block's own.
struct Fit {
    sums: vec4<f32>,
    products: mat4x4<f32>,
}

fn fitted(fit: Fit, v: vec4<f32>) -> Fit {
    let m = fit.products;
    return Fit(fit.sums + v, mat4x4(fma(v, v.xxxx, m[0]), fma(v, v.yyyy, m[1]), fma(v, v.zzzz, m[2]), fma(v, v.wwww, m[3])));
}

// The next offset from the best whole shift. It stays within a pixel of that.
fn refined(offset: vec2<f32>, fit: Fit, count: f32) -> vec2<f32> {
    var m = fit.products;
    var gain = 1.0;
    if IS_NCC {
        let means = fit.sums / count;
        m -= mat4x4(fit.sums * means.x, fit.sums * means.y, fit.sums * means.z, fit.sums * means.w);
        gain = select(sqrt(m[2].z / m[3].w), 1.0, m[2].z == m[3].w);
    }
    let size = m[0].x + m[1].y;
    let pull = (gain * m[3].xy - m[2].xy) / size;
    // A little more on the diagonal holds a block still along a straight edge.
    let diagonal = vec2(m[0].x, m[1].y) / size + 1e-4;
    let twist = m[0].y / size;
    let step = (diagonal.yx * pull - twist * pull.yx) / (diagonal.x * diagonal.y - twist * twist);
    return select(offset, clamp(offset + step, vec2(-1.0), vec2(1.0)), size > 0.0 && m[3].w > 0.0);
}
