// Trigonometric functions for f32 and f64, exact to the last few places for every argument.
// WGSL has none for f64, and promises only 11 bits for f32, and only from -pi to pi.

// An angle as a number of quarter turns, of which only the last two bits count, and a rest of at
// most an eighth of a turn.
struct Turns_$REAL {
    quarters: u32,
    rest: $REAL,
}

// `size` is not negative.
fn turns_$REAL(size: $REAL) -> Turns_$REAL {
    if size < small_angle_$REAL {
        let k = round(size * 0.6366197723675814);
        var rest = opaque_$REAL(size - k * half_pi_$REAL.x);
        rest = opaque_$REAL(rest - k * half_pi_$REAL.y);
        rest = opaque_$REAL(rest - k * half_pi_$REAL.z);
        return Turns_$REAL(u32(k), opaque_$REAL(rest - k * half_pi_$REAL.w));
    }
    let fixed = quarter_turns(digits_of_$REAL(size), exponent_$REAL(size) - (digits_$REAL - 1));
    let quarters = (fixed.w + 0x20000000u) >> 30u;
    let is_short = (fixed.w & 0x20000000u) != 0u;
    let words = vec4<$REAL>(select(fixed, ~fixed, is_short) & vec4(vec3(0xffffffffu), 0x1fffffffu));
    let rest = (words.w + (words.z + (words.y + words.x * 0x1p-32) * 0x1p-32) * 0x1p-32) * 0x1p-30;
    return Turns_$REAL(quarters, negate_if_$REAL(opaque_$REAL(rest) * 1.5707963267948966, is_short));
}

// The cosine and the sine.
fn cos_sin_$REAL(x: $REAL) -> vec2<$REAL> {
    let turns = turns_$REAL(select($REAL(0), abs(x), is_finite_$REAL(x)));
    let z = turns.rest * turns.rest;
    let near = vec2(1 - opaque_$REAL(z * cos_series_$REAL(z)), turns.rest - opaque_$REAL(turns.rest * z * sin_series_$REAL(z)));
    let turned = select(near, near.yx, (turns.quarters & 1u) != 0u);
    let cosine = negate_if_$REAL(turned.x, ((turns.quarters + 1u) & 2u) != 0u);
    let sine = negate_if_$REAL(turned.y, ((turns.quarters & 2u) != 0u) != sign_bit_$REAL(x));
    return select(vec2(nan_$REAL()), vec2(cosine, sine), is_finite_$REAL(x));
}

fn cos_$REAL(x: $REAL) -> $REAL { return cos_sin_$REAL(x).x; }
fn sin_$REAL(x: $REAL) -> $REAL { return cos_sin_$REAL(x).y; }

fn tan_$REAL(x: $REAL) -> $REAL {
    let both = cos_sin_$REAL(x);
    return both.y / both.x;
}

// Works in the first eighth of the circle, and past tan(pi/8) measures back from its end.
fn atan2_$REAL(y: $REAL, x: $REAL) -> $REAL {
    let small = min(abs(x), abs(y));
    let large = max(abs(x), abs(y));
    let ratio = opaque_$REAL(select(select(small / large, $REAL(1), is_inf_$REAL(small)), $REAL(0), large == 0));
    let is_steep = ratio > 0.41421356237309503;
    let t = select(ratio, opaque_$REAL(ratio - 1) / (ratio + 1), is_steep);
    var angle = opaque_$REAL(t - opaque_$REAL(t * t * t * atan_series_$REAL(t * t)));
    angle = opaque_$REAL(select(angle, angle + 0.7853981633974483, is_steep));
    angle = opaque_$REAL(select(angle, 1.5707963267948966 - angle, abs(y) > abs(x)));
    angle = select(angle, 3.141592653589793 - angle, sign_bit_$REAL(x));
    return nan_if_$REAL(copysign_$REAL(angle, y), either_nan_$REAL(x, y));
}

fn other_leg_$REAL(x: $REAL) -> $REAL { return sqrt_$REAL(opaque_$REAL(1 - x) * opaque_$REAL(1 + x)); }
fn atan_$REAL(x: $REAL) -> $REAL { return atan2_$REAL(x, 1); }
fn asin_$REAL(x: $REAL) -> $REAL { return atan2_$REAL(x, other_leg_$REAL(x)); }
fn acos_$REAL(x: $REAL) -> $REAL { return atan2_$REAL(other_leg_$REAL(x), x); }
