// Float arithmetic with IEEE's and NumPy's special cases, which WGSL leaves open.
// The host makes one copy of this file for f32 and one for f64.

fn lowest_$REAL() -> $REAL { return negate_if_$REAL(highest_$REAL(), true); }
fn is_inf_$REAL(v: $REAL) -> bool { return !is_finite_$REAL(v) & !is_nan_$REAL(v); }
fn is_zero_$REAL(v: $REAL) -> bool { return (v == 0) & !is_nan_$REAL(v); }
fn either_nan_$REAL(a: $REAL, b: $REAL) -> bool { return is_nan_$REAL(a) | is_nan_$REAL(b); }
fn nan_if_$REAL(v: $REAL, is_undefined: bool) -> $REAL { return select(v, nan_$REAL(), is_undefined); }
fn copysign_$REAL(a: $REAL, b: $REAL) -> $REAL { return negate_if_$REAL(a, sign_bit_$REAL(a) != sign_bit_$REAL(b)); }

fn equal_$REAL(a: $REAL, b: $REAL) -> bool { return (a == b) & !either_nan_$REAL(a, b); }
fn less_$REAL(a: $REAL, b: $REAL) -> bool { return (a < b) & !either_nan_$REAL(a, b); }
fn less_equal_$REAL(a: $REAL, b: $REAL) -> bool { return (a <= b) & !either_nan_$REAL(a, b); }

fn multiply_$REAL(a: $REAL, b: $REAL) -> $REAL { return a * b; }
fn add_product_$REAL(sum: $REAL, a: $REAL, b: $REAL) -> $REAL { return fma(a, b, sum); }
fn maximum_$REAL(a: $REAL, b: $REAL) -> $REAL { return nan_if_$REAL(max(a, b), either_nan_$REAL(a, b)); }
fn minimum_$REAL(a: $REAL, b: $REAL) -> $REAL { return nan_if_$REAL(min(a, b), either_nan_$REAL(a, b)); }
fn fmax_$REAL(a: $REAL, b: $REAL) -> $REAL { return select(select(max(a, b), a, is_nan_$REAL(b)), b, is_nan_$REAL(a)); }
fn fmin_$REAL(a: $REAL, b: $REAL) -> $REAL { return select(select(min(a, b), a, is_nan_$REAL(b)), b, is_nan_$REAL(a)); }

fn sign_$REAL(v: $REAL) -> $REAL {
    return nan_if_$REAL(select(copysign_$REAL(1, v), $REAL(0), v == 0), is_nan_$REAL(v));
}

// Adding a large enough number rounds. Mesa 22's own `round` gets negative halves of f64 wrong.
fn round_$REAL(v: $REAL) -> $REAL {
    let large = two_to_$REAL(digits_$REAL - 1);
    return select(v, copysign_$REAL(opaque_$REAL(abs(v) + large) - large, v), less_$REAL(abs(v), large));
}

fn sqrt_$REAL(v: $REAL) -> $REAL { return nan_if_$REAL(sqrt(v), v < 0); }

// v * 2^power, in two steps so that each factor is a normal number.
fn scale_$REAL(v: $REAL, power: i32) -> $REAL {
    return opaque_$REAL(v * two_to_$REAL(power >> 1u)) * two_to_$REAL(power - (power >> 1u));
}

fn hypot_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let power = clamp(exponent_$REAL(max(abs(a), abs(b))), least_exponent_$REAL, -least_exponent_$REAL);
    let v = vec2(opaque_$REAL(a * two_to_$REAL(-power)), opaque_$REAL(b * two_to_$REAL(-power)));
    let length = sqrt(v.x * v.x + v.y * v.y) * two_to_$REAL(power);
    return select(nan_if_$REAL(length, either_nan_$REAL(a, b)), highest_$REAL(), is_inf_$REAL(a) | is_inf_$REAL(b));
}

// A rounded sum, and what the rounding lost.
fn exact_sum_$REAL(a: $REAL, b: $REAL) -> vec2<$REAL> {
    let sum = opaque_$REAL(a + b);
    let of_b = opaque_$REAL(sum - a);
    return vec2(sum, opaque_$REAL(a - opaque_$REAL(sum - of_b)) + opaque_$REAL(b - of_b));
}

// A rounded product, and what the rounding lost. WGSL's `fma` may round twice, so it cannot tell.
fn exact_product_$REAL(a: $REAL, b: $REAL) -> vec2<$REAL> {
    let product = opaque_$REAL(a * b);
    let upper = vec2(upper_half_$REAL(a), upper_half_$REAL(b));
    let lower = vec2(opaque_$REAL(a - upper.x), opaque_$REAL(b - upper.y));
    let lost = opaque_$REAL(opaque_$REAL(upper.x * upper.y - product) + upper.x * lower.y);
    return vec2(product, opaque_$REAL(lost + lower.x * upper.y) + lower.x * lower.y);
}

// The exact remainder, with the sign of `a`. Each round takes off so few digits of the quotient
// that both of its products are exact.
fn fmod_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let is_undefined = !is_finite_$REAL(a) | is_nan_$REAL(b) | (b == 0);
    var rest = select(abs(a), $REAL(0), is_undefined);
    for (var rounds = 0; rounds < 128 && abs(rest) >= abs(b) && !is_undefined; rounds++) {
        let divisor = scale_$REAL(abs(b), max(exponent_$REAL(rest) - exponent_$REAL(b) - (digits_$REAL / 2 - 4), 0));
        let times = round(rest / divisor);
        let upper = upper_half_$REAL(divisor);
        rest = opaque_$REAL(rest - times * upper) - times * opaque_$REAL(divisor - upper);
    }
    return nan_if_$REAL(copysign_$REAL(select(rest, rest + abs(b), rest < 0), a), is_undefined);
}

fn remainder_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let rest = fmod_$REAL(a, b);
    return select(select(rest, rest + b, (rest < 0) != (b < 0)), copysign_$REAL(0, b), is_zero_$REAL(rest));
}

fn floor_divide_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let rest = fmod_$REAL(a, b);
    let quotient = round(opaque_$REAL(a - rest) / b) - $REAL(u32((rest != 0) & ((rest < 0) != (b < 0))));
    return select(select(quotient, copysign_$REAL(0, a / b), is_zero_$REAL(quotient)), a / b, is_zero_$REAL(b));
}
