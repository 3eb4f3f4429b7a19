// Exponentials, logarithms, powers and hyperbolic functions, for f32 and f64.
// WGSL has none for f64, and lets those for f32 be far less exact than NumPy's.
// Each reduces its argument to a short interval, where a series is enough.

// With e^(x + tail) = 2^k (1 + p), gives k and p.
fn exp_parts_$REAL(x: $REAL, tail: $REAL) -> vec2<$REAL> {
    let bounded = clamp(x, -exp_limit_$REAL, exp_limit_$REAL);
    let k = round(bounded * log2_e_$REAL.x);
    let r = opaque_$REAL(bounded - k * ln2_$REAL.x) + opaque_$REAL(tail - k * ln2_$REAL.y);
    return vec2(k, opaque_$REAL(r + r * r * exp_series_$REAL(r)));
}

fn exp_of_sum_$REAL(x: $REAL, tail: $REAL) -> $REAL {
    let parts = exp_parts_$REAL(x, tail);
    return nan_if_$REAL(scale_$REAL(opaque_$REAL(1 + parts.y), i32(parts.x)), is_nan_$REAL(x));
}

fn exp_$REAL(x: $REAL) -> $REAL { return exp_of_sum_$REAL(x, 0); }

fn exp2_$REAL(x: $REAL) -> $REAL {
    let bounded = clamp(x, -1.5 * exp_limit_$REAL, 1.5 * exp_limit_$REAL);
    let r = opaque_$REAL(bounded - round(bounded)) * 0.6931471805599453;
    let near_one = opaque_$REAL(1 + opaque_$REAL(r + r * r * exp_series_$REAL(r)));
    return nan_if_$REAL(scale_$REAL(near_one, i32(round(bounded))), is_nan_$REAL(x));
}

fn expm1_$REAL(x: $REAL) -> $REAL {
    let parts = exp_parts_$REAL(x, 0);
    let k = i32(parts.x);
    let power = two_to_$REAL(clamp(k, -60, 60));
    let result = select(power * parts.y + opaque_$REAL(power - 1), scale_$REAL(opaque_$REAL(1 + parts.y), k), k > 60);
    return select(result, x, (x == 0) | is_nan_$REAL(x));
}

// With x = 2^k (1 + f) and 1 + f within a factor of sqrt 2 from 1, gives k and f.
fn log_parts_$REAL(x: $REAL) -> vec2<$REAL> {
    let boost = select(0, digits_$REAL, exponent_$REAL(x) < least_exponent_$REAL);
    let normal = x * two_to_$REAL(boost);
    let mantissa = mantissa_$REAL(normal);
    let is_high = mantissa > 1.4142135623730951;
    let k = exponent_$REAL(normal) - boost + i32(is_high);
    return vec2($REAL(k), opaque_$REAL(select(mantissa, mantissa * 0.5, is_high) - 1));
}

// Replaces a logarithm of `x` where that is not a positive, finite number.
fn log_edges_$REAL(x: $REAL, result: $REAL) -> $REAL {
    return nan_if_$REAL(select(select(x, result, is_finite_$REAL(x)), lowest_$REAL(), is_zero_$REAL(x)), x < 0);
}

// With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2s is f - sf.
fn log_$REAL(x: $REAL) -> $REAL {
    let parts = log_parts_$REAL(x);
    let s = parts.y / (2 + parts.y);
    let lost = opaque_$REAL(s * (parts.y - s * s * log_series_$REAL(s * s)) - parts.x * ln2_$REAL.y);
    return log_edges_$REAL(x, parts.x * ln2_$REAL.x + opaque_$REAL(parts.y - lost));
}

// The logarithm as a sum of two floats, for functions that magnify its error.
fn long_log_$REAL(x: $REAL) -> vec2<$REAL> {
    let parts = log_parts_$REAL(x);
    let below = exact_sum_$REAL(2, parts.y);
    let s = opaque_$REAL(parts.y / below.x);
    let back = exact_product_$REAL(s, below.x);
    let s_tail = (opaque_$REAL(opaque_$REAL(parts.y - back.x) - back.y) - s * below.y) / below.x;
    let head = exact_sum_$REAL(parts.x * ln2_$REAL.x, 2 * s);
    let small = opaque_$REAL(parts.x * ln2_$REAL.y + 2 * s_tail * (1 + s * s) + head.y);
    return exact_sum_$REAL(head.x, opaque_$REAL(small + s * s * s * log_series_$REAL(s * s)));
}

fn scaled_log_$REAL(x: $REAL, factor: vec2<$REAL>) -> $REAL {
    let logarithm = long_log_$REAL(x);
    let head = exact_product_$REAL(logarithm.x, factor.x);
    return log_edges_$REAL(x, head.x + opaque_$REAL(head.y + logarithm.x * factor.y + logarithm.y * factor.x));
}

fn log2_$REAL(x: $REAL) -> $REAL { return scaled_log_$REAL(x, log2_e_$REAL); }
fn log10_$REAL(x: $REAL) -> $REAL { return scaled_log_$REAL(x, log10_e_$REAL); }

fn log1p_$REAL(x: $REAL) -> $REAL {
    let sum = exact_sum_$REAL(1, x);
    let logarithm = log_$REAL(sum.x);
    return select(select(logarithm, logarithm + sum.y / sum.x, is_finite_$REAL(logarithm)), x, is_zero_$REAL(x));
}

fn logaddexp_$REAL(a: $REAL, b: $REAL) -> $REAL {
    let distance = select(abs(a - b), $REAL(0), a == b);
    return maximum_$REAL(a, b) + log1p_$REAL(exp_$REAL(-distance));
}

// The first four powers are plain products, so that they are exact when they can be.
fn pow_$REAL(x: $REAL, y: $REAL) -> $REAL {
    let size = abs(x);
    let logarithm = long_log_$REAL(size);
    let head = exact_product_$REAL(y, logarithm.x);
    let tail = select($REAL(0), head.y + y * logarithm.y, less_$REAL(abs(head.x), exp_limit_$REAL));
    var result = exp_of_sum_$REAL(head.x, tail);
    let square = opaque_$REAL(size * size);
    result = select(select(result, size, y == 1), square, y == 2);
    result = select(select(result, square * size, y == 3), square * square, y == 4);
    if size == 0 || is_inf_$REAL(x) || is_inf_$REAL(y) {
        result = select(select($REAL(0), highest_$REAL(), (size > 1) == (y > 0)), $REAL(1), size == 1);
    }
    let is_whole = floor(y) == y;
    let is_odd = is_whole & (floor(y * 0.5) != y * 0.5) & is_finite_$REAL(y);
    let is_undefined = either_nan_$REAL(x, y) | ((x < 0) & !is_whole & is_finite_$REAL(x));
    result = nan_if_$REAL(negate_if_$REAL(result, is_odd & sign_bit_$REAL(x)), is_undefined);
    return select(result, $REAL(1), is_zero_$REAL(y) | equal_$REAL(x, 1));
}

// e^x / 2, which is finite a little further than e^x.
fn half_exp_$REAL(x: $REAL) -> $REAL {
    let parts = exp_parts_$REAL(x, 0);
    return nan_if_$REAL(scale_$REAL(opaque_$REAL(1 + parts.y), i32(parts.x) - 1), is_nan_$REAL(x));
}

fn sinh_$REAL(x: $REAL) -> $REAL {
    let e = expm1_$REAL(abs(x));
    return copysign_$REAL(select(half_exp_$REAL(abs(x)), 0.5 * (e + e / (e + 1)), less_$REAL(abs(x), 20)), x);
}

fn cosh_$REAL(x: $REAL) -> $REAL {
    let half = half_exp_$REAL(abs(x));
    return half + 0.25 / half;
}

fn tanh_$REAL(x: $REAL) -> $REAL {
    let e = expm1_$REAL(-2 * abs(x));
    return copysign_$REAL(e / (e + 2), x);
}

// Past 2^28, both inverse functions are log(2x), and x^2 might overflow.

fn asinh_$REAL(x: $REAL) -> $REAL {
    let size = abs(x);
    let is_huge = size > 268435456;
    let moderate = size + size * size / (1 + sqrt(1 + size * size));
    return copysign_$REAL(log1p_$REAL(select(moderate, size - 1, is_huge)) + $REAL(u32(is_huge)) * 0.6931471805599453, x);
}

fn acosh_$REAL(x: $REAL) -> $REAL {
    let t = opaque_$REAL(x - 1);
    let is_huge = x > 268435456;
    let logarithm = log1p_$REAL(select(t + sqrt_$REAL(t * (t + 2)), t, is_huge));
    return nan_if_$REAL(logarithm + $REAL(u32(is_huge)) * 0.6931471805599453, x < 1);
}

fn atanh_$REAL(x: $REAL) -> $REAL {
    let size = abs(x);
    return nan_if_$REAL(copysign_$REAL(0.5 * log1p_$REAL(2 * size / opaque_$REAL(1 - size)), x), size > 1);
}
