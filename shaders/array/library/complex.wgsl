// Complex numbers, as vectors of the real and the imaginary part, for f32 and f64.

fn is_nan_complex_$REAL(z: vec2<$REAL>) -> bool { return either_nan_$REAL(z.x, z.y); }
fn is_inf_complex_$REAL(z: vec2<$REAL>) -> bool { return is_inf_$REAL(z.x) | is_inf_$REAL(z.y); }
fn is_finite_complex_$REAL(z: vec2<$REAL>) -> bool { return is_finite_$REAL(z.x) & is_finite_$REAL(z.y); }
fn is_zero_complex_$REAL(z: vec2<$REAL>) -> bool { return is_zero_$REAL(z.x) & is_zero_$REAL(z.y); }
fn equal_complex_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> bool { return equal_$REAL(a.x, b.x) & equal_$REAL(a.y, b.y); }

fn conj_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return vec2(z.x, negate_if_$REAL(z.y, true)); }
fn round_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return vec2(round_$REAL(z.x), round_$REAL(z.y)); }
fn abs_complex_$REAL(z: vec2<$REAL>) -> $REAL { return hypot_$REAL(z.x, z.y); }
fn angle_complex_$REAL(z: vec2<$REAL>) -> $REAL { return atan2_$REAL(z.y, z.x); }

fn multiply_complex_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// These two are for long sums. Software drivers fuse a product with a sum only when told to.

fn fused_product_complex_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    return fma(a, b.xx, vec2(-a.y, a.x) * b.y);
}

fn add_product_complex_$REAL(sum: vec2<$REAL>, a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    return fma(a, b.xx, fma(vec2(-a.y, a.x), b.yy, sum));
}

// Scales the divisor first, so that its square neither overflows nor vanishes.
fn divide_complex_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    let size = max(abs(b.x), abs(b.y));
    let unit = vec2(opaque_$REAL(b.x / size), opaque_$REAL(-b.y / size));
    let quotient = multiply_complex_$REAL(a, unit) / opaque_$REAL(unit.x * b.x - unit.y * b.y);
    return select(quotient, a / size, is_zero_complex_$REAL(b));
}

fn sign_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> {
    return select(z / abs_complex_$REAL(z), z, is_zero_complex_$REAL(z));
}

fn sqrt_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> {
    let large = sqrt(0.5 * abs_complex_$REAL(z) + 0.5 * abs(z.x));
    let small = select(0.5 * abs(z.y) / large, $REAL(0), is_zero_$REAL(large));
    let root = select(vec2(large, small), vec2(small, large), z.x < 0);
    return vec2(root.x, copysign_$REAL(root.y, z.y));
}

fn exp_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> {
    let value = exp_$REAL(z.x) * cos_sin_$REAL(z.y);
    return vec2(value.x, select(value.y, z.y, is_zero_$REAL(z.y)));
}

fn expm1_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> {
    let half = cos_sin_$REAL(0.5 * z.y);
    let fall = opaque_$REAL(2 * half.y * half.y);
    return vec2(expm1_$REAL(z.x) * opaque_$REAL(1 - fall) - fall, exp_$REAL(z.x) * 2 * half.x * half.y);
}

fn log_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return vec2(log_$REAL(abs_complex_$REAL(z)), angle_complex_$REAL(z)); }
fn log2_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return log_complex_$REAL(z) * log2_e_$REAL.x; }
fn log10_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return log_complex_$REAL(z) * log10_e_$REAL.x; }
fn log1p_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return log_complex_$REAL(vec2(1 + z.x, z.y)); }
fn exp2_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return exp_complex_$REAL(z * 0.6931471805599453); }

fn pow_complex_$REAL(a: vec2<$REAL>, b: vec2<$REAL>) -> vec2<$REAL> {
    var power = exp_complex_$REAL(multiply_complex_$REAL(b, log_complex_$REAL(a)));
    power = select(power, vec2(nan_if_$REAL(0, b.x <= 0)), is_zero_complex_$REAL(a));
    return select(power, vec2<$REAL>(1, 0), is_zero_complex_$REAL(b));
}

fn sinh_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return vec2(sinh_$REAL(z.x), cosh_$REAL(z.x)) * cos_sin_$REAL(z.y); }
fn cosh_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return vec2(cosh_$REAL(z.x), sinh_$REAL(z.x)) * cos_sin_$REAL(z.y); }

fn tanh_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> {
    let turn = cos_sin_$REAL(z.y);
    let t = tanh_$REAL(z.x);
    return divide_complex_$REAL(vec2(t * turn.x, turn.y), vec2(turn.x, t * turn.y));
}

// Exchanging the parts turns each hyperbolic function into its circular one.
fn sin_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return sinh_complex_$REAL(z.yx).yx; }
fn cos_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return conj_complex_$REAL(cosh_complex_$REAL(z.yx)); }
fn tan_complex_$REAL(z: vec2<$REAL>) -> vec2<$REAL> { return tanh_complex_$REAL(z.yx).yx; }
