// Complex numbers, as vectors of the real and the imaginary part, for f32 and f64.

fn is_nan_complex_REAL(z: vec2<REAL>) -> bool { return either_nan_REAL(z.x, z.y); }
fn is_inf_complex_REAL(z: vec2<REAL>) -> bool { return is_inf_REAL(z.x) | is_inf_REAL(z.y); }
fn is_finite_complex_REAL(z: vec2<REAL>) -> bool { return is_finite_REAL(z.x) & is_finite_REAL(z.y); }
fn is_zero_complex_REAL(z: vec2<REAL>) -> bool { return is_zero_REAL(z.x) & is_zero_REAL(z.y); }
fn equal_complex_REAL(a: vec2<REAL>, b: vec2<REAL>) -> bool { return equal_REAL(a.x, b.x) & equal_REAL(a.y, b.y); }

fn conj_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return vec2(z.x, negate_if_REAL(z.y, true)); }
fn round_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return vec2(round_REAL(z.x), round_REAL(z.y)); }
fn abs_complex_REAL(z: vec2<REAL>) -> REAL { return hypot_REAL(z.x, z.y); }
fn angle_complex_REAL(z: vec2<REAL>) -> REAL { return atan2_REAL(z.y, z.x); }

fn multiply_complex_REAL(a: vec2<REAL>, b: vec2<REAL>) -> vec2<REAL> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// These two are for long sums. Software drivers fuse a product with a sum only when told to.

fn fused_product_complex_REAL(a: vec2<REAL>, b: vec2<REAL>) -> vec2<REAL> {
    return fma(a, b.xx, vec2(-a.y, a.x) * b.y);
}

fn add_product_complex_REAL(sum: vec2<REAL>, a: vec2<REAL>, b: vec2<REAL>) -> vec2<REAL> {
    return fma(a, b.xx, fma(vec2(-a.y, a.x), b.yy, sum));
}

// Scales the divisor first, so that its square neither overflows nor vanishes.
fn divide_complex_REAL(a: vec2<REAL>, b: vec2<REAL>) -> vec2<REAL> {
    let size = max(abs(b.x), abs(b.y));
    let unit = vec2(opaque_REAL(b.x / size), opaque_REAL(-b.y / size));
    let quotient = multiply_complex_REAL(a, unit) / opaque_REAL(unit.x * b.x - unit.y * b.y);
    return select(quotient, a / size, is_zero_complex_REAL(b));
}

fn sign_complex_REAL(z: vec2<REAL>) -> vec2<REAL> {
    return select(z / abs_complex_REAL(z), z, is_zero_complex_REAL(z));
}

fn sqrt_complex_REAL(z: vec2<REAL>) -> vec2<REAL> {
    let large = sqrt(0.5 * abs_complex_REAL(z) + 0.5 * abs(z.x));
    let small = select(0.5 * abs(z.y) / large, REAL(0), is_zero_REAL(large));
    let root = select(vec2(large, small), vec2(small, large), z.x < 0);
    return vec2(root.x, copysign_REAL(root.y, z.y));
}

fn exp_complex_REAL(z: vec2<REAL>) -> vec2<REAL> {
    let value = exp_REAL(z.x) * cos_sin_REAL(z.y);
    return vec2(value.x, select(value.y, z.y, is_zero_REAL(z.y)));
}

fn expm1_complex_REAL(z: vec2<REAL>) -> vec2<REAL> {
    let half = cos_sin_REAL(0.5 * z.y);
    let fall = opaque_REAL(2 * half.y * half.y);
    return vec2(expm1_REAL(z.x) * opaque_REAL(1 - fall) - fall, exp_REAL(z.x) * 2 * half.x * half.y);
}

fn log_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return vec2(log_REAL(abs_complex_REAL(z)), angle_complex_REAL(z)); }
fn log2_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return log_complex_REAL(z) * log2_e_REAL.x; }
fn log10_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return log_complex_REAL(z) * log10_e_REAL.x; }
fn log1p_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return log_complex_REAL(vec2(1 + z.x, z.y)); }
fn exp2_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return exp_complex_REAL(z * 0.6931471805599453); }

fn pow_complex_REAL(a: vec2<REAL>, b: vec2<REAL>) -> vec2<REAL> {
    var power = exp_complex_REAL(multiply_complex_REAL(b, log_complex_REAL(a)));
    power = select(power, vec2(nan_if_REAL(0, b.x <= 0)), is_zero_complex_REAL(a));
    return select(power, vec2<REAL>(1, 0), is_zero_complex_REAL(b));
}

fn sinh_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return vec2(sinh_REAL(z.x), cosh_REAL(z.x)) * cos_sin_REAL(z.y); }
fn cosh_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return vec2(cosh_REAL(z.x), sinh_REAL(z.x)) * cos_sin_REAL(z.y); }

fn tanh_complex_REAL(z: vec2<REAL>) -> vec2<REAL> {
    let turn = cos_sin_REAL(z.y);
    let t = tanh_REAL(z.x);
    return divide_complex_REAL(vec2(t * turn.x, turn.y), vec2(turn.x, t * turn.y));
}

// Exchanging the parts turns each hyperbolic function into its circular one.
fn sin_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return sinh_complex_REAL(z.yx).yx; }
fn cos_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return conj_complex_REAL(cosh_complex_REAL(z.yx)); }
fn tan_complex_REAL(z: vec2<REAL>) -> vec2<REAL> { return tanh_complex_REAL(z.yx).yx; }
