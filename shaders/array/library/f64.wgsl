// What the generic float functions need to know of f64. `f32.wgsl` explains each item.

fn opaque_f64(v: f64) -> f64 { return bitcast<f64>(bitcast<u64>(v) ^ u64(cf_params.zero)); }

fn is_nan_f64(v: f64) -> bool { return (bitcast<u64>(v) & 0x7ffffffffffffffflu) > 0x7ff0000000000000lu; }
fn is_finite_f64(v: f64) -> bool { return exponent_f64(v) != 1024; }
fn sign_bit_f64(v: f64) -> bool { return bitcast<u64>(v) >= 0x8000000000000000lu; }
fn negate_if_f64(v: f64, negate: bool) -> f64 { return bitcast<f64>(bitcast<u64>(v) ^ (u64(u32(negate)) << 63u)); }
fn nan_f64() -> f64 { return bitcast<f64>(0x7ff8000000000000lu ^ u64(cf_params.zero)); }
fn highest_f64() -> f64 { return bitcast<f64>(0x7ff0000000000000lu ^ u64(cf_params.zero)); }
fn exponent_f64(v: f64) -> i32 { return i32(u32(bitcast<u64>(v) >> 52u) & 0x7ffu) - 1023; }
fn two_to_f64(power: i32) -> f64 { return bitcast<f64>(u64(u32(power + 1023)) << 52u); }
fn digits_of_f64(v: f64) -> vec2<u32> { return words_u64((bitcast<u64>(v) & 0xffffffffffffflu) | 0x10000000000000lu); }
fn mantissa_f64(v: f64) -> f64 { return bitcast<f64>((bitcast<u64>(v) & 0xffffffffffffflu) | 0x3ff0000000000000lu); }
fn upper_half_f64(v: f64) -> f64 { return bitcast<f64>(bitcast<u64>(v) & 0xfffffffff8000000lu); }

const digits_f64 = 53;
const least_exponent_f64 = -1022;
const exp_limit_f64 = 760.0;
const small_angle_f64 = 1.0e6;

const ln2_f64 = vec2<f64>(0.6931471805601177, -1.7239444525614835e-13);
const log2_e_f64 = vec2<f64>(1.4426950408889634, 2.0355273740931033e-17);
const log10_e_f64 = vec2<f64>(0.4342944819032518, 1.098319650216765e-17);
const half_pi_f64 = vec4<f64>(1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32);

fn exp_series_f64(r: f64) -> f64 {
    var sum = 1.0 / 3628800 + r * (1.0 / 39916800 + r * (1.0 / 479001600 + r * (1.0 / 6227020800 + r * (1.0 / 87178291200))));
    sum = 1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880 + r * sum)));
    return 1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * sum)));
}

fn log_series_f64(z: f64) -> f64 {
    let tail = 2.0 / 15 + z * (2.0 / 17 + z * (2.0 / 19 + z * (2.0 / 21 + z * (2.0 / 23))));
    return 2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9 + z * (2.0 / 11 + z * (2.0 / 13 + z * tail)))));
}

fn sin_series_f64(z: f64) -> f64 {
    let tail = 1.0 / 39916800 - z * (1.0 / 6227020800 - z * (1.0 / 1307674368000 - z * (1.0 / 355687428096000)));
    return 1.0 / 6 - z * (1.0 / 120 - z * (1.0 / 5040 - z * (1.0 / 362880 - z * tail)));
}

fn cos_series_f64(z: f64) -> f64 {
    let tail = 1.0 / 3628800 - z * (1.0 / 479001600 - z * (1.0 / 87178291200 - z * (1.0 / 20922789888000)));
    return 1.0 / 2 - z * (1.0 / 24 - z * (1.0 / 720 - z * (1.0 / 40320 - z * tail)));
}

fn atan_series_f64(z: f64) -> f64 {
    var sum = 1.0 / 33 - z * (1.0 / 35 - z * (1.0 / 37 - z * (1.0 / 39 - z * (1.0 / 41))));
    sum = 1.0 / 23 - z * (1.0 / 25 - z * (1.0 / 27 - z * (1.0 / 29 - z * (1.0 / 31 - z * sum))));
    sum = 1.0 / 13 - z * (1.0 / 15 - z * (1.0 / 17 - z * (1.0 / 19 - z * (1.0 / 21 - z * sum))));
    return 1.0 / 3 - z * (1.0 / 5 - z * (1.0 / 7 - z * (1.0 / 9 - z * (1.0 / 11 - z * sum))));
}
