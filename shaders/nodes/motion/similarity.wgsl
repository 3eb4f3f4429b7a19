// The cost of a match, which is 0 for a perfect one, and its minimum between pixels.

// Adds one pair of pixels to a sum: of differences, of their squares, or for NCC of products.
fn compared(sum: f32, a: f32, b: f32) -> f32 {
    if IS_NCC {
        return fma(a, b, sum);
    }
    return select(fma(a - b, a - b, sum), sum + abs(a - b), IS_SAD);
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

// How far the minimum is from the middle of three rows of three costs. It is that of the quadratic
// surface through them, whose cross term matters because speckle is often slanted. SAD is a cone
// about its minimum, so its square is fitted.
fn between_pixels(above: vec3<f32>, level: vec3<f32>, below: vec3<f32>) -> vec2<f32> {
    let scale = 1.0 / max(max(level.x + level.z, above.y + below.y), 1e-30);
    let a = above * scale * select(vec3(1.0), above * scale, IS_SAD);
    let b = level * scale * select(vec3(1.0), level * scale, IS_SAD);
    let c = below * scale * select(vec3(1.0), below * scale, IS_SAD);
    let slope = 0.5 * vec2(b.z - b.x, c.y - a.y);
    let curvature = vec2(b.x + b.z, a.y + c.y) - 2.0 * b.y;
    let twist = 0.25 * (c.z + a.x - c.x - a.z);
    let determinant = curvature.x * curvature.y - twist * twist;
    let together = (twist * slope.yx - curvature.yx * slope) / determinant;
    let apart = select(vec2(0.0), clamp(-slope / curvature, vec2(-0.5), vec2(0.5)), curvature > vec2(0.0));
    let is_bowl = determinant > 0.0 && curvature.x > 0.0 && all(abs(together) <= vec2(1.0));
    // A perfect match is at the pixel, however lopsided its surroundings are.
    return select(select(apart, together, is_bowl), vec2(0.0), level.y * scale < 1e-4);
}
