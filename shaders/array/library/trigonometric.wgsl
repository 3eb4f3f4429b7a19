// Trigonometric functions for f32 and f64, exact to the last few places for every argument.
// WGSL has none for f64, and promises only 11 bits for f32, and only from -pi to pi.

// An angle as a number of quarter turns, of which only the last two bits count, and a rest of at
// most an eighth of a turn.
struct Turns_REAL {
    quarters: u32,
    rest: REAL,
}

// `size` is not negative.
fn turns_REAL(size: REAL) -> Turns_REAL {
    if size < small_angle_REAL {
        let k = round(size * 0.6366197723675814);
        var rest = opaque_REAL(size - k * half_pi_REAL.x);
        rest = opaque_REAL(rest - k * half_pi_REAL.y);
        rest = opaque_REAL(rest - k * half_pi_REAL.z);
        return Turns_REAL(u32(k), opaque_REAL(rest - k * half_pi_REAL.w));
    }
    let fixed = quarter_turns(digits_of_REAL(size), exponent_REAL(size) - (digits_REAL - 1));
    let quarters = (fixed.w + 0x20000000u) >> 30u;
    let is_short = (fixed.w & 0x20000000u) != 0u;
    let words = vec4<REAL>(select(fixed, ~fixed, is_short) & vec4(vec3(0xffffffffu), 0x1fffffffu));
    let rest = (words.w + (words.z + (words.y + words.x * 0x1p-32) * 0x1p-32) * 0x1p-32) * 0x1p-30;
    return Turns_REAL(quarters, negate_if_REAL(opaque_REAL(rest) * 1.5707963267948966, is_short));
}

// The cosine and the sine.
fn cos_sin_REAL(x: REAL) -> vec2<REAL> {
    let turns = turns_REAL(select(REAL(0), abs(x), is_finite_REAL(x)));
    let z = turns.rest * turns.rest;
    let near = vec2(1 - opaque_REAL(z * cos_series_REAL(z)), turns.rest - opaque_REAL(turns.rest * z * sin_series_REAL(z)));
    let turned = select(near, near.yx, (turns.quarters & 1u) != 0u);
    let cosine = negate_if_REAL(turned.x, ((turns.quarters + 1u) & 2u) != 0u);
    let sine = negate_if_REAL(turned.y, ((turns.quarters & 2u) != 0u) != sign_bit_REAL(x));
    return select(vec2(nan_REAL()), vec2(cosine, sine), is_finite_REAL(x));
}

fn cos_REAL(x: REAL) -> REAL { return cos_sin_REAL(x).x; }
fn sin_REAL(x: REAL) -> REAL { return cos_sin_REAL(x).y; }

fn tan_REAL(x: REAL) -> REAL {
    let both = cos_sin_REAL(x);
    return both.y / both.x;
}

// Works in the first eighth of the circle, and past tan(pi/8) measures back from its end.
fn atan2_REAL(y: REAL, x: REAL) -> REAL {
    let small = min(abs(x), abs(y));
    let large = max(abs(x), abs(y));
    let ratio = opaque_REAL(select(select(small / large, REAL(1), is_inf_REAL(small)), REAL(0), large == 0));
    let is_steep = ratio > 0.41421356237309503;
    let t = select(ratio, opaque_REAL(ratio - 1) / (ratio + 1), is_steep);
    var angle = opaque_REAL(t - opaque_REAL(t * t * t * atan_series_REAL(t * t)));
    angle = opaque_REAL(select(angle, angle + 0.7853981633974483, is_steep));
    angle = opaque_REAL(select(angle, 1.5707963267948966 - angle, abs(y) > abs(x)));
    angle = select(angle, 3.141592653589793 - angle, sign_bit_REAL(x));
    return nan_if_REAL(copysign_REAL(angle, y), either_nan_REAL(x, y));
}

fn other_leg_REAL(x: REAL) -> REAL { return sqrt_REAL(opaque_REAL(1 - x) * opaque_REAL(1 + x)); }
fn atan_REAL(x: REAL) -> REAL { return atan2_REAL(x, 1); }
fn asin_REAL(x: REAL) -> REAL { return atan2_REAL(x, other_leg_REAL(x)); }
fn acos_REAL(x: REAL) -> REAL { return atan2_REAL(other_leg_REAL(x), x); }
