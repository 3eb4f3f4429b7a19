// Exponentials, logarithms, powers and hyperbolic functions, for f32 and f64.
// WGSL has none for f64, and lets those for f32 be far less exact than NumPy's.
// Each reduces its argument to a short interval, where a series is enough.

// With e^(x + tail) = 2^k (1 + p), gives k and p.
fn exp_parts_REAL(x: REAL, tail: REAL) -> vec2<REAL> {
    let bounded = clamp(x, -exp_limit_REAL, exp_limit_REAL);
    let k = round(bounded * log2_e_REAL.x);
    let r = opaque_REAL(bounded - k * ln2_REAL.x) + opaque_REAL(tail - k * ln2_REAL.y);
    return vec2(k, opaque_REAL(r + r * r * exp_series_REAL(r)));
}

fn exp_of_sum_REAL(x: REAL, tail: REAL) -> REAL {
    let parts = exp_parts_REAL(x, tail);
    return nan_if_REAL(scale_REAL(opaque_REAL(1 + parts.y), i32(parts.x)), is_nan_REAL(x));
}

fn exp_REAL(x: REAL) -> REAL { return exp_of_sum_REAL(x, 0); }

fn exp2_REAL(x: REAL) -> REAL {
    let bounded = clamp(x, -1.5 * exp_limit_REAL, 1.5 * exp_limit_REAL);
    let r = opaque_REAL(bounded - round(bounded)) * 0.6931471805599453;
    let near_one = opaque_REAL(1 + opaque_REAL(r + r * r * exp_series_REAL(r)));
    return nan_if_REAL(scale_REAL(near_one, i32(round(bounded))), is_nan_REAL(x));
}

fn expm1_REAL(x: REAL) -> REAL {
    let parts = exp_parts_REAL(x, 0);
    let k = i32(parts.x);
    let power = two_to_REAL(clamp(k, -60, 60));
    let result = select(power * parts.y + opaque_REAL(power - 1), scale_REAL(opaque_REAL(1 + parts.y), k), k > 60);
    return select(result, x, (x == 0) | is_nan_REAL(x));
}

// With x = 2^k (1 + f) and 1 + f within a factor of sqrt 2 from 1, gives k and f.
fn log_parts_REAL(x: REAL) -> vec2<REAL> {
    let boost = select(0, digits_REAL, exponent_REAL(x) < least_exponent_REAL);
    let normal = x * two_to_REAL(boost);
    let mantissa = mantissa_REAL(normal);
    let is_high = mantissa > 1.4142135623730951;
    let k = exponent_REAL(normal) - boost + i32(is_high);
    return vec2(REAL(k), opaque_REAL(select(mantissa, mantissa * 0.5, is_high) - 1));
}

// Replaces a logarithm of `x` where that is not a positive, finite number.
fn log_edges_REAL(x: REAL, result: REAL) -> REAL {
    return nan_if_REAL(select(select(x, result, is_finite_REAL(x)), lowest_REAL(), is_zero_REAL(x)), x < 0);
}

// With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2s is f - sf.
fn log_REAL(x: REAL) -> REAL {
    let parts = log_parts_REAL(x);
    let s = parts.y / (2 + parts.y);
    let lost = opaque_REAL(s * (parts.y - s * s * log_series_REAL(s * s)) - parts.x * ln2_REAL.y);
    return log_edges_REAL(x, parts.x * ln2_REAL.x + opaque_REAL(parts.y - lost));
}

// The logarithm as a sum of two floats, for functions that magnify its error.
fn long_log_REAL(x: REAL) -> vec2<REAL> {
    let parts = log_parts_REAL(x);
    let below = exact_sum_REAL(2, parts.y);
    let s = opaque_REAL(parts.y / below.x);
    let back = exact_product_REAL(s, below.x);
    let s_tail = (opaque_REAL(opaque_REAL(parts.y - back.x) - back.y) - s * below.y) / below.x;
    let head = exact_sum_REAL(parts.x * ln2_REAL.x, 2 * s);
    let small = opaque_REAL(parts.x * ln2_REAL.y + 2 * s_tail * (1 + s * s) + head.y);
    return exact_sum_REAL(head.x, opaque_REAL(small + s * s * s * log_series_REAL(s * s)));
}

fn scaled_log_REAL(x: REAL, factor: vec2<REAL>) -> REAL {
    let logarithm = long_log_REAL(x);
    let head = exact_product_REAL(logarithm.x, factor.x);
    return log_edges_REAL(x, head.x + opaque_REAL(head.y + logarithm.x * factor.y + logarithm.y * factor.x));
}

fn log2_REAL(x: REAL) -> REAL { return scaled_log_REAL(x, log2_e_REAL); }
fn log10_REAL(x: REAL) -> REAL { return scaled_log_REAL(x, log10_e_REAL); }

fn log1p_REAL(x: REAL) -> REAL {
    let sum = exact_sum_REAL(1, x);
    let logarithm = log_REAL(sum.x);
    return select(select(logarithm, logarithm + sum.y / sum.x, is_finite_REAL(logarithm)), x, is_zero_REAL(x));
}

fn logaddexp_REAL(a: REAL, b: REAL) -> REAL {
    let distance = select(abs(a - b), REAL(0), a == b);
    return maximum_REAL(a, b) + log1p_REAL(exp_REAL(-distance));
}

// The first four powers are plain products, so that they are exact when they can be.
fn pow_REAL(x: REAL, y: REAL) -> REAL {
    let size = abs(x);
    let logarithm = long_log_REAL(size);
    let head = exact_product_REAL(y, logarithm.x);
    let tail = select(REAL(0), head.y + y * logarithm.y, less_REAL(abs(head.x), exp_limit_REAL));
    var result = exp_of_sum_REAL(head.x, tail);
    let square = opaque_REAL(size * size);
    result = select(select(result, size, y == 1), square, y == 2);
    result = select(select(result, square * size, y == 3), square * square, y == 4);
    if size == 0 || is_inf_REAL(x) || is_inf_REAL(y) {
        result = select(select(REAL(0), highest_REAL(), (size > 1) == (y > 0)), REAL(1), size == 1);
    }
    let is_whole = floor(y) == y;
    let is_odd = is_whole & (floor(y * 0.5) != y * 0.5) & is_finite_REAL(y);
    let is_undefined = either_nan_REAL(x, y) | ((x < 0) & !is_whole & is_finite_REAL(x));
    result = nan_if_REAL(negate_if_REAL(result, is_odd & sign_bit_REAL(x)), is_undefined);
    return select(result, REAL(1), is_zero_REAL(y) | equal_REAL(x, 1));
}

// e^x / 2, which is finite a little further than e^x.
fn half_exp_REAL(x: REAL) -> REAL {
    let parts = exp_parts_REAL(x, 0);
    return nan_if_REAL(scale_REAL(opaque_REAL(1 + parts.y), i32(parts.x) - 1), is_nan_REAL(x));
}

fn sinh_REAL(x: REAL) -> REAL {
    let e = expm1_REAL(abs(x));
    return copysign_REAL(select(half_exp_REAL(abs(x)), 0.5 * (e + e / (e + 1)), less_REAL(abs(x), 20)), x);
}

fn cosh_REAL(x: REAL) -> REAL {
    let half = half_exp_REAL(abs(x));
    return half + 0.25 / half;
}

fn tanh_REAL(x: REAL) -> REAL {
    let e = expm1_REAL(-2 * abs(x));
    return copysign_REAL(e / (e + 2), x);
}

// Past 2^28, both inverse functions are log(2x), and x^2 might overflow.

fn asinh_REAL(x: REAL) -> REAL {
    let size = abs(x);
    let is_huge = size > 268435456;
    let moderate = size + size * size / (1 + sqrt(1 + size * size));
    return copysign_REAL(log1p_REAL(select(moderate, size - 1, is_huge)) + REAL(u32(is_huge)) * 0.6931471805599453, x);
}

fn acosh_REAL(x: REAL) -> REAL {
    let t = opaque_REAL(x - 1);
    let is_huge = x > 268435456;
    let logarithm = log1p_REAL(select(t + sqrt_REAL(t * (t + 2)), t, is_huge));
    return nan_if_REAL(logarithm + REAL(u32(is_huge)) * 0.6931471805599453, x < 1);
}

fn atanh_REAL(x: REAL) -> REAL {
    let size = abs(x);
    return nan_if_REAL(copysign_REAL(0.5 * log1p_REAL(2 * size / opaque_REAL(1 - size)), x), size > 1);
}
