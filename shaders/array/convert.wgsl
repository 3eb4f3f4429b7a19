// Conversions between element types, for the code that the composer generates.
// They round half to even, saturate, and turn NaN into the integer 0.
// A 64-bit value is a pair of words, low first, so no device feature is needed.
// Floats are told apart by their bits, because WGSL may assume that none is NaN.

fn cf_is_nan(v: f32) -> bool {
    return (bitcast<u32>(v) & 0x7fffffffu) > 0x7f800000u;
}

fn cf_u32_from_i32(v: i32) -> u32 {
    return u32(max(v, 0));
}

fn cf_i32_from_u32(v: u32) -> i32 {
    return i32(min(v, 0x7fffffffu));
}

// WGSL's own conversion stops at the last integer that f32 holds, short of the type's end.
fn cf_u32_from_f32(v: f32) -> u32 {
    return select(select(u32(round(v)), 0xffffffffu, v >= 4294967296.0), 0u, cf_is_nan(v));
}

fn cf_i32_from_f32(v: f32) -> i32 {
    return select(select(i32(round(v)), 0x7fffffff, v >= 2147483648.0), 0, cf_is_nan(v));
}

// A whole number within ±2²², read from the low bits of a sum. A software driver does `i32(v)` one
// lane at a time, at ten times the cost.
fn cf_whole(v: f32) -> i32 {
    return bitcast<i32>(v + 0x1.8p23f) - 0x4b400000;
}

fn cf_narrow_from_f32(v: f32, least: f32, most: f32) -> i32 {
    return select(cf_whole(round(clamp(v, least, most))), 0, cf_is_nan(v));
}

// By hand, because drivers differ in how `pack2x16float` rounds.
fn cf_round_to_f16(v: f32) -> f32 {
    let bits = bitcast<u32>(v);
    let normal = (bits + 0xfffu + ((bits >> 13u) & 1u)) & 0xffffe000u;
    let subnormal = bitcast<u32>(round(abs(v) * 0x1p24f) * 0x1p-24f) | (bits & 0x80000000u);
    let infinite = (bits & 0x80000000u) | 0x7f800000u;
    let rounded = select(select(normal, subnormal, abs(v) < 0x1p-14f), infinite, abs(v) >= 65520.0);
    return bitcast<f32>(select(rounded, bits, cf_is_nan(v)));
}

fn cf_shift_left(v: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 32u {
        return vec2(0u, v.x << (by - 32u));
    }
    return vec2(v.x << by, (v.y << by) | ((v.x >> 1u) >> (31u - by)));
}

fn cf_add_one(v: vec2<u32>) -> vec2<u32> {
    return vec2(v.x + 1u, v.y + u32(v.x == 0xffffffffu));
}

// Divides by 2^by, for `by` of at least 1, rounding half to even.
fn cf_shift_right(v: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 64u {
        return vec2(0u);
    }
    var kept = vec2(v.y >> (by & 31u), 0u);
    if by < 32u {
        kept = vec2((v.x >> by) | (v.y << (32u - by)), v.y >> by);
    }
    let lost = cf_shift_left(v, 64u - by);
    let is_half = all(lost == vec2(0u, 0x80000000u));
    return select(kept, cf_add_one(kept), lost.y >= 0x80000000u && (!is_half || (kept.x & 1u) == 1u));
}

// Any integer, as its sign and size.
struct cf_Wide {
    negative: bool,
    size: vec2<u32>,
}

fn cf_wide_from_u32(v: u32) -> cf_Wide {
    return cf_Wide(false, vec2(v, 0u));
}

fn cf_wide_from_i32(v: i32) -> cf_Wide {
    return cf_Wide(v < 0, vec2(select(u32(v), ~u32(v) + 1u, v < 0), 0u));
}

fn cf_wide_from_u64(v: vec2<u32>) -> cf_Wide {
    return cf_Wide(false, v);
}

fn cf_wide_from_i64(v: vec2<u32>) -> cf_Wide {
    let negative = v.y >= 0x80000000u;
    return cf_Wide(negative, select(v, cf_add_one(~v), negative));
}

fn cf_wide_from_f64(v: vec2<u32>) -> cf_Wide {
    let exponent = (v.y >> 20u) & 0x7ffu;
    let digits = vec2(v.x, (v.y & 0xfffffu) | 0x100000u);
    var size = vec2(0xffffffffu);
    if exponent == 0x7ffu && any(digits != vec2(0u, 0x100000u)) {
        size = vec2(0u);
    } else if exponent < 1075u {
        size = cf_shift_right(digits, 1075u - exponent);
    } else if exponent < 1087u {
        size = cf_shift_left(digits, exponent - 1075u);
    }
    return cf_Wide(v.y >= 0x80000000u, size);
}

fn cf_u64_from_wide(v: cf_Wide) -> vec2<u32> {
    return select(v.size, vec2(0u), v.negative);
}

fn cf_i64_from_wide(v: cf_Wide) -> vec2<u32> {
    if v.size.y >= 0x80000000u {
        return select(vec2(0xffffffffu, 0x7fffffffu), vec2(0u, 0x80000000u), v.negative);
    }
    return select(v.size, cf_add_one(~v.size), v.negative);
}

fn cf_u32_from_wide(v: cf_Wide) -> u32 {
    return select(select(v.size.x, 0xffffffffu, v.size.y != 0u), 0u, v.negative);
}

fn cf_i32_from_wide(v: cf_Wide) -> i32 {
    let size = select(v.size.x, 0xffffffffu, v.size.y != 0u);
    return bitcast<i32>(select(min(size, 0x7fffffffu), ~min(size, 0x80000000u) + 1u, v.negative));
}

// Whether the size is over `below` for a negative number, or over `above` for another.
fn cf_is_outside(v: cf_Wide, below: vec2<u32>, above: vec2<u32>) -> bool {
    let limit = select(above, below, v.negative);
    return (v.size.y > limit.y) | ((v.size.y == limit.y) & (v.size.x > limit.x));
}

fn cf_leading_zeros(v: vec2<u32>) -> u32 {
    return select(countLeadingZeros(v.y), 32u + countLeadingZeros(v.x), v.y == 0u);
}

// In the functions below, the digits keep their leading 1 and are added to an exponent that is
// one too low. A carry from rounding then lands in the exponent by itself.

fn cf_f64_from_wide(v: cf_Wide) -> vec2<u32> {
    let zeros = cf_leading_zeros(v.size);
    let digits = cf_shift_right(cf_shift_left(v.size, zeros & 63u), 11u);
    let high = (u32(v.negative) << 31u) | (((1085u - zeros) << 20u) + digits.y);
    return select(vec2(digits.x, high), vec2(0u), zeros == 64u);
}

fn cf_f32_from_wide(v: cf_Wide) -> f32 {
    let zeros = cf_leading_zeros(v.size);
    let digits = cf_shift_right(cf_shift_left(v.size, zeros & 63u), 40u).x;
    return bitcast<f32>(select((u32(v.negative) << 31u) | (((189u - zeros) << 23u) + digits), 0u, zeros == 64u));
}

fn cf_f32_from_f64(v: vec2<u32>) -> f32 {
    let exponent = (v.y >> 20u) & 0x7ffu;
    let digits = vec2(v.x, (v.y & 0xfffffu) | 0x100000u);
    var bits = 0x7f800000u;
    if exponent == 0x7ffu && any(digits != vec2(0u, 0x100000u)) {
        bits = 0x7fc00000u;
    } else if exponent < 897u {
        bits = cf_shift_right(digits, 926u - exponent).x;
    } else if exponent < 1151u {
        bits = ((exponent - 897u) << 23u) + cf_shift_right(digits, 29u).x;
    }
    return bitcast<f32>((v.y & 0x80000000u) | bits);
}

fn cf_f64_from_f32(v: f32) -> vec2<u32> {
    let bits = bitcast<u32>(v);
    let exponent = (bits >> 23u) & 0xffu;
    let fraction = bits & 0x7fffffu;
    var result = vec2(fraction << 29u, (select(exponent + 896u, 0x7ffu, exponent == 0xffu) << 20u) | (fraction >> 3u));
    if exponent == 0u {
        // A subnormal is its fraction times 2^-149.
        result = cf_f64_from_wide(cf_wide_from_u32(fraction)) - vec2(0u, select(149u << 20u, 0u, fraction == 0u));
    }
    return vec2(result.x, result.y | (bits & 0x80000000u));
}
