// What the generic float functions need to know of f32. Series are Taylor's, cut where the next
// term is below a tenth of the last place.

// Drivers regroup float arithmetic, which would cancel the corrections that these functions add.
// They cannot see through a zero that they only learn at run time.
fn opaque_f32(v: f32) -> f32 { return bitcast<f32>(bitcast<u32>(v) ^ cf_params.zero); }

// Floats are told apart by their bits, because WGSL may assume that none is NaN or infinite.
fn is_nan_f32(v: f32) -> bool { return cf_is_nan(v); }
fn is_finite_f32(v: f32) -> bool { return exponent_f32(v) != 128; }
fn sign_bit_f32(v: f32) -> bool { return bitcast<u32>(v) >= 0x80000000u; }
fn negate_if_f32(v: f32, negate: bool) -> f32 { return bitcast<f32>(bitcast<u32>(v) ^ (u32(negate) << 31u)); }
fn nan_f32() -> f32 { return bitcast<f32>(0x7fc00000u ^ cf_params.zero); }
fn highest_f32() -> f32 { return bitcast<f32>(0x7f800000u ^ cf_params.zero); }
fn exponent_f32(v: f32) -> i32 { return i32((bitcast<u32>(v) >> 23u) & 0xffu) - 127; }
fn two_to_f32(power: i32) -> f32 { return bitcast<f32>(u32(power + 127) << 23u); }
fn digits_of_f32(v: f32) -> vec2<u32> { return vec2((bitcast<u32>(v) & 0x7fffffu) | 0x800000u, 0u); }
fn mantissa_f32(v: f32) -> f32 { return bitcast<f32>((bitcast<u32>(v) & 0x7fffffu) | 0x3f800000u); }
fn upper_half_f32(v: f32) -> f32 { return bitcast<f32>(bitcast<u32>(v) & 0xfffff000u); }

// A GPU multiplies by a reciprocal, which misses whole quotients and vanishes for the largest divisors.
// What is left of the dividend corrects it.
fn quotient_f32(a: f32, b: f32) -> f32 {
    let scale = select(1.0, 0.25, exponent_f32(b) >= 126);
    let dividend = opaque_f32(a * scale);
    let divisor = opaque_f32(b * scale);
    let rough = opaque_f32(dividend / divisor);
    let back = exact_product_f32(rough, divisor);
    let missing = opaque_f32(opaque_f32(opaque_f32(dividend - back.x) - back.y) / divisor);
    return select(rough, rough + missing, is_finite_f32(missing) & (missing != 0) & (exponent_f32(dividend) > -100));
}

const digits_f32 = 24;
const least_exponent_f32 = -126;
// Past this, e^x is zero or infinite.
const exp_limit_f32 = 110.0;
// Below this, a multiple of each part of pi/2 is exact.
const small_angle_f32 = 6000.0;

// Constants as sums of parts. The first part of ln 2 is short, so its multiples are exact.
const ln2_f32 = vec2<f32>(0.693145751953125, 1.428606765330187e-06);
const log2_e_f32 = vec2<f32>(1.4426950216293335, 1.925963033500011e-08);
const log10_e_f32 = vec2<f32>(0.4342944920063019, -1.0103049952192578e-08);
const half_pi_f32 = vec4<f32>(1.57080078125, -4.453584551811218e-06, -8.706138032721356e-10, 6.223371969669989e-14);

// (e^r - 1 - r) / r^2
fn exp_series_f32(r: f32) -> f32 {
    return 1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320))))));
}

// With z = s^2: (2 atanh(s) - 2s) / s^3
fn log_series_f32(z: f32) -> f32 {
    return 2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9 + z * (2.0 / 11))));
}

// With z = r^2: (r - sin r) / r^3
fn sin_series_f32(z: f32) -> f32 {
    return 1.0 / 6 - z * (1.0 / 120 - z * (1.0 / 5040 - z * (1.0 / 362880)));
}

// With z = r^2: (1 - cos r) / r^2
fn cos_series_f32(z: f32) -> f32 {
    return 1.0 / 2 - z * (1.0 / 24 - z * (1.0 / 720 - z * (1.0 / 40320 - z * (1.0 / 3628800))));
}

// With z = t^2: (t - atan t) / t^3
fn atan_series_f32(z: f32) -> f32 {
    let tail = 1.0 / 11 - z * (1.0 / 13 - z * (1.0 / 15 - z * (1.0 / 17)));
    return 1.0 / 3 - z * (1.0 / 5 - z * (1.0 / 7 - z * (1.0 / 9 - z * tail)));
}
