// Float arithmetic with IEEE's and NumPy's special cases, which WGSL leaves open.
// The host makes one copy of this file for f32 and one for f64.

fn lowest_REAL() -> REAL { return negate_if_REAL(highest_REAL(), true); }
fn is_inf_REAL(v: REAL) -> bool { return !is_finite_REAL(v) & !is_nan_REAL(v); }
fn is_zero_REAL(v: REAL) -> bool { return (v == 0) & !is_nan_REAL(v); }
fn either_nan_REAL(a: REAL, b: REAL) -> bool { return is_nan_REAL(a) | is_nan_REAL(b); }
fn nan_if_REAL(v: REAL, is_undefined: bool) -> REAL { return select(v, nan_REAL(), is_undefined); }
fn copysign_REAL(a: REAL, b: REAL) -> REAL { return negate_if_REAL(a, sign_bit_REAL(a) != sign_bit_REAL(b)); }

fn equal_REAL(a: REAL, b: REAL) -> bool { return (a == b) & !either_nan_REAL(a, b); }
fn less_REAL(a: REAL, b: REAL) -> bool { return (a < b) & !either_nan_REAL(a, b); }
fn less_equal_REAL(a: REAL, b: REAL) -> bool { return (a <= b) & !either_nan_REAL(a, b); }

fn multiply_REAL(a: REAL, b: REAL) -> REAL { return a * b; }
fn add_product_REAL(sum: REAL, a: REAL, b: REAL) -> REAL { return fma(a, b, sum); }
fn maximum_REAL(a: REAL, b: REAL) -> REAL { return nan_if_REAL(max(a, b), either_nan_REAL(a, b)); }
fn minimum_REAL(a: REAL, b: REAL) -> REAL { return nan_if_REAL(min(a, b), either_nan_REAL(a, b)); }
fn fmax_REAL(a: REAL, b: REAL) -> REAL { return select(select(max(a, b), a, is_nan_REAL(b)), b, is_nan_REAL(a)); }
fn fmin_REAL(a: REAL, b: REAL) -> REAL { return select(select(min(a, b), a, is_nan_REAL(b)), b, is_nan_REAL(a)); }

fn sign_REAL(v: REAL) -> REAL {
    return nan_if_REAL(select(copysign_REAL(1, v), REAL(0), v == 0), is_nan_REAL(v));
}

// Adding a large enough number rounds. Mesa 22's own `round` gets negative halves of f64 wrong.
fn round_REAL(v: REAL) -> REAL {
    let large = two_to_REAL(digits_REAL - 1);
    return select(v, copysign_REAL(opaque_REAL(abs(v) + large) - large, v), less_REAL(abs(v), large));
}

fn sqrt_REAL(v: REAL) -> REAL { return nan_if_REAL(sqrt(v), v < 0); }

// v * 2^power, in two steps so that each factor is a normal number.
fn scale_REAL(v: REAL, power: i32) -> REAL {
    return opaque_REAL(v * two_to_REAL(power >> 1u)) * two_to_REAL(power - (power >> 1u));
}

fn hypot_REAL(a: REAL, b: REAL) -> REAL {
    let power = clamp(exponent_REAL(max(abs(a), abs(b))), least_exponent_REAL, -least_exponent_REAL);
    let v = vec2(opaque_REAL(a * two_to_REAL(-power)), opaque_REAL(b * two_to_REAL(-power)));
    let length = sqrt(v.x * v.x + v.y * v.y) * two_to_REAL(power);
    return select(nan_if_REAL(length, either_nan_REAL(a, b)), highest_REAL(), is_inf_REAL(a) | is_inf_REAL(b));
}

// A rounded sum, and what the rounding lost.
fn exact_sum_REAL(a: REAL, b: REAL) -> vec2<REAL> {
    let sum = opaque_REAL(a + b);
    let of_b = opaque_REAL(sum - a);
    return vec2(sum, opaque_REAL(a - opaque_REAL(sum - of_b)) + opaque_REAL(b - of_b));
}

// A rounded product, and what the rounding lost. WGSL's `fma` may round twice, so it cannot tell.
fn exact_product_REAL(a: REAL, b: REAL) -> vec2<REAL> {
    let product = opaque_REAL(a * b);
    let upper = vec2(upper_half_REAL(a), upper_half_REAL(b));
    let lower = vec2(opaque_REAL(a - upper.x), opaque_REAL(b - upper.y));
    let lost = opaque_REAL(opaque_REAL(upper.x * upper.y - product) + upper.x * lower.y);
    return vec2(product, opaque_REAL(lost + lower.x * upper.y) + lower.x * lower.y);
}

// The exact remainder, with the sign of `a`. Each round takes off so few digits of the quotient
// that both of its products are exact.
fn fmod_REAL(a: REAL, b: REAL) -> REAL {
    let is_undefined = !is_finite_REAL(a) | is_nan_REAL(b) | (b == 0);
    var rest = select(abs(a), REAL(0), is_undefined);
    for (var rounds = 0; rounds < 128 && abs(rest) >= abs(b) && !is_undefined; rounds++) {
        let divisor = scale_REAL(abs(b), max(exponent_REAL(rest) - exponent_REAL(b) - (digits_REAL / 2 - 4), 0));
        let times = round(rest / divisor);
        let upper = upper_half_REAL(divisor);
        rest = opaque_REAL(rest - times * upper) - times * opaque_REAL(divisor - upper);
    }
    return nan_if_REAL(copysign_REAL(select(rest, rest + abs(b), rest < 0), a), is_undefined);
}

fn remainder_REAL(a: REAL, b: REAL) -> REAL {
    let rest = fmod_REAL(a, b);
    return select(select(rest, rest + b, (rest < 0) != (b < 0)), copysign_REAL(0, b), is_zero_REAL(rest));
}

fn floor_divide_REAL(a: REAL, b: REAL) -> REAL {
    let rest = fmod_REAL(a, b);
    let quotient = round(opaque_REAL(a - rest) / b) - REAL(u32((rest != 0) & ((rest < 0) != (b < 0))));
    return select(select(quotient, copysign_REAL(0, a / b), is_zero_REAL(quotient)), a / b, is_zero_REAL(b));
}
